"""Between a layer's sums s and its activation: z = gain * (s - mean) / sqrt(variance + EPSILON) + shift.

Layer normalisation (Ba et al. 2016) takes the mean and variance over one row's units. Batch normalisation (Ioffe and
Szegedy 2015) takes them over the batch for each unit, and keeps running means of both for testing.
"""

import numpy as np
from numpy import matmul

from mlpviz.core.architecture import Parts
from mlpviz.core.arrays import Floats
from mlpviz.core.buffers import Buffers

EPSILON = 1e-5
NEWEST_SHARE = 0.1  # of a running statistic, which each batch replaces


class Norm:
    """Sums are taken by matmul, which starts faster than NumPy's reductions."""

    def __init__(self, kind: str, parts: Parts, depth: int, buffers: Buffers) -> None:
        self.depth, self.over_batch = depth, kind == "batch"
        self.gain, self.shift = parts.gains[depth], parts.shifts[depth]
        lanes, batch, units = buffers.lanes, buffers.batch, self.gain.shape[-1]
        self.standard, self._scratch = buffers.by_unit("standard", units), buffers.by_unit("scratch", units)
        self._count, self._epsilon = batch if self.over_batch else units, np.array(EPSILON, buffers.dtype)
        self._ones = np.ones((1, batch), buffers.dtype)
        self._shares = np.full((1, batch) if self.over_batch else (units, 1), 1 / max(self._count, 1), buffers.dtype)
        statistics = np.zeros((4, lanes, *((1, units) if self.over_batch else (batch, 1))), buffers.dtype)
        self.mean, self.variance, self.spread, self._average_error = statistics
        self._running = [parts.means[depth], parts.variances[depth]] if self.over_batch else []
        self.measured = True  # whether the last pass took its statistics from its own values

    def _average(self, values: Floats, out: Floats) -> Floats:
        return matmul(self._shares, values, out) if self.over_batch else matmul(values, self._shares, out)

    def forward(self, s: Floats, z: Floats, training: bool) -> None:
        # One row left over at the end of an epoch has no spread, so it is treated like a test row.
        self.measured = not self.over_batch or (training and self._count > 1)
        if self.measured:
            np.subtract(s, self._average(s, self.mean), self.standard)
            self._average(np.square(self.standard, z), self.variance)
        else:
            np.subtract(s, np.positive(self._running[0], self.mean), self.standard)
            np.abs(self._running[1], self.variance)  # a slice of the loss surface reaches past 0
        self.standard /= np.sqrt(np.add(self.variance, self._epsilon, self.spread), self.spread)
        np.add(np.multiply(self.standard, self.gain, z), self.shift, z)

    def backward(self, delta: Floats, gradients: Parts) -> None:
        """Turn dL/dz into dL/ds = (e - mean(e) - standard * mean(e * standard)) / spread, where e = gain * dL/dz."""
        product = np.multiply(delta, self.standard, self._scratch)
        gain = matmul(self._ones, product, gradients.gains[self.depth])
        shift = matmul(self._ones, delta, gradients.shifts[self.depth])
        delta *= self.gain
        if self.measured:
            np.multiply(delta, self.standard, product)
            np.multiply(self.standard, self._average(product, self._average_error), product)
            delta -= self._average(delta, self._average_error)
            delta -= product
        else:  # the running statistics are not learned, but a slice of the loss surface does vary them
            gradients.means[self.depth][...] = -shift * self.gain / self.spread
            gradients.variances[self.depth][...] = -gain * self.gain * np.sign(self._running[1]) / (2 * self.spread**2)
        delta /= self.spread

    def remember(self) -> None:
        """Move the running statistics toward the last batch's. As in PyTorch, the variance is the unbiased one."""
        if self.over_batch and self.measured:
            mean, variance = self._running
            mean += NEWEST_SHARE * (self.mean - mean)
            variance += NEWEST_SHARE * (self.variance * (self._count / (self._count - 1)) - variance)
