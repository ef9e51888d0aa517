"""A table's cells as network inputs. What is learnt from the training rows is kept as JSON."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mlpviz.core.arrays import Floats, Integers
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.data.limits import MAX_INPUT_VALUES, MAX_INPUTS
from mlpviz.data.tables.choice import Choice, choose, listed, reason_to_leave_out, restates
from mlpviz.data.tables.columns import Column
from mlpviz.data.tables.table import Table, counted
from mlpviz.errors import InputError, quoted

FARTHEST = 1e6  # standard deviations; keeps a wild test value finite in float32

Step = dict[str, Any]  # for one feature: name, decimal, and either categories or fill, mean and scale


def to_dataset(table: Table, choice: Choice, test_share: float = 0.25, seed: int = 0) -> Dataset:
    choice = choose(table, choice.target, choice.task, choice.features)
    if not 0 <= test_share < 1 or seed < 0:
        raise InputError("The test share must be at least 0 and below 1, and the seed must not be negative.")
    target, features = table.by_name[choice.target], [table.by_name[name] for name in choice.features]
    keys, groups = target.labels if choice.task == "classes" else ([], np.where(target.present, 0, -1))
    train, test = _split(groups, test_share, seed)
    _check_size(features, train, len(train) + len(test))
    steps = [_fit(column, train) for column in features]

    y: NDArray[Any] = groups
    scaling = {"mean": 0.0, "scale": 1.0}
    if choice.task == "regression":
        scaling = _fit(target, train)
        y = _standardised(target.numbers, scaling).astype(np.float32)
    class_names = target.label_names() if keys else {}
    inputs, axes = _name_inputs(features, steps)
    return Dataset(
        name=table.name,
        train_x=_inputs(features, steps, train),
        train_y=y[train],
        test_x=_inputs(features, steps, test),
        test_y=y[test],
        classes=tuple(class_names[key] for key in keys),
        inputs=inputs,
        axes=axes,
        notes=(*_notes_on_target(target, choice), *table.notes, *_notes_on_features(table, choice)),
        preprocessing={
            "target": choice.target,
            "task": choice.task,
            "features": list(choice.features),
            "test_share": float(test_share),
            "seed": int(seed),
            "target_mean": scaling["mean"],
            "target_scale": scaling["scale"],
            "steps": steps,
        },
    )


def encode(preprocessing: Mapping[str, Any], rows: pd.DataFrame | Mapping[str, Any]) -> Floats:
    """Network inputs for new rows in the table's own units. Further columns are ignored."""
    try:
        steps = preprocessing["steps"]
        if absent := [step["name"] for step in steps if step["name"] not in rows]:
            raise InputError(f"The rows lack {listed(absent)}. Give every feature that the run was trained on.")
        columns = [_new_column(step, rows[step["name"]]) for step in steps]
        if len({len(column.codes) for column in columns}) != 1:
            raise InputError("The columns differ in length. Give each feature one value for each row.")
        with np.errstate(invalid="raise", divide="raise"):
            return _inputs(columns, steps, np.arange(len(columns[0].codes)))
    except InputError:
        raise
    except (ArithmeticError, KeyError, TypeError, ValueError) as error:  # the preprocessing may come from a saved file
        raise InputError("Encoding needs a run trained on a table, and rows as named columns of values.") from error


def _new_column(step: Step, values: Any) -> Column:
    cells = [_cell(value, step["decimal"]) for value in np.atleast_1d(np.asarray(values, dtype=object))]
    column = Column.of(step["name"], pa.array(cells, pa.large_string()), step["decimal"])
    if "categories" not in step and column.words.any():
        cell = quoted(column.first(column.words))
        raise InputError(f"Column {quoted(column.name)} needs numbers, not {cell}. Correct it, or leave it empty.")
    return column


def _cell(value: object, decimal: str) -> str:
    """A value as the original file would have spelt it."""
    if pd.isna(value):
        return ""
    return str(value).replace(".", decimal) if isinstance(value, float | np.floating) else str(value).strip()


