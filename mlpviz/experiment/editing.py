"""Changes to which lanes a race has. Each gives a new experiment, in which the other lanes train as they did."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from math import inf
from typing import Any

from mlpviz.experiment.experiment import Experiment, Lane, recipe
from mlpviz.experiment.labels import headings
from mlpviz.experiment.named import LONGEST_NAME, Named, named
from mlpviz.experiment.settings import COMPARABLE, MAX_TYPED


def usual_values(experiment: Experiment, names: Collection[str]) -> dict[str, Any]:
    """One value from each of these lists: that which is usual for the data, or else the first."""
    usual = recipe(experiment.data, experiment.table)
    pairs = {name: (usual.setting(name), experiment.setting(name)) for name in names}
    return {name: default if default[0] in own else own[:1] for name, (default, own) in pairs.items()}


def unset(experiment: Experiment, names: Collection[str]) -> Experiment:
    """With these settings at their defaults, in named lanes too."""
    lanes = [Named(title, tuple(c for c in changes if c[0] not in names)) for title, changes in experiment.named]
    return experiment.updated({name: COMPARABLE[name].default for name in names} | {"lanes": lanes})


def groundwork(experiment: Experiment, name: str) -> dict[str, Any]:
    """What else has to be set before a list of values for this setting makes a fair comparison."""
    if name == "points":  # the points on screen stay as they are
        return {"points_from": experiment.points_from or experiment.points[0]}
    setting = COMPARABLE[name]
    if not setting.has_room(shapes := experiment.values("hidden")):
        return {"hidden": ((shapes[0] or Lane.hidden)[:1] * setting.layers,)}
    return {} if experiment.heeds(setting) else {other: wanted[:1] for other, wanted in setting.needs.items()}


def with_copy(experiment: Experiment, number: int) -> Experiment:
    """With a twin of one lane at the end. A grid becomes a list of named lanes."""
    return _relisted(experiment, [*range(len(experiment.lanes)), number])


def without(experiment: Experiment, number: int) -> Experiment:
    return _relisted(experiment, [each for each in range(len(experiment.lanes)) if each != number])


def _relisted(experiment: Experiment, numbers: Sequence[int]) -> Experiment:
    known, lanes = dict(experiment.named), dict[str, dict[str, Any]]()
    for lane in (experiment.lanes[number] for number in numbers):
        own = dict(known.get(lane.name, ())) | {name: getattr(lane, name) for name in experiment.varied}
        title = experiment.label(lane) if lane.name else _own_title(lane, own)
        lanes[_unused(title, lanes)] = own
    typed = [
        (epoch, new, *rest)
        for epoch, old, *rest in experiment.typed_weights
        for new, number in enumerate(numbers, 1)
        if number + 1 == old
    ]
    shared = usual_values(experiment, experiment.varied)
    return experiment.updated(shared | {"lanes": lanes, "typed_weights": typed, "columns": "auto"})


def renamed(experiment: Experiment, old: str, new: str) -> Experiment:
    lanes = [Named(new, each.changes) if each.name == old else each for each in experiment.named]
    return experiment.updated({"lanes": lanes})


def with_own(experiment: Experiment, title: str, changes: Mapping[str, Any]) -> Experiment:
    """Give a named lane these settings of its own, and no others. A name that only told its settings follows them."""
    before = next(lane for lane in experiment.lanes if lane.name == title)
    old, own = dict(dict(experiment.named)[title]), dict(named(title, changes).changes)
    after = replace(before, **{name: experiment.setting(name)[0] for name in old} | own)
    for name in own.keys() - old.keys():  # momentum, say, brings an optimizer that has some
        if not COMPARABLE[name].acts_in(after):
            own |= {other: wanted[0] for other, wanted in COMPARABLE[name].needs.items()}
    after = replace(after, **own)
    own = {name: value for name, value in own.items() if COMPARABLE[name].acts_in(after)}
    new = title
    if _stem(title) == _own_title(before, old):
        new = _unused(_own_title(after, own), {each.name for each in experiment.named} - {title})
    return experiment.updated({"lanes": [named(new, own) if e.name == title else e for e in experiment.named]})


def with_changed(experiment: Experiment, number: int, changes: Mapping[str, Any]) -> Experiment:
    """Change settings of one lane. In a grid, so do the lanes that share them, and the race stays fair.

    A named lane changes alone. So does one whose new value another already has, which turns a grid into named lanes.
    """
    lane = experiment.lanes[number]
    lists = {
        name: [value if each == getattr(lane, name) else each for each in experiment.setting(name)]
        for name, value in changes.items()
    }
    spreads = len(changes) > 1 and any(name in experiment.varied for name in changes)  # to lanes that share only one
    if experiment.named or spreads or any(len(set(each)) < len(each) for each in lists.values()):
        listed = _relisted(experiment, range(len(experiment.lanes))) if experiment.varied else experiment
        after = with_own(listed, listed.named[number].name, dict(listed.named[number].changes) | dict(changes))
    else:
        after = experiment.updated({name: tuple(each) for name, each in lists.items()})
    ends = list(zip(experiment.lanes, after.lanes, strict=True))
    typed = [each for each in experiment.typed_weights if _lasts(*ends[each[1] - 1], *each[2:5])]
    return after.updated({"typed_weights": typed})


def _own_title(lane: Lane, own: Collection[str]) -> str:
    names = [name for name in COMPARABLE if name in own]
    return _stem(", ".join(headings(lane, names, [lane.activation]))) or "baseline"


def _stem(title: str) -> str:
    """Without the number of a copy, and with room for one."""
    return re.sub(r" \(\d+\)$", "", title)[: LONGEST_NAME - 7].strip()


def _unused(title: str, taken: Collection[str]) -> str:
    if title not in taken and len(title) <= LONGEST_NAME:
        return title
    return next(name for name in (f"{_stem(title)} ({copy})" for copy in count(2)) if name not in taken)


def carrying_typed(before: Experiment, after: Experiment) -> Experiment:
    """Typed weights follow their lane to its new place, and go where it or one of their two ends does."""
    if not before.typed_weights or after.typed_weights != before.typed_weights:
        return after
    labels, typed = [*map(after.label, after.lanes)], []
    same_grid = before.varied == after.varied and len(before.lanes) == len(after.lanes)
    for epoch, number, *rest in before.typed_weights if _task(before) == _task(after) else ():
        lane = before.lanes[number - 1]
        label = before.label(lane)
        place = labels.index(label) if label in labels else number - 1 if same_grid else None
        if place is not None and _lasts(lane, after.lanes[place], *rest[:3]):
            typed.append((epoch, place + 1, *rest))
    return after.updated({"typed_weights": typed})


def with_typed_of(experiment: Experiment, other: Experiment) -> Experiment:
    """With the other's typed weights as well as its own, as far as they fit. Those of other settings start at 0."""
    if not other.typed_weights:
        return experiment
    brought = other.typed_weights
    if other.origin != experiment.origin:
        other = replace(other, typed_weights=other.restarted().typed_weights)
        carried = carrying_typed(other, replace(experiment, typed_weights=other.typed_weights)).typed_weights
        known = {each[1:] for each in experiment.typed_weights}
        brought = tuple(each for each in carried if each[1:] not in known)
    typed = {each[:5]: each for each in (*experiment.typed_weights, *brought)}
    return replace(experiment, typed_weights=tuple(typed.values())[-MAX_TYPED:])


def _lasts(before: Lane, after: Lane, layer: float, source: float, unit: float) -> bool:
    """Whether a lane still has a weight, between the same two units."""
    if layer > min(len(before.hidden), len(after.hidden)) and len(before.hidden) != len(after.hidden):
        return False
    inputs = inf if before.features == after.features else 2  # extra ones follow the plane's two
    sizes = (inputs, *after.hidden, inf)
    return source <= sizes[int(layer) - 1] and unit <= sizes[int(layer)]


def _task(experiment: Experiment) -> tuple[object, ...]:
    return experiment.data, experiment.classes, experiment.table
