"""The forward and backward pass, for a stack of networks of one shape.

    z[l] = a[l-1] @ W[l] + b[l]        a[l] = f(z[l])        a[0] = x
    delta[L] = prediction - target     delta[l] = (delta[l+1] @ W[l+1].T) * f'(z[l])
    dW[l] = a[l-1].T @ delta[l] / batch

A bias is the weight of one more input that is always 1, so `layers[l]` is W with b as its last row and each line
above is one matmul. Python's lists count from 0: `layers[0]` is W[1].
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy import matmul
from numpy.typing import DTypeLike

from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.losses import Loss

CACHE_FLOATS = 100_000  # a layer of this many values stays in the processor's cache
SMALLEST_PIECE = 256  # rows; on fewer, matmul spends its time fetching the weights


def with_ones(x: Floats, dtype: DTypeLike = np.float32) -> Floats:
    """x with the constant input appended to each row."""
    extended: Floats = np.empty((*x.shape[:-1], x.shape[-1] + 1), dtype)
    extended[..., :-1], extended[..., -1] = x, 1
    return extended


def parameter_count(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes))


def split_layers(flat: Floats, sizes: Sequence[int]) -> list[Floats]:
    """Views of (lanes, parameters) as one (lanes, fan_in + 1, fan_out) array a layer."""
    ends = [parameter_count(sizes[: depth + 1]) for depth in range(len(sizes))]
    return [
        flat[:, start:end].reshape(len(flat), fan_in + 1, fan_out)
        for (start, end), (fan_in, fan_out) in zip(pairwise(ends), pairwise(sizes), strict=True)
    ]


class Hidden:
    """One hidden layer's values for one batch: `z`, `a` and `delta`, each (lanes, batch, units).

    Every buffer and view is made once, because slicing costs as much as the arithmetic in a small network.
    """

    def __init__(self, activations: Sequence[Activation], batch: int, units: int, dtype: DTypeLike, keep_z: bool):
        # Room for the constant input keeps all buffers contiguous, which NumPy's fast loops need.
        self.extended, self.extended_delta, self.slope = np.zeros((3, len(activations), batch, units + 1), dtype)
        z = np.zeros_like(self.extended) if keep_z else self.extended
        self.z, self.a, self.delta = z[..., :-1], self.extended[..., :-1], self.extended_delta[..., :-1]
        self.constant = self.extended[..., -1]
        self.transposed = self.extended.swapaxes(1, 2)
        self.groups = []  # neighbouring lanes with one activation share its calls
        for f, neighbours in groupby(range(len(activations)), activations.__getitem__):
            indices = list(neighbours)
            lanes = slice(indices[0], indices[-1] + 1)
            self.groups.append((f, z[lanes], self.extended[lanes], self.slope[lanes]))


class Signals:
    """Everything that one batch leaves behind on its way through a network."""

    def __init__(self, network: "Network", batch: int, keep_z: bool = False) -> None:
        dtype = network.parameters.dtype
        self.hidden = [Hidden(network.activations, batch, units, dtype, keep_z) for units in network.sizes[1:-1]]
        # (lanes, batch, outputs), stored output by output: NumPy is slow at reducing a short innermost axis.
        outputs = np.zeros((3, network.sizes[-1], network.lanes, batch), dtype).transpose(0, 2, 3, 1)
        self.z, self.prediction, self.delta = outputs


class Network:
    """Networks of one shape, one for each activation given. A single network is a stack of one."""

    def __init__(
        self, sizes: Sequence[int], activations: Sequence[Activation], loss: Loss, dtype: DTypeLike = np.float32
    ) -> None:
        self.sizes, self.activations, self.loss = tuple(sizes), tuple(activations), loss
        self.lanes = len(activations)
        # All layers are views of one array, so that an update is one operation.
        self.parameters: Floats = np.zeros((self.lanes, parameter_count(sizes)), dtype)
        self.layers = split_layers(self.parameters, sizes)
        self.weights = [layer[:, :-1] for layer in self.layers]  # (lanes, fan_in, fan_out)
        self.biases = [layer[:, -1] for layer in self.layers]  # (lanes, fan_out)
        self._transposed = [weights.swapaxes(1, 2) for weights in self.weights]
        self._signals: dict[int, Signals] = {}

    def signals(self, batch: int) -> Signals:
        """Buffers for this batch size, shared between calls. Threads that share a network each make their own."""
        if batch not in self._signals:
            if len(self._signals) >= 10:
                self._signals.clear()
            self._signals[batch] = Signals(self, batch)
        return self._signals[batch]

    def forward(self, x: Floats, signals: Signals) -> Floats:
        """Predictions for x, which is (batch, inputs + 1) from `with_ones`, or that for each lane."""
        a = x
        for layer, hidden in zip(self.layers, signals.hidden, strict=False):
            matmul(a, layer, hidden.z)
            for f, z, out, _ in hidden.groups:
                f.apply(z, out)
            hidden.constant.fill(1)
            a = hidden.extended
        return self.loss.output(matmul(a, self.layers[-1], signals.z), signals.prediction)

    def backward(
        self,
        x: Floats,
        targets: Floats,
        signals: Signals,
        gradients: list[Floats],
        sample_weights: Floats | None = None,
    ) -> None:
        """After `forward`, fill `gradients` (shaped like `layers`) with input x error, summed over the batch."""
        delta = np.subtract(signals.prediction, targets, signals.delta)
        if sample_weights is not None:
            delta *= sample_weights[:, None]
        for depth in range(len(signals.hidden), 0, -1):
            hidden = signals.hidden[depth - 1]
            matmul(hidden.transposed, delta, gradients[depth])
            delta = matmul(delta, self._transposed[depth], hidden.delta)
            for f, _, a, slope in hidden.groups:
                f.slope(a, slope)
            hidden.extended_delta *= hidden.slope
        matmul(x.swapaxes(-1, -2), delta, gradients[0])

    def gradient(self, x: Floats, targets: Floats, signals: Signals) -> Floats:
        """(lanes, parameters): the mean loss's gradient, in a new array. `signals` keeps what the passes leave."""
        summed = np.empty_like(self.parameters)
        with np.errstate(all="ignore"):  # a diverged lane is all NaN, and so is its gradient
            self.forward(x, signals)
            self.backward(x, targets, signals, split_layers(summed, self.sizes))
            summed /= max(x.shape[-2], 1)
        return summed

    def passes(self, x: Floats) -> Iterator[tuple[slice, Signals]]:
        """Run any number of rows (from `with_ones`) forward, in pieces that fit the cache."""
        piece = max(SMALLEST_PIECE, CACHE_FLOATS // (self.lanes * max(self.sizes[1:])))
        for start in range(0, len(x), piece):
            rows = slice(start, min(start + piece, len(x)))
            signals = self.signals(rows.stop - start)
            with np.errstate(all="ignore"):  # a diverged lane is all NaN, and that is reported elsewhere
                self.forward(x[rows], signals)
            yield rows, signals

    def predict(self, x: Floats) -> Floats:
        """(lanes, rows, outputs) for x from `with_ones`."""
        predictions = np.empty((self.sizes[-1], self.lanes, len(x)), self.parameters.dtype).transpose(1, 2, 0)
        for rows, signals in self.passes(x):
            predictions[:, rows] = signals.prediction
        return predictions

    def single(self, lane: int, dtype: DTypeLike = np.float32) -> "Network":
        """A copy of one lane."""
        copy = Network(self.sizes, [self.activations[lane]], self.loss, dtype)
        copy.parameters[0] = self.parameters[lane]
        return copy
