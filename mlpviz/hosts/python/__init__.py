"""What `import mlpviz` offers for races. Its runs can also show themselves, which a run in training/ cannot."""

import os
from typing import Any

from mlpviz.analysis import results as analysis
from mlpviz.errors import InputError
from mlpviz.hosts.python.run import Run, refuse_strays
from mlpviz.storage import saved
from mlpviz.training import run as training

__all__ = ["Run", "load", "results", "save", "train"]


def train(data: object, /, *stray: object, **settings: Any) -> Run:
    """Run an experiment to its stop epoch.

    `data` is a name such as "moons", (X, y), a DataFrame with `target_column=`, a path, what `open_table` returns or an
    Experiment. Settings are those of `mlpviz train`, as text or as values: activation="tanh,sigmoid", hidden=(8, 8).
    """
    refuse_strays("train", stray)
    return Run.taking_over(analysis.train(data, **settings))


def load(source: str | os.PathLike[str] | bytes) -> Run:
    """Open a saved run, given its path or its contents, at the moment it was saved."""
    _require("load", source, (str, os.PathLike, bytes), "the path of a saved run, or its bytes")
    return Run.taking_over(saved.load(source))


def save(run: training.Run, path: str | os.PathLike[str]) -> None:
    """The file is replaced in one step, so a failure or a kill leaves the old one whole."""
    _require("save", run, (training.Run,), "a run and then a path")
    _require("save", path, (str, os.PathLike), "a run and then a path")
    saved.save(run, path)


def results(run: training.Run) -> list[dict[str, Any]]:
    """A record for each lane, measured now on all rows. Regression has R² in place of accuracy."""
    _require("results", run, (training.Run,), "a run, such as train returns")
    return analysis.results(run)


def _require(function: str, value: object, kinds: tuple[type, ...], wanted: str) -> None:
    if not isinstance(value, kinds):
        raise InputError(f"{function} takes {wanted}, not this {type(value).__name__}.")
