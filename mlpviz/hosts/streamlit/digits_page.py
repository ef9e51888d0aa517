"""The Digits page: have your writing read, or race networks on digits."""

from functools import lru_cache

import streamlit as st

from mlpviz.handwriting import EXAMPLES, PICTURE_EXTENSIONS, STEP_HELP, Reading, Steps, read_digits
from mlpviz.hosts.streamlit import address, controls, data_controls, own_data, pad, state, uploads
from mlpviz.hosts.streamlit.race_page import race
from mlpviz.hosts.streamlit.widgets import bound

VIEWS = {"read": "Read my writing", "race": "Race on digits"}
SOURCES = {
    "draw": "Draw",
    "upload": "Upload",
    "camera": "Camera",
    "examples": "Examples",
}


def digits_page() -> None:
    racing = st.query_params.get("view") == "race" or "data" in st.query_params
    if racing:
        _race()
    else:
        _read()


def _switch(view: str) -> None:
    st.query_params.from_dict({"view": view} if view == "race" else {})


def _view_picker(view: str) -> None:
    st.segmented_control(
        "View",
        list(VIEWS),
        default=view,
        required=True,
        format_func=VIEWS.__getitem__,
        label_visibility="collapsed",
        **bound("digits_view", view, _switch),
    )


def _race() -> None:
    address.read(state.DIGITS)
    run = state.current_run()
    race(run)
    if st.context.is_embedded:
        return
    with st.sidebar:
        _view_picker("race")
        pad.pad(Steps(), compact=True)
        data_controls.picture_set_picker(run.experiment)
        controls.race_controls(run)
        own_data.uploader("Open a saved run")


def _read() -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        source = st.segmented_control(
            "Source",
            list(SOURCES),
            default="draw",
            required=True,
            format_func=SOURCES.__getitem__,
            label_visibility="collapsed",
        )
        _view_picker("read")
    # The switches stand below the reading but decide it.
    reading_area = st.container()
    steps = _step_switches()
    with reading_area:
        if source == "draw":
            pad.pad(steps)
        elif source == "examples":
            pad.picture(
                _example(st.pills("Example", list(EXAMPLES), default=next(iter(EXAMPLES)), required=True), steps)
            )
        elif source == "camera":
            if photo := st.camera_input("Hold the writing up to the camera", width=520):
                uploads.show_one(photo, steps)
        else:
            _uploads(steps)


def _uploads(steps: Steps) -> None:
    label = "Photos, scans or drawings of digits. They stay in memory, for you alone."
    files = st.file_uploader(label, list(PICTURE_EXTENSIONS), accept_multiple_files=True)
    if len(files) == 1:
        uploads.show_one(files[0], steps)
    elif files:
        uploads.show_many(files, steps)


def _step_switches() -> Steps:
    st.caption("The network only ever sees 28×28 pixels. Switch off a step that prepares them, to see why it matters.")
    with st.container(horizontal=True, gap="small"):
        return Steps(**{name: st.toggle(label, True, help=text) for name, (label, text) in STEP_HELP.items()})


@lru_cache(maxsize=16)
def _example(name: str, steps: Steps) -> Reading:
    return read_digits(EXAMPLES[name](), steps)
