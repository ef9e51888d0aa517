"""The drawing pad, and the panel that explains a reading."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from mlpviz.errors import InputError
from mlpviz.handwriting import Reading, Steps, draw_boxes, read_strokes
from mlpviz.hosts.streamlit import state
from mlpviz.hosts.streamlit.components import component, message
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage import wire
from mlpviz.stage.board import Payload
from mlpviz.stage.boards.digit_race import SHOWN_OWN
from mlpviz.stage.boards.readings import explanation, summary
from mlpviz.stage.pictures import Picture
from mlpviz.stage.requests import Drawing, parse
from mlpviz.stage.turns import TURNS


def pad(steps: Steps, compact: bool = False) -> None:
    """A compact pad shows no answer, and leaves an uploaded picture as the viewer's writing until it is drawn on."""
    _pad(component("pad"), steps, compact)


def picture(reading: Reading) -> None:
    st.session_state["strokes"] = []  # the picture is now the viewer's writing
    _keep(reading)
    _picture(component("pad"), reading, Picture(np.asarray(draw_boxes(reading)), smooth=True))


def _keep(reading: Reading | None) -> None:
    """For the lanes of the digit race to read."""
    own = state.viewer().handwriting
    own.pixels = [digit.pixels for digit in reading.digits[:SHOWN_OWN]] if reading else []
    own.answer = summary(reading) if reading else ""


def _drawing(key: str) -> Drawing:
    try:
        return parse(Drawing, message(key, "drawing"))
    except InputError as error:
        st.error(plain(error))
        return Drawing()


def _show(mount: Callable[..., Any], key: str, drawing: Drawing, payload: Payload) -> None:
    mount(key=key, data=wire.part(payload | {"answers": drawing.id}), on_drawing_change=lambda: None)


@st.fragment
def _pad(mount: Callable[..., Any], steps: Steps, compact: bool) -> None:
    key = "small_pad" if compact else "pad"
    drawing = _drawing(key)
    if drawing.id:
        st.session_state["strokes"] = drawing.strokes
    strokes = st.session_state.get("strokes", [])
    with TURNS.take(urgent=True):
        reading = read_strokes(strokes, steps) if strokes else None
        shown = explanation(None if compact else reading, drawing.chosen)
    if drawing.id or (strokes and not compact):
        _keep(reading)
    # A pad that is new on the page starts with the strokes of the one before it.
    _show(mount, key, drawing, shown | {"compact": compact, "strokes": [] if drawing.id else strokes})


@st.fragment
def _picture(mount: Callable[..., Any], reading: Reading, boxed: Picture) -> None:
    drawing = _drawing("picture")
    shown = explanation(reading, drawing.chosen) | {"compact": False, "strokes": [], "picture": boxed}
    _show(mount, "picture", drawing, shown)
