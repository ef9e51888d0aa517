"""mlpviz sweep"""

from contextlib import nullcontext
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
    with cluster(scheduler) if scheduler else nullcontext(cores(jobs)) as workers, open_folder(out, sweep) as folder:
        if folder.evidence.done:
            note(f"Resuming: {folder.evidence.done:,} of {sweep.runs:,} runs are already finished.")
        try:
            _train(folder, workers)
        finally:
            _write_tables(folder)
        folder.write(CHART, sweep_report(folder.evidence).encode())
    _print(folder.evidence, as_json)
    note(f"Wrote {out / RESULTS} and {out / CHART}.")


def _default_texts(given: dict[str, str], tune: bool) -> dict[str, str]:
    """The init scale sweep, unless the person has said what to vary or has fixed the scale."""
    varied = set(Experiment().updated(given).varied) - {"seed", "lr" if tune else ""}
    return {} if varied or "init_scale" in given else DEFAULT_TEXTS


def _train(folder: Folder, workers: Workers) -> None:
    evidence, due = folder.evidence, 0.0
    with progress_bar(f"{evidence.sweep.runs:,} runs") as progress:
        progress(evidence.done / evidence.sweep.runs)
        for finished in evidence.gather(workers):
            folder.add(*finished)
            progress(evidence.done / evidence.sweep.runs)
            if (began := perf_counter()) > due:
                _write_tables(folder)
                due = began + (perf_counter() - began) / WRITING_SHARE


def _write_tables(folder: Folder) -> None:
    for name in (RESULTS, TUNING):
        if records := folder.evidence.records(tuning=name == TUNING):
            folder.write(name, csv_bytes(records))


def _print(evidence: Evidence, as_json: bool) -> None:
    if as_json:
        for record in evidence.records():
            print_json(record)
        return
    points = evidence.points()
    rows = summary.table(evidence.sweep, points)
    print_table(list(rows[0]), (list(row.values()) for row in rows))
    click.echo(f"\n{summary.verdict(evidence.sweep, points)}")
