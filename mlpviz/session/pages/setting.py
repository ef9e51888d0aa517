"""The control for one setting, derived from its entry in the table of settings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mlpviz.experiment.kinds import Choice, Number, Switch
from mlpviz.experiment.settings import COMPARABLE, SETTINGS
from mlpviz.session.controls import Control, Controls
from mlpviz.session.race import Race


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def stops_with(value: float, stops: Sequence[float], wording: Callable[[Any], str] = "{:g}".format) -> dict[float, str]:
    """A link may hold a value that lies between a slider's stops."""
    return {stop: wording(stop) for stop in sorted({*stops, value})}


def setting(race: Race, name: str, stops: Sequence[float] = ()) -> Controls:
    """Nothing for a setting that is being compared. With `stops` it is a slider over them."""
    experiment, about, kind = race.experiment, SETTINGS[name], SETTINGS[name].item
    if name in experiment.varied:
        return
    value = getattr(experiment, name)[0] if name in COMPARABLE else getattr(experiment, name)
    label = "Target R²" if name == "target" and experiment.regression else about.label
    control = partial(Control, name=name, label=label, help=about.help, act=lambda new: race.change(**{name: new}))
    if stops:
        share = name == "test_share" or (name == "target" and not experiment.regression)
        yield control("slider", value=value, options=stops_with(value, stops, percent if share else kind.write))
    elif isinstance(kind, Choice):
        yield control("select", value=value, options=kind.labels)
    elif isinstance(kind, Switch):
        yield control("toggle", value=value)
    elif isinstance(kind, Number):
        number = int if kind.whole else float
        yield control("number", value=number(value), bounds=(number(0 if kind.zero else kind.low), number(kind.high)))
