"""The frame around every page."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module

import streamlit as st
from threadpoolctl import threadpool_limits

from mlpviz.hosts.streamlit import state
from mlpviz.hosts.streamlit.leaving import watch_for_leaving
from mlpviz.stage.assets import STATIC

PAGES = {
    "race": ("Race", ":material/flag:"),
    "digits": ("Digits", ":material/draw:"),
    "inside": ("Inside", ":material/hub:"),
    "sweep": ("Sweep", ":material/ssid_chart:"),
    "lessons": ("Lessons", ":material/school:"),
}


@cache
def _limit_blas() -> None:
    """Idle BLAS threads spin, which alone takes most of a core."""
    # threadpoolctl remembers the thread that calls it, and this one would keep its viewer's session alive for good.
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(threadpool_limits, 1).result()


def _page(name: str) -> Callable[[], None]:
    """Each page is imported on its first visit, so that the race need not wait for the others."""

    def show() -> None:
        getattr(import_module(f"mlpviz.hosts.streamlit.{name}_page"), f"{name}_page")()

    return show


def main() -> None:
    _limit_blas()
    watch_for_leaving()
    st.set_page_config(
        page_title="mlpviz", page_icon=str(STATIC / "icon.svg"), layout="wide", initial_sidebar_state=300
    )
    st.html(STATIC / "page.css")
    pages = {
        name: st.Page(_page(name), title=title, icon=icon, url_path=name, default=name == state.PLANE)
        for name, (title, icon) in PAGES.items()
    }
    state.viewer().pages = pages
    if not st.context.is_embedded:
        st.logo(str(STATIC / "logo.svg"), icon_image=str(STATIC / "icon.svg"))
    st.navigation(list(pages.values()), position="hidden" if st.context.is_embedded else "top").run()
