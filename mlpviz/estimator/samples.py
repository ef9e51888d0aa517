"""Weighted rows, and one epoch of descent on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from mlpviz.core.arrays import Floats, Integers
from mlpviz.core.network import CACHE_FLOATS, Network, with_ones
from mlpviz.core.trainer import Trainer
from mlpviz.errors import InputError


@dataclass(frozen=True)
class Samples:
    x: Floats  # from `with_ones`
    targets: Floats
    weights: Floats | None  # all above 0

    @classmethod
    def of(cls, x: Floats, targets: NDArray[Any], weights: ArrayLike | None) -> "Samples":
        """A row of weight 0 is left out, so that it takes no place in a batch."""
        if weights is None:
            return cls(with_ones(x), targets.astype(np.float32), None)
        given = np.asarray(weights)
        given = np.full(len(x), given) if given.ndim == 0 else given
        if given.shape != (len(x),):
            raise InputError(f"sample_weight has shape {given.shape}: give one number for each of the {len(x)} rows.")
        given = check_array(given, ensure_2d=False, dtype=float, ensure_non_negative=True, input_name="sample_weight")
        if not given.any():
            raise InputError("Every sample weight is zero. Give at least one row a weight above zero.")
        return cls(with_ones(x), targets.astype(np.float32), given).take(np.flatnonzero(given))

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: Integers) -> "Samples":
        weights = None if self.weights is None else self.weights.take(rows)
        return Samples(self.x.take(rows, axis=0), self.targets.take(rows, axis=0), weights)

    def merged(self) -> "Samples":
        """Sorted, with equal rows made one of their joint weight. As one batch, they give the same gradient.

        Its rounding then cannot tell a weight from a repeat, or one order from another.
        """
        rows = np.ascontiguousarray(np.hstack([self.x, self.targets]))
        _, firsts, owners = np.unique(rows.view(f"V{rows[0].nbytes}")[:, 0], return_index=True, return_inverse=True)
        weights = np.bincount(owners, self.weights).astype(float)
        return Samples(self.x[firsts], self.targets[firsts], None if (weights == 1).all() else weights)

    def rough_loss(self, network: Network) -> float:
        """On a few hundred rows from all over the data, which may be sorted by class."""
        some = self.take(np.arange(0, len(self), len(self) // 256 + 1))
        signals = network.signals(len(some))
        network.forward(some.x, signals)
        return float(np.average(network.loss.per_sample(signals.z, some.targets)[0], weights=some.weights))

    def descend(self, trainer: Trainer, order: Integers, batch: int, rate: float, alpha: float) -> tuple[float, float]:
        """One epoch. Returns the mean loss, each row's from just before its update, and the penalty at the end."""
        total = strength = 0.0
        network, step = trainer.network, trainer.step
        # One gather and one loss serve many batches, since each costs as much as a small update.
        together = batch * max(1, CACHE_FLOATS // (batch * self.x.shape[1]))
        for first in range(0, len(order), together):
            rows = self.take(order[first : first + together])
            x, targets, shares = rows.x, rows.targets, rows.weights  # copies, made for this turn
            z = np.empty_like(targets, order="F")  # NumPy is slow at reducing a short innermost axis
            for start in range(0, len(x), batch):
                part, share = slice(start, start + batch), None
                inputs = x[part]
                mass: float = len(inputs)
                if shares is not None:
                    share = shares[part]
                    mass = float(share.sum())
                    share *= len(inputs) / mass
                trainer.l2 = alpha / (2 * mass)  # scikit-learn spreads alpha over the batch's weight
                strength += trainer.l2 * len(inputs)
                z[part] = step(inputs, targets[part], rate, share)
            losses = network.loss.per_sample(z, targets)
            total += float((losses if shares is None else losses * shares).sum(dtype=float))
        squares = sum(float(np.vdot(weights, weights)) for weights in network.weights) if alpha else 0
        return total / len(order), strength * squares / len(order)
