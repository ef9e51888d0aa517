"""Which column to predict, as what, and from which others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mlpviz.data.limits import MAX_CLASSES
from mlpviz.data.tables.columns import Column, spelling_key
from mlpviz.data.tables.options import CASE, Question
from mlpviz.data.tables.table import Table
from mlpviz.data.tables.target import guess_target, holds_classes
from mlpviz.data.tables.usefulness import reason_to_leave_out, restates
from mlpviz.data.tables.wording import listed
from mlpviz.errors import InputError, quoted

Task = Literal["classes", "regression"]


@dataclass(frozen=True)
class Choice:
    target: str
    task: Task
    features: tuple[str, ...]


def choose(
    table: Table, target: str | None = None, task: str | None = None, features: Sequence[str] | None = None
) -> Choice:
    """Guesses whatever is None and checks the rest."""
    answer = guess_target(table)[0] if target is None else _find(table, target)
    if task is None:
        task = "classes" if holds_classes(answer, guessed=target is None) else "regression"
    _ask_about(answer, as_labels=task == "classes")
    checked_task = _check_task(answer, task)
    others = [column for column in table.by_name.values() if column is not answer]
    if features is None:
        chosen = [column for column in others if not reason_to_leave_out(column, answer)]
        # In a small table of x and y, a counter or a perfect predictor is all there is.
        unclaimed = [column for column in others if not column.declared.role]
        chosen = chosen or [c for c in unclaimed if c.distinct > 1 and (c.is_numeric or restates(c, answer))]
        if not chosen:
            raise InputError(
                f"No column is left to predict {quoted(answer.name)} from: the others are empty, constant, row "
                "names, dates or free text. Add a column of measurements, or choose the features yourself."
            )
    else:
        chosen = [_find(table, name) for name in features]
        if answer in chosen:
            raise InputError(f"Column {quoted(answer.name)} is the target. Remove it from the features.")
        if not chosen:
            raise InputError("No features are chosen. Choose at least one column to learn from.")
    for column in chosen:
        _ask_about(column, as_labels=not column.is_numeric)
    return Choice(answer.name, checked_task, tuple(dict.fromkeys(column.name for column in chosen)))


def _ask_about(column: Column, as_labels: bool) -> None:
    """As numbers, 01 and 1 are equal beyond doubt."""
    if column.question and (as_labels or column.question.option.name != CASE.name):
        # A new one, or the table would keep the traceback of every attempt.
        raise Question(str(column.question), column.question.option)


def _find(table: Table, name: str) -> Column:
    if name in table.by_name:
        return table.by_name[name]
    alike = [column for column in table.by_name.values() if spelling_key(column.name) == spelling_key(name)]
    if len(alike) != 1:
        raise InputError(f"There is no column {quoted(name)}. Choose from {listed(table.columns)}.")
    return alike[0]


def _check_task(target: Column, task: str) -> Task:
    name = quoted(target.name)
    if target.distinct < 2:
        problem = "only one value" if target.distinct else "no values"
        raise InputError(f"Column {name} has {problem}, so there is nothing to learn. Choose another target.")
    if task == "regression":
        if target.declared.kind == "categories":
            raise InputError(f"The file declares column {name} as categories. Choose another, or switch to classes.")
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
