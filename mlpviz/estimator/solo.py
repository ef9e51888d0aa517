"""The core's two passes for a network that trains alone.

A small network's time goes on calling NumPy, and `dot` is called in under half the time of the `matmul` that stacked
lanes need. It only writes to contiguous arrays, so here a layer's values are (units, batch). That rounds differently,
which is why a race, whose lanes must give the same numbers alone and together, cannot use it.
"""

import numpy as np

from mlpviz.core.architecture import Parts
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network, Signals


class Columns(Signals):
    """One batch's buffers, with a column for each sample, and each layer's views of them in the order of use."""

    def __init__(self, network: Network, batch: int) -> None:
        super().__init__(network, batch, keep=False)
        (f,), dtype = network.activations, network.parameters.dtype
        self.apply, self.differentiate = f.write()
        self.last, self.sums, self.errors = network.layers[-1][0].T, self.z[0].T, self.delta[0].T
        self.rising: list[tuple[Floats, ...]] = []
        self.falling: list[tuple[Floats, ...]] = []
        for layer, onward in zip(network.layers, network.weights[1:], strict=False):
            extended, z, slope, delta = np.ones((4, layer.shape[-1] + 1, batch), dtype)
            a = extended[:-1]
            z = a if f.in_place else z[:-1]
            self.rising.append((layer[0].T, z, a, extended))
            self.falling.insert(0, (extended, onward[0], z, a, slope[:-1], delta[:-1]))


class Solo(Network):
    """One lane with no normalisation, skips or dropout."""

    def signals(self, batch: int, keep: bool = True) -> Signals:
        if (batch, True) not in self._signals:
            self._signals[batch, True] = Columns(self, batch)
        return self._signals[batch, True]

    def forward(self, x: Floats, signals: Signals, training: bool = False, update: int | None = None) -> Floats:
        assert isinstance(signals, Columns)
        inputs = x.T
        for layer, z, a, extended in signals.rising:
            signals.apply(layer.dot(inputs, z), a)
            inputs = extended
        signals.last.dot(inputs, signals.sums)
        return self.loss.output(signals.z, signals.prediction)

    def backward(
        self, x: Floats, targets: Floats, signals: Signals, gradients: Parts, sample_weights: Floats | None = None
    ) -> None:
        assert isinstance(signals, Columns)
        np.subtract(signals.prediction, targets, signals.delta)
        errors, layers = signals.errors, reversed(gradients.layers)
        if sample_weights is not None:
            errors *= sample_weights
        for extended, weights, z, a, slope, delta in signals.falling:
            extended.dot(errors.T, next(layers)[0])
            errors = weights.dot(errors, delta)
            signals.differentiate(z, a, slope)
            errors *= slope
        x.T.dot(errors.T, next(layers)[0])
