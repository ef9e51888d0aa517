"""The measurements of a run, taken at fixed moments so that they do not depend on how it was played."""

from dataclasses import dataclass

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.errors import InputError, quoted

METRICS = ("train_loss", "test_loss", "train_accuracy", "test_accuracy", "stuck_share", "updates", "seconds")
MARKS_PER_DOUBLING = 512  # past twice this many marks the gaps widen, so memory grows with the log of the time
TOUCH = 1e-9  # a score this far under the target meets it: 57 / 60 has to count as 0.95


def next_mark(epoch: float, per_epoch: int) -> float:
    """The first moment after `epoch` at which to measure."""
    passed = int(epoch * per_epoch)  # exact, since per_epoch is a power of two
    gap = 1 << max(0, (passed // MARKS_PER_DOUBLING).bit_length() - 1)
    return (passed // gap + 1) * gap / per_epoch


@dataclass(frozen=True)
class History:
    epochs: Floats  # (marks,)
    values: Floats  # (marks, metrics, lanes)

    def __len__(self) -> int:
        return len(self.epochs)

    def __getitem__(self, metric: str) -> Floats:
        """(marks, lanes). In regression the accuracies are R², and go by that name too."""
        name = str(metric).replace("r2", "accuracy")
        if name not in METRICS:
            raise InputError(f"The history has no {quoted(metric)}. Choose from {', '.join(METRICS)}.")
        return self.values[:, METRICS.index(name)]

    def until(self, epoch: float, inclusive: bool = True) -> "History":
        count = self.epochs.searchsorted(epoch, "right" if inclusive else "left")
        return History(self.epochs[:count], self.values[:count])

    def since(self, epoch: float) -> "History":
        first = self.epochs.searchsorted(epoch)
        return History(self.epochs[first:], self.values[first:])

    @property
    def accuracy(self) -> Floats:
        """On the test rows, or on the training rows for data that has none."""
        return np.where(np.isnan(self["test_accuracy"]), self["train_accuracy"], self["test_accuracy"])

    def reached(self, target: float) -> list[float | None]:
        """For each lane, the epoch at which its accuracy first met the target."""
        met = self.accuracy >= target - TOUCH
        return [float(self.epochs[lane.argmax()]) if lane.any() else None for lane in met.T]


class Recorder:
    """Appends to a History without copying it each time. Histories handed out earlier stay as they were."""

    def __init__(self, history: History) -> None:
        self.history = self._room = history

    def append(self, epoch: float, values: Floats) -> None:
        count = len(self.history)
        if count == len(self._room):
            size = 2 * count + 64
            self._room = History(
                np.resize(self._room.epochs, size), np.resize(self._room.values, (size, *values.shape))
            )
        self._room.epochs[count], self._room.values[count] = epoch, values
        self.history = History(self._room.epochs[: count + 1], self._room.values[: count + 1])
