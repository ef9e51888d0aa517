"""Widgets that show a value held elsewhere, and report changes to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.kinds import Choice, Number, Switch
from mlpviz.experiment.settings import COMPARABLE, SETTINGS
from mlpviz.hosts.streamlit import state


def bound(name: str, value: Any, change: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback for a widget that should now show `value`.

    When the value was changed from elsewhere the widget gets a new key. Setting the old one would not last: the
    stage's next request, already on its way, carries the old value and would be taken for the viewer's choice.
    """
    generations: dict[str, int] = st.session_state.setdefault("generations", {})
    if st.session_state.get(f"{name}_{generations.setdefault(name, 0)}", value) != value:
        generations[name] += 1
    key = f"{name}_{generations[name]}"
    return {"key": key, "on_change": lambda: state.attempt(change, st.session_state[key])}


def set_values(**values: Any) -> None:
    if "lr" in values:  # new rates are meant as they are given
        values["lr_changes"] = ()
    state.change(replace(state.current_experiment(), **values))


def setting(experiment: Experiment, name: str, stops: Sequence[float] = ()) -> None:
    """The control for a setting that is not being compared. With `stops` it is a slider over them."""
    if name in experiment.varied:
        return
    about, kind = SETTINGS[name], SETTINGS[name].item
    value = getattr(experiment, name)[0] if name in COMPARABLE else getattr(experiment, name)
    shared: dict[str, Any] = {"help": about.help} | bound(name, value, lambda new: set_values(**{name: new}))
    if stops:
        show = (lambda share: f"{100 * share:.4g}%") if name in ("target", "test_share") else kind.write
        st.select_slider(about.label, with_value(stops, value), value, format_func=show, **shared)
    elif isinstance(kind, Choice):
        names = list(kind.labels)
        st.selectbox(about.label, names, names.index(value), format_func=kind.labels.__getitem__, **shared)
    elif isinstance(kind, Switch):
        st.toggle(about.label, value, **shared)
    elif isinstance(kind, Number) and kind.whole:
        st.number_input(about.label, 0 if kind.zero else int(kind.low), int(kind.high), value, **shared)
    elif isinstance(kind, Number):
        st.number_input(about.label, float(kind.low), float(kind.high), float(value), format="%g", **shared)


def with_value(stops: Sequence[float], value: float) -> list[float]:
    """A link may hold a value that lies between a slider's stops."""
    return sorted({*stops, value})
