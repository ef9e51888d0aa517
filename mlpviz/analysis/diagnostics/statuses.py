"""One word for how each lane is doing. It depends on that lane alone, so a race and a sweep agree."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from mlpviz.analysis.diagnostics.scoring import accuracy_now
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.arrays import Flags, Floats
from mlpviz.training.history import TOUCH, History
from mlpviz.training.run import Run
from mlpviz.training.scores import chance_loss

STATUS_HELP = {
    "learning": "The training loss is still falling, or it is too early to tell.",
    "converged": "It reached the target and has stayed at or close to it.",
    "stalled": "It is short of the target, and its training loss has all but stopped falling. It may yet pick up.",
    "unstable": "Its training loss jumps up and down instead of settling.",
    "saturated": "It is short of the target, and in one layer most units are on the flat of their curve, or dead.",
    "overfitting": "It does much better on the rows it trains on than on the others, where its loss has risen.",
    "diverged": "The loss blew up, so this lane has stopped.",
}
SLACK = 0.02  # a lane that reached the target still holds it this far below: one test point in 75 is 0.013
SATURATED_SHARE = 0.6
FLAT, EBBING = 0.02, 0.04  # falls in the loss, as shares of it, from one quarter of the run to the next
JUMP = 0.15  # a rise in the loss from one measurement to the next, as a share of the loss of guessing
ROWS_A_WEIGHT = 10  # with more training rows than this for each weight, a network cannot learn them by heart
PATIENCE = 10  # measurements before a trend is trusted


@dataclass(frozen=True)
class Standing:
    status: str
    reached: float | None  # the epoch at which it first met the target
    timed: bool  # `reached` is on record. Otherwise it is only the present moment, and moves on with it
    holds: bool  # it reached the target, and is within SLACK of it now
    accuracy: float  # R² for regression
    train_accuracy: float
    stuck_share: float
    diverged_at: float
    creeping: bool  # its loss falls without slowing down, however little


def task_start(run: Run) -> float:
    """Painting sets a new task, so only what came after the latest edit counts."""
    return max((edit[0] for edit in run.experiment.edits if edit[0] <= run.epoch), default=0)


def standings(run: Run, every_row: bool = True) -> list[Standing]:
    """Scores are those of the run's current moment, and trends those up to its last measurement."""
    target, accuracy = run.experiment.target, accuracy_now(run, every_row)
    history = run.history.since(min(task_start(run), run.history.epochs[-1]))
    trend, (reached, timed) = _Trend(run, history), _reached(run, accuracy)
    holds = np.array([epoch is not None for epoch in reached]) & (accuracy >= target - SLACK - TOUCH)
    steady = history.accuracy[-min(trend.window, PATIENCE) :].mean(axis=0) >= target - SLACK
    fitted, stuck = history["train_accuracy"][-1], history["stuck_share"][-1]
    diverged_at = _diverged_at(run, accuracy)
    tests = {  # the first that holds names the lane
        "diverged": diverged_at <= run.epoch,
        "converged": holds & (steady | trend.flat & ~trend.jumpy),
        "saturated": _saturated(run, stuck, trend) & (fitted < target) & ~holds,
        "unstable": trend.jumpy,
        "overfitting": _overfitting(run, history, trend) & ~holds,
        "stalled": trend.flat,
    }
    return [
        Standing(
            next((name for name, passed in tests.items() if passed[lane]), "learning"),
            reached[lane],
            timed[lane],
            bool(holds[lane]),
            float(accuracy[lane]),
            float(fitted[lane]),
            float(stuck[lane]),
            float(diverged_at[lane]),
            bool(trend.creeping[lane]),
        )
        for lane in range(len(accuracy))
    ]


