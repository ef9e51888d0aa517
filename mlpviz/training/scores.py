"""How well a stack of networks does on some rows."""

from typing import NamedTuple

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network
from mlpviz.training.feed import Rows

STUCK_SAMPLE = 128


class Score(NamedTuple):
    """One value a lane; NaN for a diverged lane or where there are no rows."""

    loss: Floats
    accuracy: Floats  # R² for regression


def score(network: Network, rows: Rows, regression: bool) -> Score:
    loss, right = np.zeros((2, network.lanes))
    if not len(rows):
        return Score(loss + np.nan, right + np.nan)
    with np.errstate(all="ignore"):
        for part, signals in network.passes(rows.x):
            loss += network.loss.per_sample(signals.z, rows.targets[part]).sum(axis=-1, dtype=float)
            if not regression:
                right += (signals.z.argmax(axis=-1) == rows.y[part]).sum(axis=-1)
        loss /= len(rows)
        accuracy = 1 - 2 * loss / rows.y.var() if regression else right / len(rows)
    alive = np.isfinite(loss)
    return Score(np.where(alive, loss, np.nan), np.where(alive & np.isfinite(accuracy), accuracy, np.nan))


def batch_loss(network: Network, rows: Rows) -> Floats:
    """For each lane, the loss that training would see if the first rows were one batch."""
    batch = rows[:STUCK_SAMPLE]
    signals = network.signals(len(batch))
    with np.errstate(all="ignore"):
        network.forward(batch.x, signals, training=True)
        return np.asarray(network.loss.per_sample(signals.z, batch.targets).sum(axis=-1) / len(batch))


def stuck_shares(network: Network, rows: Rows) -> Floats:
    """For each lane, the share of saturated or dead units in its worst hidden layer."""
    worst = np.zeros(network.lanes)
    for _, signals in network.passes(rows.x[:STUCK_SAMPLE], keep=True):
        for hidden in signals.hidden:
            with np.errstate(all="ignore"):
                worst = np.maximum(worst, hidden.stuck_shares())
    return worst


def chance_loss(loss: str, rows: Rows) -> float:
    """The loss of always giving the average answer."""
    if not len(rows):
        return 1
    if loss == "squared-error":
        return 0.5 * float(rows.targets.var(axis=0).sum())
    shares = rows.targets.mean(axis=0)
    return float(-(shares * np.log(np.maximum(shares, 1e-12))).sum())
