"""The control for one setting, derived from its entry in the table of settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.kinds import Choice, Number, Several, Switch
from mlpviz.experiment.settings import COMPARABLE, SETTINGS, Setting
from mlpviz.session.controls import Control, Controls
from mlpviz.session.race import Race
from mlpviz.training.feed import numbered_inputs


def stops_with(value: float, stops: Sequence[float], wording: Callable[[Any], str] = "{:g}".format) -> dict[float, str]:
    """A link may hold a value that lies between a slider's stops."""
    return {stop: wording(stop) for stop in sorted({*stops, value})}


def on_offer(experiment: Experiment, about: Setting) -> bool:
    """Whether a control for it could change anything. A blank plane has no points for the data settings to act on."""
    if experiment.named and all(about.name in dict(each.changes) for each in experiment.named):
        return False
    unused = experiment.data == "blank" and about.section == "data" and about.name != "classes"
    return about.fits(experiment) and not unused


def control_for(experiment: Experiment, about: Setting, value: Any, act: Callable[[Any], object]) -> Control:
    """For one value. `act` gets what the viewer chose, in a form that the setting reads."""
    if about.name == "target" and experiment.regression:
        about = replace(about, label="Target R²", share=False)
    if about.name == "classes":  # a painted class cannot be taken away from under its points
        about = replace(about, stops=[n for n in about.stops if all(edit[3] < n for edit in experiment.edits)])
    kind, control = about.item, partial(Control, name=about.name, label=about.label, help=about.help, act=act)
    if about.stops:
        return control("slider", value=value, options=stops_with(value, about.stops, about.wording))
    if about.name == "inputs_off":
        features = [name for each in experiment.values("features") for name in each]
        inputs = {number: f"input {number}" for number in value} | numbered_inputs(experiment.dataset(), features)
        return control("multiselect" if experiment.table else "chips", value=list(value), options=inputs)
    match kind:
        case Choice():
            return control("select", value=value, options=dict(kind.labels))
        case Several(item=Choice(labels=labels)):
            return control("chips", value=list(value), options=dict(labels))
        case Switch():
            return control("toggle", value=value)
        case Number():
            number = int if kind.whole else float
            return control(
                "number", value=number(value), bounds=(number(0 if kind.zero else kind.low), number(kind.high))
            )
    return control("field", value=kind.write(value), bounds=(0, 200))


def setting(race: Race, name: str) -> Controls:
    """Nothing for a setting that is being compared, that no lane heeds, or of which every lane has its own."""
    experiment, about = race.experiment, SETTINGS[name]
    if on_offer(experiment, about) and experiment.heeds(about) and name not in experiment.varied:
        value = experiment.setting(name)[0] if name in COMPARABLE else experiment.setting(name)
        yield control_for(experiment, about, value, lambda new: race.change(**{name: new}))


def section(race: Race, name: str) -> Controls:
    """The settings whose entries name this section."""
    for about in sorted((each for each in SETTINGS.values() if each.section == name), key=lambda each: each.place):
        yield from setting(race, about.name)
