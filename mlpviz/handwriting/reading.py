"""What the reader answers, and the pictures that explain it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.arrays import Box, Pixels
from mlpviz.handwriting.framing import SIDE, ZOOM, Stages
from mlpviz.handwriting.model import pixel_evidence
from mlpviz.handwriting.raster import resized

if TYPE_CHECKING:
    from PIL.Image import Image

SQUARE, MARGIN = ZOOM * SIDE, 10  # of the pictures of the steps between the crop and the input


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
        *between, last = self.inks
        inks = [*((label, _in_square(ink)) for label, ink in between), last]
        return [("Crop", self.crop), *((label, (255 * ink.clip(0, 1)).astype(np.uint8)) for label, ink in inks)]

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
        return {"text": self.text, "digits": digits}


def evidence(digit: Digit) -> Floats:
    """28x28: positive where ink spoke for the answer, negative where it spoke against."""
    return pixel_evidence(digit.pixels, digit.digit)


def _in_square(ink: Pixels) -> Pixels:
    height, width = (max(1, round(side * SQUARE / (max(ink.shape) + 2 * MARGIN))) for side in ink.shape)
    square = np.zeros((SQUARE, SQUARE), np.float32)
    square[(SQUARE - height) // 2 :, (SQUARE - width) // 2 :][:height, :width] = resized(ink, width, height, True)
    return square


def _image(pixels: Pixels) -> "Image":
    from PIL.Image import fromarray  # a browser's own Python has no Pillow, and uses the arrays

    return fromarray(pixels)
