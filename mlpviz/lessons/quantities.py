"""The numbers that a lesson can quote from its race, as in "gradient 2 at 0 layer 1", and claims about them."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf, isclose, isfinite, prod
from typing import Any

import numpy as np

from mlpviz.analysis.diagnostics import standings
from mlpviz.analysis.diagnostics.scoring import score_text
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, Lane
from mlpviz.experiment.kinds import Number
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.lessons.measures import ARM_MEASURES, MEASURES, SCORE, Measure, Probe
from mlpviz.sweep import Evidence
from mlpviz.training.run import Run

Result = Run | Evidence  # of a race, or of a finished sweep
_QUANTITY = re.compile(
    r"(?P<name>\w+)(?: (?P<pick>best|worst))? (?P<first>\d{1,4})(?:-(?P<last>\d{1,4}))?"
    r"(?: at (?P<epoch>\d{1,7}))?(?: layer (?P<layer>\d{1,3}))?"
)
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=": partial(isclose, rel_tol=1e-4),
}


def _setting(name: str, lane: Lane) -> Any:
    about, value = COMPARABLE[name], getattr(lane, name)
    return value if isinstance(about.item, Number) else about.item.write(value)


def _measure(name: str) -> Measure:
    """A lane's settings can be quoted too."""
    if name in MEASURES:
        return MEASURES[name]
    over_lanes: Callable[[list[Any]], Any] = np.mean if isinstance(COMPARABLE[name].item, Number) else "; ".join
    return Measure(lambda probe: _setting(name, probe.settings), ".10g", over_lanes)


@dataclass(frozen=True)
class Quantity:
    name: str
    lanes: range
    pick: str | None  # the best or worst of the lanes, in place of their mean
    epoch: int
    layer: int

    @classmethod
    def read(cls, text: str, experiment: Experiment, swept: bool = False) -> "Quantity":
        found = _QUANTITY.fullmatch(" ".join(text.split()))
        known = ARM_MEASURES if swept else MEASURES
        if not found or found["name"] not in (*known, *COMPARABLE.keys() - MEASURES.keys()):
            raise InputError(
                f'{quoted(text)} is not a measure and a lane, as in "accuracy 2". '
                f"The measures are {', '.join(known)}, and a lane's settings."
            )
        if swept and (found["epoch"] or found["layer"]):
            raise InputError(f"{quoted(text)} names a moment or a layer, but a sweep keeps only how each run ended.")
        lanes = range(int(found["first"]) - 1, int(found["last"] or found["first"]))
        if not 0 <= lanes.start < lanes.stop <= len(experiment.lanes):
            raise InputError(f"{quoted(text)} names a lane that is not there: they are 1 to {len(experiment.lanes)}.")
        epoch, layer = int(found["epoch"] or experiment.epochs), int(found["layer"] or 1) - 1
        if epoch > experiment.epochs:
            raise InputError(f"{quoted(text)} comes after the race stops, at epoch {experiment.epochs}.")
        depth = min(len(experiment.lanes[lane].hidden) for lane in lanes) + (not _measure(found["name"]).hidden_only)
        if not 0 <= layer < depth:
            raise InputError(f"{quoted(text)} names a layer that is not there, or that has no such measure.")
        return cls(found["name"], lanes, found["pick"], epoch, layer)

    def value(self, result: Result) -> Any:
        values = self._of_lanes(result) if isinstance(result, Run) else self._of_arms(result)
        return _measure(self.name).over_lanes(values)

    def _of_arms(self, evidence: Evidence) -> list[Any]:
        points = [point for point in evidence.points() if point.arm in self.lanes]
        if self.pick:
            points = [(min if self.pick == "best" else max)(points, key=lambda point: point.rank)]
        read = ARM_MEASURES.get(self.name)
        return [read(evidence.sweep, point) if read else _setting(self.name, point.lane) for point in points]

    def _of_lanes(self, run: Run) -> list[Any]:
        """Leaves the run at the moment it was at."""
        with run.lock:
            before = run.checkpoint()
            try:
                run.seek(self.epoch)
                lanes = standings(run)
                probes = [Probe(run, lane, self.layer, lanes[lane]) for lane in self.lanes]
                if self.pick:
                    probes.sort(key=lambda probe: (probe.reached, np.nan_to_num(probe.latest("train_loss"), nan=inf)))
                    probes = [probes[0 if self.pick == "best" else -1]]
                return [_measure(self.name).read(probe) for probe in probes]
            finally:
                run.restore(before)

    def text(self, result: Result) -> str:
        value, style = self.value(result), _measure(self.name).style
        experiment = result.experiment if isinstance(result, Run) else result.sweep.experiment
        if isinstance(value, str):
            return re.sub(r"[!-+/:-@\[-`{-~]", r"\\\g<0>", value) if experiment.named else value  # not Markdown
        if not isfinite(value):
            return f"more than {self.epoch}" if value == inf and style == "g" else "no value"
        if style == SCORE:
            return score_text(experiment, value)
        if style == ".2g":  # two significant digits, without an exponent
            return np.format_float_positional(value, 2, fractional=False, trim="-").replace("-", "−")
        return format(value, style).replace("-", "−")


@dataclass(frozen=True)
class Claim:
    """Two products of numbers and quantities, compared: "epochs 2 > 2 * epochs 1"."""

    text: str
    comparison: str
    sides: tuple[tuple[Quantity | float, ...], ...]

    @classmethod
    def read(cls, text: str, experiment: Experiment, swept: bool = False) -> "Claim":
        def factor(word: str) -> Quantity | float:
            try:
                return float(word)
            except ValueError:
                quantity = Quantity.read(word.strip(), experiment, swept)
            if _measure(quantity.name).over_lanes not in (np.mean, sum):
                raise InputError(f"{quoted(text)} compares a name. Compare numbers.")
            return quantity

        pieces = re.split("([<>=])", text)
        if len(pieces) != 3:
            raise InputError(f'{quoted(text)} needs one of <, > and =, as in "accuracy 2 > accuracy 1".')
        return cls(text.strip(), pieces[1], tuple(tuple(map(factor, side.split("*"))) for side in pieces[::2]))

    def holds(self, result: Result) -> bool:
        left, right = (prod(x if isinstance(x, float) else float(x.value(result)) for x in side) for side in self.sides)
        return _COMPARISONS[self.comparison](left, right)
