"""Mounts the browser modules in static/ as Streamlit components.

Inline component code rides in every message and cannot import its neighbours, so all that is inline is a loader. The
modules, and plotly.js from the installed package, are served as folders: of Streamlit's ways to serve one, only
`declare_component` works both in a clone and in an installed package.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from mlpviz.stage.assets import PLOTLY, STATIC


@cache
def _version() -> str:
    """Part of the address, so that no browser keeps an older release's modules."""
    contents = (path.read_bytes() for path in sorted(STATIC.rglob("*.*")))
    return hashlib.sha256(b"".join(contents)).hexdigest()[:8]


def component(module: str) -> Callable[..., Any]:
    """Registers static/<module>.js. Call it outside a fragment: once for each full run is enough."""
    static = declare_component(f"static-{_version()}", path=STATIC).name
    plotly = declare_component("plotly", path=PLOTLY).name
    loader = (STATIC / "loader.js").read_text(encoding="utf-8")
    for name, value in {"STATIC": static, "PLOTLY": plotly, "MODULE": module}.items():
        loader = loader.replace(f"__{name}__", value)
    return st.components.v2.component(f"mlpviz_{module}", js=loader, isolate_styles=False)


def message(key: str, name: str) -> object:
    """What the component with this key last sent under this name. It is unchecked input."""
    state = st.session_state.get(key)
    return state.get(name) if hasattr(state, "get") else None  # type: ignore[union-attr]
