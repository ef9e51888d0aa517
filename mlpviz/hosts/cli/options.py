"""The options that describe an experiment, shared by `train` and `sweep`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from mlpviz.data.dataset import Dataset
from mlpviz.data.digits import load_digit_set, needs_download
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.given import DATA_NAMES, experiment_of, is_built_in
from mlpviz.experiment.kinds import Choice
from mlpviz.experiment.own_data import READ_OPTIONS
from mlpviz.experiment.settings import COMPARABLE, SETTINGS
from mlpviz.export.recipes import option_name
from mlpviz.hosts.cli.output import note, progress_bar

Command = TypeVar("Command", bound=Callable[..., Any])
_SETTINGS = {name: setting for name, setting in SETTINGS.items() if name != "data"}


class _SettingOption(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        """Worded when it is asked for, by which time a person may have added choices."""
        setting = _SETTINGS[str(self.name)]
        choices = f" One of {', '.join(setting.item.labels)}." if isinstance(setting.item, Choice) else ""
        listed = f" {setting.separator.join('AB')} compares two." if self.name in COMPARABLE else ""
        self.help = f"{setting.help}{choices}{listed}  [on 2D data: {setting.kind.write(setting.default)}]"
        return super().get_help_record(ctx)


def experiment_options(command: Command) -> Command:
    decorators = [click.argument("data", required=False)]
    for name in _SETTINGS:
        decorators.append(
            click.option(option_name(name), name, cls=_SettingOption, metavar="VALUE", multiple=name == "lanes")
        )
    return _decorated(table_options(command), decorators)


def table_options(command: Command) -> Command:
    decorators = [
        click.option("--target", "column", metavar="COLUMN", help="The column of a table to predict.  [guessed]"),
        click.option("--task", type=click.Choice(["classes", "regression"]), help="For a table.  [guessed]"),
        click.option("--use", multiple=True, metavar="COLUMN", help="A column to learn from; repeat it for more."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the largest]"),
        click.option("--encoding", metavar="NAME", help="Of a text table, such as cp1251 or gbk.  [guessed]"),
        click.option(
            "--case",
            type=click.Choice(["auto", "merge", "codes", "keep"]),
            help="Labels that differ only in case or in leading zeros: merge them, keep them apart, or keep only "
            "codes such as Aa and aa apart.  [guessed]",
        ),
        click.option(
            "--decimal",
            type=click.Choice(["auto", "point", "comma"]),
            help="The mark in the likes of 1,234.  [guessed]",
        ),
    ]
    return _decorated(command, decorators)


def _decorated(command: Command, decorators: Sequence[Callable[[Command], Command]]) -> Command:
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def given_settings(options: Mapping[str, Any]) -> dict[str, str]:
    texts = {name: options[name] for name in _SETTINGS} | {"lanes": "|".join(options["lanes"]) or None}
    return {name: text for name, text in texts.items() if text is not None}


def given_table_options(options: Mapping[str, Any]) -> list[str]:
    """Those that make sense only for a table file, as they were typed."""
    typed = {"column": "target", **{name: name for name in ("task", "use", *READ_OPTIONS)}}
    return [f"--{flag}" for name, flag in typed.items() if options[name]]


def fetch_data(experiment: Experiment) -> None:
    if needs_download(experiment.data):
        with progress_bar(f"Downloading {experiment.data}") as progress:
            load_digit_set(experiment.data, progress)


def experiment_from(options: Mapping[str, Any], base_texts: Mapping[str, str] | None = None) -> Experiment:
    """The data's own recipe, then `base_texts`, then what the person typed."""
    data, texts = options["data"], {**(base_texts or {}), **given_settings(options)}
    if data is None:
        raise InputError(f"Name the data: a table file, or one of {', '.join(DATA_NAMES)}.")
    if not is_built_in(data):
        data = read_table_file(data, options, Experiment().updated(texts))
    elif flags := given_table_options(options):
        raise InputError(f"{data} is a built-in data set. Leave out what is for table files: {', '.join(flags)}.")
    experiment = experiment_of(data, texts)
    fetch_data(experiment)
    return experiment


def read_table_file(file: str, options: Mapping[str, Any], split: Experiment) -> Dataset:
    from mlpviz.data.tables import Question, open_table  # named data does without the readers

    chosen = options["column"], options["task"], options["use"] or None
    reading = {name: options[name] for name in READ_OPTIONS}
    try:
        table = open_table(file, *chosen, split.test_share, split.data_seed[0], **reading)
    except Question as question:
        name, answers = question.option.name, question.option.choices
        example = "NAME" if name in ("encoding", "sheet") else "|".join(answers)
        raise InputError(f"{question} Use --{name} {example}.") from None
    for line in table.notes:
        note(line)
    return table
