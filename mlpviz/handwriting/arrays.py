"""Names for pictures and places in them."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Pixels = NDArray[Any]  # OpenCV's signatures do not keep track of dtypes
Box = tuple[int, int, int, int]  # left, top, right, bottom; right and bottom are just outside

WORKING_SIDE = 1000
EDGE = 0.25  # a stroke ends where it fades to this share of the strongest ink


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # uint8, grey or RGB: `region`, at most WORKING_SIDE pixels long
    size: tuple[int, int]  # of the upright original
    region: Box  # in the original's pixels


@dataclass(frozen=True)
class Ink:
    amount: Pixels  # float32, about 1 in the strongest strokes
    threshold: float = EDGE  # less than this is paper
    paper: Pixels | None = None  # RGB without the ink, where there is a photo
