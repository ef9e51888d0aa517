"""Watch multilayer perceptrons learn. Names are imported on first use, so the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlpviz.core.activations import Activation
    from mlpviz.core.homework import check_gradients
    from mlpviz.core.initializers import InitRule
    from mlpviz.core.optimizers import Optimizer
    from mlpviz.data.tables import open_table
    from mlpviz.errors import InputError
    from mlpviz.estimator import MLPClassifier, MLPRegressor
    from mlpviz.experiment.experiment import Experiment
    from mlpviz.handwriting import read_digits
    from mlpviz.hosts.notebook import show
    from mlpviz.hosts.python import Run, load, results, save, train
    from mlpviz.plugins import load_plugin, register

_HOMES = {
    "Activation": "core.activations",
    "Experiment": "experiment.experiment",
    "InitRule": "core.initializers",
    "InputError": "errors",
    "MLPClassifier": "estimator",
    "MLPRegressor": "estimator",
    "Optimizer": "core.optimizers",
    "Run": "hosts.python",
    "check_gradients": "core.homework",
    "load": "hosts.python",
    "load_plugin": "plugins",
    "open_table": "data.tables",
    "read_digits": "handwriting",
    "register": "plugins",
    "results": "hosts.python",
    "save": "hosts.python",
    "show": "hosts.notebook",
    "train": "hosts.python",
}
__all__ = [
    "Activation",
    "Experiment",
    "InitRule",
    "InputError",
    "MLPClassifier",
    "MLPRegressor",
    "Optimizer",
    "Run",
    "check_gradients",
    "load",
    "load_plugin",
    "open_table",
    "read_digits",
    "register",
    "results",
    "save",
    "show",
    "train",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mlpviz' has no attribute {name!r}")
    return getattr(import_module(f"mlpviz.{_HOMES[name]}"), name)
