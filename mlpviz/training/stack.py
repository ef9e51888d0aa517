"""Lanes that can train as one array: those that differ only in settings which do not split stacks."""

from functools import lru_cache
from math import ceil
from time import perf_counter
from typing import NamedTuple

import numpy as np

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.arrays import Floats, Integers
from mlpviz.core.initializers import initialize
from mlpviz.core.network import CACHE_FLOATS, Network
from mlpviz.core.optimizers import DECAYS, OPTIMIZERS, warmed
from mlpviz.core.trainer import Trainer, batch_order
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.feed import Feed, Rows
from mlpviz.training.typed import Typed

ROUNDING = 1e-3  # of an update: epochs are floats, and 3 / 23 * 23 has to count as 3


def group_lanes(experiment: Experiment) -> list[list[int]]:
    """Lane numbers for each stack, with equal activations next to each other."""
    groups: dict[object, list[int]] = {}
    for number, lane in enumerate(experiment.lanes):
        groups.setdefault(lane.stacking_key, []).append(number)
    return [sorted(group, key=lambda number: experiment.lanes[number].activation) for group in groups.values()]


@lru_cache(64)
def _batches(count: int, size: int, axes: int) -> list[slice | tuple[slice, slice]]:
    """The index of each batch in rows that were gathered in order. With two `axes`, the first is for lanes."""
    parts = (slice(start, start + size) for start in range(0, count * size, size))
    return [part if axes == 1 else (slice(None), part) for part in parts]


class Upcoming(NamedTuple):
    """A lane's next update."""

    rows: Rows  # the training rows of its epoch
    batch: Integers  # which of them it takes
    rate: float
    done_at: float  # the moment at which it has been made


class Stack:
    def __init__(self, feed: Feed, numbers: list[int]) -> None:
        self.numbers = numbers
        self.experiment = experiment = feed.experiment
        self.lanes = [experiment.lanes[number] for number in numbers]
        first = self.lanes[0]
        self.feed, sizes = feed.of(first), feed.sizes(first)
        self.network = Network.of(feed.architecture(first), [ACTIVATIONS[lane.activation] for lane in self.lanes])
        for index, lane in enumerate(self.lanes):
            initialize(self.network, index, experiment.limits(lane, sizes), lane.seed, lane.draws, lane.bias_scale)
            if lane.zero_output:
                self.network.biases[-1][index] = 0
        optimizer = OPTIMIZERS[first.optimizer]
        self.trainer = Trainer(
            self.network,
            optimizer,
            first.momentum,
            first.l1,
            first.l2,
            weight_decay=first.weight_decay,
            clip=first.clip,
        )
        self.seconds = 0.0  # spent in training since step 0
        rates = [lane.lr for lane in self.lanes]
        self._rate: Floats | float = rates[0] if len(set(rates)) == 1 else np.array(rates)[:, None]
        self._order: tuple[int, Integers] | None = None
        self._typed = [typed for typed in map(Typed._make, experiment.typed_weights) if typed.lane - 1 in numbers]
        for typed in self._typed:
            if not typed.epoch:
                typed.put(self.network, numbers.index(typed.lane - 1))

    def batch_size(self, rows: int) -> int:
        return max(1, min(self.lanes[0].batch_size or rows, rows))

    def updates_per_epoch(self, epoch: float) -> int:
        rows = len(self.feed.train(int(epoch)))
        return ceil(rows / self.batch_size(rows))

    def rate(self, epoch: float) -> Floats | float:
        return self._rate * self.rate_left(epoch)

    def rate_left(self, epoch: float) -> float:
        """What warm-up, decay and the changes made mid-run have multiplied the starting rate by."""
        first = self.lanes[0]
        decayed = DECAYS[first.decay](epoch / first.decay_epochs)
        return self.experiment.rate_factor(epoch) * decayed * warmed(epoch, first.warmup)

    def upcoming(self, moment: float, place: int) -> Upcoming:
        """The first update that `train` makes for one lane when it goes on from a moment. There must be rows."""
        epoch, updates = int(moment), self.updates_per_epoch(moment)
        update = int((moment - epoch) * updates + ROUNDING)
        if update == updates:
            return self.upcoming(epoch + 1, place)
        rows = self.feed.train(epoch)
        size = self.batch_size(len(rows))
        order = batch_order(self.lanes[place].seed, epoch, len(rows)) if updates > 1 else np.arange(len(rows))
        rate = float(np.broadcast_to(self.rate(epoch + update / updates), (len(self.lanes), 1))[place, 0])
        return Upcoming(rows, order[update * size : (update + 1) * size], rate, epoch + (update + 1) / updates)

    def train(self, start: float, end: float) -> None:
        """Go from one moment to another. A moment includes the weights that were typed at it."""
        reached = start
        for typed in self._typed:
            if start < typed.epoch <= end:
                self._update(reached, typed.epoch)
                typed.put(self.network, self.numbers.index(typed.lane - 1))
                reached = typed.epoch
        self._update(reached, end)

    def _update(self, start: float, end: float) -> None:
        """Make the updates that fall between two moments. They are spread evenly over each epoch."""
        began = perf_counter()
        with np.errstate(all="ignore"):  # a lane that overflows is stopped at the next measurement
            for epoch in range(int(start), ceil(end)):
                updates = self.updates_per_epoch(epoch)
                first, last = (int(min(max(moment - epoch, 0), 1) * updates + ROUNDING) for moment in (start, end))
                if first < last:
                    self._descend(self.feed.train(epoch), epoch, first, last, updates)
        self.seconds += perf_counter() - began

    def _descend(self, rows: Rows, epoch: int, first: int, last: int, updates: int) -> None:
        steady = self.lanes[0].decay == "constant" and not self.experiment.lr_changes and epoch >= self.lanes[0].warmup
        step, batch = self.trainer.step, self.batch_size(len(rows))
        if updates == 1:
            step(rows.x, rows.targets, self.rate(epoch))
            return
        order = self._epoch_order(epoch, len(rows))
        # One gather serves many batches, since indexing costs as much as a small update.
        together = max(1, CACHE_FLOATS // (batch * rows.x.shape[1] * (order.size // len(rows))))
        for start in range(first, last, together):
            end = min(start + together, last)
            chosen = order[..., start * batch : end * batch]
            x, targets = rows.x.take(chosen, axis=0), rows.targets.take(chosen, axis=0)
            for update, part in enumerate(_batches(end - start, batch, order.ndim), start):
                step(x[part], targets[part], self._rate if steady else self.rate(epoch + update / updates))

    def _epoch_order(self, epoch: int, rows: int) -> Integers:
        """(rows,), or (lanes, rows) where the lanes' seeds differ."""
        if self._order is None or self._order[0] != epoch:
            orders = {seed: batch_order(seed, epoch, rows) for seed in {lane.seed for lane in self.lanes}}
            by_lane = [orders[lane.seed] for lane in self.lanes]
            self._order = epoch, by_lane[0] if len(orders) == 1 else np.stack(by_lane)
        return self._order[1]
