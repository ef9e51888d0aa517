"""The sidebar of a race, below the choice of data."""

from mlpviz.experiment.settings import SETTINGS
from mlpviz.session.controls import Control, Controls, holder
from mlpviz.session.desk import Desk
from mlpviz.session.pages import compare, lanes
from mlpviz.session.pages.setting import section, setting, stops_with
from mlpviz.session.race import Race

FACTORS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)


def race_controls(desk: Desk) -> Controls:
    race = desk.race
    yield compare.presets(desk)
    yield _learning_rate(race)
    yield from setting(race, "hidden")
    comparing = (*compare.rows_and_columns(desk), *lanes.named_lanes(race))
    yield holder("section", comparing, "compare", "Rows, columns and lanes")
    yield holder("section", [*section(race, "network"), *_typed_weights(race)], "network", "Network")
    yield holder("section", section(race, "training"), "training", "Training")
    if data := tuple(section(race, "data")):
        yield holder("section", data, "data_settings", "Data settings")


def _learning_rate(race: Race) -> Control:
    compared = "lr" in race.experiment.compared
    return Control(
        "slider",
        "rate",
        "Multiply every rate by" if compared else "Learning rate",
        race.rate,
        stops_with(race.rate, FACTORS if compared else SETTINGS["lr"].stops),
        help="The size of each step downhill. A change applies from now on and is marked on the curves; "
        "Restart runs the whole race at the new rate.",
        act=race.set_rate,
    )


def _typed_weights(race: Race) -> Controls:
    if count := len(race.experiment.typed_weights):
        label = f"Undo {count} typed {'weight' if count == 1 else 'weights'}"
        yield Control("button", "untype", label, icon="undo", act=lambda: race.change(typed_weights=()))
