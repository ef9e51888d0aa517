"""The live race in a notebook's cell. It needs no server: the notebook's own line to its kernel carries the bytes."""

from math import ceil
from typing import TYPE_CHECKING, Any

from mlpviz.errors import InputError
from mlpviz.experiment.given import experiment_of
from mlpviz.experiment.presets import opening_race
from mlpviz.hosts.python.run import refuse_strays
from mlpviz.session.race import PLANE
from mlpviz.session.shelf import OPENING_DATA
from mlpviz.training.run import Run

if TYPE_CHECKING:
    from mlpviz.hosts.notebook.widget import LiveRace


def show(data: object = None, /, *stray: object, **settings: Any) -> "LiveRace":
    """Takes what `train` does, or a run, which opens paused at its moment. With no data, the app's opening race."""
    try:
        from mlpviz.hosts.notebook.widget import LiveRace
    except ModuleNotFoundError as error:
        raise InputError(f'show needs {error.name}: run pip install "mlpviz[notebook]", and reload the page.') from None

    refuse_strays("show", stray)
    if isinstance(data, Run):
        further = {"epochs": ceil(data.epoch)} if 0 < data.experiment.epochs < data.epoch else {}
        return LiveRace(experiment_of(data.experiment, further | settings), data)
    return LiveRace(experiment_of(opening_race(OPENING_DATA[PLANE]) if data is None else data, settings))
