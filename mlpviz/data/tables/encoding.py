"""A table's cells as network inputs. What is learnt from the training rows is kept as JSON."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.arrays import Floats, Integers
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.data.limits import MAX_INPUT_VALUES, MAX_INPUTS
from mlpviz.data.tables.choice import Choice, choose
from mlpviz.data.tables.columns import Column, Declaration
from mlpviz.data.tables.report import report
from mlpviz.data.tables.table import Table
from mlpviz.data.tables.texts import texts
from mlpviz.data.tables.wording import counted, listed
from mlpviz.errors import InputError, quoted

if TYPE_CHECKING:
    import pandas as pd

FARTHEST = 1e6  # standard deviations; keeps a wild test value finite in float32

Step = dict[str, Any]  # for one feature: name, decimal, and either categories (and case) or fill, mean and scale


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
        notes=report(table, choice),
        preprocessing={
            "target": choice.target,
            "task": choice.task,
            "features": list(choice.features),
            "test_share": float(test_share),
            "seed": int(seed),
            "target_mean": scaling["mean"],
            "target_scale": scaling["scale"],
            "steps": steps,
            **_how_to_reopen(table),
        },
    )


def _how_to_reopen(table: Table) -> dict[str, Any]:
    """Only what differs from the usual, since all of this is part of the fingerprint that a sweep's folder holds."""
    reopen: dict[str, Any] = {"options": dict(table.given)} if table.given else {}
    file = table.file.encode(errors="replace").decode()  # a name that is not Unicode cannot be saved
    return reopen | ({"file": file} if file and file != table.name else {})


def encode(preprocessing: Mapping[str, Any], rows: "pd.DataFrame | Mapping[str, Any]") -> Floats:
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
    cells = [spelt(value, step["decimal"]) for value in np.atleast_1d(np.asarray(values, dtype=object))]
    column = Column.of(Declaration(step["name"]), texts(cells), step["decimal"], step.get("case") == "keep")
    if "categories" not in step and column.words.any():
        cell = quoted(column.first(column.words))
        raise InputError(f"Column {quoted(column.name)} needs numbers, not {cell}. Correct it, or leave it empty.")
    return column


def spelt(value: object, decimal: str) -> str:
    """A value as the original file would have spelt it."""
    if value is None:  # NaN, NaT and NA are spelt as missing cells are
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
        categories = [keys[code] if code >= 0 else "" for code in np.unique(codes[train])]
        return {**step, "categories": categories, **({"case": "keep"} if column.keeps_case else {})}
    numbers = column.numbers[train]
    gaps = np.isnan(numbers)
    numbers[gaps] = fill = 0.0 if gaps.all() else float(np.median(numbers[~gaps]))
    mean, scale = _mean_and_scale(numbers)
    return {**step, "fill": fill, "mean": mean, "scale": scale}


def _mean_and_scale(numbers: Floats) -> tuple[float, float]:
    """The corrected two-pass algorithm of Chan, Golub and LeVeque, which matches scikit-learn to the last bit."""
    size, rounding = len(numbers), np.finfo(float).eps
    mean = numbers.sum() / size
    offsets = numbers - mean
    variance = (np.square(offsets).sum() - np.square(offsets.sum()) / size) / size
    constant = variance <= size * rounding * variance + (size * mean * rounding) ** 2
    return float(mean), 1.0 if constant else float(np.sqrt(variance))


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
