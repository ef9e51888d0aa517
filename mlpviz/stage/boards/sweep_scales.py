"""What a sweep's chart plots. Failed runs sit at the bad end of the range, so nothing drops out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, inf, log10

from mlpviz.sweep import Point, Sweep, summary
from mlpviz.sweep.evidence import Spread

NEVER = 1.12  # times the range: where runs that never reach the target, or have no loss, are drawn
LOWEST, HIGHEST = -6, 3  # powers of ten, for a loss


@dataclass(frozen=True)
class Scale:
    sweep: Sweep
    measure: str
    title: str
    marks: dict[float, str]  # by height, from the bottom to the top
    level: float  # the height of a dotted line: the target, or the border of the failed runs
    wording: Callable[[float], str]
    height: Callable[[float], float] = lambda value: value

    @property
    def bottom(self) -> float:
        return min(self.marks)

    @property
    def top(self) -> float:
        return max(self.marks)

    @property
    def ticks(self) -> dict[str, object]:
        return {"tickvals": list(self.marks), "ticktext": list(self.marks.values())}

    def spread(self, point: Point) -> Spread:
        return Spread(*(min(max(self.height(value), self.bottom), self.top) for value in getattr(point, self.measure)))

    def text(self, point: Point) -> str:
        return self.wording(getattr(point, self.measure).median)


def _accuracy(sweep: Sweep, points: Sequence[Point]) -> Scale:
    def wording(value: float) -> str:
        return summary.amount(sweep, value, 0)

    marks = {value: wording(value) for value in (0, 0.25, 0.5, 0.75, 1)}
    return Scale(sweep, "accuracy", f"Final {sweep.measure}", marks, sweep.experiment.target, wording)


def _epochs(sweep: Sweep, points: Sequence[Point]) -> Scale:
    epochs, goal = sweep.experiment.epochs, summary.goal(sweep)
    parts = next((parts for parts in (4, 5, 3) if not epochs % parts), 4)
    marks = {at: f"{at:g}" for at in (epochs * part / parts for part in range(parts + 1))} | {NEVER * epochs: "never"}
    aim = f"{sweep.measure.split()[0]} {goal}" if sweep.experiment.regression else f"{goal} {sweep.measure}"
    return Scale(sweep, "epochs", f"Epochs to {aim}", marks, epochs * (1 + NEVER) / 2, summary.epochs_text)


def _loss(sweep: Sweep, points: Sequence[Point]) -> Scale:
    """Logarithmic, over whole powers of ten, so that it seldom moves while points arrive."""

    def power(loss: float) -> float:
        return inf if loss == inf else min(log10(max(loss, 10.0**LOWEST)), HIGHEST)

    seen = [power(loss) for point in points for loss in point.loss if loss < inf]
    high = ceil(max(seen, default=0))
    low = min(floor(min(seen, default=-2)), high - 1)
    top = low + NEVER * (high - low)
    steps = [at + log10(digit) for at in range(low, high) for digit in ((1, 2, 5) if high - low < 3 else (1,))]
    marks = {at: f"{10.0**at:g}" for at in (*steps, high)} | {top: "diverged"}
    return Scale(sweep, "loss", f"Final {summary.loss_title(sweep)}", marks, (high + top) / 2, summary.loss_text, power)


SCALES = {"accuracy": _accuracy, "loss": _loss, "epochs": _epochs}
