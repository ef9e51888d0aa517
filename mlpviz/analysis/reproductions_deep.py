"""Two published results on deep networks, each a number that theory predicts, measured on small networks."""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from time import perf_counter
from typing import Any

import numpy as np

from mlpviz.analysis.criticality import critical_variance
from mlpviz.analysis.sharpness import sharpness
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.feed import Feed
from mlpviz.training.scores import score
from mlpviz.training.stack import Stack, group_lanes

Progress = Callable[[float], object]  # the share done


def _compared(measured: float, published: float, tolerance: float) -> dict[str, Any]:
    """The tolerance is a share of the published value."""
    within = abs(measured - published) <= tolerance * published
    return {"measured": measured, "published": published, "relative_tolerance": tolerance, "within_tolerance": within}


@dataclass(frozen=True)
class EdgeOfStability:
    """Under full-batch descent, sharpness times rate rises to 2 and hovers there."""

    title: str
    experiment: Experiment  # full-batch lanes of one shape, for each rate and seed
    published: float = 2
    tolerance: float = 0.05

    def measure(self, progress: Progress = lambda share: None) -> dict[str, Any]:
        """It hovers, so the figure is a median: over the lanes, and over the last quarter of training."""
        began, experiment = perf_counter(), self.experiment
        stack = Stack(Feed(experiment), group_lanes(experiment)[0])
        rows, rates = stack.feed.train(0), np.array([lane.lr for lane in stack.lanes])
        moments = [experiment.epochs * part // 40 for part in (0, *range(31, 41))]
        found = []
        for start, end in zip([0, *moments], moments, strict=False):
            stack.train(start, end)
            found.append(sharpness(stack.network, rows.x, rows.targets))
            progress(end / experiment.epochs)
        first, late = found[0], np.array(found[1:])
        by_rate = [
            {
                "rate": rate,
                "limit": 2 / rate,
                "at_start": float(np.median(first[rates == rate])),
                "sharpness": float(np.median(late[:, rates == rate])),
            }
            for rate in experiment.lr
        ]
        return _compared(float(np.median(late * rates)), self.published, self.tolerance) | {
            "by_rate": by_rate,
            "seconds": perf_counter() - began,
            "settings": experiment.texts(),
        }


@dataclass(frozen=True)
class EdgeOfChaos:
    """The deeper a tanh network is, the nearer its weights' variance must be to the critical one."""

    title: str
    experiment: Experiment  # a lane for each seed. Its one hidden layer gives the width, and its rate is for depth 1
    depths: tuple[int, ...]
    variances: tuple[float, ...]  # of the weights, times fan_in
    updates: int
    published: float = 1.76
    tolerance: float = 0.2

    def measure(self, progress: Progress = lambda share: None) -> dict[str, Any]:
        began, done = perf_counter(), 0
        accuracies: dict[int, list[float]] = {depth: [] for depth in self.depths}
        for depth, row in accuracies.items():
            for variance in self.variances:
                row.append(self._training_accuracy(depth, variance))
                done += depth
                progress(done / sum(self.depths) / len(self.variances))
        best = self.variances[int(np.argmax(accuracies[max(self.depths)]))]
        return _compared(best, self.published, self.tolerance) | {
            "mean_field": critical_variance(self.experiment.bias_scale[0] ** 2),
            "variances": list(self.variances),
            "training_accuracy": {str(depth): row for depth, row in accuracies.items()},
            "updates": self.updates,
            "seconds": perf_counter() - began,
            "settings": self.experiment.texts(),
        }

    def _training_accuracy(self, depth: int, variance: float) -> float:
        """The mean over the seeds. A bare stack draws no curves, which would take longer than the training."""
        lane = self.experiment.lanes[0]
        own = {"hidden": (lane.hidden * depth,), "lr": lane.lr / depth, "init_scale": sqrt(variance)}
        experiment = self.experiment.updated(own)
        stack = Stack(Feed(experiment), group_lanes(experiment)[0])
        stack.train(0, self.updates / stack.updates_per_epoch(0))
        return float(np.nan_to_num(score(stack.network, stack.feed.train(0), regression=False).accuracy).mean())
