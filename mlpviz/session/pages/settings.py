"""The sidebar of a race, below the choice of data."""

from mlpviz.data.digits import DIGIT_SETS
from mlpviz.experiment.settings import FEATURES, SETTINGS
from mlpviz.session.controls import Control, Controls, holder
from mlpviz.session.desk import Desk
from mlpviz.session.pages import compare
from mlpviz.session.pages.setting import setting, stops_with
from mlpviz.session.race import Race

RATES = [float(f"{digit}e{power}") for power in range(-4, 1) for digit in (1, 2, 3, 5)] + [10, 30]
FACTORS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)
SCALES = sorted({float(f"{10 ** (step / 20):.2g}") for step in range(-60, 41)})
PENALTIES = (0, 1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1)
BATCHES = (0, 1, 2, 5, 10, 20, 32, 50, 100, 200, 500)


def race_controls(desk: Desk) -> Controls:
    race = desk.race
    yield compare.presets(race)
    yield _learning_rate(race)
    yield from _hidden_layers(race)
    yield holder("section", compare.rows_and_columns(desk), "compare", "Rows and columns")
    yield holder("section", _network(race), "network", "Network")
    yield holder("section", _training(race), "training", "Training")


def _learning_rate(race: Race) -> Control:
    compared = "lr" in race.experiment.varied
    return Control(
        "slider",
        "rate",
        "Multiply every rate by" if compared else "Learning rate",
        race.rate,
        stops_with(race.rate, FACTORS if compared else RATES),
        help="The size of each step downhill. A change applies from now on and is marked on the curves; "
        "Restart runs the whole race at the new rate.",
        act=race.set_rate,
    )


def _hidden_layers(race: Race) -> Controls:
    about = SETTINGS["hidden"]
    if "hidden" not in race.experiment.varied:
        yield Control(
            "field",
            "hidden",
            about.label,
            about.kind.write(race.experiment.hidden),
            help="Units in each layer: 16,16 is two layers of 16, 5x8 is five of 8, and 0 is no hidden layer.",
            bounds=(0, 200),
            act=lambda text: race.change(hidden=about.read(text)),
        )


def _network(race: Race) -> Controls:
    experiment, table = race.experiment, race.experiment.table
    yield from setting(race, "activation")
    yield from setting(race, "init")
    yield from setting(race, "init_scale", SCALES)
    yield from setting(race, "zero_output")
    if not experiment.regression:
        yield from setting(race, "loss")
    if experiment.data in DIGIT_SETS:
        yield from setting(race, "centre")
    elif not table or table.train_x.shape[1] == len(table.axes) == 2:
        about, chosen = SETTINGS["features"], list(experiment.features)
        yield Control(
            "chips",
            "features",
            about.label,
            chosen,
            FEATURES,
            help=about.help,
            act=lambda new: race.change(features=new),
        )
    yield from setting(race, "seed")


def _training(race: Race) -> Controls:
    experiment = race.experiment
    yield from setting(race, "batch_size", BATCHES)
    yield from setting(race, "optimizer")
    if {"momentum", "nesterov"} & set(experiment.optimizer):
        yield from setting(race, "momentum", (0, 0.5, 0.8, 0.9, 0.95, 0.99))
    yield from setting(race, "decay")
    if experiment.decay != "constant":
        yield from setting(race, "decay_epochs")
    yield from setting(race, "l2", PENALTIES)
    yield from setting(race, "l1", PENALTIES)
    yield from setting(race, "epochs")
    yield from setting(race, "target", [percent / 100 for percent in range(50, 101)])
    yield from setting(race, "arrival")
