"""Whether 1,234 is a thousand: each column's decimal mark."""

from dataclasses import replace

import numpy as np

from mlpviz.data.tables.columns import Column
from mlpviz.data.tables.options import DECIMAL, Question, ReadOption, narrowed
from mlpviz.errors import quoted

MARKS = {"point": ".", "comma": ","}


def settle_decimal_marks(
    columns: list[Column], commas_may_be_decimal: bool, given: str, notes: list[str], options: list[ReadOption]
) -> list[Column]:
    """1.234 and 1,234 each read two ways. The rest of the column decides, or the person, or the rest of the file."""
    in_file = {mark for column in columns if column.is_numeric for mark in _proven_marks(column)}
    settled, guessed = [], False
    for column in columns:
        marks = _proven_marks(column)
        decimal = "," if marks == {","} or (not marks and commas_may_be_decimal and in_file == {","}) else "."
        point, comma = column.readings
        doubtful = (np.abs(point - comma) > 0)[column.codes]
        in_doubt = len(marks) != 1 and doubtful.any() and column.is_numeric
        if in_doubt:
            decimal = MARKS.get(given, decimal)
        settled.append(column if decimal == "." else replace(column, decimal=decimal))
        if not in_doubt or given in MARKS:
            continue
        name, cell = quoted(column.name), column.first(doubtful)
        if "," in cell and (marks or (commas_may_be_decimal and len(in_file) != 1)):
            message = (
                f"In column {name}, the comma in {quoted(cell)} could mark decimals or thousands. "
                "Say whether the decimal mark is a point or a comma."
            )
            settled[-1], guessed = replace(column, question=Question(message, narrowed(DECIMAL, *MARKS))), True
        elif "," in cell or "," in in_file or (commas_may_be_decimal and not in_file):
            value, guessed = settled[-1].numbers[doubtful][0], True
            notes.append(f"In column {name}, {quoted(cell)} could mean two things; it was read as {value:g}.")
    if guessed or given in MARKS:
        options.append(replace(DECIMAL, value=given))
    return settled


def _proven_marks(column: Column) -> set[str]:
    """The marks that some cell proves: 1.5 and 1,234.5 can only have a decimal point."""
    point, comma = np.isfinite(column.readings)
    return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}
