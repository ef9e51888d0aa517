"""A sweep in progress, as web/sweep.js shows it."""

from collections.abc import Sequence

from mlpviz.stage.board import Payload
from mlpviz.stage.boards.sweep_chart import measures, sweep_figure
from mlpviz.sweep import Point, summary
from mlpviz.sweep.plan import AXES
from mlpviz.sweep.sliced import SlicedSweep


def sweep_panel(sliced: SlicedSweep, points: Sequence[Point], measure: str, running: bool) -> Payload:
    sweep, evidence = sliced.sweep, sliced.evidence
    mark, unfinished = ("point", "Hollow points") if len(sweep.axes) == 1 else ("cell", "Cells marked …")
    caveat = f" {unfinished} are not final." if any(point.provisional for point in points) else ""
    axes = " and ".join(AXES[name].label.lower() for name in sweep.axes)
    return {
        "sweep": sweep.key,
        "running": running,
        "complete": evidence.complete,
        "progress": min(sliced.progress, 1),
        "status": _status(sliced, running),
        "figure": sweep_figure(sweep, points, measure),
        "alt": f"{measures(sweep.experiment.regression)[measure]} by {axes}",
        "verdict": summary.verdict(sweep, points),
        "caption": f"Click a {mark} to watch its race. {summary.reading(sweep, evidence.complete)}{caveat}",
    }


def _status(sliced: SlicedSweep, running: bool) -> str:
    sweep, evidence = sliced.sweep, sliced.evidence
    count = f"{evidence.done:,} of {sweep.runs:,} runs"
    if evidence.complete:
        return f"Finished: {count}"
    if not running:
        return f"Cancelled at {count}"
    return f"{'Choosing rates' if sweep.rates and not evidence.final else 'Training'}: {count}"
