"""The controls for lanes that are listed one by one: add a copy, name it, change it, remove it."""

from dataclasses import replace
from functools import partial
from typing import Any

from mlpviz.experiment import editing
from mlpviz.experiment.named import LONGEST_NAME
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.session.controls import Control, Controls, holder
from mlpviz.session.pages.setting import control_for, on_offer
from mlpviz.session.race import Race
from mlpviz.training.budget import PAGE

NOTHING = ""


def named_lanes(race: Race) -> Controls:
    experiment = race.experiment
    full = len(experiment.lanes) >= PAGE.lanes
    about = f"A race here has up to {PAGE.lanes} lanes." if full else "Copies the selected lane, to change and name."
    yield Control("button", "add_lane", "Add a lane", help=about, icon="add", disabled=full, act=race.add_lane)
    if experiment.named:
        labels = {number: f"{number + 1}  {experiment.label(lane)}" for number, lane in enumerate(experiment.lanes)}
        yield Control("select", "edited_lane", "Lane", race.selected, labels, act=race.select)
        yield from _editor(race, race.selected)


def _editor(race: Race, number: int) -> Controls:
    """Each name holds the lane's number, so a change that was meant for one lane never lands on another."""
    experiment, lane, prefix = race.experiment, race.experiment.lanes[number], f"lane_{number + 1}"
    own = dict(dict(experiment.named)[lane.name])

    factor = experiment.rate_factor(race.playhead.now)  # a change of rate in mid-race applies to every lane

    def keep(changes: dict[str, Any]) -> None:
        race.edit_lanes(editing.carrying_typed(experiment, editing.with_own(experiment, lane.name, changes)), number)

    def change(name: str, value: Any) -> None:
        keep(own | {name: value / factor if name == "lr" else value})

    def rename(text: str) -> None:
        race.become(editing.renamed(experiment, lane.name, text))

    yield Control("field", f"{prefix}_name", "Name", lane.name, bounds=(0, LONGEST_NAME), act=rename)
    for name, value in own.items():
        about = COMPARABLE[name]
        shown = float(f"{value * factor:.6g}") if name == "lr" else value
        control = replace(control_for(experiment, about, shown, partial(change, name)), name=f"{prefix}_{name}")
        share = partial(keep, {other: each for other, each in own.items() if other != name})
        label = f"Use the shared {about.label}"
        yield holder(
            "row",
            [control, Control("button", f"{prefix}_share_{name}", label, icon="close", bare=True, act=share)],
            f"own_{prefix}_{name}",
        )
    others = {name: each.label for name, each in COMPARABLE.items() if name not in own and on_offer(experiment, each)}
    yield Control(
        "select",
        f"{prefix}_add",
        "Give it its own",
        NOTHING,
        {NOTHING: "Choose a setting"} | others,
        help="In all else it follows the shared settings below.",
        act=lambda name: keep(own | {name: getattr(lane, name)}) if name else None,
    )
    remove, last = partial(race.remove_lane, number), len(experiment.lanes) == 1
    yield Control("button", f"{prefix}_remove", "Remove this lane", icon="delete", disabled=last, act=remove)
