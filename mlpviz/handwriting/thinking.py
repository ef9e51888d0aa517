"""What goes on in the shipped network for one input: which units are on, and what each responds to."""

import numpy as np

from mlpviz.core.arrays import Floats, Integers
from mlpviz.core.network import Signals, with_ones
from mlpviz.handwriting.model import shipped_network


class Thought:
    def __init__(self, pixels: Floats) -> None:
        network = shipped_network()
        signals = Signals(network, 1)
        self.outputs: Floats = network.forward(with_ones(pixels.reshape(1, -1)), signals)[0, 0]
        self.a: list[Floats] = [pixels.ravel(), *(hidden.a[0, 0] for hidden in signals.hidden)]  # a[0] = x
        self._weights = [weights[0] for weights in network.weights]

    def slope(self, layer: int, mix: Floats) -> Floats:
        """The slope at each pixel of z[layer] @ mix. Layer 1 is the first hidden one."""
        for depth in range(layer - 1, 0, -1):
            mix = (self._weights[depth] @ mix) * (self.a[depth] > 0)  # a ReLU unit passes it on only while it is on
        return np.asarray(self._weights[0] @ mix)

    def looks_for(self, layer: int, unit: int) -> Floats:
        """In the first layer a unit's weights. Further in, the weights that it has in effect for this input."""
        return self.slope(layer, (np.arange(len(self.a[layer])) == unit).astype(np.float32))

    def strongest_inputs(self, layer: int, units: Integers, count: int) -> tuple[Integers, Floats]:
        """Each (count, units): the units of the layer before that add most to these, and what each adds."""
        added = self.a[layer - 1][:, None] * self._weights[layer - 1][:, units]
        sources = np.argpartition(-added, count, axis=0)[:count]
        return sources, np.take_along_axis(added, sources, axis=0)
