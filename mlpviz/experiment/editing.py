"""Changes to which lanes a race has. Each gives a new experiment, in which the other lanes train as they did."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from mlpviz.experiment.experiment import Experiment, Lane, recipe
from mlpviz.experiment.labels import headings
from mlpviz.experiment.named import LONGEST_NAME, Named, named
from mlpviz.experiment.settings import COMPARABLE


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
    """Typed weights follow their lane to its new place, and go where it or its shape does."""
    if not before.typed_weights or after.typed_weights != before.typed_weights:
        return after
    labels, typed = [*map(after.label, after.lanes)], []
    same_grid = before.varied == after.varied and len(before.lanes) == len(after.lanes)
    for epoch, number, *rest in before.typed_weights if _task(before) == _task(after) else ():
        lane = before.lanes[number - 1]
        label = before.label(lane)
        place = labels.index(label) if label in labels else number - 1 if same_grid else None
        if place is not None and (lane.hidden, lane.features) == (
            after.lanes[place].hidden,
            after.lanes[place].features,
        ):
            typed.append((epoch, place + 1, *rest))
    return after.updated({"typed_weights": typed})


def _task(experiment: Experiment) -> tuple[object, ...]:
    return experiment.data, experiment.classes, experiment.table
