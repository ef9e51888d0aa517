"""What `train`, `show` and `Run` are given, as an Experiment. Only here can a text be a path."""

from collections.abc import Mapping
from os import PathLike
from os.path import exists
from typing import Any

from mlpviz.data.digits import DIGIT_SETS
from mlpviz.data.toys import TOYS
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.own_data import for_open_data, opened
from mlpviz.experiment.settings import TABLE


def experiment_of(data: object, settings: Mapping[str, Any]) -> Experiment:
    """The data's own recipe, and then the settings."""
    names = [*TOYS, *DIGIT_SETS]
    if isinstance(data, str) and data.strip().lower() in names:
        data = recipe(data)
    if isinstance(data, Experiment):
        return data.updated(for_open_data(data.table, settings))
    if isinstance(data, str | PathLike) and not exists(data):  # noqa: PTH110 (Path raises for a very long name)
        raise InputError(f"{quoted(data, 200)} is neither a file nor one of {', '.join(names)}.")
    table, settings = opened(data, settings)
    return recipe(TABLE, table).updated(settings)
