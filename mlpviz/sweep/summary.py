"""A sweep's findings in words and as a table. Provisional points are left out of both."""

from collections.abc import Sequence
from math import inf

from mlpviz.analysis.diagnostics.scoring import goal_text
from mlpviz.sweep.evidence import Point
from mlpviz.sweep.plan import CRITICAL, Sweep


def amount(sweep: Sweep, accuracy: float, decimals: int = 1) -> str:
    if accuracy == -inf:
        return "diverged"
    return f"{accuracy:.{decimals + 2}f}" if sweep.experiment.regression else f"{accuracy:.{decimals}%}"


def goal(sweep: Sweep) -> str:
    return goal_text(sweep.experiment)


def loss_title(sweep: Sweep) -> str:
    return f"{sweep.measure.split()[0]} loss"


def loss_text(loss: float) -> str:
    return "diverged" if loss == inf else f"{loss:.3g}"


def epochs_text(epochs: float) -> str:
    return "never" if epochs == inf else f"{round(epochs, 2):g}"


def _with_range(texts: Sequence[str]) -> str:
    low, middle, high = texts
    return middle if low == high else f"{middle} ({low} to {high})"


def row(sweep: Sweep, point: Point) -> dict[str, str]:
    """Medians over the seeds, each with its lowest and highest."""
    return {
        "Arm": sweep.experiment.label(sweep.arms[point.arm]),
        **({"Best rate": f"{point.lane.lr:g}"} if sweep.rates else {}),
        sweep.measure[0].upper() + sweep.measure[1:]: _with_range([amount(sweep, value) for value in point.accuracy]),
        loss_title(sweep).capitalize(): _with_range([loss_text(value) for value in point.loss]),
        f"Epochs to {goal(sweep)}": _with_range([epochs_text(value) for value in point.epochs]),
        "Reached": f"{point.reached} of {len(point.outcomes)}",
        "Diverged": str(point.diverged),
    }


def table(sweep: Sweep, points: Sequence[Point]) -> list[dict[str, str]]:
    return [row(sweep, point) for point in points if not point.provisional]


def reading(sweep: Sweep, complete: bool = True) -> str:
    """How to read the chart."""
    seeds, lines = len(sweep.seeds), len(sweep.axes) == 1
    over = f"{seeds} seeds" if complete else "the seeds so far"
    text = f"Each {'point' if lines else 'cell'} is " + (f"the median of {over}" if seeds > 1 else "one run")
    text += ", with a spread from the worst to the best." if lines and seeds > 1 else "."
    if sweep.axes[0] == "init_scale" and CRITICAL in sweep.landmarks:
        text += f" Mean-field theory puts the border of order and chaos at {sweep.landmarks[CRITICAL]:.3g}×."
    elif sweep.axes[0] == "init_scale" and sweep.landmarks:
        text += " The named ranges are averaged over the layers."
    if sweep.rates:
        text += (
            f" Each arm has its best of {len(sweep.rates)} learning rates from {sweep.rates[0]:g} to "
            f"{sweep.rates[-1]:g}, chosen on {sweep.tuning_share:.0%} of the training rows."
        )
    return text


def verdict(sweep: Sweep, points: Sequence[Point]) -> str:
    """The best arm for each activation, and what became of all the runs."""
    points = [point for point in points if not point.provisional]
    if not points:
        return ""
    leaders: dict[str, Point] = {}
    for point in sorted(points, key=lambda point: point.rank):
        leaders.setdefault(point.lane.activation, point)
    best = "; ".join(_achievement(sweep, point) for point in list(leaders.values())[:3])
    reached, missed, diverged = (sum(getattr(p, name) for p in points) for name in ("reached", "missed", "diverged"))
    runs = reached + missed + diverged
    sentences = [
        f"{'Soonest' if any(point.epochs.median < inf for point in points) else 'Best'} by median: {best}.",
        f"Of {runs:,} {'run' if runs == 1 else 'runs'}, {reached:,} reached {goal(sweep)}, "
        f"{missed:,} never did and {diverged:,} diverged.",
    ]
    if sweep.rates and (edge := sum(point.lane.lr in (sweep.rates[0], sweep.rates[-1]) for point in points)):
        sentences.append(
            f"{edge} of {len(points)} arms chose the lowest or highest rate tried, so a better one may lie beyond."
        )
    return " ".join(sentences)


def _achievement(sweep: Sweep, point: Point) -> str:
    name = sweep.experiment.label(point.lane) + (f", rate {point.lane.lr:g}" if sweep.rates else "")
    if point.epochs.median < inf:
        return f"{name} ({goal(sweep)} at epoch {epochs_text(point.epochs.median)})"
    if point.accuracy.median == -inf:
        return f"{name} (diverged)"
    return f"{name} (ends at {'R² ' if sweep.experiment.regression else ''}{amount(sweep, point.accuracy.median)})"
