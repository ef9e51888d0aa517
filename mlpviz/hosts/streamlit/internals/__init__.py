"""All that we rely on in Streamlit beyond its documented interface. Check this folder when allowing a new version."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_requests import ScriptRequestType
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mlpviz.session import File
from mlpviz.stage.assets import PLOTLY, STATIC

HERE = Path(__file__).parent
STYLES = HERE / "page.css"
_FOLDERS = {"STAGE": STATIC, "HOST": HERE.with_name("web"), "INTERNALS": HERE}
_timers: dict[str, asyncio.TimerHandle] = {}


@cache
def _loader() -> tuple[str, str]:
    """Its source, and a version for the modules' address so that no browser keeps an older release's."""
    files = sorted(path for folder in _FOLDERS.values() for path in folder.rglob("*") if path.suffix in (".js", ".css"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:8]
    return (HERE / "loader.js").read_text(encoding="utf-8"), version


def component() -> Callable[..., Any]:
    """The one component that mounts all our browser modules. Call it outside a fragment, once in each full run.

    Inline component code rides in every message and cannot import its neighbours, so all that is inline is a loader.
    Of Streamlit's ways to serve a folder, only `declare_component` works both in a clone and in an installed package.
    """
    loader, version = _loader()
    for name, folder in (_FOLDERS | {"PLOTLY": PLOTLY}).items():
        loader = loader.replace(f"__{name}__", declare_component(f"{name.lower()}-{version}", path=folder).name)
    return st.components.v2.component("mlpviz", js=loader, isolate_styles=False)


def take_uploads(held: list[object]) -> list[File]:
    """Streamlit would otherwise keep its copy of every file until the connection ends.

    A message that was already on its way still lists a file that has been taken, as something other than a file.
    """
    files, context = [each for each in held if isinstance(each, UploadedFile)], get_script_run_ctx()
    for file in files if context else ():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[union-attr]
    return [File(file.name, file.getvalue()) for file in files]


def patience() -> Callable[[], bool]:
    """A run may wait while it holds nothing up: it is a fragment's alone, and the browser has sent nothing since."""
    context = get_script_run_ctx()
    requests = context.script_requests if context and context.fragment_ids_this_run else None
    return lambda: requests is not None and requests._state is ScriptRequestType.CONTINUE


def when_gone(gone: Callable[[bool], None]) -> None:
    """Call `gone(last)` once this connection has dropped and its time to come back has run out.

    Streamlit lets go of a dropped connection's state only when some later viewer leaves, which could be next week.
    """
    if context := get_script_run_ctx():
        _watch(context.session_id, gone)


def _dropped(watched: tuple[str, Callable[[bool], None]]) -> None:
    name, gone = watched

    def close() -> None:
        del _timers[name]
        if not get_instance().is_active_session(name):
            get_instance().close_session(name)
            gone(not _timers)

    with suppress(RuntimeError):  # no running loop: the cache was cleared, and no one has left
        timer = asyncio.get_running_loop().call_later(max(0, st.get_option("server.disconnectedSessionTTL") - 1), close)
        if name in _timers:
            _timers[name].cancel()
        _timers[name] = timer


@st.cache_resource(scope="session", on_release=_dropped, show_spinner=False)
def _watch(name: str, _gone: Callable[[bool], None]) -> tuple[str, Callable[[bool], None]]:
    """A session's cached resources are released, on the server's event loop, as soon as its connection drops."""
    return name, _gone
