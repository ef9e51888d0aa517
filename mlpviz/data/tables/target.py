"""Guesses the column to predict, and whether it holds classes."""

from mlpviz.data.limits import MAX_CLASSES
from mlpviz.data.tables.columns import Column, spelling_key
from mlpviz.data.tables.table import Table
from mlpviz.data.tables.usefulness import MAX_GUESSED_CLASSES, is_id
from mlpviz.errors import quoted

# Likeliest first: a table with both "survived" and "class" is about survival.
TARGET_NAMES = ("target", "label", "labels", "survived", "outcome", "diagnosis", "churn", "species", "class", "variety")
CLASS_NAMES = ("label", "labels", "class")
KIND_NAMES = ("kind", "type", "category", "group", "cluster")
QUANTITY_NAMES = {
    *("price", "saleprice", "cost", "charges", "amount", "sales", "revenue", "profit", "salary", "income", "value"),
    *("score", "yield", "mpg", "rings", "response", "result", "output"),
}


def guess_target(table: Table) -> tuple[Column, list[str]]:
    """The one that the file declares, one with a telling name, or the last that can be learnt; and notes on why."""
    columns = [column for column in table.by_name.values() if column.declared.role in (None, "target")]
    declared = [column for column in columns if column.declared.role == "target"]
    named = [column for name in TARGET_NAMES for column in columns if spelling_key(column.name) == name]
    notes: list[str] = []
    for column in dict.fromkeys(declared + named):
        # Too many classes are still what the table is about: refusing them is better than learning something else.
        if _can_be_learnt(column) or _repeats(column):
            return column, notes
        notes.append(_passed_over(column))
    usable = [
        column
        for column in columns
        if _can_be_learnt(column) and not is_id(column) and column.declared.kind not in ("text", "dates")
    ]
    if not usable:
        return (declared + named + list(table.by_name.values())[::-1])[0], []
    first, last = usable[0], usable[-1]
    if (end := columns[-1]) not in (last, *declared, *named) and _repeats(end) and not is_id(end):
        notes.append(_passed_over(end))
    if _labels_come_first(usable):
        notes.append(f"{quoted(first.name)} was taken for the target, not {quoted(last.name)}: only it holds labels.")
        return first, notes
    return last, notes


def holds_classes(target: Column, guessed: bool) -> bool:
    """`guessed` is false where a person chose this column."""
    if not target.is_numeric or target.declared.kind == "numbers":
        return not target.is_numeric
    values = target.distinct_numbers
    if target.distinct <= 2:
        return True
    if (values % 1).any() or len(values) > target.present.sum() / 2:
        return False
    if spelling_key(target.name) not in CLASS_NAMES:
        return len(values) <= MAX_GUESSED_CLASSES
    # Labels numbered without a gap are classes however many they are, and no quantity.
    return len(values) <= MAX_CLASSES or (guessed and bool(values[-1] - values[0] < len(values)))


def _can_be_learnt(column: Column) -> bool:
    few = column.distinct <= MAX_CLASSES and (column.distinct < column.present.sum() or column.distinct == 2)
    return column.distinct > 1 and (column.is_numeric or (few and not column.is_dates))


def _repeats(column: Column) -> bool:
    return not column.is_numeric and 1 < column.distinct <= column.present.sum() / 2 and not column.is_dates


def _labels_come_first(usable: list[Column]) -> bool:
    """Whether the only words stand in the first column, and nothing speaks for a regression on the last."""
    first, last = usable[0], usable[-1]
    if len(usable) < 3 or not _repeats(first) or not all(column.is_numeric for column in usable[1:]):
        return False
    name = spelling_key(last.name)
    if name in QUANTITY_NAMES or (name == "y" and spelling_key(first.name) not in KIND_NAMES):
        return False
    return not holds_classes(last, guessed=True)


def _passed_over(column: Column) -> str:
    reason = {0: "no values", 1: "only one value"}.get(column.distinct, f"{column.distinct:,} different values")
    if column.distinct > 1 and column.is_dates:
        reason = "dates"
    return f"{quoted(column.name)} was not taken for the target: it holds {reason}."
