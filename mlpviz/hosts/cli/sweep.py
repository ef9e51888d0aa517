"""mlpviz sweep"""

import warnings
from contextlib import nullcontext, suppress
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.export.sweep_report import sweep_report
from mlpviz.hosts.cli.options import experiment_from, experiment_options, given_settings
from mlpviz.hosts.cli.output import note, print_json, print_table, progress_bar
from mlpviz.sweep import Evidence, plan, summary
from mlpviz.sweep.evidence import Workers
from mlpviz.sweep.folder import CHART, RESULTS, TUNING, Folder, open_folder
from mlpviz.sweep.plan import DEFAULT_SEEDS, DEFAULT_TEXTS
from mlpviz.sweep.workers import cluster, cores

WRITING_SHARE = 0.05  # of the time, at most, goes on keeping the CSV files up to date
HELP = """Run every combination of the listed settings on DATA, each over several seeds.

With no list, this sweeps 13 init scales for tanh and sigmoid. Run the same command again to go on after a kill.

mlpviz sweep spiral --init-scale 0.25,1,4 --hidden 16/2x16/4x16 --out depth"""


@click.command("sweep", help=HELP)
@experiment_options
@click.option("--seeds", type=int, metavar="N", help=f"Runs of each combination.  [default: {DEFAULT_SEEDS}]")
@click.option(
    "--tune-lr", is_flag=True, help="Give each combination its best rate on validation rows, from --lr's list."
)
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Processes.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="sweep",
    metavar="DIR",
    help=f"The folder for {RESULTS} and {CHART}.  [default: sweep]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, for each run.")
def command(
    seeds: int | None, tune_lr: bool, jobs: int | None, scheduler: str | None, out: Path, as_json: bool, **options: Any
) -> None:
    if jobs and scheduler:
        raise InputError("--jobs is for this machine and --scheduler for a cluster. Give one of them.")
    sweep = plan(experiment_from(options, _default_texts(given_settings(options), tune_lr)), seeds, tune_lr)
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")  # its advice on tasks that a failure cancelled
    where, finished = cluster(scheduler) if scheduler else nullcontext(cores(jobs)), None
    try:
        with where as workers, open_folder(out, sweep) as folder:
            _train(folder, workers)
            finished = folder.evidence
            files = _tables(finished) | {CHART: sweep_report(finished).encode()}
            written = {name: folder.deliver(name, content) for name, content in files.items()}
    finally:
        if finished:  # even if a file could not be written
            _print(finished, as_json)
    for name, path in written.items():
        if path.name != name:
            note(f"{out / name} is open in another program, or read-only, so {path.name} stands in for it.")
    note(f"Wrote {written[RESULTS]} and {written[CHART]}.")


def _default_texts(given: dict[str, str], tune: bool) -> dict[str, str]:
    """The init scale sweep, unless the person has said what to vary or has fixed the scale."""
    varied = set(Experiment().updated(given).varied) - {"seed", "lr" if tune else ""}
    return {} if varied or given.keys() & {"init_scale", "lanes"} else DEFAULT_TEXTS


def _train(folder: Folder, workers: Workers) -> None:
    evidence, due = folder.evidence, 0.0
    if evidence.done:
        note(f"Resuming: {evidence.done:,} of {evidence.sweep.runs:,} runs are already finished.")
    try:
        with progress_bar(f"{evidence.sweep.runs:,} runs") as progress:
            progress(evidence.done / evidence.sweep.runs)
            for finished in evidence.gather(workers):
                folder.add(*finished)
                progress(evidence.done / evidence.sweep.runs)
                if (began := perf_counter()) > due:
                    _refresh_tables(folder)
                    due = began + (perf_counter() - began) / WRITING_SHARE
    except BaseException:
        with suppress(OSError):  # the first cause is the one to tell
            _refresh_tables(folder)
        raise


def _tables(evidence: Evidence) -> dict[str, bytes]:
    tables = {name: evidence.records(tuning=name == TUNING) for name in (RESULTS, TUNING)}
    return {name: csv_bytes(records) for name, records in tables.items() if records}


def _refresh_tables(folder: Folder) -> None:
    for name, content in _tables(folder.evidence).items():
        folder.refresh(name, content)


def _print(evidence: Evidence, as_json: bool) -> None:
    if as_json:
        for record in evidence.records():
            print_json(record)
        return
    points = evidence.points()
    rows = summary.table(evidence.sweep, points)
    print_table(list(rows[0]), (list(row.values()) for row in rows))
    click.echo(f"\n{summary.verdict(evidence.sweep, points)}")
