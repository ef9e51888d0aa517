"""Text whose cells are set apart by commas, semicolons, tabs, bars or runs of white space."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import clevercsv

from mlpviz.data.limits import MAX_ROW_LETTERS
from mlpviz.data.tables.rows import Rows, collect
from mlpviz.errors import InputError

SEPARATORS = [",", ";", "\t", "|", " "]
WORD = re.compile(r'"[^"]*"|\S+')
NUMBER = r"(?:[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|\?|NA)"
SEVERAL_CELLS = re.compile(rf"  |^(?![+-]?\d{{1,3}}( \d{{3}})+(\.\d+)?$){NUMBER}( {NUMBER})+$")  # 1 234.5 is one


class _BadQuote(InputError):
    pass


def delimited_rows(lines: Callable[[], Iterator[str]]) -> Rows:
    # CleverCSV tries every combination of the quotes and escapes it sees, so keep its sample small.
    top = "".join(line[:10_000] for line in islice(lines(), 50))[:10_000]
    separator = _separator([line for line in top.split("\n") if line.strip()])
    try:
        cells = collect(_split(lines(), separator))
    except _BadQuote:  # only now, since in a spreadsheet's file \" is a backslash at the end of a cell
        cells = collect(_split(map(_unescaped, lines()), separator))
    return Rows(*cells, commas_may_be_decimal=separator != ",")


def _unescaped(line: str) -> str:
    """R's write.table puts a backslash before a quote."""
    return line.replace('\\"', '""')


def _separator(lines: list[str]) -> str:
    """A space stands for any run of spaces and tabs."""
    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=SEPARATORS) if lines else None
    sniffed = (dialect and dialect.delimiter) or ""
    if sniffed.strip() or 2 * sum("\t" in line for line in lines) <= len(lines):
        return sniffed or ","
    # Tabs either separate cells, which may then be empty or hold spaces, or only line the columns up.
    lines = lines[:-1] or lines  # the last may be cut short
    words = {len(WORD.findall(line)) for line in lines}
    tabbed = [line.split("\t") for line in lines]
    widths = set(map(len, tabbed))
    crowded = 2 * sum(any(SEVERAL_CELLS.search(cell.strip()) for cell in row) for row in tabbed) > len(lines)
    padded = len(widths) > 1 and min(widths) >= min(words)
    return " " if len(words) == 1 and (sniffed == " " or crowded or padded) else "\t"


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    padding = re.compile(rf'" +(?=[{separator}\n]|\Z)')  # strict parsing refuses padding after a quote
    letters = 0  # in the row so far, which quotes can stretch over any number of lines

    def tidied() -> Iterator[str]:
        nonlocal letters
        for line in lines:
            letters += len(line)
            if letters > MAX_ROW_LETTERS:
                raise csv.Error
            if separator == " ":
                yield _unescaped(line).replace("\t", " ").strip() + "\n"
            else:
                yield padding.sub('"', line) if '" ' in line else line

    reader = csv.reader(tidied(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            letters = 0
            yield row
    except csv.Error:
        raise _BadQuote(
            f"A quotation mark on or before line {reader.line_num:,} is not closed properly, or a cell is far too "
            "long. Correct it, or save the table as xlsx."
        ) from None
