"""The options that describe an experiment, shared by `train` and `sweep`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from mlpviz.data.digits import DIGIT_SETS, load_digit_set, needs_download
from mlpviz.data.toys import TOYS
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Choice
from mlpviz.experiment.settings import SETTINGS, TABLE
from mlpviz.export.recipes import option_name
from mlpviz.hosts.cli.output import note, progress_bar

Command = TypeVar("Command", bound=Callable[..., Any])
DATA_NAMES = [name for name in (*TOYS, *DIGIT_SETS) if name != "blank"]
_SETTINGS = {name: setting for name, setting in SETTINGS.items() if name != "data"}


def experiment_options(command: Command) -> Command:
    decorators = [click.argument("data", required=False)]
    for name, setting in _SETTINGS.items():
        choices = f" One of {', '.join(setting.item.labels)}." if isinstance(setting.item, Choice) else ""
        default = setting.kind.write(getattr(Experiment, name))
        text = f"{setting.help}{choices}  [on 2D data: {default}]"
        decorators.append(click.option(option_name(name), name, metavar="VALUE", help=text))
    decorators += [
        click.option("--target", "column", metavar="COLUMN", help="The column of a table to predict.  [guessed]"),
        click.option("--task", type=click.Choice(["classes", "regression"]), help="For a table.  [guessed]"),
        click.option("--use", multiple=True, metavar="COLUMN", help="A column to learn from; repeat it for more."),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def given_settings(options: Mapping[str, Any]) -> dict[str, str]:
    return {name: options[name] for name in _SETTINGS if options[name] is not None}


def fetch_data(experiment: Experiment) -> None:
    if needs_download(experiment.data):
        with progress_bar(f"Downloading {experiment.data}") as progress:
            load_digit_set(experiment.data, progress)


def experiment_from(options: Mapping[str, Any], base_texts: Mapping[str, str] | None = None) -> Experiment:
    """The data's own recipe, then `base_texts`, then what the person typed."""
    data, texts = options["data"], {**(base_texts or {}), **given_settings(options)}
    if data is None:
        raise InputError(f"Name the data: a table file, or one of {', '.join(DATA_NAMES)}.")
    if data.lower() in (*TOYS, *DIGIT_SETS):
        if options["column"] or options["task"] or options["use"]:
            raise InputError(f"--target, --task and --use are for table files, and {data} is a built-in data set.")
        experiment = recipe(data).updated(texts)
        fetch_data(experiment)
        return experiment
    if not Path(data).exists():
        raise InputError(f"{quoted(data, 200)} is neither a file nor one of {', '.join(DATA_NAMES)}.")
    from mlpviz.data.tables import open_table  # brings pandas and scikit-learn, which named data does without

    split = Experiment().updated(texts)
    features = options["use"] or None
    table = open_table(data, options["column"], options["task"], features, split.test_share, split.data_seed)
    for line in table.notes:
        note(line)
    return recipe(TABLE, table).updated(texts)
