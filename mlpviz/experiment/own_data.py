"""A person's own data, given in Python, as a Dataset."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from mlpviz.data.dataset import Dataset
from mlpviz.errors import InputError
from mlpviz.experiment.settings import SETTINGS

READ_OPTIONS = ("encoding", "sheet", "case", "decimal")
TABLE_OPTIONS = ("target_column", "task", "use", *READ_OPTIONS)


def is_own_data(data: object) -> bool:
    """Never true of text, which may come from a link or a saved run, and must not name a file."""
    pair = isinstance(data, tuple) and len(data) == 2
    return pair or isinstance(data, Dataset | PathLike | Mapping) or hasattr(data, "columns")


def opened(data: object, settings: Mapping[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """The table, and the settings without TABLE_OPTIONS."""
    if isinstance(data, Dataset):
        return data, for_open_data(data, settings)
    from mlpviz.data.tables import Question, open_table  # named data does without the readers

    try:
        _read("target", settings)
    except InputError as error:
        raise InputError(f"{error} To name the column to predict, use target_column=.") from None
    target, task, use = map(settings.get, ("target_column", "task", "use"))
    split, reading = _split(settings), {name: settings.get(name) for name in READ_OPTIONS}
    try:
        table = open_table(data, target, task, use, split["test_share"], split["data_seed"], **reading)
    except Question as question:
        answers = " or ".join(map(repr, list(question.option.choices)[:3]))
        raise Question(f"{question} Use {question.option.name}={answers}.", question.option) from None
    return table, _without_options(settings)


def for_open_data(table: Dataset | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Refuses the settings that come too late to do anything."""
    if late := [name for name in TABLE_OPTIONS if settings.get(name) is not None]:
        raise InputError(f"{late[0]} is for a table that has yet to be opened. Leave it out.")
    for (name, asked), its_name in zip(_split(settings).items(), ("test_share", "seed"), strict=True):
        if table and name in settings and table.preprocessing.get(its_name, asked) != asked:
            raise InputError(f"This table is split already, so {name} would do nothing. Give open_table {its_name}=.")
    return _without_options(settings)


def _without_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in TABLE_OPTIONS}


def _split(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {"test_share": _read("test_share", settings), "data_seed": _read("data_seed", settings)[0]}


def _read(name: str, settings: Mapping[str, Any]) -> Any:
    return SETTINGS[name].read(settings.get(name, SETTINGS[name].default))
