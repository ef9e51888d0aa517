"""Watch multilayer perceptrons learn. Names are imported on first use, so the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlpviz.analysis.results import results, train
    from mlpviz.data.tables import open_table
    from mlpviz.errors import InputError
    from mlpviz.estimator import MLPClassifier
    from mlpviz.experiment.experiment import Experiment
    from mlpviz.handwriting import read_digits
    from mlpviz.storage.saved import load, save
    from mlpviz.training.run import Run

_HOMES = {
    "Experiment": "experiment.experiment",
    "InputError": "errors",
    "MLPClassifier": "estimator",
    "Run": "training.run",
    "load": "storage.saved",
    "open_table": "data.tables",
    "read_digits": "handwriting",
    "results": "analysis.results",
    "save": "storage.saved",
    "train": "analysis.results",
}
__all__ = [
    "Experiment",
    "InputError",
    "MLPClassifier",
    "Run",
    "load",
    "open_table",
    "read_digits",
    "results",
    "save",
    "train",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'mlpviz' has no attribute {name!r}")
    return getattr(import_module(f"mlpviz.{_HOMES[name]}"), name)
