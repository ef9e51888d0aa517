"""What the reader answers, and the pictures that explain it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.arrays import Box, Pixels
from mlpviz.handwriting.model import pixel_evidence

SURE_COLOUR, UNSURE_COLOUR = "#0072b2", "#d55e00"
SMALLEST_PREVIEW = 280


@dataclass(frozen=True, eq=False)
class Digit:
    digit: int
    confidence: float
    sure: bool
    box: Box  # in the upright original's pixels
    probabilities: Floats = field(repr=False)  # of 0 to 9; what they lack of 1 is that of "not one digit"
    pixels: Floats = field(repr=False)  # the network's input
    crop: Image.Image = field(repr=False)
    inks: list[tuple[str, Pixels]] = field(repr=False)

    @cached_property
    def stages(self) -> list[tuple[str, Image.Image]]:
        """Labelled square pictures, from the crop to the input."""
        inks = [(label, Image.fromarray((255 * ink.clip(0, 1)).astype(np.uint8))) for label, ink in self.inks]
        squares = [(label, ImageOps.pad(ImageOps.expand(ink, 10), (84, 84))) for label, ink in inks[:-1]]
        return [("Crop", self.crop), *squares, inks[-1]]


Rows = list[list[Digit]]


@dataclass(frozen=True, eq=False)
class Reading:
    rows: Rows
    picture: Image.Image = field(repr=False)  # an upright RGB preview
    size: tuple[int, int]  # of the upright original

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


def draw_boxes(reading: Reading) -> Image.Image:
    """The preview, with a box and the answer at each digit. A doubtful one has a question mark."""
    picture = reading.picture.copy()
    if max(picture.size) < SMALLEST_PREVIEW:
        zoom = -(-SMALLEST_PREVIEW // max(picture.size))
        picture = picture.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST)
    draw, scale, line = ImageDraw.Draw(picture), max(picture.size) / max(reading.size), 2 + max(picture.size) // 800
    for digit in reading.digits:
        left, top, right, bottom = (edge * scale for edge in digit.box)
        left, top = max(left - 2 * line, 0), max(top - 2 * line, 0)
        right, bottom = min(right + 2 * line, picture.width), min(bottom + 2 * line, picture.height)
        colour, label = (SURE_COLOUR, f"{digit.digit}") if digit.sure else (UNSURE_COLOUR, f"{digit.digit}?")
        height = round(min(max(0.35 * (bottom - top), 14), 20 + max(picture.size) / 40))
        font, tag_top = ImageFont.load_default(height), max(top - height, 0)
        tag_width = draw.textlength(label, font) + height / 2
        draw.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), outline=colour, width=line)
        draw.rectangle((left, tag_top, left + tag_width, tag_top + height), fill=colour)
        draw.text((left + tag_width / 2, tag_top + height / 2), label, "white", font, anchor="mm")
    return picture
