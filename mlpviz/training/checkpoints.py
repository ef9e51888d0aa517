"""Copies of a run's state, so that any moment is a short replay away."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from mlpviz.core.arrays import Floats

BUDGET_BYTES = 20_000_000
LARGE_BUDGET_BYTES = 120_000_000  # what a large network may take to keep WANTED checkpoints
FEWEST, WANTED, MOST = 3, 40, 4096


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """Each tuple has an entry for each stack."""

    epoch: float
    arrays: tuple[Floats, ...]  # from Trainer.snapshot
    updates: tuple[int, ...]
    seconds: tuple[float, ...]


class Checkpoints:
    """Evenly spaced ones, thinned to a byte budget, and a few recent ones from which viewers go on."""

    def __init__(self, start: Checkpoint) -> None:
        self.size = size = sum(array.nbytes for array in start.arrays)
        self.room = min(max(BUDGET_BYTES, min(WANTED * size, LARGE_BUDGET_BYTES)) // size, MOST) + 2
        self.spaced = [start]
        self.spacing = 0.0
        self.recent: list[Checkpoint] = []

    def due(self, epoch: float) -> bool:
        return epoch > self.spaced[-1].epoch and epoch >= self.spaced[-1].epoch + self.spacing

    def add(self, checkpoint: Checkpoint) -> None:
        self.spaced.append(checkpoint)
        if len(self.spaced) > self.room:
            self.spaced = self.spaced[::2]
            self.spacing = self.spaced[-1].epoch / (len(self.spaced) - 1)

    def adopt(self, checkpoints: Iterable[Checkpoint]) -> None:
        for checkpoint in sorted(checkpoints, key=lambda each: each.epoch):
            if self.due(checkpoint.epoch):
                self.add(checkpoint)

    def remember(self, checkpoint: Checkpoint) -> None:
        self.recent = [checkpoint, *self.recent[: min(self.room // 10, 40)]]

    @property
    def spare_bytes(self) -> int:
        """What `shrink` could free."""
        return self.size * max(0, len(self.spaced) + len(self.recent) - FEWEST)

    def shrink(self) -> None:
        """Keep the fewest from now on, so that rewinding is slower and the run is smaller."""
        self.room, self.recent = FEWEST - 1, self.recent[:1]
        self.spaced = self.spaced[:1] + self.spaced[1:][-1:]
        self.spacing = self.spaced[-1].epoch

    def latest(self, epoch: float) -> Checkpoint:
        """The last one at or before this epoch."""
        spaced = self.spaced[bisect_right(self.spaced, epoch, key=lambda each: each.epoch) - 1]
        return max([spaced, *(each for each in self.recent if each.epoch <= epoch)], key=lambda each: each.epoch)
