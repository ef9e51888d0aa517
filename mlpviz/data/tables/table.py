"""Finds the table among a file's rows: its header and its data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from mlpviz.core.arrays import Flags, Integers
from mlpviz.data.limits import MAX_ROWS
from mlpviz.data.tables import orange
from mlpviz.data.tables.case import settle_case
from mlpviz.data.tables.columns import Column, Declaration, plain
from mlpviz.data.tables.files import read_rows
from mlpviz.data.tables.header import find_header
from mlpviz.data.tables.marks import settle_decimal_marks
from mlpviz.data.tables.options import Question, ReadOption, given_options
from mlpviz.data.tables.rows import TOO_MANY_ROWS, TOP_ROWS, Rows
from mlpviz.data.tables.texts import Texts
from mlpviz.data.tables.totals import total_rows
from mlpviz.data.tables.wording import counted, listed
from mlpviz.errors import InputError

LONGEST_NAME = 100
NO_TABLE = (
    "The file holds no table of two or more columns and rows. Give a CSV or xlsx file with a row for each example."
)


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # one short printable line
    file: str  # the name as it is, without folders
    by_name: dict[str, Column]
    rows: int
    notes: tuple[str, ...]  # how the file was read
    options: tuple[ReadOption, ...]  # only those that matter for this file
    given: Mapping[str, str]  # the options that were set

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.by_name)

    def first_rows(self, n: int, columns: int | None = None) -> list[dict[str, object]]:
        """As they were understood: numbers as numbers, None for a missing one, and the rest as text."""
        cells = {
            name: [None if isnan(number) else number for number in column.numbers[:n].tolist()]
            if column.is_numeric
            else column.spellings[column.codes[:n]].tolist()
            for name, column in list(self.by_name.items())[:columns]
        }
        return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def read_table(content: bytes, name: str, **options: str | None) -> Table:
    """The options are `encoding`, `sheet`, `case` and `decimal`. What is not given is guessed."""
    given = given_options(options)
    source = read_rows(content, given.get("encoding"), given.get("sheet"))
    notes, offered = list(source.notes), list(source.options)
    try:
        columns = _columns(source, notes)
    except InputError as error:
        for sheet in (option for option in offered if option.name == "sheet"):
            raise Question(f"{error} The sheets to choose from are {listed(sheet.choices)}.", sheet) from None
        raise
    columns = settle_decimal_marks(columns, source.commas_may_be_decimal, given.get("decimal", "auto"), notes, offered)
    columns = settle_case(columns, given.get("case", "auto"), offered)
    # Outside a Windows path, a backslash can be part of a name.
    file = re.split(r"[/\\]" if re.match(r"[A-Za-z]:\\|\\\\", name) else "/", name)[-1]
    by_name, rows = {column.name: column for column in columns}, len(columns[0].codes)
    return Table(plain(file)[:LONGEST_NAME] or "table", file, by_name, rows, tuple(notes), tuple(offered), given)


def _columns(source: Rows, notes: list[str]) -> list[Column]:
    cells, lengths = source.cells, source.lengths
    filled = np.array([column != "" for column in cells]).T  # (rows, columns)
    if not filled.any():
        raise InputError(
            NO_TABLE if source.declared else "The file is empty. Give a CSV or xlsx file with a row for each example."
        )
    declared, rows, width = _header(source, filled, notes)
    remarks = _remarks(cells, [column.name for column in declared], filled, lengths, rows)
    if source.declared:  # such a format has only examples among its rows
        remarks[:] = False
    body = rows[~remarks]
    used = np.flatnonzero(filled[body].any(axis=0) | np.array([bool(column.name) for column in declared]))
    _check_shape(len(body), len(used))
    width = width or int(np.bincount(lengths[body]).argmax())
    if (long := filled[body, width:].any(axis=1)).any():
        raise InputError(
            f"Row {body[long][0] + 1:,} has more cells than the table's {counted(width, 'column')}. Give every "
            "column a name, and put quotes around any value that contains the separator."
        )

    named = _with_unique_names([declared[index] for index in used])

    def columns_of(body: Integers) -> list[Column]:
        wanted = np.isin(np.arange(len(lengths)), body)  # NumPy picks strings faster by a mask than by indices
        return [Column.of(about, cells[index][wanted]) for about, index in zip(named, used, strict=True)]

    columns = columns_of(body)
    if not source.declared and (totals := total_rows(columns, filled[body][:, used])).any():
        remarks[~remarks], body = totals, body[~totals]
        _check_shape(len(body), len(used))
        columns = columns_of(body)
    if remarks.any():
        notes.append(
            f"Skipped {counted(remarks.sum(), 'row')} of remarks, totals or repeated headers, "
            f"starting with row {rows[remarks][0] + 1:,}."
        )
    if (short := lengths[body] <= used[-1]).any():
        notes.append(
            f"Too few cells in {counted(short.sum(), 'row')}, starting with row {body[short][0] + 1:,}: "
            "the last columns count as missing there."
        )
    if (place := _place_of_row_names(columns, [declared[index].name for index in used])) is not None:
        columns[place] = replace(columns[place], declared=replace(named[place], role="row names"))
    return columns


def _check_shape(rows: int, columns: int) -> None:
    if rows < 2 or columns < 2:
        raise InputError(NO_TABLE)
    if rows > MAX_ROWS:
        raise InputError(TOO_MANY_ROWS)


def _header(source: Rows, filled: Flags, notes: list[str]) -> tuple[list[Declaration], Integers, int]:
    """What the file says of each column, the rows below that, and how many cells they may have: 0 if it is not said."""
    cells, lengths = source.cells, source.lengths
    rows = np.flatnonzero(filled.any(axis=1))
    if source.declared:
        return list(source.declared), rows, len(cells)
    declared, header_rows = orange.three_row_header(cells, rows)
    if declared:
        _note_titles(header_rows.start, notes)
        return declared, rows[header_rows.stop :], lengths[rows[header_rows.start]]

    header, start = find_header([column[rows[:TOP_ROWS]] for column in cells], filled[rows[:TOP_ROWS]])
    if header is None:
        notes.append("The file has no header, so its columns are numbered.")
    _note_titles(start - (header is not None), notes)
    body = rows[start:]
    if header is None:
        return [Declaration("")] * len(cells), body, 0
    titles, width = [str(column[rows[header]]) for column in cells], lengths[rows[header]]
    if titles[0] == "#" and (lengths[body] == len(titles) - 1).all():  # NumPy's savetxt writes "# x y"
        titles = [*titles[1:], ""]
    elif _lacks_a_title_for_row_names(source, filled, body[lengths[body] > 1], width):
        titles, width = ["", *titles[:-1]], width + 1
        notes.append("The header has one name fewer than the rows have cells, so the first cells are row names.")
    return orange.prefixed_header(titles), body, width


def _note_titles(skipped: int, notes: list[str]) -> None:
    if skipped:
        notes.append(f"Skipped {counted(skipped, 'row')} of titles or remarks above the data.")


def _lacks_a_title_for_row_names(source: Rows, filled: Flags, body: Integers, width: int) -> bool:
    """As R's write.table does. A first column of measurements means that some other title is missing."""
    if not len(body) or (source.lengths[body] != width + 1).any() or not filled[body, width].any():
        return False
    first = Column.of(Declaration(""), source.cells[0][body])
    return first.distinct == len(body) and not (first.is_numeric and (first.distinct_numbers % 1).mean() > 0.3)


