"""What the measurements say about each lane, and who leads."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.training.history import History
from mlpviz.training.run import Run
from mlpviz.training.scores import chance_loss

STATUS_HELP = {
    "learning": "The training loss is still falling.",
    "converged": "It holds the target accuracy, or its loss has levelled off far below that of guessing.",
    "stalled": "The training loss is still high and hardly falling. It may yet pick up.",
    "saturated": "In one layer most units sit on the flat part of their curve, or are dead, so little gradient passes.",
    "overfitting": "The test loss has risen from its best while the training loss went on falling.",
    "diverged": "The loss blew up, so this lane has stopped.",
}
SATURATED_SHARE = 0.6
FLAT_PROGRESS = 0.02  # a fall in loss of less than this share, from one quarter of the run to the next
PATIENCE = 10  # measurements before a trend is trusted


@dataclass(frozen=True)
class Standing:
    status: str
    reached: float | None  # the epoch at which it first met the target
    accuracy: float
    stuck_share: float
    diverged_at: float


def standings(run: Run) -> list[Standing]:
    """As of the last measurement at or before the run's current moment."""
    history, target, rows = run.history, run.experiment.target, run.train_sample()
    chance = {loss: chance_loss(loss, rows) for loss in run.experiment.loss}
    guessing = np.array([chance[lane.loss] for lane in run.experiment.lanes])
    window = max(1, len(history) // 4)
    loss, accuracy, stuck = history["train_loss"], history.accuracy, history["stuck_share"][-1]
    recent = loss[-window:].mean(axis=0)
    flat = np.zeros(len(recent), bool)
    if len(history) > PATIENCE:
        flat = recent > (1 - FLAT_PROGRESS) * loss[-2 * window : -window].mean(axis=0)
    holding = accuracy[-min(window, PATIENCE) :].mean(axis=0) >= target - 0.01
    reached = _reached(run)
    tests = {  # the first that holds names the lane
        "diverged": run.diverged_at <= run.epoch,
        "overfitting": _overfitting(history, window, guessing) & ~holding & (stuck <= SATURATED_SHARE),
        "converged": holding & np.array([epoch is not None for epoch in reached]),
        "saturated": stuck > SATURATED_SHARE,
        "stalled": flat & (recent > 0.5 * guessing),
    }
    return [
        Standing(
            next((name for name, holds in tests.items() if holds[lane]), "converged" if flat[lane] else "learning"),
            reached[lane],
            float(accuracy[-1, lane]),
            float(stuck[lane]),
            float(run.diverged_at[lane]),
        )
        for lane in range(len(recent))
    ]


def _reached(run: Run) -> list[float | None]:
    """Painting sets a new task, so only what came after the latest edit counts; and one class is no task at all."""
    history, edits = run.history, [edit[0] for edit in run.experiment.edits if edit[0] <= run.epoch]
    if not edits:
        return history.reached(run.experiment.target)
    since = history.epochs >= edits[-1]
    if not since.any() or len(np.unique(run.train_sample().y)) < 2:
        return [None] * len(run.experiment.lanes)
    return History(history.epochs[since], history.values[since]).reached(run.experiment.target)


def _overfitting(history: History, window: int, guessing: np.ndarray) -> np.ndarray:
    """Compares means over blocks of measurements, because one noisy step proves nothing."""
    block = max(3, window // 4)
    blocks, lanes = len(history) // block, np.arange(len(guessing))
    if len(history) <= PATIENCE:
        return np.zeros(len(lanes), bool)
    train, test = (
        history[name][-blocks * block :].reshape(blocks, block, -1).mean(axis=1) for name in ("train_loss", "test_loss")
    )
    best = test.argmin(axis=0)
    worse = test[-1] > 1.15 * test[best, lanes] + 0.02 * guessing
    return np.asarray(worse & (train[-1] < 0.9 * train[best, lanes]) & (test[-1] > 1.5 * train[-1]))


def verdict(run: Run, lanes: Sequence[Standing]) -> str:
    """Who leads, and what holds the others back."""
    experiment = run.experiment
    if not len(run.train_sample()):
        return "There are no points yet. Choose a colour and paint on any map."
    if not run.epoch:
        return "Step 0: nothing has been learned yet. This is what the starting weights say."
    names = [f"Lane {number} ({experiment.label(lane)})" for number, lane in enumerate(experiment.lanes, 1)]
    alive = [number for number, lane in enumerate(lanes) if lane.status != "diverged"]
    if not alive:
        return "Every lane has diverged: the steps were too large. Lower the learning rate or the init scale."

    def amount(accuracy: float) -> str:
        return f"R² {accuracy:.2f}" if experiment.regression else f"{accuracy:.0%}"

    def finish(number: int) -> float:
        reached = lanes[number].reached
        return inf if reached is None else reached

    first, *others = sorted(alive, key=lambda number: (finish(number), -np.nan_to_num(lanes[number].accuracy)))
    goal = amount(experiment.target)
    if finish(first) == inf:
        lead = f"{names[first]} {'leads, but no lane has' if others else 'has not'} reached {goal} yet."
    elif others and finish(others[0]) == finish(first):
        lead = f"A tie: lanes {first + 1} and {others[0] + 1} both reached {goal} at epoch {finish(first):g}."
    else:
        lead = f"{names[first]} {'wins:' if len(lanes) > 1 else 'reached'} {goal} at epoch {finish(first):g}"
        second = others and finish(others[0]) < inf
        lead += f", against {finish(others[0]):g} for lane {others[0] + 1}." if second else "."
    troubled = {
        lane.status: number for number, lane in reversed(list(enumerate(lanes))) if number != first or not others
    }
    causes = [
        f"{names[troubled[status]]} {_cause(run, troubled[status], lanes[troubled[status]])}"
        for status in ("diverged", "saturated", "stalled", "overfitting")
        if status in troubled
    ]
    return " ".join([lead, *causes[:2]])


def _cause(run: Run, number: int, standing: Standing) -> str:
    lane = run.experiment.lanes[number]
    match standing.status:
        case "diverged":
            return f"diverged at epoch {standing.diverged_at:g}: its steps overshot."
        case "saturated":
            state = "dead" if ACTIVATIONS[lane.activation].rectifier else "saturated"
            return f"has {standing.stuck_share:.0%} of a layer {state}, so little gradient passes."
        case "overfitting":
            return "is overfitting: its test loss rises while its training loss falls."
    if not lane.hidden or lane.activation == "linear":
        return "has stalled: it can only draw straight boundaries."
    network = run.network(number)
    spread = float(network.weights[-2].std())
    if not spread:
        return "has stalled: its weights are all zero, so no gradient reaches them."
    # Well under the spread that keeps a signal's size from layer to layer.
    if spread < 0.5 * ACTIVATIONS[lane.activation].recommended[1] / np.sqrt(network.sizes[-3]):
        return f"has stalled: with weights near {spread:.1g} it is almost linear."
    return "is barely moving for now: it is on a plateau, or its steps are too small."
