"""A wild cell in a table. Standardising divides its column by a huge spread, which leaves the other rows all alike."""

from weakref import WeakKeyDictionary

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.errors import quoted
from mlpviz.training.run import Run

SQUASHED = 0.05  # the spread of the ordinary rows, in a column whose spread is 1 in all
WILD_SHARE = 0.01
LOOKED_AT = 2000  # rows; a table's are in random order
_found: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def squashed_column(run: Run) -> str:
    """A sentence on the first such column, if there is one."""
    table = run.experiment.table
    if table is None:
        return ""
    if table not in _found:
        columns = [(axis, table.train_x[:, axis.column]) for axis in table.axes]
        if not table.classes and "target" in (fitted := table.preprocessing):
            target = Axis(fitted["target"], 0, fitted.get("target_mean", 0), fitted.get("target_scale", 1))
            columns.insert(0, (target, table.train_y))
        _found[table] = next(filter(None, (_remark(*column) for column in columns)), "")
    return _found[table]


def _remark(axis: Axis, values: Floats) -> str:
    looked_at = values[:LOOKED_AT].astype(float)
    if len(looked_at) < 10:
        return ""
    distances = np.abs(looked_at - np.median(looked_at))
    ordinary = np.argsort(distances)[: -int(np.ceil(WILD_SHARE * len(looked_at)))]
    if looked_at[ordinary].std() > SQUASHED:
        return ""
    wild = float(values[np.abs(values).argmax()])
    cell = axis.mean + axis.scale * wild
    # A column that is nearly all zeros has no detail to lose. But a huge cell leaves float32 none to show.
    if abs(wild) < 3 or ((distances > 0).mean() < 0.2 and abs(cell) < 1e6):
        return ""
    return (
        f"Column {quoted(axis.name)} has a value near {float(f'{cell:.3g}'):,.12g}, so far out that standardising "
        "makes its other rows look all alike. Correct that cell or empty it."
    )