def _place_of_row_names(columns: list[Column], titles: list[str]) -> int | None:
    """R and pandas write them first and without a title, and R's read.csv then calls them X."""
    if titles.count("") == 1:
        place = titles.index("")
    elif titles[0] == "X" and len(titles) > 2 and not {"Y", "y", "X1", "X2"} & set(titles):
        place = 0
    else:
        return None
    column = columns[place]
    if not titles[0]:  # the row numbers of tables that were joined up repeat
        found = column.distinct == len(column.codes) or (column.is_numeric and column.distinct > 20)
    else:
        rising = column.is_numeric and len(column.codes) >= 10 and bool((np.diff(column.numbers) > 0).all())
        found = rising and not (column.distinct_numbers % 1).any()
    return place if found else None


def _remarks(cells: list[Texts], titles: list[str], filled: Flags, lengths: Integers, body: Integers) -> Flags:
    """Rows among the data that are not examples: lone lines of text, footnotes, the header again."""
    sizes = filled[body].sum(axis=1)
    footnotes = np.logical_and.accumulate(sizes[::-1] == 1)[::-1] & (sizes.max(initial=0) > 2)
    repeats = body
    for column, title in zip(cells, titles, strict=True):
        repeats = repeats[column[repeats] == title]
    return np.asarray((lengths[body] == 1) | footnotes | np.isin(body, repeats))


def _with_unique_names(declared: list[Declaration]) -> list[Declaration]:
    named: dict[str, Declaration] = {}
    for number, column in enumerate(declared, 1):
        name = plain(column.name[:LONGEST_NAME]) or f"column {number}"
        while name in named:
            name = f"{name} ({number})"
        named[name] = replace(column, name=name)
    return list(named.values())
