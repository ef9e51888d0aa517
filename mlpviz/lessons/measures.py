"""What a lesson can measure: of one lane of a race, or of one arm of a sweep."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import inf, nan
from statistics import median
from typing import Any

import numpy as np

from mlpviz.analysis.criticality import critical_scale
from mlpviz.analysis.diagnostics import Standing
from mlpviz.analysis.one_step import Step, Update, Weight
from mlpviz.analysis.sharpness import sharpness
from mlpviz.analysis.sharpness_history import felt_l2, most_rows
from mlpviz.analysis.signal_flow import Flow, measure
from mlpviz.analysis.units import least_squares
from mlpviz.core.arrays import Floats
from mlpviz.core.network import parameter_count
from mlpviz.sweep import Point, Sweep
from mlpviz.training.run import Run

PULL = 1e-3  # an error smaller than this moves no weight visibly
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

    def best_mark(self) -> int:
        """The measurement so far with the least test loss."""
        return int(np.nan_to_num(self.run.history["test_loss"][:, self.lane], nan=inf).argmin())

    def sharpness(self) -> float:
        """As on the race's chart."""
        stack = self.run.locate(self.lane)[0]
        rows = self.run.train_rows(self.lane)[: most_rows(stack)]
        return float(sharpness(self.network, rows.x, rows.targets, felt_l2(stack))[0])

    def rises(self) -> float:
        """The share of measurements so far at which the training loss had gone up."""
        losses, updates = (np.diff(self.run.history[name][:, self.lane]) for name in ("train_loss", "updates"))
        changes = losses[updates > 0]
        return float((changes > 0).mean()) if len(changes) else nan

    def angle(self) -> float:
        """The widest, in degrees, between the line of the next sample and the step of one of the layer's units."""
        if not len(self.run.train_rows(self.lane)):
            return nan
        update = Update(self.run, self.lane)
        steps = update.change[self.layer][0].astype(float)
        given = np.array([update.shares(Weight(self.layer, source, 0))[0][0] for source in range(len(steps))])
        steps = steps[:, steps.any(axis=0)]
        cosines = np.abs(given @ steps) / np.linalg.norm(given) / np.linalg.norm(steps, axis=0)
        return float(np.degrees(np.arccos(min(cosines.min(), 1)))) if cosines.size else nan

    def fit_gap(self) -> float:
        best = least_squares(self.settings, self.run.train_rows(self.lane))
        return nan if best is None else float(np.linalg.norm(self.network.layers[0][0] - best))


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
    "test_loss": Measure(lambda p: p.latest("test_loss")),
    "best_epoch": Measure(lambda p: p.run.history.epochs[p.best_mark()], "g"),
    "best_test_loss": Measure(lambda p: p.run.history["test_loss"][p.best_mark(), p.lane]),
    "rises": Measure(Probe.rises, ".0%"),
    "mistakes": Measure(lambda p: round((1 - p.latest("train_accuracy")) * len(p.flow.x), 0), ",.0f"),
    "pulling": Measure(lambda p: (np.abs(p.flow.deltas[-1]).max(axis=1) > PULL).sum(), ",.0f"),
    "weights": Measure(lambda p: parameter_count(p.network.sizes), ",.0f"),
    "weight_size": Measure(lambda p: _size(p.network.weights[p.layer])),
    "sharpness": Measure(Probe.sharpness, ".1f"),
    "critical_scale": Measure(lambda p: critical_scale(p.run.experiment, p.settings) or nan, ".2f"),
    "angle": Measure(Probe.angle, ".0f"),
    "fit_gap": Measure(Probe.fit_gap),
    "epochs": Measure(lambda p: p.reached, "g"),
    "finishers": Measure(lambda p: p.reached < inf, ".0f", over_lanes=sum),
    "diverged": Measure(lambda p: d if (d := p.standing.diverged_at) <= p.run.epoch else inf, "g"),
    "stuck": Measure(lambda p: p.latest("stuck_share"), ".0%"),
    "mean_output": Measure(lambda p: p.flow.activations[p.layer].mean(), "z.2f"),
    "output_size": Measure(lambda p: _size(p.flow.activations[p.layer])),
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


def _median(point: Point, score: str, diverged: float) -> float:
    return float(median(diverged if (value := getattr(each, score)) is None else value for each in point.outcomes))


# What a sweep knows of its runs. Each is a median over the seeds, in the style of the measure of the same name.
ARM_MEASURES: dict[str, Callable[[Sweep, Point], Any]] = {
    "name": lambda sweep, point: sweep.experiment.label(sweep.arms[point.arm]),
    "rate": lambda sweep, point: point.lane.lr,
    "rows": lambda sweep, point: sweep.rows(point.lane),
    "weights": lambda sweep, point: parameter_count(sweep.sizes(point.lane)),
    "critical_scale": lambda sweep, point: critical_scale(sweep.experiment, point.lane) or nan,
    "accuracy": lambda sweep, point: point.accuracy.median,
    "train_accuracy": lambda sweep, point: _median(point, "train_accuracy", -inf),
    "loss": lambda sweep, point: _median(point, "train_loss", inf),
    "test_loss": lambda sweep, point: point.loss.median,
    "epochs": lambda sweep, point: point.epochs.median,
    "finishers": lambda sweep, point: point.reached,
}
