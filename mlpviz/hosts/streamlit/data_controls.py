"""The choice of data: toy sets by thumbnail, or a set of pictures."""

from base64 import b64encode
from dataclasses import replace
from functools import cache

import streamlit as st

from mlpviz.data.digits import DIGIT_SETS, load_digit_set
from mlpviz.data.toys import TOYS
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.presets import opening_race
from mlpviz.hosts.streamlit import state
from mlpviz.hosts.streamlit.widgets import bound, setting
from mlpviz.stage.thumbnails import thumbnail

POINTS = (20, 40, 60, 100, 150, 200, 300, 400, 600, 1000, 2000, 5000)
NOISES = (0, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5)
TEST_SHARES = (0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@cache
def _thumbnail_styles() -> str:
    pictures = {name: b64encode(thumbnail(name)).decode() for name in TOYS if name != "blank"}
    rules = (
        f".st-key-toy_{name} button{{background-image:url(data:image/png;base64,{png})}}"
        for name, png in pictures.items()
    )
    return f"<style>{''.join(rules)}</style>"


def toy_picker(experiment: Experiment) -> None:
    st.html(_thumbnail_styles())
    with st.container(key="toys", horizontal=True, gap="xxsmall"):
        for name, toy in TOYS.items():
            st.button(
                toy.label,
                key=f"toy_{name}",
                help=toy.label,
                icon=":material/brush:" if name == "blank" else None,
                type="primary" if name == experiment.data else "secondary",
                on_click=state.attempt,
                args=(_choose_toy, name),
            )


def _choose_toy(name: str) -> None:
    experiment = state.current_experiment()
    if name == experiment.data:
        return
    if experiment.table:
        experiment = opening_race(name)
    # A regression surface forces squared error, which should not follow the viewer back to classes.
    loss = recipe(name).loss if experiment.regression else experiment.loss
    state.change(replace(experiment, data=name, loss=loss, edits=()))


def toy_settings(experiment: Experiment) -> None:
    with (section := st.expander("Data settings", key="open_data", on_change=state.outdate)):
        if section.open:
            if TOYS[experiment.data].classes is None:
                setting(experiment, "classes", range(2, 9))
            if experiment.data != "blank":
                setting(experiment, "points", POINTS)
                setting(experiment, "noise", NOISES)
                setting(experiment, "test_share", TEST_SHARES)
                setting(experiment, "data_seed")


def picture_set_picker(experiment: Experiment) -> None:
    names, shown = list(DIGIT_SETS), (state.awaited() or experiment).data
    st.selectbox(
        "Data",
        names,
        names.index(shown),
        format_func=DIGIT_SETS.__getitem__,
        help="The first two come with the app. The full sets are downloaded once, when you ask.",
        **bound("picture_set", shown, _choose_pictures),
    )


def _choose_pictures(name: str) -> None:
    usual = recipe(name)
    lengths = {"epochs": usual.epochs, "decay_epochs": usual.decay_epochs, "target": usual.target, "lr_changes": ()}
    state.start(replace(state.current_experiment(), data=name, **lengths))  # type: ignore[arg-type]


def download_offer() -> None:
    """Nothing is fetched until someone asks for it; a link alone does not."""
    wanted = state.awaited()
    if wanted is None:
        return
    with st.container(border=True):
        st.markdown(f"**{DIGIT_SETS[wanted.data]}** is not on this server yet. It is downloaded once, for everyone.")
        if st.button("Download it", type="primary", icon=":material/download:"):
            bar = st.progress(0.0, "Downloading four files")
            state.attempt(load_digit_set, wanted.data, lambda share: bar.progress(share, "Downloading four files"))
            if not state.viewer().problems:
                state.attempt(state.start, wanted)
            st.rerun()
