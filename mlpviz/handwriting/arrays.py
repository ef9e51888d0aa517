"""Names for pictures and places in them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # OpenCV's signatures do not keep track of dtypes
Box = tuple[int, int, int, int]  # left, top, right, bottom; right and bottom are just outside

WORKING_SIDE = 1000
LARGEST_SIDE = 2000  # of a closer look at small writing
EDGE = 0.25  # a stroke ends where it fades to this share of the strongest ink


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # uint8, grey or RGB: `region`, at the size that is worked on
    size: tuple[int, int]  # of the upright original
    region: Box  # in the original's pixels
    turns: int = 0  # quarters that `pixels` has been turned by, anticlockwise, to make its writing upright


@dataclass(frozen=True, eq=False)
class Cell:
    """A box on a form."""

    corners: Pixels  # as x + iy, clockwise from the top left
    grid: int  # cells that share walls share this number
    clips: bool = False  # whether writing on its walls may have been erased with them

    @property
    def width(self) -> float:
        return float(abs(self.corners[1] - self.corners[0]))

    @property
    def height(self) -> float:
        return float(abs(self.corners[3] - self.corners[0]))


@dataclass(frozen=True)
class Ink:
    amount: Pixels  # float32, about 1 in the strongest strokes
    threshold: float = EDGE  # less than this is paper
    paper: Pixels | None = None  # RGB without the ink, where there is a photo
    cells: list[Cell] = field(default_factory=list)

    def turned(self, turns: int) -> "Ink":
        """By so many quarters, anticlockwise."""
        if not turns:
            return self
        right = self.amount.shape[1] - 1
        cells = [replace(cell, corners=np.roll(-1j * (cell.corners - right), -1)) for cell in self.cells]
        paper = None if self.paper is None else np.rot90(self.paper)
        return Ink(np.rot90(self.amount).copy(), self.threshold, paper, cells).turned(turns - 1)
