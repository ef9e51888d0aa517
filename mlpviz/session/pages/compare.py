"""The controls that decide what differs between lanes."""

from functools import cache, partial

from mlpviz.errors import InputError
from mlpviz.experiment.editing import groundwork, usual_values
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Choice
from mlpviz.experiment.presets import BASICS, PRESETS, with_preset
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.session.controls import Control, Controls
from mlpviz.session.desk import Desk
from mlpviz.session.pages.setting import on_offer
from mlpviz.training.budget import PAGE

NOTHING = ""


def presets(desk: Desk) -> Control:
    race, experiment = desk.race, desk.race.experiment
    offered = {name: preset.label for name, preset in PRESETS.items() if name != "loss" or not experiment.regression}
    known = {} if experiment.table else _preset_lanes(experiment.data)
    return Control(
        "pills",
        "preset",
        "Compare",
        next((name for name in offered if known.get(name) == _lanes(experiment)), None),
        offered,
        help="Lanes share the data, the batch order and the random draws, and differ only in what you compare.",
        act=lambda name: desk.shelf.show(race.changed(with_preset(experiment, name)), race.source),
    )


def _lanes(experiment: Experiment) -> list[object]:
    return [experiment.varied, experiment.named, *map(experiment.setting, BASICS)]


@cache
def _preset_lanes(data: str) -> dict[str, list[object]]:
    return {name: _lanes(with_preset(recipe(data), name)) for name in PRESETS}


def rows_and_columns(desk: Desk) -> Controls:
    varied, axes = desk.race.experiment.varied, desk.axes
    # An axis that is down to one value keeps its place until something else needs it.
    if tuple(name for name in axes if name in varied) != varied[-2:]:
        axes = (NOTHING, NOTHING, *varied)[-2:]
    for place, label in enumerate(("Rows", "Columns")):
        offered = {NOTHING: "Nothing"} | {
            name: each.label
            for name, each in COMPARABLE.items()
            if name != axes[1 - place] and (name == axes[place] or on_offer(desk.race.experiment, each))
        }
        change = partial(_change_axis, desk, axes, place)
        yield Control("select", label.lower(), f"{label} vary", axes[place], offered, act=change)
        if axes[place]:
            yield _values(desk, axes, axes[place])
    for name in varied[:-2]:  # a link may compare more than two settings
        yield _values(desk, axes, name)


def _change_axis(desk: Desk, axes: tuple[str, ...], place: int, name: str) -> None:
    experiment = desk.race.experiment
    values = usual_values(experiment, [axes[place]] if axes[place] else [])
    if name:
        rest = experiment.updated(values)
        room = max(1, PAGE.lanes * len(rest.setting(name)) // len(rest.lanes))
        values |= groundwork(rest, name) | {name: COMPARABLE[name].suggestions()[: min(3, room)]}
    axes = (axes[0], name) if place else (name, axes[1])
    desk.race.change(**values, columns=axes[1] or "auto")
    desk.axes = axes


def _values(desk: Desk, axes: tuple[str, ...], name: str) -> Control:
    about = COMPARABLE[name]
    labels = about.item.labels if isinstance(about.item, Choice) else {}
    chosen = [about.item.write(value) for value in getattr(desk.race.experiment, name)]

    def change(texts: list[str]) -> None:
        if not texts:
            raise InputError(f"Keep at least one value for {about.label.lower()}.")
        values = tuple(value for text in texts for value in about.read(text))
        desk.race.change(**groundwork(desk.race.experiment, name), **{name: values})
        desk.axes = axes

    offered = dict(labels) or {text: text for text in (*map(about.item.write, about.suggestions()), *chosen)}
    label = f"{about.label} values"
    return Control(
        "multiselect", f"{name}_values", label, chosen, offered, bare=name in axes, open_ended=not labels, act=change
    )
