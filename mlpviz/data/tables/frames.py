"""A table that is already in Python: (X, y), a DataFrame or a mapping of columns. It meets the checks of a file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpviz.data.dataset import Dataset
from mlpviz.data.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS
from mlpviz.data.tables.case import settle_case
from mlpviz.data.tables.choice import choose
from mlpviz.data.tables.columns import Column, Declaration, Kind, plain
from mlpviz.data.tables.encoding import spelt, to_dataset
from mlpviz.data.tables.options import ReadOption, given_options
from mlpviz.data.tables.table import LONGEST_NAME, Table
from mlpviz.data.tables.texts import texts
from mlpviz.data.tables.wording import counted, listed
from mlpviz.errors import InputError, quoted

Columns = dict[str, Any]  # each a Series, an array or a list


def frame_dataset(
    data: Any,
    target: str | None,
    task: str | None,
    features: Sequence[str] | None,
    test_share: float,
    seed: int,
    options: Mapping[str, str | None],
) -> Dataset:
    given = given_options(options)
    if for_files := given.keys() - {"case"}:
        raise InputError(f"{min(for_files)} says how to read a file, and this data is not one. Leave it out.")
    if isinstance(data, tuple):
        if target is not None:
            raise InputError("With (X, y), y is the target. Leave out the name of a target column.")
        name, columns = "arrays", _paired(*data)
        *inputs, target = columns
        features = inputs if features is None else features  # nothing that was put in X is guessed away
    else:
        name, columns = "DataFrame", _named(data)
    table = _table(name, columns, given)
    choice = choose(table, target, task, features)
    dataset = to_dataset(table, choice, test_share, seed)
    kind, answer = _type_of(columns[choice.target]), table.by_name[choice.target]
    if dataset.classes and kind == "str":  # "007" has to come back as "007"
        names = answer.label_names(as_written=True)
        dataset = replace(dataset, classes=tuple(names[key] for key in answer.labels[0]))
    return replace(dataset, preprocessing=dataset.preprocessing | {"python_type": kind})


def new_rows(rows: Any, features: Sequence[str]) -> Columns:
    """Rows to predict, by the names that training gave their columns. An array holds the features in their order."""
    if has_columns(rows):
        return _named(rows)
    array = _array(rows, "The rows")
    array = array[:, None] if array.ndim == 1 and len(features) == 1 else array
    if array.shape[1:] != (len(features),):
        raise InputError(
            f"Give named columns, or rows of {counted(len(features), 'value')} each ({listed(features)}), "
            f"not an array of shape {array.shape}."
        )
    return dict(zip(features, array.T, strict=True))


def has_columns(data: object) -> bool:
    return isinstance(data, Mapping) or hasattr(data, "columns")


def column_name(key: object) -> str:
    """A DataFrame made from an array numbers its columns from 0, and so do these names."""
    return f"x{key}" if isinstance(key, int | np.integer) else plain(str(key)[:LONGEST_NAME])


def _named(data: Any) -> Columns:
    keys = list(data if isinstance(data, Mapping) else data.columns)
    names = [column_name(key) or f"column {number}" for number, key in enumerate(keys, 1)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"More than one column is called {quoted(twice[0])}. Rename them.")
    return {name: data[key] for name, key in zip(names, keys, strict=True)}


def _array(values: Any, what: str) -> NDArray[Any]:
    if hasattr(values, "toarray"):
        raise InputError(f"{what} cannot be a sparse matrix. Call its toarray() first.")
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a table of values, with rows of one length.") from None
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), array)
    # NumPy would turn the numbers in a list into text, for the sake of one word.
    return np.asarray(values, object) if array.dtype.kind == "U" else array


def _paired(x: Any, y: Any) -> Columns:
    """The columns of X, and then y."""
    if has_columns(x):
        columns = _named(x)
    else:
        array = _array(x, "X")
        if array.ndim not in (1, 2) or not array.size:
            advice = " Flatten each example: X.reshape(len(X), -1)." * (array.ndim > 2)
            raise InputError(f"X must have a row of values for each example, but its shape is {array.shape}.{advice}")
        columns = _named(dict(enumerate(array.reshape(len(array), -1).T)))
    answers = _array(y, "y")
    if answers.ndim == 2 and answers.shape[1] == 1:
        y = answers[:, 0]
    elif answers.ndim != 1:
        advice = " For one-hot rows, give y.argmax(axis=1)." * (answers.ndim == 2)
        raise InputError(f"y must have one value for each example, but its shape is {answers.shape}.{advice}")
    name = (isinstance(title := getattr(y, "name", None), str) and column_name(title)) or "y"
    while name in columns:
        name += " (target)"
    return columns | {name: y}


def _table(name: str, columns: Columns, given: Mapping[str, str]) -> Table:
    arrays = {title: _array(values, f"Column {quoted(title)}") for title, values in columns.items()}
    for title, array in arrays.items():
        if array.ndim != 1 or array.dtype.kind == "c":
            raise InputError(f"Column {quoted(title)} must hold one real number or label for each row.")
    lengths = {len(array): title for title, array in arrays.items()}
    if len(lengths) > 1:
        sizes = " and ".join(f"{quoted(title)} has {length:,}" for length, title in list(lengths.items())[:2])
        raise InputError(f"The columns differ in their number of rows: {sizes}. Give one value for each example.")
    rows = max(lengths, default=0)
    if rows < 2 or len(arrays) < 2:
        raise InputError("A table needs two or more rows, a column to predict and one to learn from.")
    if rows > MAX_ROWS or len(arrays) > MAX_COLUMNS or rows * len(arrays) > MAX_CELLS:
        raise InputError(
            f"The data has {rows:,} rows of {len(arrays):,} columns, and the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Give a sample of it."
        )
    offered: list[ReadOption] = []
    read = [_column(Declaration(title, _kind(columns[title], array)), array) for title, array in arrays.items()]
    read = settle_case(read, given.get("case", "auto"), offered)
    return Table(name, name, {column.name: column for column in read}, rows, (), tuple(offered), given)


def _kind(values: Any, array: NDArray[Any]) -> Kind | None:
    if getattr(getattr(values, "dtype", None), "name", "") == "category":
        return "categories"
    return "dates" if array.dtype.kind == "M" else None


def _column(declared: Declaration, array: NDArray[Any]) -> Column:
    if array.dtype.kind not in "iuf":
        return Column.of(declared, texts([spelt(value, ".") for value in array.astype(object)]))
    values, codes = np.unique(array, return_inverse=True)
    return Column(declared, texts(list(map(repr, values.tolist()))), codes)


def _type_of(values: Any) -> str:
    """What the classes are given back as."""
    kinds = {type(value.item() if isinstance(value, np.generic) else value) for value in set(values)}
    kinds &= {bool, int, float, str}  # the others mark missing values
    return next((kind.__name__ for kind in (str, bool, float, int) if kind in kinds), "str")
