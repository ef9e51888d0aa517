"""What a viewer does to one lane on the network diagram: its layers, units and inputs, and weights typed by hand."""

from dataclasses import replace
from typing import Any

from mlpviz.errors import InputError
from mlpviz.experiment import editing
from mlpviz.experiment.kinds import read_as
from mlpviz.experiment.lane import Lane
from mlpviz.experiment.settings import FEATURES, MAX_TYPED, WEIGHT
from mlpviz.session.race import Race
from mlpviz.stage.requests import Action
from mlpviz.training.feed import numbered_inputs

FIRST_LAYER = 4  # units


def rewire(race: Race, action: Action) -> None:
    if action.lane >= len(race.experiment.lanes):
        raise InputError(f"There is no lane {action.lane + 1} any more. Choose another.")
    if action.kind == "type":
        _type(race, action)
    elif action.kind == "untype":
        place = (action.lane + 1, action.layer, action.source, action.unit)[: 4 if action.layer else 1]
        kept = [typed for typed in race.experiment.typed_weights if typed[1 : 1 + len(place)] != place]
        race.become(replace(race.experiment, typed_weights=tuple(kept)))
    else:
        lane = race.experiment.lanes[action.lane]
        changes = _switched(race, lane, action.source) if action.kind == "switch" else _resized(lane, action)
        race.edit_lanes(editing.with_changed(race.experiment, action.lane, changes), action.lane)


def _type(race: Race, action: Action) -> None:
    value = read_as(WEIGHT, "A weight", action.text)
    place = (round(action.epoch, 9), action.lane + 1, action.layer, action.source, action.unit)
    others = [typed for typed in race.experiment.typed_weights if typed[:5] != place]
    if len(others) >= MAX_TYPED:
        raise InputError(f"A race holds up to {MAX_TYPED} typed weights. Undo some to type more.")
    race.become(race.experiment.updated({"typed_weights": [*others, (*place, value)]}))


def _resized(lane: Lane, action: Action) -> dict[str, Any]:
    """Units and layers come and go at the end."""
    hidden = list(lane.hidden)
    if action.kind == "add_layer":
        hidden.append(hidden[-1] if hidden else FIRST_LAYER)
    elif action.kind == "remove_layer":
        del hidden[-1:]
    elif 0 < action.layer <= len(hidden):
        hidden[action.layer - 1] = max(1, hidden[action.layer - 1] + (1 if action.kind == "add_unit" else -1))
    return {"hidden": tuple(hidden)}


def _switched(race: Race, lane: Lane, number: int) -> dict[str, Any]:
    """An extra input that the lane lacks is added, and any that come with it start off."""
    dataset, off = race.run.dataset, set(lane.inputs_off)
    present = numbered_inputs(dataset, lane.features).keys()
    for name in FEATURES if race.experiment.planar else ():
        if number in (brought := numbered_inputs(dataset, [name]).keys() - present):
            features = tuple(each for each in FEATURES if each in (name, *lane.features))
            return {"features": features, "inputs_off": tuple(sorted((off | brought) - {number}))}
    return {"inputs_off": tuple(sorted(off ^ {number}))}
