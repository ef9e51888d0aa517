"""The rows that a lane sees at each epoch: the data, with extra inputs, wrong labels, painting and late arrivals."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.architecture import Architecture
from mlpviz.core.arrays import Flags, Floats, Integers
from mlpviz.core.losses import LOSSES
from mlpviz.core.network import with_ones
from mlpviz.data.dataset import Dataset
from mlpviz.data.digits import SOURCES
from mlpviz.data.toys import TOYS
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, Lane
from mlpviz.experiment.lane import EXTRA_INPUTS
from mlpviz.experiment.settings import ERASE

ERASER_RADIUS = 0.2  # in standard deviations of the data
MAX_PAINTABLE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats  # what the network takes, with the constant input last
    y: NDArray[Any]
    targets: Floats
    unmasked: Floats | None = None  # x before any input was switched off

    @property
    def true_x(self) -> Floats:
        """Where the rows lie, whatever the network is told."""
        return self.x if self.unmasked is None else self.unmasked

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, chosen: slice | Flags | Integers) -> "Rows":
        unmasked = None if self.unmasked is None else self.unmasked[chosen]
        return Rows(self.x[chosen], self.y[chosen], self.targets[chosen], unmasked)


# A large data set is encoded once for all the runs that are using it.
_encoded: WeakValueDictionary[object, Rows] = WeakValueDictionary()


def _extra_names(features: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for each in features for name in EXTRA_INPUTS[each])


def numbered_inputs(dataset: Dataset, features: Iterable[str]) -> dict[int, str]:
    """The inputs' names, by their numbers in `inputs_off`. An extra one keeps its number whichever others are on."""
    extras, first = _extra_names(EXTRA_INPUTS), len(dataset.inputs) + 1
    return dict(enumerate(dataset.inputs, 1)) | {first + extras.index(name): name for name in _extra_names(features)}


