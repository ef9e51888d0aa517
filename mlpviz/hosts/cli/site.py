"""mlpviz site"""

import shlex
from pathlib import Path
from typing import Any

import click

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.hosts.cli.options import given_table_options, read_table_file, table_options
from mlpviz.hosts.cli.output import note
from mlpviz.hosts.site.build import build
from mlpviz.session.intake import first_race


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--table", metavar="FILE", help="A table to put among the data. Every visitor can read its numbers.")
@table_options
@click.pass_context
def command(ctx: click.Context, /, out: Path, table: str | None, **options: Any) -> None:
    """Write a static site to the folder OUT. It trains in each visitor's own browser, and any web server can serve it.

    It includes the lessons in the folder that MLPVIZ_LESSONS names. Building it needs Node.js.
    """
    if not table and (flags := given_table_options(options)):
        raise InputError(f"Name a table with --table, or leave out what is for one: {', '.join(flags)}.")
    race = first_race(read_table_file(table, options, Experiment())) if table else None
    size = build(out, race, [Path(file) for file in ctx.meta.get("plugins", ())], note)
    serving = f"python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(out))}"
    note(f"Wrote {size / 1e6:.0f} MB to {out}. To try it: {serving}")
