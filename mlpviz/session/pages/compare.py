"""The controls that decide what differs between lanes."""

from functools import cache, partial

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Choice
from mlpviz.experiment.presets import PRESETS, with_preset
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.session.controls import Control, Controls
from mlpviz.session.desk import Desk
from mlpviz.session.race import Race
from mlpviz.training.budget import PAGE

NOTHING = ""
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


def presets(race: Race) -> Control:
    experiment = race.experiment
    offered = {name: preset.label for name, preset in PRESETS.items() if name != "loss" or not experiment.regression}
    known = {} if experiment.table else _preset_lanes(experiment.data)
    return Control(
        "pills",
        "preset",
        "Compare",
        next((name for name in offered if known.get(name) == _lanes(experiment)), None),
        offered,
        help="Lanes share the data, the batch order and the random draws, and differ only in what you compare.",
        act=lambda name: race.become(race.changed(with_preset(experiment, name))),
    )


def _lanes(experiment: Experiment) -> list[object]:
    return [getattr(experiment, name) for name in COMPARABLE]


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
            name: each.label for name, each in COMPARABLE.items() if name != axes[1 - place]
        }
        change = partial(_change_axis, desk, axes, place)
        yield Control("select", label.lower(), f"{label} vary", axes[place], offered, act=change)
        if axes[place]:
            yield _values(desk, axes, axes[place])
    for name in varied[:-2]:  # a link may compare more than two settings
        yield _values(desk, axes, name)


def _change_axis(desk: Desk, axes: tuple[str, ...], place: int, name: str) -> None:
    experiment = desk.race.experiment
    values: dict[str, object] = {}
    if old := axes[place]:
        usual, held = getattr(recipe(experiment.data, experiment.table), old), getattr(experiment, old)
        values[old] = usual if usual[0] in held else held[:1]
    if name:
        others = len(getattr(experiment, axes[1 - place], (0,)))
        texts = SUGGESTED[name][: min(3, max(1, PAGE.lanes // others))]
        values[name] = tuple(COMPARABLE[name].read(text)[0] for text in texts)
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
        desk.race.change(**{name: tuple(value for text in texts for value in about.read(text))})
        desk.axes = axes

    offered = labels or {text: text for text in SUGGESTED[name] + chosen}
    label = f"{about.label} values"
    return Control(
        "multiselect", f"{name}_values", label, chosen, offered, bare=name in axes, open_ended=not labels, act=change
    )
