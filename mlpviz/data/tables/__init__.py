"""People's own tables: a file's bytes -> Table -> Choice -> Dataset."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from mlpviz.data.dataset import Dataset
from mlpviz.data.limits import MAX_BYTES
from mlpviz.data.tables.choice import Choice, Task, choose
from mlpviz.data.tables.encoding import encode, to_dataset
from mlpviz.data.tables.files import TABLE_EXTENSIONS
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
    "open_table",
    "read_table",
    "to_dataset",
]


def open_table(
    path: str | PathLike[str],
    target: str | None = None,
    task: str | None = None,
    features: Sequence[str] | None = None,
    test_share: float = 0.25,
    seed: int = 0,
    **options: str | None,
) -> Dataset:
    """A table file as a Dataset. The target, task and features are guessed where they are None."""
    file = Path(path)
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {quoted(file.name)}: {error.strerror}.") from error
    table = read_table(content, file.name, **options)
    return to_dataset(table, choose(table, target, task, features), test_share, seed)
