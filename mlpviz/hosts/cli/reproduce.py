"""mlpviz reproduce"""

from typing import Any

import click

from mlpviz.analysis.reproductions import REPRODUCTIONS, SIGNALS, Training
from mlpviz.hosts.cli.options import fetch_data
from mlpviz.hosts.cli.output import note, print_json, print_table, progress_bar

HELP = "Rerun a published experiment, and print what was measured beside what was published. NAME is one of:\n\n\b\n"
HELP += "\n".join(f"{name:21}{each.title}" for name, each in REPRODUCTIONS.items())


@click.command("reproduce", help=HELP)
@click.argument("name", type=click.Choice(list(REPRODUCTIONS)), metavar="NAME")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(name: str, as_json: bool) -> None:
    reproduction = REPRODUCTIONS[name]
    experiment = reproduction.experiment
    note(reproduction.title)
    fetch_data(experiment)
    if isinstance(reproduction, Training):
        with progress_bar(f"Training for {experiment.epochs:,} epochs") as progress:
            report = reproduction.measure(lambda epoch, _: progress(epoch / experiment.epochs))
    else:
        report = reproduction.measure()
    if as_json:
        print_json({"name": name} | report)
    else:
        (_print_error if isinstance(reproduction, Training) else _print_spreads)(report)


def _print_error(report: dict[str, Any]) -> None:
    print_table(
        ["", "measured", "published"], [["test error", f"{report['measured']:.2f}%", f"{report['published']}%"]]
    )
    click.echo(
        f"\nThat is {'within' if report['within_tolerance'] else 'outside'} the tolerance of {report['tolerance']} "
        f"points. Validation error was least, {report['validation_error']:.2f}%, at epoch {report['best_epoch']} "
        f"of {report['epochs']}. It took {report['seconds']:.0f} s."
    )


def _print_spreads(report: dict[str, Any]) -> None:
    sources = {"measured": "measured", "published": "published", "predicted_with_curve": "with the curve"}
    for signal, figure in SIGNALS.items():
        rows = [
            [f"{rule}, {label}", *(f"{spread:.3g}" for spread in report[source][rule][signal])]
            for rule in report["measured"]
            for source, label in sources.items()
        ]
        print_table([f"{signal} ({figure})", *(f"layer {layer}" for layer in range(1, len(rows[0])))], rows)
        click.echo()
    click.echo(
        f"Standard deviations over {report['examples']} examples. Published: the paper's variance formulas, which take "
        "tanh as a straight line. With the curve: the same formulas, averaged over the real tanh."
    )