def _split(groups: Integers, test_share: float, seed: int) -> tuple[Integers, Integers]:
    """Every class gives its share to the test rows, but keeps at least one row to train on. Group -1 is dropped."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(groups >= 0))
    sizes = np.bincount(groups[order])
    shares = np.minimum(np.floor(sizes * test_share + 0.5), sizes - 1).astype(int)
    if test_share and not shares.any():
        if sizes.max() < 2:
            raise InputError("The table has too few rows to keep any for testing. Add more rows.")
        shares[sizes.argmax()] = 1
    held_out = np.zeros(len(order), dtype=bool)
    for group, share in enumerate(shares):
        held_out[np.flatnonzero(groups[order] == group)[:share]] = True
    return order[~held_out], order[held_out]


def _check_size(features: list[Column], train: Integers, rows: int) -> None:
    widths = [1 if column.is_numeric else len(np.unique(column.labels[1][train])) for column in features]
    most = min(MAX_INPUTS, MAX_INPUT_VALUES // rows)
    if sum(widths) > most:
        widest = f", such as {quoted(features[np.argmax(widths)].name)} ({max(widths):,})" if max(widths) > 1 else ""
        raise InputError(
            f"The features make {sum(widths):,} inputs, and the limit for {counted(rows, 'row')} is {most:,}. "
            f"Leave out some columns{widest}."
        )


def _fit(column: Column, train: Integers) -> Step:
    step = {"name": column.name, "decimal": column.decimal}
    if not column.is_numeric:
        keys, codes = column.labels
        seen = OneHotEncoder().fit(codes[train, None]).categories_[0]
        return {**step, "categories": [keys[code] if code >= 0 else "" for code in seen]}
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    scaler = StandardScaler().fit(imputer.fit_transform(column.numbers[train, None]))
    fitted = {"fill": imputer.statistics_, "mean": scaler.mean_, "scale": scaler.scale_}
    return {**step, **{name: float(values[0]) for name, values in fitted.items()}}


def _standardised(numbers: Floats, step: Step) -> Floats:
    filled = np.where(np.isnan(numbers), step["fill"], numbers)
    reach = FARTHEST * step["scale"]
    return np.asarray(np.clip(filled - step["mean"], -reach, reach) / step["scale"])


def _inputs(columns: list[Column], steps: list[Step], rows: Integers) -> Floats:
    """Applies the fitted steps. A category that training never saw leaves all of its feature's inputs at 0."""
    widths = [len(step["categories"]) if "categories" in step else 1 for step in steps]
    x = np.zeros((len(rows), sum(widths)), dtype=np.float32)
    for column, step, end, width in zip(columns, steps, np.cumsum(widths), widths, strict=True):
        if "categories" in step:
            places = column.places_among(step["categories"])[rows]
            x[places >= 0, end - width + places[places >= 0]] = 1
        else:
            x[:, end - 1] = _standardised(column.numbers[rows], step)
    return x


def _name_inputs(features: list[Column], steps: list[Step]) -> tuple[tuple[str, ...], tuple[Axis, ...]]:
    inputs: list[str] = []
    axes = []
    for column, step in zip(features, steps, strict=True):
        if column.is_numeric:
            axes.append(Axis(column.name, len(inputs), step["mean"], step["scale"]))
            inputs.append(column.name)
        else:
            names = column.label_names() | {"": "(missing)"}
            inputs.extend(f"{column.name} = {names[key]}" for key in step["categories"])
    return tuple(inputs), tuple(axes)


def _notes_on_target(target: Column, choice: Choice) -> Iterator[str]:
    task = f"as one of {target.distinct} classes" if choice.task == "classes" else "as a number (regression)"
    yield f"Predicting {quoted(target.name)} {task} from {counted(len(choice.features), 'column')}."
    if not target.present.all():
        yield f"Dropped {counted((~target.present).sum(), 'row')} without a target{_unreadable(target)}."
    if choice.task == "classes":
        (keys, codes), names = target.labels, target.label_names()
        if lone := [names[key] for key, size in zip(keys, np.bincount(codes[codes >= 0]), strict=True) if size == 1]:
            yield f"Classes with a single row are trained on but not tested: {listed(lone, 5)}."


def _notes_on_features(table: Table, choice: Choice) -> Iterator[str]:
    """One sentence for each kind of treatment, so that a wide table does not bury the reader."""
    target = table.by_name[choice.target]
    kept = target.present
    treated = defaultdict(list)
    for name, column in table.by_name.items():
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
