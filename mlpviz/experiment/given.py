"""What a command, `train`, `show` or `Run` is given, as an Experiment. Only here can a text be a path."""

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

DATA_NAMES = [name for name in (*TOYS, *DIGIT_SETS) if name != "blank"]  # that one has no rows until it is painted


def is_built_in(data: object) -> bool:
    """Refuses a text that names neither a built-in set nor a file."""
    if isinstance(data, str) and data.strip().lower() in (*TOYS, *DIGIT_SETS):
        return True
    if isinstance(data, str | PathLike) and not exists(data):  # noqa: PTH110 (Path raises for a very long name)
        raise InputError(f"{quoted(data, 200)} is neither a file nor one of {', '.join(DATA_NAMES)}.")
    return False


def experiment_of(data: object, settings: Mapping[str, Any]) -> Experiment:
    """The data's own recipe, and then the settings."""
    if is_built_in(data):
        data = recipe(str(data))
    if isinstance(data, Experiment):
        experiment = data.updated(for_open_data(data.table, settings))
    else:
        table, settings = opened(data, settings)
        experiment = recipe(TABLE, table).updated(settings)
    experiment.check_given(settings)
    return experiment
