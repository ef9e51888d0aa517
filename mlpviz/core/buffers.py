"""Room for a batch's values. It is made once, because allocating costs as much as a small network's arithmetic."""

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.core.arrays import Floats


class Buffers:
    """Each is (lanes, batch, units). Unless they are to `keep` their values, layers share those of one name."""

    def __init__(self, lanes: int, batch: int, dtype: DTypeLike, keep: bool) -> None:
        self.lanes, self.batch, self.dtype, self.keep = lanes, batch, dtype, keep
        self._shared: dict[tuple[str, int], Floats] = {}

    def by_row(self, name: str, units: int) -> Floats:
        return self._take(name, units, (self.lanes, self.batch, units))

    def by_unit(self, name: str, units: int) -> Floats:
        """Stored unit by unit, so that scaling a row or a unit is a long loop, which NumPy is fast at."""
        return self._take(name, units, (self.lanes, units, self.batch)).swapaxes(1, 2)

    def _take(self, name: str, units: int, shape: tuple[int, int, int]) -> Floats:
        if self.keep or (name, units) not in self._shared:
            self._shared[name, units] = np.zeros(shape, self.dtype)
        return self._shared[name, units]
