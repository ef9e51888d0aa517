"""One hidden layer's way from its weighted sums to its output, and back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from mlpviz.core.activations import Activation
from mlpviz.core.architecture import Architecture, Parts
from mlpviz.core.arrays import Floats
from mlpviz.core.buffers import Buffers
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
        self._lanes, self._applying, self._sloping = [], [], []
        for f, neighbours in groupby(range(len(activations)), activations.__getitem__):
            indices = list(neighbours)
            lanes, (apply, differentiate) = slice(indices[0], indices[-1] + 1), f.write()
            self._lanes.append((f, lanes))
            self._applying.append((apply, z[lanes], response[lanes]))
            self._sloping.append((differentiate, z[lanes], response[lanes], slope[lanes]))

    def stuck_shares(self) -> Floats:
        """For each lane, the share of saturated or dead units."""
        return np.concatenate([f.stuck_share(self.z[lanes], self.response[lanes]) for f, lanes in self._lanes])

    @abstractmethod
    def forward(self, training: bool) -> Floats:
        """From `sum` to `extended`, which it returns."""

    @abstractmethod
    def backward(self, gradients: Parts) -> Floats:
        """From `error` to `delta`, which it returns."""


class Plain(Hidden):
    """a = f(z). Unless z is kept, a overwrites it."""

    def __init__(self, activations: Sequence[Activation], buffers: Buffers, depth: int, units: int, keep_z: bool):
        # Room for the constant input keeps all buffers contiguous, which NumPy's fast loops need.
        self.extended, self._delta, self._slope = (
            buffers.by_row(name, units + 1) for name in (f"a{depth % 2}", "delta", "slope")
        )
        z = buffers.by_row("z", units + 1) if keep_z else self.extended
        self.sum = self.z = z[..., :-1]
        self.response = self.a = self.extended[..., :-1]
        self.error = self.delta = self._delta[..., :-1]
        self._constant, self.transposed = self.extended[..., -1], self.extended.swapaxes(1, 2)
        self._group(activations, z, self.extended, self._slope)

    def forward(self, training: bool) -> Floats:
        for apply, z, a in self._applying:
            apply(z, a)
        self._constant.fill(1)
        return self.extended

    def backward(self, gradients: Parts) -> Floats:
        for differentiate, z, a, slope in self._sloping:
            differentiate(z, a, slope)
        self._delta *= self._slope
        return self.delta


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

    def forward(self, training: bool) -> Floats:
        if self.norm:
            self.norm.forward(self.sum, self.z, training)
        for apply, z, response in self._applying:
            apply(z, response)
        branch = self.dropout.forward(self.depth, self.response, self.a) if self.dropout else self.response
        if self.skip:
            self.skip.forward(branch, self.a)
        return self.extended

    def backward(self, gradients: Parts) -> Floats:
        if self.bypassed is not None:
            self.error += self.bypassed
        for differentiate, z, response, slope in self._sloping:
            differentiate(z, response, slope)
        self.delta *= self.error
        if self.skip:
            self.skip.backward(self.delta)
        if self.dropout:
            self.dropout.backward(self.depth, self.delta)
        if self.norm:
            self.norm.backward(self.delta, gradients)
        return self.delta
