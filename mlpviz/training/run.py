"""An experiment in progress. Time is a number of epochs, and `seek` goes to any moment, forward or back."""

import threading
from collections.abc import Callable
from math import inf
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlpviz.core.arrays import Flags, Floats
from mlpviz.core.network import Network, split_layers
from mlpviz.core.trainer import DIVERGED_LOSS
from mlpviz.data.toys import training_count
from mlpviz.errors import InputError, within_memory
from mlpviz.experiment.experiment import Experiment
from mlpviz.training import budget
from mlpviz.training.checkpoints import Checkpoint, Checkpoints
from mlpviz.training.feed import Feed, Rows
from mlpviz.training.history import METRICS, History, Recorder, next_mark
from mlpviz.training.scores import Score, batch_loss, score, stuck_shares
from mlpviz.training.stack import ROUNDING, Stack, group_lanes

HOP_SECONDS = 0.007  # how often a seek with a deadline looks at the clock


class Run:
    """Threads that share a run hold `lock` from a `seek` until they have read what they need."""

    @within_memory
    def __init__(self, experiment: Experiment, limits: budget.Budget = budget.MACHINE) -> None:
        self.experiment = experiment
        self.feed = Feed(experiment)  # the first lane's. The names of classes and columns are the same in all
        self.dataset = self.feed.dataset
        limits.check(self.feed)
        self.feeds = [self.feed.of(lane) for lane in experiment.lanes]
        self.stacks = [Stack(self.feed, numbers) for numbers in group_lanes(experiment)]
        self.lock = threading.RLock()
        self.identity = object()  # a key for caches that must not keep the run alive
        self.epoch = 0.0
        lanes, rows = len(experiment.lanes), len(self.dataset.train_y)
        if experiment.points_from and rows:  # when a lane is measured must not depend on its neighbours' sizes
            rows = training_count(experiment.points_from, experiment.test_share)
        self.diverged_at = np.full(lanes, inf)
        self._marks_per_epoch = 1 if rows < 1000 else 4 if rows < 20_000 else 8
        self.measures_every = 0  # epochs, if the run's owner wants few measurements. Divergence is seen at every mark
        # Curves use a sample of a large set, or measuring would outweigh training.
        self.sample_rows = min(max(800_000 // self.feed.inputs, 1000), 5000)
        self._epoch_seconds = 0.0
        self._torn = False  # the stacks are part of the way between two moments
        self.recorder = Recorder(History(np.empty(0), np.empty((0, len(METRICS), lanes))))
        self._measure()
        self.checkpoints = Checkpoints(self.checkpoint())

    @property
    def history(self) -> History:
        """The measurements up to the current moment."""
        return self.recorder.history.until(self.epoch)

    @property
    def seconds(self) -> float:
        """Time spent training all lanes from step 0 to here."""
        return sum(stack.seconds for stack in self.stacks)

    @within_memory
    def seek(self, epoch: float, deadline: float = inf) -> bool:
        """Go to a moment. Stops short and returns False once `time.perf_counter` passes the deadline.

        If Ctrl-C or an error cuts it short, the run is left at its latest checkpoint, from which it goes on exactly.
        """
        try:
            moment = round(float(epoch), 9)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"Cannot go to this {type(epoch).__name__}: give a number of epochs.") from None
        if not 0 <= moment < inf:
            raise InputError(f"Cannot go to epoch {moment}: epochs count up from 0.")
        self._mend()
        if moment == self.epoch:
            return True
        nearest = self.checkpoints.latest(moment)
        if not nearest.epoch <= self.epoch <= moment:
            self.restore(nearest)
        try:
            self._torn = True
            self._advance(moment, deadline)
            self._torn = False
        finally:
            self._mend()
        return self.epoch == moment

    def _mend(self) -> None:
        """A flag and not just an `except`, since a second Ctrl-C can cut the mending short as well."""
        if self._torn:
            self._load(self.checkpoints.latest(self.epoch))

    def _advance(self, epoch: float, deadline: float) -> None:
        while self.epoch < epoch:
            mark = next_mark(self.epoch, self._marks_per_epoch)
            end = min(mark, epoch, self._hop_end() if deadline < inf else inf)
            began = perf_counter()
            for stack in self.stacks:
                stack.train(self.epoch, end)
            self._epoch_seconds = (perf_counter() - began) / max(end - self.epoch, self.update_length())
            self.epoch = end
            if end == mark:
                self._pass_mark()
            if perf_counter() > deadline:
                break

    def update_length(self) -> float:
        """The share of an epoch between two updates of the lane that updates most often."""
        return 1 / max(1, *(stack.updates_per_epoch(self.epoch) for stack in self.stacks))

    def after_updates(self, count: int) -> float:
        """The moment this many updates from now (or ago), counted in the lane that updates most often."""
        whole, length = int(self.epoch), self.update_length()
        done = int((self.epoch - whole) / length + ROUNDING)
        return max(0.0, round(whole + (done + count) * length, 9))

    def _hop_end(self) -> float:
        affordable = HOP_SECONDS / self._epoch_seconds if self._epoch_seconds else 0
        return max(self.after_updates(1), round(self.epoch + affordable, 9))

    def _pass_mark(self) -> None:
        history = self.recorder.history
        if self.epoch > history.epochs[-1]:
            wanted = not self.measures_every or self.epoch % self.measures_every == 0
            if self._unchanged(history):
                self.recorder.append(self.epoch, history.values[-1])
            elif wanted or self._diverging(self.score(self.train_sample).loss).any():
                self._measure()
        for stack in self.stacks:  # NaN stays NaN, so these lanes are out for good and the others never notice
            stack.network.parameters[self.diverged_at[stack.numbers] == self.epoch] = np.nan
        if self.checkpoints.due(self.epoch):
            self.checkpoints.add(self._copy())

    def _unchanged(self, history: History) -> bool:
        """Whether the last measurement still holds. Large batches make fewer updates than there are marks."""
        last = float(history.epochs[-1])
        return (
            int(last) == int(self.epoch) > 0  # rows change only between epochs
            and not self.experiment.typed_weights
            and all(history["updates"][-1, stack.numbers[0]] == stack.trainer.updates for stack in self.stacks)
        )

    def _measure(self) -> None:
        train, test = self.score(self.train_sample), self.score(self.test_sample)
        values = np.array([train.loss, test.loss, train.accuracy, test.accuracy, *np.zeros((3, len(train.loss)))])
        for stack in self.stacks:
            values[4, stack.numbers] = stuck_shares(stack.network, self.train_sample(stack.numbers[0]))
            values[5:, stack.numbers] = [[stack.trainer.updates], [stack.seconds / len(stack.numbers)]]
        if self.epoch:
            self.diverged_at[self._diverging(train.loss)] = self.epoch
        values[:4, self.diverged_at <= self.epoch] = np.nan
        self.recorder.append(self.epoch, values)

    def _diverging(self, train_loss: Floats) -> Flags:
        """The lanes that have diverged since the last mark."""
        trained, felt = np.zeros(len(train_loss), bool), train_loss.copy()
        for stack in self.stacks:
            rows = self.train_sample(stack.numbers[0])
            trained[stack.numbers] = len(rows) > 0
            if stack.lanes[0].norm == "batch":  # running statistics lag, which can blow up a healthy lane's score
                felt[stack.numbers] = batch_loss(stack.network, rows)
        ceiling = DIVERGED_LOSS * np.fmax(self.recorder.history["train_loss"][0], 1)
        return np.asarray(trained & ~(felt < ceiling) & (self.diverged_at == inf))

    @property
    def rows_version(self) -> str:
        """Equal for moments at which every lane has the same rows."""
        return " ".join(feed.version(self.epoch) for feed in dict.fromkeys(self.feeds))

    def train_rows(self, lane: int = 0) -> Rows:
        return self.feeds[lane].train(int(self.epoch))

    def test_rows(self, lane: int = 0) -> Rows:
        return self.feeds[lane].test(self.epoch)

    def train_sample(self, lane: int = 0) -> Rows:
        return self.feeds[lane].sample("train", self.train_rows(lane), self.sample_rows)

    def test_sample(self, lane: int = 0) -> Rows:
        return self.feeds[lane].sample("test", self.test_rows(lane), 2 * self.sample_rows)

    @within_memory
    def score(self, rows: Rows | Callable[[int], Rows]) -> Score:
        """Every lane's loss and accuracy now: on these rows, or on each lane's own, as in `score(run.test_rows)`."""
        values = np.empty((2, len(self.diverged_at)))
        for stack in self.stacks:
            own = rows(stack.numbers[0]) if callable(rows) else rows
            values[:, stack.numbers] = score(stack.network, own, self.experiment.regression)
        return Score(*values)

    def outputs(self, encoded: Callable[[Feed], Floats]) -> Floats:
        """(lanes, rows, outputs), stored output by output. `encoded` gives the same rows in the form of each feed."""
        inputs = {feed: encoded(feed) for feed in dict.fromkeys(self.feeds)}
        shape = (self.dataset.outputs, len(self.diverged_at), len(inputs[self.feed]))
        outputs = np.empty(shape, np.float32).transpose(1, 2, 0)
        for stack in self.stacks:
            outputs[stack.numbers] = stack.network.predict(inputs[stack.feed])
        return outputs

    @within_memory
    def predict(self, rows: Any, lane: int = 0) -> NDArray[Any]:
        """One lane's class names, or values, for new rows.

        For a run on a table, give named columns, or rows of its features, in the table's own units. Otherwise give an
        array of rows like those of `dataset.test_x`.
        """
        outputs = self.answers(rows, lane)
        if self.dataset.classes:
            return np.asarray(np.array(self.dataset.classes)[outputs.argmax(axis=1)])
        fitted = self.dataset.preprocessing
        values = outputs[:, 0].astype(float)  # float32 cannot tell 1,700,000,000 from a minute later
        return np.asarray(values * fitted.get("target_scale", 1) + fitted.get("target_mean", 0))

    @within_memory
    def answers(self, rows: Any, lane: int) -> Floats:
        """(rows, outputs) of one lane's network, for rows as `predict` takes them."""
        outputs: Floats = self.network(lane).predict(self.feeds[lane].encode(self._inputs(rows)))[0]
        if np.isnan(outputs).any():
            raise InputError(f"Lane {lane} has diverged, or the rows hold NaN, so it has no prediction.")
        return outputs

    def _inputs(self, rows: ArrayLike) -> Floats:
        if "features" in (fitted := self.dataset.preprocessing):
            from mlpviz.data.tables import encode, new_rows  # other runs do without the readers

            return encode(fitted, new_rows(rows, fitted["features"]))
        width = self.dataset.train_x.shape[1]
        try:
            with np.errstate(over="ignore"):
                x = np.asarray(rows, np.float32)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"Give rows of {width} numbers each.") from error
        x = x[:, None] if x.ndim == width == 1 else x  # as for a table of one column
        if np.isinf(x).any():
            raise InputError("The rows hold a number that is infinite, or too large. Give numbers on the data's scale.")
        if x.ndim != 2 or x.shape[1] != width:
            raise InputError(f"Give rows of {width} numbers each, not an array of shape {x.shape}.")
        return x

    def locate(self, lane: int) -> tuple[Stack, int]:
        """A lane's stack, and its place in it."""
        for stack in self.stacks:
            if isinstance(lane, int | np.integer) and lane in stack.numbers:
                return stack, stack.numbers.index(lane)
        raise InputError(f"There is no lane {lane}: this run has lanes 0 to {len(self.diverged_at) - 1}.")

    @within_memory
    def network(self, lane: int) -> Network:
        """A copy of one lane's network as it is now."""
        stack, place = self.locate(lane)
        return stack.network.single(place)

    def weights(self, lane: int = 0) -> list[tuple[Floats, Floats]]:
        """A copy of (W, b) for each layer of one lane. W is (fan_in, fan_out)."""
        network = self.network(lane)
        return [(weights[0], biases[0]) for weights, biases in zip(network.weights, network.biases, strict=True)]

    def starting_weights(self, stack: Stack) -> list[Floats]:
        """A stack's weights at step 0, shaped like `Network.weights`."""
        parameters = self.checkpoints.spaced[0].arrays[self.stacks.index(stack)][0]
        return [layer[:, :-1] for layer in split_layers(parameters, stack.network.sizes)]

    def checkpoint(self) -> Checkpoint:
        self._mend()
        return self._copy()

    def _copy(self) -> Checkpoint:
        return Checkpoint(
            self.epoch,
            tuple(stack.trainer.snapshot() for stack in self.stacks),
            tuple(stack.trainer.updates for stack in self.stacks),
            tuple(stack.seconds for stack in self.stacks),
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        try:
            self._load(checkpoint)
        finally:
            self._mend()

    def _load(self, checkpoint: Checkpoint) -> None:
        self._torn = True
        for index, stack in enumerate(self.stacks):
            stack.trainer.restore(checkpoint.arrays[index], checkpoint.updates[index])
            stack.seconds = checkpoint.seconds[index]
        self.epoch = checkpoint.epoch
        self._torn = False

    def adopt(self, history: History, diverged_at: Floats, checkpoints: list[Checkpoint]) -> None:
        """Take over a past that was computed elsewhere. For a new run only."""
        self.recorder, self.diverged_at = Recorder(history), diverged_at
        self.checkpoints.adopt(checkpoints)
        for checkpoint in sorted(checkpoints, key=lambda each: each.epoch)[-1:]:
            self.checkpoints.remember(checkpoint)

    def inherit(self, other: "Run") -> None:
        """Reuse another run's work, up to the epoch at which the two experiments part."""
        parting = self.experiment.parts_from(other.experiment)
        if parting:
            with other.lock:
                known = [*other.checkpoints.spaced, *other.checkpoints.recent, other.checkpoint()]
                self.adopt(
                    other.recorder.history.until(parting, inclusive=False),
                    np.where(other.diverged_at < parting, other.diverged_at, inf),
                    [checkpoint for checkpoint in known if checkpoint.epoch < parting],
                )
