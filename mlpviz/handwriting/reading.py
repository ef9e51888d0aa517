"""What the reader answers, and the pictures that explain it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.arrays import Box, Pixels
from mlpviz.handwriting.doubt import is_safe_together
from mlpviz.handwriting.framing import SIDE, ZOOM, Stages
from mlpviz.handwriting.model import pixel_evidence
from mlpviz.handwriting.raster import resized, square, thickened
from mlpviz.handwriting.steps import Steps

if TYPE_CHECKING:
    from PIL.Image import Image

SQUARE, MARGIN = ZOOM * SIDE, 10  # of the pictures of the steps between the crop and the input
OVERVIEW = 340  # at most, the longer side of the picture of all the ink


@dataclass(frozen=True, eq=False)
class Digit:
    digit: int
    confidence: float
    sure: bool
    box: Box  # in the upright original's pixels
    probabilities: Floats = field(repr=False)  # of 0 to 9; what they lack of 1 is that of "not one digit"
    pixels: Floats = field(repr=False)  # the network's input
    crop: Pixels = field(repr=False)
    inks: Stages = field(repr=False)

    @cached_property
    def stage_arrays(self) -> Stages:
        """Labelled uint8 pictures, grey or RGB, from the crop to the input."""
        return [("Crop", self.crop), *_shown(self.inks)]

    @cached_property
    def stages(self) -> list[tuple[str, "Image"]]:
        """`stage_arrays` as PIL images."""
        (label, crop), *inks = ((label, _image(pixels)) for label, pixels in self.stage_arrays)
        return [(label, crop.convert("RGB")), *inks]


Rows = list[list[Digit]]


@dataclass(frozen=True, eq=False)
class Reading:
    rows: Rows
    preview: Pixels = field(repr=False)  # upright uint8, grey or RGB
    size: tuple[int, int]  # of the upright original
    steps: Steps
    left_out: list[Box]  # ink that is in no digit, the heaviest first
    ink: Pixels = field(repr=False)  # uint8: all that was taken for ink
    refused: Stages = field(repr=False)  # where there is no digit: how the heaviest ink looked to the network

    @property
    def sure(self) -> bool:
        """Whether there are digits that are sure, each and together. They never are where ink was left out."""
        digits = self.digits
        return bool(digits) and all(d.sure for d in digits) and is_safe_together([d.confidence for d in digits])

    @cached_property
    def stage_arrays(self) -> Stages:
        """Labelled uint8 pictures of what was taken for ink, and of what became of it if no digit did."""
        # The strongest pixel of each square, as their mean would hide a hairline.
        step = -(-max(self.ink.shape) // OVERVIEW)
        overview = thickened(self.ink, square(step))[::step, ::step]
        return [("Taken for ink", np.ascontiguousarray(overview)), *_shown(self.refused)]

    @cached_property
    def picture(self) -> "Image":
        """`preview` as an RGB PIL image."""
        return _image(self.preview).convert("RGB")

    @property
    def digits(self) -> list[Digit]:
        return [digit for row in self.rows for digit in row]

    @property
    def text(self) -> str:
        return "\n".join("".join(str(digit.digit) for digit in row) for row in self.rows)

    def as_json(self) -> dict[str, Any]:
        digits = [
            {"digit": d.digit, "confidence": round(d.confidence, 4), "sure": d.sure, "box": list(d.box)}
            for d in self.digits
        ]
        return {"text": self.text, "sure": self.sure, "digits": digits, "left_out": [list(b) for b in self.left_out]}


def evidence(digit: Digit) -> Floats:
    """28x28: positive where ink spoke for the answer, negative where it spoke against."""
    return pixel_evidence(digit.pixels, digit.digit)


def _shown(inks: Stages) -> Stages:
    return [
        (label, as_bytes(ink if index == len(inks) else _in_square(ink))) for index, (label, ink) in enumerate(inks, 1)
    ]


def as_bytes(ink: Pixels) -> Pixels:
    return np.asarray(255 * ink.clip(0, 1), np.uint8)


def _in_square(ink: Pixels) -> Pixels:
    height, width = (max(1, round(side * SQUARE / (max(ink.shape) + 2 * MARGIN))) for side in ink.shape)
    canvas = np.zeros((SQUARE, SQUARE), np.float32)
    canvas[(SQUARE - height) // 2 :, (SQUARE - width) // 2 :][:height, :width] = resized(ink, width, height, True)
    return canvas


def _image(pixels: Pixels) -> "Image":
    from PIL.Image import fromarray  # a browser's own Python has no Pillow, and uses the arrays

    return fromarray(pixels)
