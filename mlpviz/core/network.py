"""The forward and backward pass, for a stack of networks of one shape.

    z[l] = a[l-1] @ W[l] + b[l]        a[l] = f(z[l])        a[0] = x
    delta[L] = prediction - target     delta[l] = (delta[l+1] @ W[l+1].T) * f'(z[l])
    dW[l] = a[l-1].T @ delta[l] / batch

A bias is the weight of one more input that is always 1, so `layers[l]` is W with b as its last row and each line
above is one matmul. Python's lists count from 0: `layers[0]` is W[1].

This is written for speed, as `calls.py` explains. `reference.py` is the same network written to be read.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.core.activations import Activation
from mlpviz.core.architecture import Architecture, Parts
from mlpviz.core.architecture import parameter_count as parameter_count
from mlpviz.core.architecture import split_layers as split_layers
from mlpviz.core.arrays import Floats
from mlpviz.core.buffers import Buffers
from mlpviz.core.calls import Call, multiplier, product
from mlpviz.core.dropout import Dropout
from mlpviz.core.hidden import Block, Hidden, Plain
from mlpviz.core.losses import Loss

CACHE_FLOATS = 100_000  # a layer of this many values stays in the processor's cache
SMALLEST_PIECE = 256  # rows; on fewer, matmul spends its time fetching the weights


def with_ones(x: Floats, dtype: DTypeLike = np.float32) -> Floats:
    """x with the constant input appended to each row."""
    extended: Floats = np.empty((*x.shape[:-1], x.shape[-1] + 1), dtype)
    extended[..., :-1], extended[..., -1] = x, 1
    return extended


class Signals:
    """Everything that one batch leaves behind on its way through a network.

    Without `keep`, layers take turns with two sets of buffers: enough for the outputs, and it stays in the cache.
    """

    def __init__(self, network: "Network", batch: int, keep_z: bool = False, keep: bool = True) -> None:
        plan, dtype = network.architecture, network.parameters.dtype
        buffers = Buffers(network.lanes, batch, dtype, keep)
        self.dropout = Dropout(plan, network.seeds, buffers) if plan.dropout else None
        self.blocks: list[Block] = []
        self.hidden: Sequence[Hidden] = self.blocks
        if plan.plain:
            keep_z = keep_z or not all(f.in_place for f in network.activations)
            self.hidden = [
                Plain(network.activations, buffers, depth, units, keep_z) for depth, units in enumerate(plan.hidden)
            ]
        else:
            for _ in plan.hidden:
                self.blocks.append(Block(plan, network.activations, network.parts, buffers, self.blocks, self.dropout))
        # (lanes, batch, outputs), stored output by output: NumPy is slow at reducing a short innermost axis.
        outputs = np.zeros((3, network.sizes[-1], network.lanes, batch), dtype).transpose(0, 2, 3, 1)
        self.z, self.prediction, self.delta = outputs
        self.sums = [*(hidden.sum for hidden in self.hidden), self.z]
        self.deltas = [*(hidden.delta for hidden in self.hidden), self.delta]
        # x is new each time, so its two products are the only calls that are not written down beforehand.
        self.times_first_layer = multiplier(*network.layers[0].shape[1:])
        self.times_first_delta = multiplier(batch, network.sizes[1])
        # The two passes through these buffers, which the network writes down when it first needs them.
        self.forward_calls: dict[bool, list[Call]] = {}
        self.backward_calls: list[Call] = []
        self.gradients: Parts | None = None  # where the backward calls write


class Network:
    """Networks of one architecture, one for each activation given. A single network is a stack of one."""

    def __init__(
        self,
        sizes: Sequence[int],
        activations: Sequence[Activation],
        loss: Loss,
        dtype: DTypeLike = np.float32,
        *,
        norm: str = "none",
        skip: bool = False,
        dropout: float = 0,
    ) -> None:
        self.sizes, self.activations, self.loss = tuple(sizes), tuple(activations), loss
        self.architecture = Architecture(self.sizes, loss, norm, skip, dropout)
        self.lanes = len(activations)
        self.seeds = [0] * self.lanes  # of the dropout masks
        # All layers are views of one array, so that an update is one operation.
        self.parameters: Floats = np.zeros((self.lanes, self.architecture.stored), dtype)
        self.parts = self.architecture.split(self.parameters)
        self.layers = self.parts.layers
        self.weights = [layer[:, :-1] for layer in self.layers]  # (lanes, fan_in, fan_out)
        self.biases = [layer[:, -1] for layer in self.layers]  # (lanes, fan_out)
        self._signals: dict[tuple[int, bool], Signals] = {}
        self.clear(slice(None))

    @classmethod
    def of(cls, plan: Architecture, activations: Sequence[Activation], dtype: DTypeLike = np.float32) -> "Network":
        return cls(plan.sizes, activations, plan.loss, dtype, norm=plan.norm, skip=plan.skip, dropout=plan.dropout)

    def clear(self, lanes: int | slice) -> None:
        """Gains and running variances become 1, and all else 0."""
        self.parameters[lanes] = 0
        for ones in (*self.parts.gains, *self.parts.variances):
            ones[lanes] = 1

    def signals(self, batch: int, keep: bool = True) -> Signals:
        """Buffers for this batch size, shared between calls. Threads that share a network each make their own."""
        signals = self._signals.get((batch, keep))
        if signals is None:
            if len(self._signals) >= 10:
                self._signals.clear()
            signals = self._signals[batch, keep] = Signals(self, batch, keep=keep)
        return signals

    def forward(self, x: Floats, signals: Signals, training: bool = False, update: int | None = None) -> Floats:
        """Predictions for x, which is (batch, inputs + 1) from `with_ones`, or that for each lane.

        In `training`, batch normalisation uses these rows' own statistics. With an update's number, units drop out.
        """
        if signals.dropout:
            signals.dropout.draw(update)
        if training not in signals.forward_calls:
            signals.forward_calls[training] = list(self._onward(signals, training))
        signals.times_first_layer(x, self.layers[0], signals.sums[0])
        for call in signals.forward_calls[training]:
            call()
        return signals.prediction

    def _onward(self, signals: Signals, training: bool) -> Iterator[Call]:
        """From the first layer's sums to the prediction."""
        for hidden, layer, sums in zip(signals.hidden, self.layers[1:], signals.sums[1:], strict=True):
            yield from hidden.forward(training)
            yield product(hidden.extended, layer, sums)
        yield from self.loss.predicting(signals.z, signals.prediction)

    def backward(
        self, x: Floats, targets: Floats, signals: Signals, gradients: Parts, sample_weights: Floats | None = None
    ) -> None:
        """After `forward`, fill `gradients` (shaped like `parts`) with input x error, summed over the batch."""
        delta = np.subtract(signals.prediction, targets, signals.delta)
        if sample_weights is not None:
            delta *= sample_weights[:, None]
        if signals.gradients is not gradients:
            signals.gradients, signals.backward_calls = gradients, list(self._back(signals, gradients))
        for call in signals.backward_calls:
            call()
        signals.times_first_delta(x.mT, signals.deltas[0], gradients.layers[0])

    def _back(self, signals: Signals, gradients: Parts) -> Iterator[Call]:
        """From the output layer's delta to the first layer's, with the gradients of all but that one."""
        for depth in range(len(signals.hidden), 0, -1):
            hidden, delta = signals.hidden[depth - 1], signals.deltas[depth]
            yield product(hidden.transposed, delta, gradients.layers[depth])
            yield product(delta, self.weights[depth].mT, hidden.error)
            yield from hidden.backward(gradients)

    def gradient(
        self, x: Floats, targets: Floats, signals: Signals, training: bool = False, update: int | None = None
    ) -> Floats:
        """(lanes, parameters): the mean loss's gradient, in a new array. `signals` keeps what the passes leave."""
        summed = np.zeros_like(self.parameters)
        with np.errstate(all="ignore"):  # a diverged lane is all NaN, and so is its gradient
            self.forward(x, signals, training, update)
            self.backward(x, targets, signals, self.architecture.split(summed))
            summed /= max(x.shape[-2], 1)
        signals.gradients, signals.backward_calls = None, []  # or they would keep the result alive
        return summed

    def passes(self, x: Floats, keep: bool = False) -> Iterator[tuple[slice, Signals]]:
        """Run any number of rows (from `with_ones`) forward, in pieces that fit the cache. `keep` is for Signals."""
        piece = max(SMALLEST_PIECE, CACHE_FLOATS // (self.lanes * max(self.sizes[1:])))
        for start in range(0, len(x), piece):
            rows = slice(start, min(start + piece, len(x)))
            signals = self.signals(rows.stop - start, keep)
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
        copy = Network.of(self.architecture, [self.activations[lane]], dtype)
        copy.parameters[0], copy.seeds[0] = self.parameters[lane], self.seeds[lane]
        return copy
