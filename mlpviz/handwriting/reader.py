"""Picture or strokes -> ink -> marks -> glyphs -> 28x28 inputs -> a reading."""

from collections.abc import Sequence
from math import ceil, floor

import cv2
import numpy as np
from PIL import Image

from mlpviz.errors import InputError
from mlpviz.handwriting.arrays import Box, Pixels
from mlpviz.handwriting.framing import framing_stages, stroke_width
from mlpviz.handwriting.glyphs import find_glyphs, in_rows
from mlpviz.handwriting.ink import Ink, find_ink
from mlpviz.handwriting.marks import Mark, enclosing, find_marks, joined, without_edges
from mlpviz.handwriting.model import classify
from mlpviz.handwriting.pen import Strokes, draw_strokes
from mlpviz.handwriting.pictures import WORKING_SIDE, Picture, Source, contents, open_picture
from mlpviz.handwriting.reading import Digit, Reading
from mlpviz.handwriting.steps import ALL_STEPS, Steps

SURE = 0.8  # the confidence from which an answer is called sure
LEAST_LIKENESS = 0.15  # a glyph that is less likely than this to be one digit is left out
LEAST_EXPLAINED = 0.6  # where less of the ink than this is digits, the picture shows something else
MOST_CLUTTER = 0.12  # mean ink on the paper around a sure digit
FATTEST_PEN = 0.3  # of a sure digit's size
COARSE = 28  # writing lower than this, in working pixels, gets a closer look if the original has more
PAD_SIZE, PAD_PEN = (640, 280), 12
FARTHEST_POINT = 100_000


def read_digits(source: Source, steps: Steps = ALL_STEPS) -> Reading:
    """Reads a picture given as a path, bytes or a PIL image. Raises InputError if it cannot be opened."""
    data = contents(source)
    whole = picture = open_picture(data)
    ink, marks = _marks_in(whole, steps)
    if steps.crop and (region := _closer_region(whole, ink, marks)):
        picture = open_picture(data, region)
        ink, marks = _marks_in(picture, steps)
    return Reading(_read(picture, ink, marks, steps), whole.rgb, whole.size)


def read_strokes(strokes: Sequence[Sequence[Sequence[float]]], steps: Steps = ALL_STEPS) -> Reading:
    """Reads a drawing: a list of strokes, each a list of (x, y) in the pad's pixels, with y down."""
    lines = _checked(strokes)
    points = np.vstack([*lines, np.zeros((1, 2))])
    left, top = np.floor(points.min(axis=0)).astype(int).tolist()
    right, bottom = np.maximum(np.ceil(points.max(axis=0)), PAD_SIZE).astype(int).tolist()
    scale = min(1, WORKING_SIDE / max(right - left, bottom - top))
    sheet = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
    lines = [(line - (left, top)) * scale for line in lines]
    preview = Image.fromarray(255 - draw_strokes(lines, sheet, PAD_PEN * scale)).convert("RGB")
    # A finer pen than the pad's keeps small loops open and close neighbours apart.
    ink = Ink(draw_strokes(lines, sheet, PAD_PEN * scale / 3).astype(np.float32) / 255)
    picture = Picture(preview, (right, bottom), (left, top, right, bottom))
    rows = _read(picture, ink, find_marks(ink), steps)
    on_pad = preview.crop((round(-left * scale), round(-top * scale), sheet[0] + (left < 0), sheet[1] + (top < 0)))
    return Reading(rows, on_pad, picture.size)


def _checked(strokes: Sequence[Sequence[Sequence[float]]]) -> Strokes:
    problem = InputError(f"A drawing is a list of strokes, each a list of (x, y) within ±{FARTHEST_POINT:,}.")
    try:
        lines = [np.array(stroke, float) for stroke in strokes if len(stroke)]
    except (TypeError, ValueError, OverflowError) as error:
        raise problem from error
    if not all(line.shape[1:] == (2,) and np.all(np.abs(line) <= FARTHEST_POINT) for line in lines):
        raise problem
    return list(lines)


def _marks_in(picture: Picture, steps: Steps) -> tuple[Ink, list[Mark]]:
    ink = find_ink(np.asarray(picture.rgb), steps)
    marks = find_marks(ink)
    return ink, without_edges(marks, ink.amount.shape) if steps.lines else marks


