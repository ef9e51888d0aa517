"""The moments of a race that an export shows."""

from collections.abc import Iterator

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.data.download import Progress
from mlpviz.training.history import METRICS, History
from mlpviz.training.run import Run
from mlpviz.training.scores import stuck_shares

MOST_FRAMES, FEWEST_FRAMES = 200, 8
LANE_FRAMES = 4000  # lanes times frames, which decides a film's size
FILM_MS, SLOWEST_FRAME_MS = 10_000, 250
COSTLY_PRODUCTS = 50_000_000  # rows times weights, from which scoring a frame takes longer than drawing it


def history_to_now(run: Run) -> History:
    """The run's measurements, ending with its present moment scored on every row, as a paused page shows it."""
    train, test = run.score(run.train_rows), run.score(run.test_rows)
    now = np.zeros((len(METRICS), len(train.loss)))
    metric = dict(zip(METRICS, now, strict=True))
    metric["train_loss"][:], metric["train_accuracy"][:] = train
    metric["test_loss"][:], metric["test_accuracy"][:] = test
    for stack in run.stacks:
        metric["stuck_share"][stack.numbers] = stuck_shares(stack.network, run.train_sample(stack.numbers[0]))
        metric["updates"][stack.numbers] = stack.trainer.updates
        metric["seconds"][stack.numbers] = stack.seconds / len(stack.numbers)
    past = run.history.until(run.epoch, inclusive=False)
    return History(np.append(past.epochs, run.epoch), np.concatenate([past.values, now[None]]))


def film_epochs(run: Run, most: int = MOST_FRAMES) -> list[float]:
    """From step 0 to now. Frames are closer together early on, where most happens."""
    count = max(min(most, MOST_FRAMES, LANE_FRAMES // len(run.experiment.lanes)), FEWEST_FRAMES)
    epochs: Floats = run.epoch * np.linspace(0, 1, count) ** 1.5
    weights = sum(stack.network.parameters.size for stack in run.stacks)
    if weights * len(run.test_sample() or run.train_sample()) > COSTLY_PRODUCTS:
        # A measured moment needs no scoring, and a checkpoint no training either. Late in a race little changes.
        epochs = _snapped(epochs, run.history.epochs, epochs / 4)
        saved = np.array([each.epoch for each in run.checkpoints.spaced if each.epoch <= run.epoch])
        epochs = _snapped(epochs, saved, np.where(epochs > 0.4 * run.epoch, run.epoch / 35, 0))
    return sorted({*epochs.round(9).tolist(), run.epoch})


def _snapped(epochs: Floats, onto: Floats, reach: Floats) -> Floats:
    nearest = onto[np.abs(epochs[:, None] - onto).argmin(axis=1)]
    return np.where(np.abs(nearest - epochs) <= reach, nearest, epochs)


def frame_ms(frames: int) -> int:
    """Fewer frames play slower, so that a film keeps its length."""
    return min(FILM_MS // frames, SLOWEST_FRAME_MS)


def visit(run: Run, epochs: list[float], progress: Progress) -> Iterator[int]:
    """Take a run of one's own to each moment in turn, and yield its number."""
    for index, epoch in enumerate(epochs):
        run.seek(epoch)
        yield index
        if 20 * (index + 1) // len(epochs) > 20 * index // len(epochs):
            progress((index + 1) / len(epochs))
