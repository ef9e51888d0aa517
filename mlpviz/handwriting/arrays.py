"""Names for pictures and places in them."""

from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]  # OpenCV's signatures do not keep track of dtypes
Box = tuple[int, int, int, int]  # left, top, right, bottom; right and bottom are just outside
