"""mlpviz train"""

import shlex
from contextlib import nullcontext
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from mlpviz.analysis.diagnostics import standings, verdict
from mlpviz.analysis.results import results
from mlpviz.errors import InputError
from mlpviz.experiment.given import DATA_NAMES
from mlpviz.experiment.settings import MAX_EPOCHS
from mlpviz.hosts.cli import destinations
from mlpviz.hosts.cli.interruption import Stop, deferred_stop
from mlpviz.hosts.cli.options import experiment_from, experiment_options, given_settings, given_table_options
from mlpviz.hosts.cli.output import note, print_json, print_table, progress_bar
from mlpviz.training.run import Run

FILE = click.Path(dir_okay=False, path_type=Path)
HELP = f"""Race networks on DATA: a table file, or one of {", ".join(DATA_NAMES)}.

A list of values makes a lane for each, or lanes can be named one by one:

mlpviz train spiral --activation tanh,sigmoid --init-scale 0.02,1,20

mlpviz train moons --lanes mine:lr=0.3 --lanes baseline"""


@click.command("train", help=HELP)
@experiment_options
@click.option(
    "--at", type=click.FloatRange(0, MAX_EPOCHS), metavar="EPOCH", help="Report this exact moment, such as 12.5."
)
@click.option("--resume", type=FILE, help="Go on from a saved run; --epochs is then the total.")
@click.option("--save", type=FILE, help="Save the run, also on Ctrl-C.")
@click.option("--csv", type=FILE, help="Write every measurement.")
@click.option("--gif", type=FILE, help="Write the race as an animation.")
@click.option("--html", type=FILE, help="Write the race as one page that replays offline.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, for each lane.")
def command(at: float | None, resume: Path | None, as_json: bool, **options: Any) -> None:
    files = {kind: options[kind] for kind in ("save", "csv", "gif", "html") if options[kind]}
    destinations.check(files, options["data"], resume)
    run = _resumed(resume, options) if resume else Run(experiment_from(options))
    end = run.experiment.epochs if at is None else at
    if at is None and not end:
        raise InputError("This run has no stop epoch. Give one with --epochs.")
    if at is None and end < run.epoch:
        raise InputError(f"The saved run is at epoch {run.epoch:g}, and --epochs is the total. To look back, use --at.")
    saving, failures = files.pop("save", None), []
    with deferred_stop() if saving else nullcontext(Stop()) as stop, progress_bar("Training") as progress:
        while not run.seek(end, perf_counter() + 0.1) and not stop.signal:
            progress(run.epoch / end)
        if saving:  # before the bar is taken down, which fails on a terminal that has been closed
            failures.append(destinations.write(run, "save", saving))
    try:
        if not stop.signal:
            for kind, path in files.items():
                failures.append(destinations.write(run, kind, path))
    finally:
        for failure in filter(None, failures):
            note(f"mlpviz: {failure}")
        _print_results(run, as_json)
    if stop.signal:
        go_on = shlex.join(["--resume", str(saving), "--save", str(saving), *([] if at is None else ["--at", str(at)])])
        saved = "" if any(failures) else f" The run is saved; go on with: mlpviz train {go_on}"
        note(f"mlpviz: Interrupted at epoch {run.epoch:g}.{saved}")
    click.get_current_context().exit(128 + stop.signal if stop.signal else int(any(failures)))


def _resumed(path: Path, options: dict[str, Any]) -> Run:
    from mlpviz.storage.saved import load

    texts = given_settings(options)
    if options["data"] or given_table_options(options) or texts.keys() - {"epochs", "target"}:
        raise InputError("A saved run brings its own data and settings. With --resume, give only --epochs.")
    saved = load(path)
    run = Run(saved.experiment.updated(texts))
    run.inherit(saved)
    run.seek(saved.epoch)
    return run


def _print_results(run: Run, as_json: bool) -> None:
    if as_json:
        for record in results(run):
            print_json(record)
        return
    experiment = run.experiment
    measure, heading, form = ("r2", "R²", ".3f") if experiment.regression else ("accuracy", "accuracy", ".1%")
    held = "validation" if experiment.validation else "test"
    columns = {
        "train_loss": ("train loss", ".4g"),
        "test_loss": (f"{held} loss", ".4g"),
        f"test_{measure}": (f"{held} {heading}", form),
        "epochs_to_target": ("target at", "g"),
        "status": ("status", "s"),
    }
    print_table(
        ["lane", *(title for title, _ in columns.values())],
        (
            [
                f"{number} {experiment.label(lane)}",
                *("-" if record[key] is None else format(record[key], f) for key, (_, f) in columns.items()),
            ]
            for number, (lane, record) in enumerate(zip(experiment.lanes, results(run), strict=True), 1)
        ),
    )
    epochs = "1 epoch" if run.epoch == 1 else f"{run.epoch:g} epochs"
    click.echo(f"\n{epochs} in {run.seconds:.2f} s. {verdict(run, standings(run))}")