class _Trend:
    """How the training loss has gone, in units of the loss of guessing. Each array has a value for each lane."""

    def __init__(self, run: Run, history: History) -> None:
        self.guessing = guessing_losses(run)
        loss, self.window = history["train_loss"] / self.guessing, max(1, len(history) // 4)
        self.recent = loss[-self.window :].mean(axis=0)
        self.flat: Flags = np.zeros(len(self.recent), bool)
        self.creeping = self.jumpy = self.flat
        if len(history) > PATIENCE:
            before = loss[-2 * self.window : -self.window].mean(axis=0)
            fall, gained = before - self.recent, np.minimum(loss[0], 1) - self.recent
            # A slow fall is the end of a descent if it is little of all that was gained, and otherwise the start.
            self.flat = (fall < FLAT * before) | (fall < EBBING * before) & (fall < 0.05 * gained)
            self.creeping = (np.diff(loss[-2 * self.window :], axis=0) < 0).all(axis=0) & (
                fall > 0.1 * (loss[0] - self.recent)
            )
        settled = np.where(history.epochs[:, None] >= _undisturbed_since(run), loss, np.inf)
        if len(settled) > 1:
            with np.errstate(invalid="ignore"):
                jumped = (np.diff(settled[-PATIENCE - 1 :], axis=0) > JUMP).any(axis=0)
            self.jumpy = jumped & (self.flat | (settled[-1] > settled.min(axis=0) + JUMP))


def guessing_losses(run: Run) -> Floats:
    """Each lane's loss if it always gave the average answer."""
    losses = np.empty(len(run.feeds))
    for stack in run.stacks:
        losses[stack.numbers] = chance_loss(stack.lanes[0].loss, run.train_sample(stack.numbers[0])) or 1
    return losses


def _undisturbed_since(run: Run) -> Floats:
    """New rows and typed weights move a lane's loss too, which is no fault of its steps."""
    epochs = np.array([lane.arrival - 1 for lane in run.experiment.lanes], float)
    for epoch, lane, *_ in run.experiment.typed_weights:
        if epoch <= run.epoch:
            epochs[lane - 1] = max(epochs[lane - 1], epoch)
    return epochs


def _reached(run: Run, accuracy: Floats) -> tuple[list[float | None], list[bool]]:
    """When each lane met the target, and whether that will stand. One painted class is no task at all.

    The present counts, since it is on screen. But the history will not keep it, so it stands only at the race's end.
    """
    experiment, start = run.experiment, task_start(run)
    history = run.history.since(start + 1e-9 * bool(start))  # at a painting's own epoch no lane has learned from it yet
    counts, measured = run.epoch > start or not start, history.reached(experiment.target)
    reached = [
        run.epoch if epoch is None and counts and now >= experiment.target - TOUCH else epoch
        for epoch, now in zip(measured, accuracy, strict=True)
    ]
    reached = [None if one_colour(run, lane) else epoch for lane, epoch in enumerate(reached)]
    over = 0 < experiment.epochs <= run.epoch
    return reached, [
        epoch is not None and (over or epoch == kept) for epoch, kept in zip(reached, measured, strict=True)
    ]


def one_colour(run: Run, lane: int) -> bool:
    return bool(run.experiment.edits) and len(np.unique(run.train_sample(lane).y)) < 2


def _diverged_at(run: Run, accuracy: Floats) -> Floats:
    """Weights can overflow before the measurement that stops their lane."""
    epochs = run.diverged_at.copy()
    for lane, score in enumerate(accuracy):
        if isnan(score) and epochs[lane] > run.epoch and not np.isfinite(run.network(lane).parameters).all():
            epochs[lane] = run.epoch
    return epochs


def _saturated(run: Run, stuck: Floats, trend: _Trend) -> Flags:
    """Learning drives units to the flat too, which is no fault. So it counts if it was there first, or did harm."""
    from_the_start = run.history["stuck_share"][0] > SATURATED_SHARE
    dead = np.array([ACTIVATIONS[lane.activation].rectifier for lane in run.experiment.lanes])
    harmful = (trend.recent > 0.9) | (dead | (stuck > 0.9)) & (trend.flat | (trend.recent > 0.5))
    return np.asarray((stuck > SATURATED_SHARE) & (from_the_start | harmful))


def _overfitting(run: Run, history: History, trend: _Trend) -> Flags:
    """Compares means over blocks of measurements, because one noisy step proves nothing."""
    block = max(3, trend.window // 4)
    blocks, lanes = len(history) // block, np.arange(len(trend.recent))
    if len(history) <= PATIENCE:
        return np.zeros(len(lanes), bool)
    train, test = (
        history[name][-blocks * block :].reshape(blocks, block, -1).mean(axis=1) for name in ("train_loss", "test_loss")
    )
    best = test.argmin(axis=0)
    worse = test[-1] > 1.15 * test[best, lanes] + 0.02 * trend.guessing
    parted = worse & (train[-1] < 0.9 * train[best, lanes]) & (test[-1] > 1.5 * train[-1])
    # A network that is too small grows sure of its mistakes as well, but it gets the training rows wrong too.
    weights = np.array([run.locate(int(lane))[0].network.parameters.shape[1] for lane in lanes])
    room = weights / np.array([max(len(run.train_rows(int(lane))), 1) for lane in lanes])
    fitted, tested = history["train_accuracy"][-1], history["test_accuracy"][-1]
    share, tests = tested.clip(0.5, 0.99), np.array([max(len(run.test_sample(int(lane))), 1) for lane in lanes])
    luck = np.sqrt(share * (1 - share) / tests)  # the standard error of a test accuracy
    least_gap = np.where(room > 1, SLACK, np.where(fitted >= 0.95, 2, 3) * luck)
    return np.asarray(parted & (room > 1 / ROWS_A_WEIGHT) & (fitted - tested > np.maximum(least_gap, 1.5 / tests)))
