"""mlpviz reproduce"""

from typing import Any

import click

from mlpviz.analysis.reproductions import REPRODUCTIONS, SIGNALS, Initialisation, Training
from mlpviz.analysis.reproductions_deep import EdgeOfChaos, EdgeOfStability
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
    elif isinstance(reproduction, Initialisation):
        report = reproduction.measure()
    else:
        with progress_bar("Training") as progress:
            report = reproduction.measure(progress)
    if as_json:
        print_json({"name": name} | report)
    else:
        _PRINTERS[type(reproduction)](report)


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


def _print_sharpness(report: dict[str, Any]) -> None:
    rows = [
        [f"{each['rate']:g}", *(f"{each[name]:.2f}" for name in ("at_start", "sharpness", "limit"))]
        for each in report["by_rate"]
    ]
    print_table(["rate", "sharpness at the start", "in the last quarter", "2 / rate"], rows)
    _print_comparison("Sharpness times rate", report)


def _print_depths(report: dict[str, Any]) -> None:
    rows = [[depth, *(f"{each:.0%}" for each in row)] for depth, row in report["training_accuracy"].items()]
    click.echo(f"Training accuracy after {report['updates']} updates, by the weights' variance times fan-in:")
    print_table(["depth", *(f"{each:g}" for each in report["variances"])], rows)
    _print_comparison("The best variance at the greatest depth", report)


def _print_comparison(what: str, report: dict[str, Any]) -> None:
    click.echo(
        f"\n{what}: measured {report['measured']:.2f}, published {report['published']:g}. That is "
        f"{'within' if report['within_tolerance'] else 'outside'} the tolerance of {report['relative_tolerance']:.0%}. "
        f"It took {report['seconds']:.0f} s."
    )


_PRINTERS = {
    Training: _print_error,
    Initialisation: _print_spreads,
    EdgeOfStability: _print_sharpness,
    EdgeOfChaos: _print_depths,
}
