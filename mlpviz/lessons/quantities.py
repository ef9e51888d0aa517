"""The numbers that a lesson can quote from its race, as in "gradient 2 at 0 layer 1", and claims about them."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, isclose, isfinite, prod
from typing import Any

import numpy as np

from mlpviz.analysis.diagnostics import Standing, standings
from mlpviz.analysis.diagnostics.scoring import score_text
from mlpviz.analysis.one_step import Step, Weight
from mlpviz.analysis.signal_flow import Flow, measure
from mlpviz.core.arrays import Floats
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run

SCORE = "score"  # the style of a number that a lane's card shows too


class Probe:
    """One layer of one lane, at the run's current moment. Both count from 0."""

    def __init__(self, run: Run, lane: int, layer: int, standing: Standing) -> None:
        self.run, self.lane, self.layer = run, lane, layer
        self.settings, self.network = run.experiment.lanes[lane], run.network(lane)
        self.standing = standing
        self.reached = inf if standing.reached is None else standing.reached

    def latest(self, metric: str) -> float:
        return float(self.run.history[metric][-1, self.lane])

    @cached_property
    def flow(self) -> Flow:
        rows = self.run.train_sample(self.lane)
        return measure(self.network, rows.x, rows.targets)

    def one_weight(self) -> tuple[float, float, float, float]:
        """Input, error, gradient and finite difference of a weight that the first training row pulls hard."""
        step = Step(self.run, self.lane, 0)
        # An input of 1 would make the product too easy to be convincing.
        gradients = step.flow.gradients[self.layer] * (step.a[self.layer][:, None] != 1)
        source, unit = divmod(int(np.abs(gradients).argmax()), gradients.shape[1])
        weight = Weight(self.layer, source, unit)
        given, error = step.a[self.layer][source], step.delta[self.layer][unit]
        return given, error, step.gradient(weight), step.finite_difference(weight)

    def unmoved_weights(self) -> int:
        stack, place = self.run.locate(self.lane)
        return int((self.run.starting_weights(stack)[self.layer][place] == self.network.weights[self.layer]).sum())


@dataclass(frozen=True)
class Measure:
    read: Callable[[Probe], Any]
    style: str = ".2g"
    over_lanes: Callable[[list[Any]], Any] = np.mean
    hidden_only: bool = False


def _size(values: Floats) -> float:
    return float(np.sqrt(np.square(values, dtype=float).mean()))


MEASURES = {
    "name": Measure(lambda p: p.run.experiment.label(p.settings), over_lanes="; ".join),
    "rate": Measure(lambda p: p.settings.lr, "g"),
    "range": Measure(lambda p: p.run.experiment.limits(p.settings, p.network.sizes)[p.layer]),
    "rows": Measure(lambda p: len(p.run.train_rows(p.lane)), ",.0f"),
    "updates": Measure(lambda p: p.latest("updates"), ",.0f"),
    "accuracy": Measure(lambda p: p.standing.accuracy, SCORE),
    "train_accuracy": Measure(lambda p: p.latest("train_accuracy"), SCORE),
    "loss": Measure(lambda p: p.latest("train_loss")),
    "epochs": Measure(lambda p: p.reached, "g"),
    "finishers": Measure(lambda p: p.reached < inf, ".0f", over_lanes=sum),
    "diverged": Measure(lambda p: d if (d := p.standing.diverged_at) <= p.run.epoch else inf, "g"),
    "stuck": Measure(lambda p: p.latest("stuck_share"), ".0%"),
    "mean_output": Measure(lambda p: p.flow.activations[p.layer].mean(), "z.2f"),
    "slope": Measure(lambda p: p.network.activations[0].curve(p.flow.z[p.layer])[1].mean(), hidden_only=True),
    "delta": Measure(lambda p: _size(p.flow.deltas[p.layer])),
    "gradient": Measure(lambda p: _size(p.flow.gradients[p.layer])),
    "different_units": Measure(lambda p: np.unique(p.network.layers[p.layer][0], axis=1).shape[1], ".0f"),
    "unmoved_weights": Measure(Probe.unmoved_weights, ",.0f"),
    "blank_inputs": Measure(lambda p: (~p.run.train_rows(p.lane).x.any(axis=0)).sum(), ".0f"),
    "one_input": Measure(lambda p: p.one_weight()[0], ".4g"),
    "one_error": Measure(lambda p: p.one_weight()[1], ".4g"),
    "one_gradient": Measure(lambda p: p.one_weight()[2], ".4g"),
    "one_difference": Measure(lambda p: p.one_weight()[3], ".4g"),
}
_QUANTITY = re.compile(
    r"(?P<name>\w+)(?: (?P<pick>best|worst))? (?P<first>\d{1,4})(?:-(?P<last>\d{1,4}))?"
    r"(?: at (?P<epoch>\d{1,7}))?(?: layer (?P<layer>\d\d?))?"
)
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=": partial(isclose, rel_tol=1e-4),
}


