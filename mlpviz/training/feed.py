"""The rows that a run sees at each epoch: the data set, plus extra inputs, painted points and late arrivals."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.arrays import Flags, Floats, Integers
from mlpviz.core.network import with_ones
from mlpviz.data.digits import SOURCES
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import ERASE

ERASER_RADIUS = 0.2  # in standard deviations of the data
MAX_PAINTABLE_ROWS = 5000
_EXTRA_NAMES = {"squares": ("x₁²", "x₂²"), "product": ("x₁x₂",), "sines": ("sin 3x₁", "sin 3x₂")}


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats  # what the network takes, with the constant input last
    y: NDArray[Any]
    targets: Floats

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, chosen: slice | Flags | Integers) -> "Rows":
        return Rows(self.x[chosen], self.y[chosen], self.targets[chosen])


# A large data set is encoded once for all the runs that are using it.
_encoded: WeakValueDictionary[object, Rows] = WeakValueDictionary()


class Feed:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.dataset = dataset = experiment.dataset()
        planar = dataset.train_x.shape[1] == len(dataset.axes) == 2
        self.paintable = planar and bool(dataset.classes) and dataset.rows <= MAX_PAINTABLE_ROWS
        if experiment.features and not planar:
            raise InputError("features need data with exactly two numeric inputs. Leave them out for this data.")
        if experiment.edits and not (self.paintable and max(edit[3] for edit in experiment.edits) < dataset.outputs):
            raise InputError("edits need small two-dimensional data that has each painted class. Leave them out.")
        self.input_names = dataset.inputs + tuple(name for each in experiment.features for name in _EXTRA_NAMES[each])
        self._whole = self._shared("train", dataset.train_x, dataset.train_y)
        self._train, self._test = self._whole, self._shared("test", dataset.test_x, dataset.test_y)
        if experiment.validation:
            split = len(self._whole) - max(1, round(len(self._whole) * experiment.validation))
            self._train, self._test = self._whole[:split], self._whole[split:]
        self.inputs: int = self._whole.x.shape[1] - 1
        self._edit_epochs = np.array([edit[0] for edit in experiment.edits])
        self._edited: tuple[int, Rows, Rows] = (0, self._train, self._test)
        self._samples: dict[str, Rows] = {}  # keeps the shared ones alive

    @cached_property
    def pixel_mean(self) -> Floats | float:
        centred = self.dataset.image_side and self.experiment.centre
        return np.asarray(self.dataset.train_x.mean(axis=0)) if centred else 0

    def encode(self, x: Floats) -> Floats:
        """Rows in the data set's own form, made ready for `Network.forward`."""
        extras = {"squares": np.square, "product": lambda x: x[:, :1] * x[:, 1:], "sines": lambda x: np.sin(3 * x)}
        if self.experiment.features:
            x = np.hstack([x, *(extras[name](x) for name in self.experiment.features)])  # type: ignore[operator]
        encoded = with_ones(x)
        if self.dataset.image_side:
            encoded[:, :-1] -= self.pixel_mean
        return encoded

    def _shared(self, part: str, x: Floats, y: NDArray[Any]) -> Rows:
        experiment = self.experiment
        key = (self.dataset, part, experiment.features, experiment.centre)
        rows = _encoded.get(key)
        if rows is None:
            rows = _encoded[key] = Rows(self.encode(x), y, self.dataset.targets(y))
        return rows

    def train(self, epoch: float) -> Rows:
        rows = self._after_edits(epoch)[0]
        if epoch + 1 < self.experiment.arrival:
            return rows[: -(-len(rows) * (int(epoch) + 1) // self.experiment.arrival)]
        return rows

    def test(self, epoch: float) -> Rows:
        return self._after_edits(epoch)[1]

    def sample(self, part: str, rows: Rows, count: int) -> Rows:
        """A random `count` of the "train" or "test" rows: the same ones for every run and every lane."""
        experiment = self.experiment
        if len(rows) <= count or experiment.data not in SOURCES:  # every other set was shuffled when it was made
            return rows[:count]
        # Published sets keep their own order, and the first half of MNIST's test pictures is the harder one.
        key = (self.dataset, part, experiment.centre, experiment.validation, len(rows), count)
        sample = _encoded.get(key)
        if sample is None:
            sample = _encoded[key] = rows[np.random.default_rng(0).permutation(len(rows))[:count]]
        self._samples[part] = sample
        return sample

    def version(self, epoch: float) -> str:
        """Equal for epochs at which the rows are the same."""
        return f"{self._edits_made(epoch)}-{len(self.train(epoch))}"

    def _edits_made(self, epoch: float) -> int:
        return int(self._edit_epochs.searchsorted(epoch, "right")) if self.experiment.edits else 0

    def _after_edits(self, epoch: float) -> tuple[Rows, Rows]:
        made, edited = self._edits_made(epoch), self._edited
        if made != edited[0]:
            edited = self._edited = (made, *self._apply(np.array(self.experiment.edits[:made]).reshape(-1, 4)))
        return edited[1], edited[2]

    def _apply(self, edits: Floats) -> tuple[Rows, Rows]:
        """Painted points join the training rows. The eraser takes whatever was under it at the time."""
        erasing = edits[:, 3] == ERASE
        y = np.concatenate([self._train.y, edits[~erasing, 3].astype(int)])
        train = Rows(np.vstack([self._train.x, self.encode(edits[~erasing, 1:3])]), y, self.dataset.targets(y))
        painted_at = np.concatenate([np.full(len(self._train), -1), np.flatnonzero(~erasing)])
        keep_train, keep_test = np.ones(len(train), bool), np.ones(len(self._test), bool)
        for moment in np.flatnonzero(erasing):
            x1, x2 = edits[moment, 1:3]
            keep_train &= (np.hypot(train.x[:, 0] - x1, train.x[:, 1] - x2) > ERASER_RADIUS) | (painted_at > moment)
            keep_test &= np.hypot(self._test.x[:, 0] - x1, self._test.x[:, 1] - x2) > ERASER_RADIUS
        return train[keep_train], self._test[keep_test]
