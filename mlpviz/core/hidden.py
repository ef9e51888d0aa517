"""One hidden layer's way from its weighted sums to its output, and back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from mlpviz.core.activations import Activation
from mlpviz.core.architecture import Architecture, Parts
from mlpviz.core.arrays import Floats
from mlpviz.core.buffers import Buffers
from mlpviz.core.calls import SMALL, Call
from mlpviz.core.dropout import Dropout
from mlpviz.core.normalisation import Norm
from mlpviz.core.skip import Skip


class Hidden(ABC):
    """One layer's values for one batch, each (lanes, batch, units). Every view is made once: slicing is slow."""

    sum: Floats  # a[l-1] @ W + b
    z: Floats  # what the activation takes
    response: Floats  # f(z)
    a: Floats  # what the next layer takes
    extended: Floats  # a, and the constant input
    transposed: Floats
    error: Floats  # where the next layer puts the error that it sends back
    delta: Floats  # dL/dsum, so that gradient = input x error in every kind of layer

    def _group(self, activations: Sequence[Activation], z: Floats, response: Floats, slope: Floats) -> None:
        """Neighbouring lanes with one activation share its calls."""
        self._lanes = []
        self._applying: list[Call] = []
        self._sloping: list[Call] = []
        for f, neighbours in groupby(range(len(activations)), activations.__getitem__):
            indices = list(neighbours)
            lanes, (apply, differentiate) = slice(indices[0], indices[-1] + 1), f.write()
            self._lanes.append((f, lanes))
            self._applying.append(partial(apply, z[lanes], response[lanes]))
            self._sloping.append(partial(differentiate, z[lanes], response[lanes], slope[lanes]))

    def stuck_shares(self) -> Floats:
        """For each lane, the share of saturated or dead units."""
        return np.concatenate([f.stuck_share(self.z[lanes], self.response[lanes]) for f, lanes in self._lanes])

    @abstractmethod
    def forward(self, training: bool) -> Iterator[Call]:
        """From `sum` to `extended`."""

    @abstractmethod
    def backward(self, gradients: Parts) -> Iterator[Call]:
        """From `error` to `delta`."""


class Plain(Hidden):
    """a = f(z). Unless z is kept, a overwrites it."""

    def __init__(self, activations: Sequence[Activation], buffers: Buffers, depth: int, units: int, keep_z: bool):
        self.extended = buffers.by_row(f"a{depth % 2}", units + 1)
        self.a, self.transposed = self.extended[..., :-1], self.extended.swapaxes(1, 2)
        # NumPy's fast loops need contiguous buffers, so all have room for the constant input. But one small lane
        # does without, and copies a: only then can its products take the quick way of `calls.product`.
        copies = buffers.lanes == 1 and units > 1 and 1 < buffers.batch <= SMALL // units
        width = units if copies else units + 1
        response = buffers.by_row("response", width) if copies else self.extended
        z = buffers.by_row("z", width) if keep_z else response
        self._delta, self._slope = buffers.by_row("delta", width), buffers.by_row("slope", width)
        self.sum = self.z = z[..., :units]
        self.response = response[..., :units]
        self.error = self.delta = self._delta[..., :units]
        self.extended[..., -1] = 1
        self._extend = partial(self.a.__setitem__, ..., response) if copies else partial(response[..., -1].fill, 1)
        self._group(activations, z, response, self._slope)

    def forward(self, training: bool) -> Iterator[Call]:
        yield from self._applying
        yield self._extend

    def backward(self, gradients: Parts) -> Iterator[Call]:
        yield from self._sloping
        yield partial(np.multiply, self._delta, self._slope, self._delta)


class Block(Hidden):
    """Normalise, apply f, drop out, add the layer before: those of the four that the architecture has."""

    def __init__(
        self,
        plan: Architecture,
        activations: Sequence[Activation],
        parts: Parts,
        buffers: Buffers,
        before: Sequence["Block"],
        dropout: Dropout | None,
    ) -> None:
        self.depth, self.dropout = len(before), dropout
        units = plan.hidden[self.depth]
        self.norm = Norm(plan.norm, parts, self.depth, buffers) if parts.gains else None
        self.skip = Skip(before[-1].a, len(plan.hidden)) if plan.skips(self.depth) else None
        self.extended = buffers.by_unit(f"a{self.depth % 2}", units + 1)
        self.extended[..., -1] = 1
        self.a, self.transposed = self.extended[..., :-1], self.extended.swapaxes(1, 2)
        self.sum, self.error, self.delta = (buffers.by_unit(name, units) for name in ("sum", "error", "delta"))
        self.z = buffers.by_unit("z", units) if self.norm else self.sum
        self.response = buffers.by_unit("response", units) if self.skip or dropout else self.a
        self.bypassed: Floats | None = None  # the next layer's error, if its skip brings that straight here
        if self.skip:
            before[-1].bypassed = self.error
        self._group(activations, self.z, self.response, self.delta)

    def forward(self, training: bool) -> Iterator[Call]:
        if self.norm:
            yield partial(self.norm.forward, self.sum, self.z, training)
        yield from self._applying
        if self.dropout:
            yield partial(self.dropout.forward, self.depth, self.response, self.a)
        if self.skip:
            yield partial(self.skip.forward, self.a if self.dropout else self.response, self.a)

    def backward(self, gradients: Parts) -> Iterator[Call]:
        if self.bypassed is not None:
            yield partial(np.add, self.error, self.bypassed, self.error)
        yield from self._sloping
        yield partial(np.multiply, self.delta, self.error, self.delta)
        if self.skip:
            yield partial(self.skip.backward, self.delta)
        if self.dropout:
            yield partial(self.dropout.backward, self.depth, self.delta)
        if self.norm:
            yield partial(self.norm.backward, self.delta, gradients)
