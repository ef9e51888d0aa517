"""Marks -> glyphs -> 28x28 inputs -> rows of digits. Photos and drawings share this way."""

from math import ceil, floor

import numpy as np

from mlpviz.handwriting.arrays import Box, Ink, Picture, Pixels
from mlpviz.handwriting.framing import Stages, framing_stages
from mlpviz.handwriting.glyphs import find_glyphs, in_rows
from mlpviz.handwriting.marks import Mark, joined
from mlpviz.handwriting.model import classify
from mlpviz.handwriting.plausibility import is_mostly, look_written
from mlpviz.handwriting.reading import Digit, Rows
from mlpviz.handwriting.steps import ALL_STEPS, Steps

SURE = 0.8  # the confidence from which an answer is called sure
MANY = 5
LEAST_LIKENESS = 0.15  # a glyph that is less likely than this to be one digit is left out


def read_marks(picture: Picture, ink: Ink, marks: list[Mark], steps: Steps) -> Rows:
    if not marks:
        return []
    if steps.separate:
        glyphs = [glyph.mark for glyph in find_glyphs(marks) if glyph.likeness >= LEAST_LIKENESS]
    else:
        glyphs = [joined(marks)]
    written = look_written(glyphs, marks, ink)
    # Several shapes of which none looks written are a photo of something else. One may be a digit on bad paper.
    if not glyphs or (len(glyphs) > 1 and not any(written) and not is_mostly(glyphs, marks)):
        return []
    stages = [_framed(glyph, ink, steps) for glyph in glyphs]
    answers = classify(np.array([inks[-1][1] for inks in stages]), steps.average)[:, :10]
    sure = (answers.max(axis=1) >= SURE) & written
    if len(glyphs) >= MANY and sure.mean() < 0.5:
        sure[:] = False  # among many doubtful shapes, a few resemble digits by chance
    digits = [
        Digit(
            digit=int(answer.argmax()),
            confidence=float(answer.max()),
            sure=bool(is_sure),
            box=in_original(glyph.box, picture, ink),
            probabilities=answer,
            pixels=inks[-1][1],
            crop=_crop(glyph, picture, ink),
            inks=inks,
        )
        for glyph, inks, answer, is_sure in zip(glyphs, stages, answers, sure, strict=True)
    ]
    return [[digits[index] for index in row] for row in in_rows(glyphs)]


def in_original(box: Box, picture: Picture, ink: Ink) -> Box:
    left, top, right, bottom = picture.region
    across, down = (right - left) / ink.amount.shape[1], (bottom - top) / ink.amount.shape[0]
    edges = floor(box[0] * across), floor(box[1] * down), ceil(box[2] * across), ceil(box[3] * down)
    x0, y0, x1, y1 = np.clip(np.add(edges, (left, top) * 2), 0, picture.size * 2).tolist()
    return x0, y0, x1, y1


def _framed(glyph: Mark, ink: Ink, steps: Steps) -> Stages:
    if steps == ALL_STEPS:
        return glyph.stages  # made already, to judge it
    return framing_stages(
        glyph.ink if steps.crop else joined([Mark(0, 0, np.zeros_like(ink.amount)), glyph]).ink, steps
    )


def _crop(glyph: Mark, picture: Picture, ink: Ink) -> Pixels:
    """A square of the picture around the glyph, as far as the picture reaches."""
    scale = picture.pixels.shape[1] / ink.amount.shape[1]
    x, y = (glyph.left + glyph.width / 2) * scale, (glyph.top + glyph.height / 2) * scale
    half = 0.65 * glyph.size * scale
    return picture.pixels[max(floor(y - half), 0) : ceil(y + half), max(floor(x - half), 0) : ceil(x + half)]
