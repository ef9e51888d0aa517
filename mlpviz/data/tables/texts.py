"""Cells as NumPy strings, which take a quarter of the memory of Python's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Texts = NDArray[Any]


def texts(cells: list[str]) -> Texts:
    return np.array(cells, np.dtypes.StringDType())
