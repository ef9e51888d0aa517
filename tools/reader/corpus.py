"""What the shipped reader learns from: MNIST, recorded pen strokes, and shapes of our own, all framed alike."""

import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from mlpviz.core.arrays import Integers
from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.framing import SIDE, frame, trim
from mlpviz.handwriting.model import NOT_A_DIGIT, SEVERAL_DIGITS
from mlpviz.handwriting.pen import Strokes
from mlpviz.handwriting.shapes import DIGIT_FORMS, OTHER_FORMS, OUTLINES, scribble, shape, vary
from tools.reader.wear import clouds, hasty, inked, photographed, reshaped, rewritten

Sample = tuple[Pixels, int]  # ink of any size, and its class
PENS_PER_RECORDING = 10
# Generated pictures for each MNIST picture.
FORMS_SHARE, OTHERS_SHARE, SEVERAL_SHARE = 0.8, 0.3, 0.18
OUTLINES_SHARE, LETTERS_SHARE, SIDEWAYS_SHARE = 0.12, 0.08, 0.06
LETTERS = "ACEFHKMNPRTVWXcekmnrwx"  # those that nobody's digits resemble
NO_DIGIT_SIDEWAYS = (2, 3, 5, 8)  # a 0 on its side is still a 0, and a 4, 6, 7 or 9 may pass for another digit


@dataclass(frozen=True)
class Recording:
    label: int
    writer: str
    strokes: Strokes


def load_recordings(path: Path) -> list[Recording]:
    with gzip.open(path, "rt") as lines:
        rows = map(json.loads, lines)
        return [Recording(r["label"], r["writer"], [np.array(s, float) for s in r["strokes"]]) for r in rows]


def framed(samples: Iterable[Sample]) -> tuple[Pixels, Integers]:
    inputs, labels = zip(*((frame(ink), label) for ink, label in samples), strict=True)
    return np.array(inputs, np.float32), np.array(labels)


def training_samples(scans: Sequence[Sample], recordings: Sequence[Recording], rng: Generator) -> Iterator[Sample]:
    yield from scans
    for ink, label in scans:
        yield reshaped(ink, rng), label
        yield photographed(reshaped(ink, rng), rng), label
    for recording in recordings:
        for copy in range(PENS_PER_RECORDING):
            strokes = hasty(recording.strokes, rng) if copy % 3 == 1 else recording.strokes
            strokes = rewritten(strokes, rng) if copy % 2 else strokes
            yield inked(vary(strokes, rng, amount=copy / PENS_PER_RECORDING), rng), recording.label
    for index in range(int(FORMS_SHARE * len(scans))):
        yield _written(index % 10, rng), index % 10
    for _ in range(int(OTHERS_SHARE * len(scans))):
        yield _not_a_digit(rng), NOT_A_DIGIT
    outlines = [form for forms in OUTLINES.values() for form in forms]
    for index in range(int(OUTLINES_SHARE * len(scans))):
        yield inked(shape(outlines[index % len(outlines)], rng, unsteadiness=0.8), rng), NOT_A_DIGIT
    for index in range(int(LETTERS_SHARE * len(scans))):
        yield _printed(LETTERS[index % len(LETTERS)], rng), NOT_A_DIGIT
    lying = [ink for ink, label in scans if label in NO_DIGIT_SIDEWAYS]
    for index in range(int(SIDEWAYS_SHARE * len(scans))):
        ink = lying[rng.integers(len(lying))] if index % 2 else _written(int(rng.choice(NO_DIGIT_SIDEWAYS)), rng)
        yield np.rot90(ink, int(rng.choice([1, 3]))), NOT_A_DIGIT
    for _ in range(int(SEVERAL_SHARE * len(scans))):
        count = 2 if rng.random() < 0.8 else 3
        if rng.random() < 0.5:
            glyphs = [scans[index][0] for index in rng.integers(len(scans), size=count)]
        else:
            glyphs = [_written(int(digit), rng) for digit in rng.integers(10, size=count)]
        ink = _side_by_side(glyphs, rng)
        yield photographed(ink, rng) if rng.random() < 0.2 else ink, SEVERAL_DIGITS


def _printed(letter: str, rng: Generator) -> Pixels:
    sheet = Image.new("L", (SIDE, SIDE))
    ImageDraw.Draw(sheet).text((SIDE / 2, SIDE / 2), letter, 255, ImageFont.load_default(24), anchor="mm")
    ink = reshaped(np.asarray(sheet, np.float32) / 255, rng)
    return photographed(ink, rng) if rng.random() < 0.5 else ink


def _written(digit: int, rng: Generator) -> Pixels:
    forms = DIGIT_FORMS[digit]
    strokes = shape(forms[rng.integers(len(forms))], rng)
    return inked(rewritten(strokes, rng) if rng.random() < 0.4 else strokes, rng)


def _not_a_digit(rng: Generator) -> Pixels:
    kind = rng.random()
    if kind < 0.4:
        return inked(scribble(rng), rng)
    if kind < 0.75:  # forms are filled in with crosses, so those come oftener
        form = OTHER_FORMS[rng.integers(len(OTHER_FORMS)) if kind < 0.7 else 0]
        return inked(shape(form, rng, unsteadiness=0.7), rng)
    if kind < 0.88:  # patches, as the dark parts of a photo make them
        patches = clouds(64, int(rng.integers(4, 16)), rng) + 0.4 * clouds(64, 24, rng)
        return np.asarray(np.clip(patches - np.quantile(patches, rng.uniform(0.3, 0.7)), 0, 1), np.float32)
    solid = np.zeros((64, 64), np.float32)
    corners = rng.uniform(0, 64, (rng.integers(6, 30), 2)).astype(np.int32)
    cv2.fillConvexPoly(solid, cv2.convexHull(corners), 1)
    solid[: rng.integers(1, 64)] *= rng.uniform(0.5, 1)
    return np.ones((64, rng.integers(40, 100)), np.float32) if kind > 0.98 else solid


def _side_by_side(glyphs: list[Pixels], rng: Generator) -> Pixels:
    """Neighbours that touch or nearly do."""
    sheet, left = np.zeros((60, 400), np.float32), 10
    for glyph in map(trim, glyphs):
        height, top = int(rng.integers(40, 51)), int(rng.integers(8))
        width = min(max(round(glyph.shape[1] * height / glyph.shape[0]), 2), 60)
        place = sheet[top : top + height, left : left + width]
        np.maximum(place, cv2.resize(glyph, (width, height), interpolation=cv2.INTER_AREA), out=place)
        left += max(width + int(rng.integers(-5, 12)), 16)
    return sheet
