"""The Sweep page's sidebar: what to vary, starting from the viewer's race."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.settings import COMPARABLE, MAX_EPOCHS
from mlpviz.sweep import Sweep, plan
from mlpviz.sweep.plan import DEFAULT_SEEDS, DEFAULT_TEXTS, SCALES
from mlpviz.sweep.sliced import estimated_seconds

NOTHING, MOST_SEEDS, OPENING_SECONDS = "nothing", 20, 30
VALUES = {
    "init_scale": SCALES,
    "hidden": "16/2x16/3x16/5x16/8x16",
    "lr": "0.001,0.003,0.01,0.03,0.1,0.3,1,3,10",
    "batch_size": "3,10,30,100,full",
    "init": "zeros,classic,lecun,glorot,he",
    "optimizer": "sgd,momentum,nesterov,adam",
    "loss": "cross-entropy,squared-error",
}
# (scales, seeds), largest first: on large data the page opens with a smaller sweep and not with a refusal.
OPENINGS = ((SCALES, DEFAULT_SEEDS), ("0.015625,0.0625,0.25,1,4,16,64", 3), ("0.0625,1,4,64", 3), ("0.0625,1,4,64", 1))


def single_network(race: Experiment) -> Experiment:
    """Of each list that the race compares, the value that is usual for this data, or else the first."""
    usual, values = recipe(race.data, race.table), {}
    for name in COMPARABLE:
        own, default = getattr(race, name), getattr(usual, name)
        values[name] = default if default[0] in own else own[:1]
    return replace(race, **values, epochs=race.epochs or usual.epochs, lr_changes=(), columns="auto")


def sweep_sidebar(base: Experiment) -> Sweep:
    """Every control is drawn before anything is checked, so a slip can always be put right."""
    opening = _opening(base)
    scales, seeds = OPENINGS[opening]
    with st.sidebar:
        names = [name for name in VALUES if not (name == "loss" and base.regression)]
        across = st.selectbox("Vary", names, format_func=_label, **_kept("across"))
        texts = {across: _values(across, scales, opening)}
        down = st.selectbox(
            "Against",
            [NOTHING, *(name for name in names if name != across)],
            format_func=_label,
            help="A second setting makes a heat map.",
            **_kept("down"),
        )
        if down != NOTHING:
            texts[down] = _values(down, scales, opening)
        activations = st.pills(
            "Activations",
            list(ACTIVATIONS),
            selection_mode="multi",
            default=DEFAULT_TEXTS["activation"].split(","),
            format_func=lambda name: ACTIVATIONS[name].label,
            **_kept("activations"),
        )
        seeds = st.slider(
            "Seeds", 1, MOST_SEEDS, seeds, help="Each repeats a run from other random draws.", **_kept("seeds", opening)
        )
        epochs = st.number_input("Epochs", 1, MAX_EPOCHS, base.epochs, step=10, **_kept("epochs", base.epochs))
        tune = st.toggle(
            "Best learning rate for each",
            disabled="lr" in texts,
            help="Every point tries a ladder of rates on validation data first, which takes about seven times as long.",
            **_kept("tune"),
        )
    if not activations:
        raise InputError("Choose at least one activation.")
    # One rule for all activations gives them one axis, on which the named ranges can be marked.
    rule = {"init": DEFAULT_TEXTS["init"]} if "init_scale" in texts and base.init == ("recommended",) else {}
    chosen = {"activation": ",".join(activations), "epochs": str(epochs), "columns": across}
    return plan(base.updated(rule | texts | chosen), seeds, tune and "lr" not in texts)


def _opening(base: Experiment) -> int:
    for number, (scales, seeds) in enumerate(OPENINGS[:-1]):
        if estimated_seconds(plan(base.updated(DEFAULT_TEXTS | {"init_scale": scales}), seeds)) <= OPENING_SECONDS:
            return number
    return len(OPENINGS) - 1


def _values(name: str, scales: str, opening: int) -> str:
    separator = "/" if name == "hidden" else ","
    default = (scales if name == "init_scale" else VALUES[name]).replace(separator, " / " if name == "hidden" else ", ")
    return str(st.text_input("Values", default, max_chars=1000, help=COMPARABLE[name].help, **_kept(name, opening)))


def _label(name: str) -> str:
    return COMPARABLE[name].label if name in COMPARABLE else "Nothing else"


def _kept(name: str, version: int = 0) -> dict[str, Any]:
    """A control keeps its value while the viewer visits a race, and starts afresh when its default changes."""
    return {"key": f"sweep_{name}_{version}", "persist_state": "session"}
