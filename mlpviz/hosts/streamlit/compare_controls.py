"""The controls that decide what differs between lanes."""

from functools import cache, partial

import streamlit as st

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Choice
from mlpviz.experiment.presets import PRESETS, with_preset
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.hosts.streamlit import state
from mlpviz.hosts.streamlit.widgets import bound, set_values

NOTHING = "nothing"
# The first three are where a new comparison starts.
SUGGESTED = {
    "activation": ["tanh", "sigmoid", "relu"],
    "init": ["classic", "glorot", "he"],
    "init_scale": ["0.02", "1", "20", "0.1", "0.3", "3", "10"],
    "lr": ["0.01", "0.1", "1", "0.001", "0.003", "0.03", "0.3", "3"],
    "batch_size": ["1", "10", "full", "32", "100"],
    "optimizer": ["sgd", "momentum", "adam"],
    "loss": ["cross-entropy", "squared-error"],
    "hidden": ["0", "16", "16,16", "4", "8,8", "32,32", "16,16,16,16"],
    "seed": ["0", "1", "2", "3", "4", "5"],
}


def presets(experiment: Experiment) -> None:
    names = [name for name in PRESETS if name != "loss" or not experiment.regression]
    lanes = _lanes(experiment)
    known = {} if experiment.table else _preset_lanes(experiment.data)
    active = next((name for name in names if known.get(name) == lanes), None)
    st.pills(
        "Compare",
        names,
        default=active,
        format_func=lambda name: PRESETS[name].label,
        help="Lanes share the data, the batch order and the random draws, and differ only in what you compare.",
        **bound("preset", active, _choose_preset),
    )


def _choose_preset(name: str | None) -> None:
    if name:
        state.change(with_preset(state.current_experiment(), name))


def _lanes(experiment: Experiment) -> list[object]:
    return [getattr(experiment, name) for name in COMPARABLE]


@cache
def _preset_lanes(data: str) -> dict[str, list[object]]:
    return {name: _lanes(with_preset(recipe(data), name)) for name in PRESETS}


def _axes(experiment: Experiment) -> list[str]:
    """(rows, columns). An axis that is down to one value keeps its place until something else needs it."""
    axes: list[str] = st.session_state.get("axes", [NOTHING, NOTHING])
    if [name for name in axes if name in experiment.varied] != list(experiment.varied[-2:]):
        axes = [NOTHING, NOTHING, *experiment.varied][-2:]
    st.session_state["axes"] = axes
    return axes


def rows_and_columns(experiment: Experiment) -> None:
    axes = _axes(experiment)
    for place, label in enumerate(("Rows", "Columns")):
        names = [NOTHING, *(name for name in COMPARABLE if name != axes[1 - place])]
        st.selectbox(
            f"{label} vary",
            names,
            names.index(axes[place]),
            format_func=lambda name: COMPARABLE[name].label if name in COMPARABLE else "Nothing",
            **bound(f"axis{place}", axes[place], partial(_change_axis, place)),
        )
        if axes[place] != NOTHING:
            _values(experiment, axes[place])
    for name in experiment.varied[:-2]:  # a link may compare more than two settings
        _values(experiment, name, "visible")


def _change_axis(place: int, name: str) -> None:
    experiment, axes = state.current_experiment(), list(st.session_state["axes"])
    values: dict[str, object] = {}
    if (old := axes[place]) != NOTHING:
        usual, held = getattr(recipe(experiment.data, experiment.table), old), getattr(experiment, old)
        values[old] = usual if usual[0] in held else held[:1]
    if name != NOTHING:
        others = len(getattr(experiment, axes[1 - place], (0,)))
        texts = SUGGESTED[name][: min(3, max(1, 12 // others))]
        values[name] = tuple(COMPARABLE[name].read(text)[0] for text in texts)
    axes[place] = name
    set_values(**values, columns="auto" if axes[1] == NOTHING else axes[1])
    st.session_state["axes"] = axes


def _values(experiment: Experiment, name: str, visibility: str = "collapsed") -> None:
    about = COMPARABLE[name]
    labels = about.item.labels if isinstance(about.item, Choice) else {}
    chosen = [about.item.write(value) for value in getattr(experiment, name)]

    def change(texts: list[str]) -> None:
        if not texts:
            raise InputError(f"Keep at least one value for {about.label.lower()}.")
        set_values(**{name: tuple(value for text in texts for value in about.read(text))})

    st.multiselect(
        f"{about.label} values",
        list(labels) or list(dict.fromkeys(SUGGESTED[name] + chosen)),
        chosen,
        format_func=lambda text: labels.get(text, text),
        accept_new_options=not labels,
        label_visibility="visible" if visibility == "visible" else "collapsed",
        **bound(f"{name}_values", chosen, change),
    )
