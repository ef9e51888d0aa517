"""A table as a lesson's data: a file beside the lesson, and what to learn from it."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from mlpviz.data.dataset import Dataset
from mlpviz.data.limits import MAX_BYTES
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.settings import SETTINGS
from mlpviz.storage import EXTENSION

Lines = tuple[tuple[str, str], ...]  # (name, value)


@dataclass(frozen=True, eq=False)
class LessonTable:
    path: Path
    options: dict[str, str]  # how the file is read
    dataset: Dataset
    stand_in: str  # the name of a saved run that, beside the lesson, is taken in the file's place


def lesson_table(folder: Path, lines: Lines) -> LessonTable:
    """A saved run needs NumPy alone, so a static site has one in place of each table."""
    name = dict(lines).get("file", "")
    if not name or Path(name).name != name:
        raise InputError('Put the table in the lesson\'s own folder, and name it as in "file = penguins.csv".')
    stand_in = f"table-{hashlib.sha256(repr(lines).encode()).hexdigest()[:12]}{EXTENSION}"
    path = folder / stand_in if (folder / stand_in).is_file() else folder / name
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise InputError(f"There is no table {quoted(name)} of at most {MAX_BYTES // 10**6} MB beside the lesson.")
        return _read(path, lines, stand_in, path.stat().st_mtime_ns)
    except OSError as error:
        raise InputError(f"{quoted(name)} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=32)  # lessons are read again for each page load
def _read(path: Path, lines: Lines, stand_in: str, version: int) -> LessonTable:
    if path.suffix.lower() == EXTENSION:
        from mlpviz.storage.saved import load

        if not (dataset := load(path).experiment.table):
            raise InputError(f"The saved run {quoted(path.name)} holds no table.")
        return LessonTable(path, {}, dataset, stand_in)
    from mlpviz.data.tables import choose, read_table, to_dataset  # brings pandas, which other lessons do without
    from mlpviz.data.tables.options import given_options

    options = {name: value for name, value in lines if name != "file"}
    target, task, features = (options.pop(name, None) for name in ("target", "task", "features"))
    share = SETTINGS["test_share"].read(options.pop("test_share", "0.25"))
    table = read_table(path.read_bytes(), path.name, **given_options(options))
    choice = choose(table, target, task, [each.strip() for each in features.split(",")] if features else None)
    return LessonTable(path, options, to_dataset(table, choice, share), stand_in)
