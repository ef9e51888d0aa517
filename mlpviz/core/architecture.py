"""What lanes must share to train as one array, and where each of a lane's numbers lies in that array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mlpviz.core.arrays import Floats
from mlpviz.core.losses import Loss

NORMS = {"none": 0, "batch": 4, "layer": 2}  # with the numbers that each stores for a hidden unit


def parameter_count(sizes: Sequence[int]) -> int:
    """Of weights and biases."""
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(sizes))


def split_layers(flat: Floats, sizes: Sequence[int]) -> list[Floats]:
    """Views of (lanes, parameters) as one (lanes, fan_in + 1, fan_out) array a layer."""
    layers, end = [], 0
    for fan_in, fan_out in pairwise(sizes):
        start, end = end, end + (fan_in + 1) * fan_out
        layers.append(flat[:, start:end].reshape(len(flat), fan_in + 1, fan_out))
    return layers


class Parts(NamedTuple):
    """Views of one array, in its order. All but `layers` are (lanes, 1, units) for each hidden layer, or empty."""

    layers: list[Floats]
    gains: list[Floats]
    shifts: list[Floats]
    means: list[Floats]  # batch normalisation's running statistics, which are saved with the rest but not learned
    variances: list[Floats]


@dataclass(frozen=True)
class Architecture:
    sizes: tuple[int, ...]  # inputs, each hidden layer's units, outputs
    loss: Loss
    norm: str = "none"
    skip: bool = False
    dropout: float = 0

    @property
    def hidden(self) -> tuple[int, ...]:
        return self.sizes[1:-1]

    @cached_property
    def plain(self) -> bool:
        """Whether each hidden layer is just a = f(z)."""
        extras = self.norm != "none" or self.dropout or any(map(self.skips, range(len(self.hidden))))
        return not (self.hidden and extras)

    def skips(self, depth: int) -> bool:
        """Whether a hidden layer, counted from 0, adds the one before it to its own output."""
        return self.skip and 0 < depth < len(self.hidden) and self.sizes[depth] == self.sizes[depth + 1]

    @property
    def learned(self) -> int:
        """How many of a lane's numbers gradient descent moves. They come first."""
        return parameter_count(self.sizes) + min(NORMS[self.norm], 2) * sum(self.hidden)

    @property
    def stored(self) -> int:
        return parameter_count(self.sizes) + NORMS[self.norm] * sum(self.hidden)

    def split(self, flat: Floats) -> Parts:
        """Views of (lanes, stored)."""
        parts, end = Parts(split_layers(flat, self.sizes), [], [], [], []), parameter_count(self.sizes)
        for views in parts[1 : 1 + NORMS[self.norm]]:
            for units in self.hidden:
                start, end = end, end + units
                views.append(flat[:, None, start:end])
        return parts
