"""Finds the table among a file's rows: its header, its data and its decimal mark."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
import pyarrow.compute as pc  # type: ignore[import-untyped, unused-ignore]

from mlpviz.core.arrays import Flags, Integers
from mlpviz.data.limits import MAX_ROWS
from mlpviz.data.tables.columns import Column, plain
from mlpviz.data.tables.files import TOO_MANY_ROWS, TOP_ROWS, read_rows
from mlpviz.data.tables.header import find_header
from mlpviz.data.tables.options import ReadOption, given_options
from mlpviz.errors import InputError, quoted

LONGEST_NAME = 100
NO_TABLE = (
    "The file holds no table of two or more columns and rows. Give a CSV or xlsx file with a row for each example."
)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    by_name: dict[str, Column]
    rows: int
    notes: tuple[str, ...]  # how the file was read
    options: tuple[ReadOption, ...]  # only those that matter for this file

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.by_name)

    def preview(self, n: int = 5) -> pd.DataFrame:
        """The first rows as they were understood: numbers as numbers, the rest as text."""
        return pd.DataFrame(
            {
                name: column.numbers[:n] if column.is_numeric else column.spellings.take(column.codes[:n]).to_pylist()
                for name, column in self.by_name.items()
            }
        )


def counted(count: int | np.integer[Any], noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def read_table(content: bytes, name: str, **options: str | None) -> Table:
    given = given_options(options)
    source = read_rows(content, given.get("encoding"), given.get("sheet"))
    lengths = np.asarray(pc.list_value_length(source.cells), dtype=int)
    cells = _cells_by_column(source.cells, lengths)
    filled = np.array([np.asarray(pc.not_equal(column, "")) for column in cells]).T  # (rows, columns)
    if not filled.any():
        raise InputError("The file is empty. Give a CSV or xlsx file with a row for each example.")
    rows = np.flatnonzero(filled.any(axis=1))
    header, start = find_header([column.take(rows[:TOP_ROWS]) for column in cells], filled[rows[:TOP_ROWS]])
    titles = [""] * len(cells) if header is None else [column[rows[header]].as_py() for column in cells]
    if titles[0] == "#" and (lengths[rows[start:]] == len(titles) - 1).all():  # NumPy's savetxt writes "# x y"
        titles = [*titles[1:], ""]
    notes = list(source.notes)
    if header is None:
        notes.append("The file has no header, so its columns are numbered.")
    if skipped := start - (header is not None):
        notes.append(f"Skipped {counted(skipped, 'row')} of titles or remarks above the data.")

    body = rows[start:]
    body = body[~_remarks(cells, titles, filled, lengths, body, notes)]
    used = np.flatnonzero(filled[body].any(axis=0) | np.array(titles, dtype=object).astype(bool))
    if len(body) < 2 or len(used) < 2:
        raise InputError(NO_TABLE)
    if len(body) > MAX_ROWS:
        raise InputError(TOO_MANY_ROWS)
    width = np.bincount(lengths[body]).argmax() if header is None else lengths[rows[header]]
    if (long := filled[body, width:].any(axis=1)).any():
        raise InputError(
            f"Row {body[long][0] + 1:,} has more cells than the table's {counted(width, 'column')}. Give every "
            "column a name, and put quotes around any value that contains the separator."
        )
    if (short := lengths[body] <= used[-1]).any():
        notes.append(
            f"Too few cells in {counted(short.sum(), 'row')}, starting with row {body[short][0] + 1:,}: "
            "the last columns count as missing there."
        )

    names = _unique_names([titles[index] for index in used])
    columns = [Column.of(title, cells[index].take(body)) for title, index in zip(names, used, strict=True)]
    columns = _settle_decimal_marks(columns, source.commas_may_be_decimal, notes)
    base_name = plain(re.split(r"[/\\]", name)[-1])[:LONGEST_NAME] or "table"
    return Table(base_name, dict(zip(names, columns, strict=True)), len(body), tuple(notes), source.options)


def _cells_by_column(rows: pa.ChunkedArray, lengths: Integers) -> list[pa.Array]:
    """Short rows are filled up with empty cells."""
    flat = pa.concat_arrays([*pc.list_flatten(rows).chunks, pa.array([""], pa.large_string())])
    starts = np.cumsum(lengths) - lengths
    places = (np.where(index < lengths, starts + index, len(flat) - 1) for index in range(lengths.max(initial=0)))
    return [pc.utf8_trim_whitespace(flat.take(place)) for place in places]


def _remarks(
    cells: list[pa.Array], titles: list[str], filled: Flags, lengths: Integers, body: Integers, notes: list[str]
) -> Flags:
    """Rows among the data that are not examples: lone lines of text, footnotes, a total, the header again."""
    sizes = filled[body].sum(axis=1)
    footnotes = np.logical_and.accumulate(sizes[::-1] == 1)[::-1] & (sizes.max(initial=0) > 2)
    repeats = [np.asarray(pc.equal(column, title))[body] for column, title in zip(cells, titles, strict=True)]
    remarks: Flags = (lengths[body] == 1) | footnotes | np.all(repeats, axis=0)
    for last in np.flatnonzero(~remarks)[-1:]:
        column = cells[filled[body[last]].argmax()]
        cell = column[body[last]]
        if re.fullmatch(r"(?i)(grand )?(totals?|sum|mean|average):?", cell.as_py()):
            remarks[last] = np.asarray(pc.equal(column, cell)).sum() == 1
    if remarks.any():
        notes.append(
            f"Skipped {counted(remarks.sum(), 'row')} of remarks, totals or repeated headers, "
            f"starting with row {body[remarks][0] + 1:,}."
        )
    return remarks


def _unique_names(titles: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for number, title in enumerate(titles, 1):
        name = plain(title[:LONGEST_NAME]) or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = title
    return list(names)


def _decimal_marks(column: Column) -> set[str]:
    """The marks that some cell proves: 1.5 and 1,234.5 can only have a decimal point."""
    point, comma = np.isfinite(column.readings)
    return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}


def _settle_decimal_marks(columns: list[Column], commas_may_be_decimal: bool, notes: list[str]) -> list[Column]:
    """1.234 and 1,234 each read two ways. The rest of the column decides, or else the rest of the file."""
    in_file = {mark for column in columns if column.is_numeric for mark in _decimal_marks(column)}
    settled = []
    for column in columns:
        marks = _decimal_marks(column)
        decimal = "," if marks == {","} or (not marks and commas_may_be_decimal and in_file == {","}) else "."
        settled.append(column if decimal == "." else replace(column, decimal=decimal))
        point, comma = column.readings
        doubtful = (np.abs(point - comma) > 0)[column.codes]
        if len(marks) == 1 or not doubtful.any() or not column.is_numeric:
            continue
        cell = column.first(doubtful)
        if "," in cell and (marks or (commas_may_be_decimal and len(in_file) != 1)):
            raise InputError(
                f"In column {quoted(column.name)}, the comma in {quoted(cell)} could mark decimals or thousands. "
                "Save the numbers with decimal points and no thousands separators."
            )
        if "," in cell or "," in in_file or (commas_may_be_decimal and not in_file):
            value = settled[-1].numbers[doubtful][0]
            notes.append(
                f"In column {quoted(column.name)}, {quoted(cell)} could mean two things; it was read as {value:g}."
            )
    return settled
