"""The usual comparisons, and the races that the pages open on."""

from dataclasses import dataclass, replace

from mlpviz.data.dataset import Dataset
from mlpviz.data.digits import DIGIT_SETS
from mlpviz.experiment.editing import usual_values
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.settings import COMPARABLE

BASICS = tuple(name for name, each in COMPARABLE.items() if each.written == "always")  # what a preset decides


@dataclass(frozen=True)
class Preset:
    label: str
    settings: dict[str, str]
    on_pictures: dict[str, str]  # in place of `settings` where the two differ


PRESETS = {
    "init": Preset(
        "Init range",
        {"activation": "tanh,sigmoid", "init_scale": "0.02,1,20"},
        {"activation": "tanh,sigmoid", "init_scale": "1,20"},
    ),
    "activation": Preset(
        "Activations",
        {"activation": "tanh,sigmoid,relu,softsign,lecun-tanh,linear"},
        {"activation": "tanh,sigmoid,relu,linear"},
    ),
    "depth": Preset("Depth", {"hidden": "0/16/16,16/6x16", "activation": "tanh,sigmoid"}, {"hidden": "0/16/128/64,64"}),
    "lr": Preset("Learning rate", {"lr": "0.003,0.01,0.03,0.1,0.3,3"}, {"lr": "0.002,0.02,0.2,2"}),
    "batch": Preset(
        "Batch size", {"batch_size": "1,10,50,full", "lr": "0.03"}, {"batch_size": "20,100,500,2000", "lr": "0.05"}
    ),
    "optimizer": Preset(
        "Optimizers",
        {"optimizer": "sgd,momentum,adam", "lr": "0.003,0.03"},
        {"optimizer": "sgd,adam", "lr": "0.003,0.1"},
    ),
    "loss": Preset(
        "Losses",
        {"loss": "cross-entropy,squared-error", "activation": "tanh,sigmoid", "lr": "0.05"},
        {"loss": "cross-entropy,squared-error", "activation": "tanh,sigmoid", "lr": "0.01"},
    ),
    "seed": Preset("Seeds", {"seed": "0,1,2,3,4,5", "hidden": "6,6"}, {"seed": "0,1,2,3"}),
}


def on_screen(data: str, table: Dataset | None = None) -> Experiment:
    """The recipe for a page. On one or two inputs, a table's usual rate leaves the boundary or curve half bent."""
    usual = recipe(data, table)
    return usual.updated({"lr": 0.01}) if table and table.train_x.shape[1] <= 2 else usual


def with_preset(experiment: Experiment, name: str) -> Experiment:
    """The same data, with the preset's lanes."""
    plain = on_screen(experiment.data, experiment.table)
    lanes = usual_values(experiment, experiment.varied) | {setting: plain.setting(setting) for setting in BASICS}
    lanes |= {"seed": experiment.seed[:1], "lanes": None, "lr_changes": (), "typed_weights": (), "columns": "auto"}
    preset = PRESETS[name]
    settings = preset.on_pictures if experiment.data in DIGIT_SETS or experiment.symbols else preset.settings
    return experiment.updated(lanes | settings)


def opening_race(data: str) -> Experiment:
    """On 2D data it plays until it is stopped."""
    experiment = with_preset(recipe(data), "init")
    return experiment if experiment.data in DIGIT_SETS else replace(experiment, epochs=0)