@dataclass(frozen=True)
class Quantity:
    name: str
    lanes: range
    pick: str | None  # the best or worst of the lanes, in place of their mean
    epoch: int
    layer: int

    @classmethod
    def read(cls, text: str, experiment: Experiment) -> "Quantity":
        found = _QUANTITY.fullmatch(" ".join(text.split()))
        if not found or found["name"] not in MEASURES:
            raise InputError(
                f'{quoted(text)} is not a measure and a lane, as in "accuracy 2". '
                f"The measures are {', '.join(MEASURES)}."
            )
        lanes = range(int(found["first"]) - 1, int(found["last"] or found["first"]))
        if not 0 <= lanes.start < lanes.stop <= len(experiment.lanes):
            raise InputError(f"{quoted(text)} names a lane that is not there: they are 1 to {len(experiment.lanes)}.")
        epoch, layer = int(found["epoch"] or experiment.epochs), int(found["layer"] or 1) - 1
        if epoch > experiment.epochs:
            raise InputError(f"{quoted(text)} comes after the race stops, at epoch {experiment.epochs}.")
        depth = min(len(experiment.lanes[lane].hidden) for lane in lanes) + (not MEASURES[found["name"]].hidden_only)
        if not 0 <= layer < depth:
            raise InputError(f"{quoted(text)} names a layer that is not there, or that has no such measure.")
        return cls(found["name"], lanes, found["pick"], epoch, layer)

    def value(self, run: Run) -> Any:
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
                return MEASURES[self.name].over_lanes([MEASURES[self.name].read(probe) for probe in probes])
            finally:
                run.restore(before)

    def text(self, run: Run) -> str:
        value, style = self.value(run), MEASURES[self.name].style
        if isinstance(value, str):
            return re.sub(r"[!-+/:-@\[-`{-~]", r"\\\g<0>", value) if run.experiment.named else value  # not Markdown
        if not isfinite(value):
            return f"more than {self.epoch}" if value == inf and style == "g" else "no value"
        if style == SCORE:
            return score_text(run.experiment, value)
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
    def read(cls, text: str, experiment: Experiment) -> "Claim":
        def factor(word: str) -> Quantity | float:
            try:
                return float(word)
            except ValueError:
                quantity = Quantity.read(word.strip(), experiment)
            if quantity.name == "name":
                raise InputError(f"{quoted(text)} compares a name. Compare numbers.")
            return quantity

        pieces = re.split("([<>=])", text)
        if len(pieces) != 3:
            raise InputError(f'{quoted(text)} needs one of <, > and =, as in "accuracy 2 > accuracy 1".')
        return cls(text.strip(), pieces[1], tuple(tuple(map(factor, side.split("*"))) for side in pieces[::2]))

    def holds(self, run: Run) -> bool:
        left, right = (prod(x if isinstance(x, float) else float(x.value(run)) for x in side) for side in self.sides)
        return _COMPARISONS[self.comparison](left, right)
