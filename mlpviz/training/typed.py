"""Weights and biases set by hand. Each is put in place at its epoch, and trains on from there."""

from typing import NamedTuple

import numpy as np

from mlpviz.core.network import Network
from mlpviz.errors import InputError
from mlpviz.training.feed import Feed


class Typed(NamedTuple):
    """An entry of the setting `typed_weights`. All count from 1, and source 0 is the bias."""

    epoch: float
    lane: int
    layer: int
    source: int
    unit: int
    value: float

    def fits(self, sizes: tuple[int, ...]) -> bool:
        return self.layer < len(sizes) and self.source <= sizes[self.layer - 1] and self.unit <= sizes[self.layer]

    def put(self, network: Network, place: int) -> None:
        layer, where = network.layers[self.layer - 1][place], (self.source - 1, self.unit - 1)  # the bias is last
        if not np.isnan(layer[where]):  # a lane that has diverged is out for good
            layer[where] = self.value


def check_typed_weights(feed: Feed) -> None:
    lanes = feed.experiment.lanes
    for typed in map(Typed._make, feed.experiment.typed_weights):
        if typed.lane > len(lanes):
            raise InputError(f"typed_weights names lane {typed.lane}, but the last is {len(lanes)}. Leave that out.")
        if not typed.fits(sizes := feed.sizes(lanes[typed.lane - 1])):
            raise InputError(
                f"typed_weights names a weight in layer {typed.layer}, from {typed.source} to {typed.unit}, which "
                f"lane {typed.lane} ({'-'.join(map(str, sizes))}) does not have. Leave that out."
            )