def _closer_region(picture: Picture, ink: Ink, marks: list[Mark]) -> Box | None:
    """Where the writing is, if shrinking the picture has left too little of it."""
    if not marks or max(picture.size) < 1.5 * WORKING_SIDE:
        return None
    tallest = max(mark.height for mark in marks)
    left, top, right, bottom = enclosing([mark.box for mark in marks if mark.size > 0.4 * tallest])
    if tallest >= COARSE or max(right - left, bottom - top) > WORKING_SIDE / 2:
        return None
    return _in_original((left - COARSE, top - COARSE, right + COARSE, bottom + COARSE), picture, ink)


def _in_original(box: Box, picture: Picture, ink: Ink) -> Box:
    left, top, right, bottom = picture.region
    across, down = (right - left) / ink.amount.shape[1], (bottom - top) / ink.amount.shape[0]
    edges = floor(box[0] * across), floor(box[1] * down), ceil(box[2] * across), ceil(box[3] * down)
    x0, y0, x1, y1 = np.clip(np.add(edges, (left, top) * 2), 0, picture.size * 2).tolist()
    return x0, y0, x1, y1


def _read(picture: Picture, ink: Ink, marks: list[Mark], steps: Steps) -> list[list[Digit]]:
    if not marks:
        return []
    if steps.separate:
        glyphs = [glyph.mark for glyph in find_glyphs(marks) if glyph.likeness >= LEAST_LIKENESS]
    else:
        glyphs = [joined(marks)]
    if not glyphs:
        return []
    is_writing = sum(glyph.mass for glyph in glyphs) >= LEAST_EXPLAINED * sum(mark.mass for mark in marks)
    stages = [framing_stages(glyph.ink if steps.crop else _uncropped(glyph, ink), steps) for glyph in glyphs]
    answers = classify(np.array([inks[-1][1] for inks in stages]), steps.average)[:, :10]
    paper = _paper(ink, glyphs)
    digits = [
        Digit(
            digit=int(answer.argmax()),
            confidence=float(answer.max()),
            sure=bool(answer.max() >= SURE and is_writing and _looks_written(glyph, paper)),
            box=_in_original(glyph.box, picture, ink),
            probabilities=answer,
            pixels=inks[-1][1],
            crop=_crop(glyph, picture, ink),
            inks=inks,
        )
        for glyph, inks, answer in zip(glyphs, stages, answers, strict=True)
    ]
    if not is_writing and not any(digit.confidence >= SURE for digit in digits):
        return []
    return [[digits[index] for index in row] for row in in_rows(glyphs)]


def _uncropped(glyph: Mark, ink: Ink) -> Pixels:
    return joined([Mark(0, 0, np.zeros_like(ink.amount)), glyph]).ink


def _paper(ink: Ink, glyphs: list[Mark]) -> Pixels:
    """The ink that is not part of a digit or of its soft edge."""
    written = np.zeros(ink.amount.shape, np.uint8)
    for glyph in glyphs:
        written[glyph.top :, glyph.left :][: glyph.height, : glyph.width] |= glyph.ink > 0
    return np.asarray(ink.amount * (1 - cv2.dilate(written, np.ones((5, 5), np.uint8))))


def _looks_written(glyph: Mark, paper: Pixels) -> bool:
    """A stroke on clean paper. Any branch or railing in a photo is shaped like a 1, but has more around it."""
    left, top, right, bottom = glyph.box
    margin = glyph.size // 2
    around = paper[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
    strength = float(glyph.ink.max())
    return around.mean() < MOST_CLUTTER * strength and stroke_width(glyph.ink / strength) < FATTEST_PEN * glyph.size


def _crop(glyph: Mark, picture: Picture, ink: Ink) -> Image.Image:
    """A square of the picture around the glyph, as far as the picture reaches."""
    scale = picture.rgb.width / ink.amount.shape[1]
    centre = np.array([glyph.left + glyph.width / 2, glyph.top + glyph.height / 2]) * scale
    half = 0.65 * glyph.size * scale
    left, top = np.maximum(np.floor(centre - half), 0).tolist()
    right, bottom = np.minimum(np.ceil(centre + half), picture.rgb.size).tolist()
    return picture.rgb.crop((left, top, right, bottom))
