"""A residual connection (He et al. 2016): a[l] = a[l-1] + f(z[l]) / sqrt(hidden layers).

With that factor, all the branches together add about as much variance as one plain layer has, at any depth.
"""

import numpy as np

from mlpviz.core.arrays import Floats


def branch_scale(hidden_layers: int) -> float:
    return float(hidden_layers**-0.5)


class Skip:
    def __init__(self, earlier: Floats, hidden_layers: int) -> None:
        self.earlier = earlier
        self.scale = np.array(branch_scale(hidden_layers), earlier.dtype)

    def forward(self, branch: Floats, out: Floats) -> None:
        np.add(np.multiply(branch, self.scale, out), self.earlier, out)

    def backward(self, delta: Floats) -> None:
        """The branch's share. The error also goes straight on to the layer before, unchanged."""
        delta *= self.scale
