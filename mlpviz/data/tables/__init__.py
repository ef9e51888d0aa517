"""People's own tables: a file's bytes -> Table -> Choice -> Dataset."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

from mlpviz.data.dataset import Dataset
from mlpviz.data.limits import MAX_BYTES
from mlpviz.data.tables.choice import Choice, Task, choose
from mlpviz.data.tables.encoding import encode, to_dataset
from mlpviz.data.tables.files import TABLE_EXTENSIONS
from mlpviz.data.tables.frames import column_name, frame_dataset, has_columns, new_rows
from mlpviz.data.tables.options import Question, ReadOption
from mlpviz.data.tables.table import Table, read_table
from mlpviz.errors import InputError, quoted

__all__ = [
    "MAX_BYTES",
    "TABLE_EXTENSIONS",
    "Choice",
    "Question",
    "ReadOption",
    "Table",
    "Task",
    "choose",
    "encode",
    "new_rows",
    "open_table",
    "read_table",
    "to_dataset",
]


def open_table(
    path: Any,
    target: str | None = None,
    task: str | None = None,
    features: Sequence[str] | None = None,
    test_share: float = 0.25,
    seed: int = 0,
    **options: str | None,
) -> Dataset:
    """A table file, a DataFrame or (X, y) as a Dataset. The target, task and features are guessed where None."""
    if not (isinstance(test_share, Real) and isinstance(seed, Integral)):
        raise InputError("test_share takes a number such as 0.25, and seed a whole number.")
    target, task = None if target is None else column_name(target), None if task is None else str(task)
    if features is not None:
        several = isinstance(features, Iterable) and not isinstance(features, str)
        features = [*map(column_name, features if several else [features])]
    if not isinstance(path, str | PathLike):
        if not (has_columns(path) or (isinstance(path, tuple) and len(path) == 2)):
            raise InputError(
                f"The data cannot be this {type(path).__name__}. Give a pair (X, y), a DataFrame or a table's path."
            )
        return frame_dataset(path, target, task, features, test_share, seed, options)
    file = Path(path)
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {quoted(file.name)}: {error.strerror}.") from error
    table = read_table(content, file.name, **options)
    return to_dataset(table, choose(table, target, task, features), test_share, seed)
