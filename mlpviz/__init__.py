"""Watch multilayer perceptrons learn. Names are imported on first use, so the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlpviz.data.tables import open_table
    from mlpviz.errors import InputError
    from mlpviz.estimator import MLPClassifier
    from mlpviz.handwriting import read_digits
    from mlpviz.lab.experiment import Experiment
    from mlpviz.lab.results import results, train
    from mlpviz.lab.run import Run
    from mlpviz.lab.saved import load, save

_HOMES = {
    "Experiment": "lab.experiment",
    "InputError": "errors",
    "MLPClassifier": "estimator",
    "Run": "lab.run",
    "load": "lab.saved",
    "open_table": "data.tables",
    "read_digits": "handwriting",
    "results": "lab.results",
    "save": "lab.saved",
    "train": "lab.results",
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