class Feed:
    """For one lane, by default the first, and for all others with its `feeding_key`."""

    def __init__(self, experiment: Experiment, lane: Lane | None = None) -> None:
        self.experiment = experiment
        self.lane = lane = lane or experiment.lanes[0]
        self.dataset = dataset = experiment.dataset(lane)
        planar = dataset.train_x.shape[1] == len(dataset.axes) == 2
        self.paintable = planar and bool(dataset.classes) and dataset.rows <= MAX_PAINTABLE_ROWS
        if lane.features and not planar:
            raise InputError("features need data with exactly two numeric inputs. Leave them out for this data.")
        if experiment.edits and not (self.paintable and max(edit[3] for edit in experiment.edits) < dataset.outputs):
            raise InputError("edits need small two-dimensional data that has each painted class. Leave them out.")
        inputs = numbered_inputs(dataset, lane.features)
        self.input_numbers, self.input_names = tuple(inputs), tuple(inputs.values())
        if max(lane.inputs_off, default=0) > (most := len(numbered_inputs(dataset, EXTRA_INPUTS if planar else ()))):
            known = f"This data has inputs 1 to {most}" if most else "Pixels cannot be switched off"
            raise InputError(f"inputs_off cannot hold {max(lane.inputs_off)}. {known}, so leave it out.")
        self._off = [column for column, number in enumerate(self.input_numbers) if number in lane.inputs_off]
        self._whole = self._shared("train", dataset.train_x, dataset.train_y)
        self._held = self._shared("test", dataset.test_x, dataset.test_y)
        self._train, self._test = self._whole, self._held
        if experiment.validation:
            split = len(self._whole) - max(1, round(len(self._whole) * experiment.validation))
            if not split:
                raise InputError("validation would hold out every training row. Use a smaller share, or more data.")
            self._train, self._test = self._whole[:split], self._whole[split:]
        if lane.label_noise:
            self._train = self._mislabelled(self._train)
        self.inputs: int = self._whole.x.shape[1] - 1
        self._edit_epochs = np.array([edit[0] for edit in experiment.edits])
        self._edited: tuple[int, Rows, Rows] = (0, self._train, self._test)
        self._samples: dict[str, Rows] = {}  # keeps the shared ones alive
        self._others: dict[object, Feed] = {}

    def of(self, lane: Lane) -> "Feed":
        """The feed of any lane of the experiment."""
        key = lane.feeding_key
        if key != self.lane.feeding_key and key not in self._others:
            self._others[key] = Feed(self.experiment, lane)
        return self._others.get(key, self)

    def sizes(self, lane: Lane) -> tuple[int, ...]:
        """The layers of any lane of the experiment, from its inputs to its outputs."""
        return self.dataset.train_x.shape[1] + len(_extra_names(lane.features)), *lane.hidden, self.dataset.outputs

    def architecture(self, lane: Lane) -> Architecture:
        return Architecture(self.sizes(lane), LOSSES[lane.loss], lane.norm, lane.skip, lane.dropout)

    @cached_property
    def pixel_mean(self) -> Floats | float:
        centred = self.dataset.image_side and self.lane.centre
        return np.asarray(self.dataset.train_x.mean(axis=0)) if centred else 0

    def encode(self, x: Floats) -> Floats:
        """Rows in the data set's own form, made ready for `Network.forward`."""
        return self._masked(self._extend(x))

    def _extend(self, x: Floats) -> Floats:
        extras = {"squares": np.square, "product": lambda x: x[:, :1] * x[:, 1:], "sines": lambda x: np.sin(3 * x)}
        if self.lane.features:
            x = np.hstack([x, *(extras[name](x) for name in self.lane.features)])  # type: ignore[operator]
        encoded = with_ones(x)
        if self.dataset.image_side:
            encoded[:, :-1] -= self.pixel_mean
        return encoded

    def _masked(self, x: Floats) -> Floats:
        """An input that is off stays in the network, so that the other weights start from the same draws."""
        if self._off:
            x = x.copy()
            x[:, self._off] = 0
        return x

    def _rows(self, extended: Floats, y: NDArray[Any]) -> Rows:
        return Rows(self._masked(extended), y, self.dataset.targets(y), extended if self._off else None)

    def _shared(self, part: str, x: Floats, y: NDArray[Any]) -> Rows:
        key = (self.dataset, part, self.lane.features, self.lane.centre, self.lane.inputs_off)
        rows = _encoded.get(key)
        if rows is None:
            rows = _encoded[key] = self._rows(self._extend(x), y)
        return rows

    def _mislabelled(self, rows: Rows) -> Rows:
        """Each row has its own draws, so more noise, or more points, only add to the wrong labels."""
        seed, classes = self.lane.data_seed if self.experiment.data in TOYS else 0, len(self.dataset.classes)
        chance, pick = np.random.default_rng([seed, 3]).random((len(rows), 2)).T
        # Values are standardised, and this uniform draw has their spread.
        wrong = (rows.y + 1 + (pick * (classes - 1)).astype(int)) % classes if classes else 12**0.5 * (pick - 0.5)
        y = np.where(chance < self.lane.label_noise, wrong, rows.y).astype(rows.y.dtype)
        return replace(rows, y=y, targets=self.dataset.targets(y))

    def train(self, epoch: float) -> Rows:
        rows = self._after_edits(epoch)[0]
        if epoch + 1 < self.lane.arrival:
            return rows[: -(-len(rows) * (int(epoch) + 1) // self.lane.arrival)]
        return rows

    def test(self, epoch: float) -> Rows:
        return self._after_edits(epoch)[1]

    def sample(self, part: str, rows: Rows, count: int) -> Rows:
        """A random `count` of the "train" or "test" rows: the same ones for every run and every lane."""
        experiment = self.experiment
        if len(rows) <= count or experiment.data not in SOURCES:  # every other set was shuffled when it was made
            return rows[:count]
        # Published sets keep their own order, and the first half of MNIST's test pictures is the harder one.
        key = (self.dataset, part, self.lane.feeding_key, experiment.validation, len(rows), count)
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
        train = self._rows(np.vstack([self._train.true_x, self._extend(edits[~erasing, 1:3])]), y)
        painted_at = np.concatenate([np.full(len(self._train), -1), np.flatnonzero(~erasing)])
        keep_train, keep_test = np.ones(len(train), bool), np.ones(len(self._test), bool)
        for moment in np.flatnonzero(erasing):
            keep_train &= _out_of_reach(train, *edits[moment, 1:3]) | (painted_at > moment)
            keep_test &= _out_of_reach(self._test, *edits[moment, 1:3])
        return train[keep_train], self._test[keep_test]


def _out_of_reach(rows: Rows, x1: float, x2: float) -> Flags:
    return np.asarray(np.hypot(rows.true_x[:, 0] - x1, rows.true_x[:, 1] - x2) > ERASER_RADIUS)
