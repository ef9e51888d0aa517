"""Which column to predict, as what, and from which others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlpviz.data.limits import MAX_CLASSES
from mlpviz.data.tables.columns import Column, spelling_key
from mlpviz.data.tables.table import Table
from mlpviz.errors import InputError, quoted

Task = Literal["classes", "regression"]

MAX_GUESSED_CLASSES = 20  # more whole numbers than this are taken for a quantity
MAX_GUESSED_CATEGORIES = 100
# Likeliest first: a table with both "survived" and "class" is about survival.
TARGET_NAMES = ("target", "label", "labels", "survived", "outcome", "diagnosis", "churn", "species", "class", "variety")
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^(id[\W_]|unnamed: ?\d+$))|[a-z]I[dD]$")
COUNTER_NAME = re.compile(r"(?i)index|idx|row|no\.?|nr\.?|#|.*id|column 1")


@dataclass(frozen=True)
class Choice:
    target: str
    task: Task
    features: tuple[str, ...]


def choose(
    table: Table, target: str | None = None, task: str | None = None, features: Sequence[str] | None = None
) -> Choice:
    """Guesses whatever is None and checks the rest."""
    answer = _guess_target(table) if target is None else _find(table, target)
    checked_task = _check_task(answer, _guess_task(answer) if task is None else task)
    others = [column for column in table.by_name.values() if column is not answer]
    if features is None:
        chosen = [column for column in others if not reason_to_leave_out(column, answer)]
        # In a small table of x and y, a counter or a perfect predictor is all there is.
        chosen = chosen or [c for c in others if c.distinct > 1 and (c.is_numeric or restates(c, answer))]
        if not chosen:
            raise InputError(
                f"No column is left to predict {quoted(answer.name)} from: the others are empty, constant, dates or "
                "free text. Add a column of measurements, or choose the features yourself."
            )
    else:
        chosen = [_find(table, name) for name in features]
        if answer in chosen:
            raise InputError(f"Column {quoted(answer.name)} is the target. Remove it from the features.")
        if not chosen:
            raise InputError("No features are chosen. Choose at least one column to learn from.")
    return Choice(answer.name, checked_task, tuple(dict.fromkeys(column.name for column in chosen)))


def listed(names: Iterable[str], most: int = 20) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def reason_to_leave_out(column: Column, target: Column) -> str:
    """Why a column is not a feature unless asked for; empty if it is one."""
    if column.distinct < 2:
        return "constant" if column.distinct else "empty"
    if _is_id(column):
        return "an ID"
    if column.is_dates:
        return "dates"
    if not column.is_numeric and column.distinct > min(MAX_GUESSED_CATEGORIES, max(5, column.present.sum() / 2)):
        return "text with too many different values"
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


def _is_id(column: Column) -> bool:
    if not column.is_numeric:
        return bool(ID_NAME.search(column.name)) and column.distinct > MAX_GUESSED_CLASSES
    if (column.distinct_numbers % 1).any():
        return False
    numbers = column.numbers
    counts_rows = len(numbers) >= 10 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    unique = column.distinct == len(numbers) and column.distinct_numbers[-1] - column.distinct_numbers[0] < len(numbers)
    return bool(ID_NAME.search(column.name) or counts_rows or (unique and COUNTER_NAME.fullmatch(column.name)))


def _find(table: Table, name: str) -> Column:
    if name in table.by_name:
        return table.by_name[name]
    alike = [column for column in table.by_name.values() if spelling_key(column.name) == spelling_key(name)]
    if len(alike) != 1:
        raise InputError(f"There is no column {quoted(name)}. Choose from {listed(table.columns)}.")
    return alike[0]


def _guess_target(table: Table) -> Column:
    """A column with a telling name, or else the last one that can be learnt."""
    columns = list(table.by_name.values())
    named = [column for name in TARGET_NAMES for column in columns if spelling_key(column.name) == name]
    for column in named:
        if column.is_numeric or column.distinct <= MAX_CLASSES:
            return column
    for column in reversed(columns):
        classes = column.distinct <= MAX_CLASSES and column.distinct < column.present.sum() and not column.is_dates
        if column.distinct > 1 and (column.is_numeric or classes) and not _is_id(column):
            return column
    return columns[-1]


def _guess_task(target: Column) -> Task:
    if not target.is_numeric or target.distinct <= 2:
        return "classes"
    most = MAX_CLASSES if spelling_key(target.name) in ("label", "labels", "class") else MAX_GUESSED_CLASSES
    few = target.distinct <= min(most, target.present.sum() / 2)
    return "classes" if few and not (target.distinct_numbers % 1).any() else "regression"


def _check_task(target: Column, task: str) -> Task:
    name = quoted(target.name)
    if target.distinct < 2:
        problem = "only one value" if target.distinct else "no values"
        raise InputError(f"Column {name} has {problem}, so there is nothing to learn. Choose another target.")
    if task == "regression":
        if not target.is_numeric:
            raise InputError(
                f"Column {name} holds text such as {quoted(target.first(target.words | ~target.words.any()))}, and "
                "regression needs numbers. Choose another column, or switch to classes."
            )
        return "regression"
    if task != "classes":
        raise InputError(f"There is no task {quoted(task)}. Choose classes or regression.")
    if target.distinct > MAX_CLASSES or target.distinct == target.present.sum() > 2:
        raise InputError(
            f"Column {name} has {target.distinct:,} different values, too many for classes (at most {MAX_CLASSES}, "
            f"and fewer than rows). Choose another column{', or switch to regression' if target.is_numeric else ''}."
        )
    return "classes"
