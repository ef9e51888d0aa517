"""Gives a viewer's memory back after they leave.

Streamlit keeps a dropped session for two minutes in case it reconnects, but lets go of it only when some later viewer
leaves. After a class, that could be next week.
"""

import asyncio
import ctypes
import gc
import platform
from contextlib import suppress

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlpviz.stage.playback import SHARED_FRAMES

_timers: dict[str, asyncio.TimerHandle] = {}


def _give_back() -> None:
    SHARED_FRAMES.clear()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":  # it keeps freed memory from the system until it is asked
        ctypes.CDLL(None).malloc_trim(0)


def _close(session: str) -> None:
    del _timers[session]
    if not get_instance().is_active_session(session):
        get_instance().close_session(session)
    if not _timers:  # sessions hold cycles, and a full collection for each one would stall the viewers who stay
        asyncio.get_running_loop().call_later(1, _give_back)


def _left(session: str) -> None:
    with suppress(RuntimeError):  # no running loop: the cache was cleared, and no one has left
        seconds = max(0, st.get_option("server.disconnectedSessionTTL") - 1)
        timer = asyncio.get_running_loop().call_later(seconds, _close, session)
        if session in _timers:
            _timers[session].cancel()
        _timers[session] = timer


@st.cache_resource(scope="session", on_release=_left, show_spinner=False)
def watch_for_leaving() -> str:
    """Streamlit releases a session's cached resources as soon as its connection drops."""
    context = get_script_run_ctx()
    return context.session_id if context else ""
