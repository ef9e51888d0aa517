"""The columns that teach a network nothing, or give the answer away."""

import re

import numpy as np

from mlpviz.data.limits import MAX_CLASSES
from mlpviz.data.tables.columns import Column

MAX_GUESSED_CLASSES = 20  # more whole numbers than this are taken for a quantity
MAX_GUESSED_CATEGORIES = 100
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^(id[\W_]|unnamed: ?\d+(\.\d+)?$|row[._ ]?names?$|\.\.\.1$))|[a-z]I[dD]$"
)
INDEX_NAME = re.compile(r"(?i)index|idx|row|no\.?|nr\.?|#|level_0")
COUNTER_NAME = re.compile(r"(?i).*id|column 1")


def reason_to_leave_out(column: Column, target: Column) -> str:
    """Why a column is not a feature unless asked for; empty if it is one."""
    if column.distinct < 2:
        return "constant" if column.distinct else "empty"
    if column.declared.role in ("aside", "target"):
        return "the file asks" if column.declared.role == "aside" else "a target that the file declares"
    if is_id(column):
        return "an ID"
    if column.is_dates:
        return "dates"
    if not column.is_numeric and column.distinct > min(MAX_GUESSED_CATEGORIES, max(5, column.present.sum() / 2)):
        return "text with too many different values"
    if column.declared.role == "row names":
        return "row names"
    if column.declared.kind == "text":
        return "free text"
    return "a restatement of the target" if restates(column, target) else ""


def restates(column: Column, target: Column) -> bool:
    """Whether the column is the target under other names, in more rows than chance would explain."""
    if column.distinct != target.distinct or len(column.codes) < 20:
        return False
    if target.distinct > MAX_CLASSES or target.distinct > len(column.codes) / 5:
        return target.is_numeric and np.array_equal(column.numbers, target.numbers, equal_nan=True)
    pairs = (column.labels[1] + 1) * MAX_CLASSES + target.labels[1]
    known = target.present
    return len(np.unique(pairs[known])) == len(np.unique(column.labels[1][known])) == target.distinct


def is_id(column: Column) -> bool:
    if not column.is_numeric:
        return bool(ID_NAME.search(column.name)) and column.distinct > MAX_GUESSED_CLASSES
    if (column.distinct_numbers % 1).any():
        return False
    numbers = column.numbers
    counts_rows = len(numbers) >= 10 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    unique = column.distinct == len(numbers)
    dense = column.distinct_numbers[-1] - column.distinct_numbers[0] < len(numbers)
    # Filtering leaves gaps in an index.
    is_index = INDEX_NAME.fullmatch(column.name) and (dense or len(numbers) >= 10)
    named_for_it = is_index or (dense and COUNTER_NAME.fullmatch(column.name))
    return bool(ID_NAME.search(column.name) or counts_rows or (unique and named_for_it))
