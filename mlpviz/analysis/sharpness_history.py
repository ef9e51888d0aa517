"""Each lane's sharpness over time. It is measured from checkpoints, a little at a time and only when asked for."""

from collections.abc import Iterator
from math import ceil, inf, log2
from time import perf_counter
from weakref import WeakKeyDictionary

import numpy as np

from mlpviz.analysis.sharpness import estimates
from mlpviz.analysis.signal_history import affordable_rows
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network
from mlpviz.training.checkpoints import Checkpoint
from mlpviz.training.run import Run
from mlpviz.training.stack import Stack

MOMENTS = 100  # at most, over the whole timeline
MOST_ROWS = 1000


class SharpnessHistory:
    def __init__(self) -> None:
        self._known: dict[float, Floats] = {}
        self._work: Iterator[None] = iter(())

    def measure(self, run: Run, until: float, span: float, deadline: float = inf) -> bool:
        """Work on the moments up to `until` of a timeline that is `span` long. True once all are known."""
        gap = 2.0 ** ceil(log2(span / MOMENTS))
        moments = [run.checkpoints.latest(count * gap) for count in range(int(until / gap) + 1)]
        while True:
            for _ in self._work:
                if perf_counter() > deadline:
                    return False
            wanted = next((each for each in moments if each.epoch not in self._known), None)
            if wanted is None:
                return True
            self._work = self._measured(run.stacks, wanted)

    def _measured(self, stacks: list[Stack], checkpoint: Checkpoint) -> Iterator[None]:
        values = np.full(sum(len(stack.numbers) for stack in stacks), np.nan)
        for stack, arrays in zip(stacks, checkpoint.arrays, strict=True):
            network = Network.of(stack.network.architecture, stack.network.activations)
            network.parameters[...] = arrays[0]
            rows = stack.feed.train(int(checkpoint.epoch))[: most_rows(stack)]
            for found in estimates(network, rows.x, rows.targets, felt_l2(stack)):
                values[stack.numbers] = found
                yield
        self._known[checkpoint.epoch] = values

    def until(self, epoch: float, lanes: int) -> tuple[Floats, Floats]:
        """The epochs measured so far, and (epochs, lanes)."""
        epochs = sorted(each for each in self._known if each <= epoch)
        return np.array(epochs), np.array([self._known[each] for each in epochs]).reshape(-1, lanes)


_histories: WeakKeyDictionary[Run, SharpnessHistory] = WeakKeyDictionary()


def sharpness_history(run: Run) -> SharpnessHistory:
    """All viewers of a run share it, and hold the run's lock while they use it."""
    return _histories.setdefault(run, SharpnessHistory())


def felt_l2(stack: Stack) -> float:
    """The L2 penalty, with any weight decay that passes through the gradient."""
    trainer = stack.trainer
    return trainer.l2 + (0 if trainer.optimizer.decoupled else trainer.weight_decay / 2)


def most_rows(stack: Stack) -> int:
    return affordable_rows(stack, MOST_ROWS)


def stability_limit(stack: Stack, place: int, epoch: float) -> float:
    """The sharpness past which descent on a bowl diverges (Cohen et al. 2021)."""
    momentum, rate = stack.trainer.momentum, stack.lanes[place].lr * stack.rate_left(epoch)
    limits = {"sgd": 2, "momentum": 2 + 2 * momentum, "nesterov": (2 + 2 * momentum) / (1 + 2 * momentum)}
    return limits[stack.trainer.optimizer.name] / rate
