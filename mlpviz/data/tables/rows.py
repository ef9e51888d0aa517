"""What every reader gives: a file's cells as text, within limits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from mlpviz.core.arrays import Integers
from mlpviz.data.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from mlpviz.data.tables.columns import Declaration
from mlpviz.data.tables.options import ReadOption
from mlpviz.data.tables.texts import Texts, texts
from mlpviz.errors import InputError

TOP_ROWS = 200  # titles and the header are looked for among these
BATCH_CELLS = 50_000
TOO_MANY_COLUMNS = f"The table has more than {MAX_COLUMNS:,} columns. Save only the columns you need."
TOO_MANY_ROWS = f"The table has more than {MAX_ROWS:,} rows. Save a sample of its rows."


@dataclass(frozen=True)
class Rows:
    cells: list[Texts]  # by column, trimmed; empty rows are included, and short ones are filled up with empty cells
    lengths: Integers  # how many cells each row came with
    commas_may_be_decimal: bool
    notes: tuple[str, ...] = ()
    options: tuple[ReadOption, ...] = ()
    declared: tuple[Declaration, ...] = ()  # from a format that describes its columns apart from its rows


def collect(rows: Iterable[list[str]]) -> tuple[list[Texts], Integers]:
    """Moves rows into NumPy a batch at a time."""
    pieces: list[list[Texts]] = []
    lengths: list[int] = []
    for batch in _batches_within_limits(rows):
        columns = [texts(list(map(str.strip, cells))) for cells in zip_longest(*batch, fillvalue="")]
        pieces += [[_empty(len(lengths))] for _ in columns[len(pieces) :]]
        for piece, column in zip_longest(pieces, columns):
            piece.append(_empty(len(batch)) if column is None else column)
        lengths += map(len, batch)
    return [np.concatenate(pieces.pop(0)) for _ in range(len(pieces))], np.array(lengths, dtype=int)


def _empty(size: int) -> Texts:
    return np.zeros(size, np.dtypes.StringDType())


def _batches_within_limits(rows: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    batch = []
    filled = width = 0
    for count, row in enumerate(rows, 1):
        filled += any(row)
        if len(row) > width:
            width = len(row)
        if width > MAX_COLUMNS:
            raise InputError(TOO_MANY_COLUMNS)
        if filled > MAX_ROWS + TOP_ROWS or count > 4 * MAX_ROWS:
            raise InputError(TOO_MANY_ROWS)
        if count * width > MAX_CELLS:
            raise InputError(f"The table has more than {MAX_CELLS:,} cells. Save fewer rows or columns.")
        batch.append(row)
        if len(batch) >= 200 and len(batch) * width >= BATCH_CELLS:
            yield batch
            batch = []
    yield batch
