"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence
from math import isfinite


def _cell(value: object) -> object:
    if isinstance(value, float) and not isfinite(value):
        return None
    if isinstance(value, str) and (value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))):
        return f"'{value}"  # or the spreadsheet would run it as a formula
    return value


def csv_bytes(records: Sequence[Mapping[str, object]]) -> bytes:
    """Columns are the first record's keys."""
    text = io.StringIO()
    columns = list(records[0]) if records else []
    rows: list[Sequence[object]] = [columns, *([record.get(column) for column in columns] for record in records)]
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    # Excel needs the byte order mark to read anything but ASCII, and other readers are better off without it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")
