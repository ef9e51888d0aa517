"""What was used, left out, merged and filled in, as plain sentences."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mlpviz.data.tables.case import difference
from mlpviz.data.tables.choice import Choice
from mlpviz.data.tables.columns import Column
from mlpviz.data.tables.table import Table
from mlpviz.data.tables.target import guess_target
from mlpviz.data.tables.usefulness import reason_to_leave_out, restates
from mlpviz.data.tables.wording import counted, listed
from mlpviz.errors import quoted


def report(table: Table, choice: Choice) -> tuple[str, ...]:
    """The same whether the choice was guessed or given, so that an exported command gives the same Dataset."""
    target, (guess, reasons) = table.by_name[choice.target], guess_target(table)
    return (
        *_notes_on_target(target, choice),
        *(reasons if guess is target else ()),
        *table.notes,
        *_notes_on_columns(table, choice),
    )


def _notes_on_target(target: Column, choice: Choice) -> Iterator[str]:
    task = f"as one of {target.distinct} classes" if choice.task == "classes" else "as a number (regression)"
    yield f"Predicting {quoted(target.name)} {task} from {counted(len(choice.features), 'column')}."
    if not target.present.all():
        yield f"Dropped {counted((~target.present).sum(), 'row')} without a target{_unreadable(target)}."
    if choice.task == "classes":
        (keys, codes), names = target.labels, target.label_names()
        if lone := [names[key] for key, size in zip(keys, np.bincount(codes[codes >= 0]), strict=True) if size == 1]:
            yield f"Classes with a single row are trained on but not tested: {listed(lone, 5)}."


def _notes_on_columns(table: Table, choice: Choice) -> Iterator[str]:
    """One sentence for each kind of treatment, so that a wide table does not bury the reader."""
    target = table.by_name[choice.target]
    kept = target.present
    treated = defaultdict(list)
    for name, column in table.by_name.items():
        as_labels = choice.task == "classes" if column is target else name in choice.features and not column.is_numeric
        if as_labels and (variants := column.case_variants):
            labels = f"Labels that differ only in {difference(variants[0])}"
            if column.keeps_case:
                treated[f"{labels} were kept apart"].append(quoted(name))
            else:
                treated[f"{labels} were merged"].append(f"{quoted(name)} (such as {listed(variants[0], 3)})")
        if name in choice.features:
            gaps = int((~column.present & kept).sum())
            if restates(column, target):
                treated["Gives the answer away, as it restates the target"].append(quoted(name))
            if not column.is_numeric:
                treated["Encoded as categories"].append(f"{quoted(name)} ({column.distinct:,})")
            if gaps:
                how = "took the training median" if column.is_numeric else "form a category of their own"
                treated[f"Missing values {how}"].append(f"{quoted(name)} ({counted(gaps, 'row')}{_unreadable(column)})")
        elif column is not target:
            treated[f"Left out as {reason_to_leave_out(column, target) or 'not chosen'}"].append(quoted(name))
    for treatment, items in treated.items():
        yield f"{treatment}: {', '.join(items[:10])}{f' and {len(items) - 10:,} more' if len(items) > 10 else ''}."


def _unreadable(column: Column) -> str:
    return f"; {quoted(column.first(column.words))} is not a number" if column.is_numeric and column.words.any() else ""
