"""Dropout (Srivastava et al. 2014): in training, a hidden unit's output is 0 by chance, and else scaled up."""

from itertools import accumulate, pairwise

import numpy as np

from mlpviz.core.architecture import Architecture
from mlpviz.core.arrays import Floats
from mlpviz.core.buffers import Buffers

STREAM = 13  # keeps these draws apart from the others that a seed makes


class Dropout:
    """Masks follow from the seed and the update's number alone, so a replay drops the same units."""

    def __init__(self, plan: Architecture, seeds: list[int], buffers: Buffers) -> None:
        self.share, self.seeds, self.active = plan.dropout, seeds, False
        self._all = buffers.by_unit("masks", sum(plan.hidden))
        self.masks = [self._all[..., start:end] for start, end in pairwise(accumulate(plan.hidden, initial=0))]

    def draw(self, update: int | None) -> None:
        """With no update, every unit stays."""
        self.active = update is not None
        if update is not None:
            shape = self._all.shape[:0:-1]
            draws = {seed: np.random.default_rng([seed, STREAM, update]).random(shape).T for seed in set(self.seeds)}
            for masks, seed in zip(self._all, self.seeds, strict=True):
                np.greater_equal(draws[seed], self.share, masks)
            self._all *= 1 / (1 - self.share)

    def forward(self, depth: int, a: Floats, out: Floats) -> Floats:
        return np.multiply(a, self.masks[depth], out) if self.active else np.positive(a, out)

    def backward(self, depth: int, delta: Floats) -> None:
        if self.active:
            delta *= self.masks[depth]
