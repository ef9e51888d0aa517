"""One run of the app: find the viewer's session, and draw its controls."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import streamlit as st
from threadpoolctl import threadpool_limits

from mlpviz.hosts.streamlit import internals
from mlpviz.hosts.streamlit.connection import current
from mlpviz.hosts.streamlit.drawing import Drawer
from mlpviz.hosts.streamlit.internals.sockets import send_without_delay
from mlpviz.hosts.streamlit.tabs import TABS
from mlpviz.session import PAGES
from mlpviz.stage.assets import STATIC

WAIT_SECONDS = 10


@cache
def _tune_the_process() -> None:
    send_without_delay()
    # Idle BLAS threads spin, which alone takes most of a core. threadpoolctl remembers the thread that calls it, and
    # this one would keep its viewer's session alive for good.
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(threadpool_limits, 1).result()


def _path() -> str:
    """The page in the address at which this connection began. From then on the session says which page it is."""
    unlisted = partial(st.Page, lambda: None, visibility="hidden")
    pages = [unlisted(title=title, url_path=name, default=name == "race") for name, title in PAGES.items()]
    # In any other position, an empty sidebar would stay on a page that has none until its second run.
    return st.navigation(pages, position="sidebar").url_path


def _wait_for_the_tab() -> None:
    """Its message interrupts this run. Until then, whatever the page showed before a reconnection stays on it."""
    deadline = time.monotonic() + WAIT_SECONDS
    while time.monotonic() < deadline and not current().session:
        time.sleep(0.02)


def _may_have_a_session() -> bool:
    # A large painting follows a # in the link, where only the tab can see it.
    return st.context.cookies.get("mlpviz") == "seen" or st.query_params.get("edits") == ""


def main() -> None:
    _tune_the_process()
    connection = current()
    internals.when_gone(partial(TABS.leave, connection.name))
    st.set_page_config("mlpviz", str(STATIC / "icon.svg"), layout="wide", initial_sidebar_state=300)
    st.html(internals.STYLES)
    if not st.context.is_embedded:
        st.logo(str(STATIC / "logo.svg"), icon_image=str(STATIC / "icon.svg"))
    path, mount = _path(), internals.component()
    if not (connection.session or _may_have_a_session()):
        connection.guess(path)
    mount(
        key="tab", data=connection.wrapped("tab"), on_visit_change=lambda: connection.hear(st.session_state.tab.visit)
    )
    _wait_for_the_tab()
    if not connection.session:
        connection.guess(path)
        st.rerun()
    Drawer(connection, connection.session, mount).page()
