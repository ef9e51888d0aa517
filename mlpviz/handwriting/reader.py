"""Marks -> glyphs -> 28x28 inputs -> rows of digits. Photos and drawings share this way."""

from dataclasses import replace
from math import ceil, floor

import numpy as np

from mlpviz.handwriting.arrays import Box, Ink, Picture, Pixels
from mlpviz.handwriting.cells import form_glyphs, out_of_step, sorted_into
from mlpviz.handwriting.doubt import out_of_line
from mlpviz.handwriting.framing import Stages, framing_stages
from mlpviz.handwriting.glyphs import Glyph, find_glyphs
from mlpviz.handwriting.leftovers import left_out, nearest
from mlpviz.handwriting.marks import Mark, is_border, joined
from mlpviz.handwriting.model import classify
from mlpviz.handwriting.plausibility import is_mostly, is_shade, look_written
from mlpviz.handwriting.reading import Digit, Reading, Rows, as_bytes
from mlpviz.handwriting.rows import in_rows, levelled
from mlpviz.handwriting.steps import ALL_STEPS, Steps

SURE = 0.85  # the confidence from which an answer is called sure
MANY = 5
LEAST_LIKENESS = 0.15  # a glyph that is less likely than this to be one digit is left out
LEAST_IN_CELL = 0.04  # among cells that hold digits, a poor one is likelier than something else


def read_marks(picture: Picture, ink: Ink, marks: list[Mark], set_aside: list[Mark], steps: Steps) -> Reading:
    glyphs, written, marks = (_on_form if ink.cells and steps.separate else _on_paper)(ink, marks, steps)
    found = {
        glyph: digit
        for glyph, digit in zip(glyphs, _digits(glyphs, written, picture, ink, steps), strict=True)
        if digit.probabilities.sum() >= LEAST_IN_CELL  # with a step off, the network may no longer see a digit
    }
    rest = left_out(list(found), marks, set_aside, ink)
    rows = _in_order(found, rest, ink) if found else []
    refused = _framed((glyphs or rest)[0], ink, steps) if (glyphs or rest) and not rows else []
    boxes = [in_original(mark.box, picture, ink) for mark in rest]
    return Reading(rows, picture.pixels, picture.size, steps, boxes, as_bytes(ink.amount), refused)


def _on_paper(ink: Ink, marks: list[Mark], steps: Steps) -> tuple[list[Mark], list[bool], list[Mark]]:
    """The glyphs, whether each looks written, and the marks that they ought to account for."""
    doubted: set[Mark] = set()
    if steps.separate:
        marks = [mark for mark in marks if not is_shade(mark, ink)]
        found = find_glyphs(marks)
        found = levelled(found) if steps.slant else found
        glyphs, doubted = _likely(found), {glyph.mark for glyph in found if glyph.doubted}
    else:
        glyphs = [joined(marks)] if marks else []
    if is_mostly(glyphs, marks):
        return glyphs, _trusted(glyphs, doubted, ink), marks
    # Several shapes among much other ink are a photo of something else. One may be a digit on bad paper.
    return (glyphs, [False], marks) if len(glyphs) == 1 else ([], [], marks)


def _on_form(ink: Ink, marks: list[Mark], steps: Steps) -> tuple[list[Mark], list[bool], list[Mark]]:
    inside, outside = sorted_into(ink.cells, marks)
    outside = [mark for mark in outside if not is_border(mark, ink.amount.shape)]
    marks = [mark for part in (*inside.values(), outside) for mark in part]
    boxed, around = form_glyphs(ink.cells, inside, outside)
    if not boxed:
        return *_on_paper(ink, outside, steps)[:2], marks
    glyphs = _likely([glyph for glyphs in boxed for glyph in glyphs], LEAST_IN_CELL) + _likely(around)
    doubted = set(glyphs) if any(cell.clips for cell in inside) else out_of_step(boxed)
    return glyphs, _trusted(glyphs, doubted, ink), marks


def _trusted(glyphs: list[Mark], doubted: set[Mark], ink: Ink) -> list[bool]:
    return [looks and glyph not in doubted for glyph, looks in zip(glyphs, look_written(glyphs, ink), strict=True)]


def _likely(glyphs: list[Glyph], least: float = LEAST_LIKENESS) -> list[Mark]:
    return [glyph.mark for glyph in glyphs if glyph.likeness >= least]


def _digits(glyphs: list[Mark], written: list[bool], picture: Picture, ink: Ink, steps: Steps) -> list[Digit]:
    if not glyphs:
        return []
    stages = [_framed(glyph, ink, steps) for glyph in glyphs]
    answers = classify(np.array([inks[-1][1] for inks in stages]), steps.average)[:, :10]
    sure = (answers.max(axis=1) >= SURE) & written
    if len(glyphs) >= MANY and sure.mean() < 0.5:
        sure[:] = False  # among many doubtful shapes, a few resemble digits by chance
    return [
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


def _in_order(found: dict[Mark, Digit], rest: list[Mark], ink: Ink) -> Rows:
    """A row that ink was left out of may be another number."""
    glyphs, digits = list(found), list(found.values())
    boxes = np.array([glyph.box for glyph in glyphs])
    beside_rest, rows = {nearest(mark, boxes) for mark in rest}, []
    for row in in_rows(glyphs, ink.cells):
        doubted = out_of_line([glyphs[i] for i in row], [digits[i].digit for i in row], bool(ink.cells))
        doubted |= not beside_rest.isdisjoint(row)
        rows.append([replace(digits[i], sure=False) if d else digits[i] for i, d in zip(row, doubted, strict=True)])
    return rows


def in_original(box: Box, picture: Picture, ink: Ink) -> Box:
    height, width = ink.amount.shape
    for _ in range(picture.turns):
        box, height, width = (height - box[3], box[0], height - box[1], box[2]), width, height
    left, top, right, bottom = picture.region
    across, down = (right - left) / width, (bottom - top) / height
    edges = floor(box[0] * across), floor(box[1] * down), ceil(box[2] * across), ceil(box[3] * down)
    x0, y0, x1, y1 = np.clip(np.add(edges, (left, top) * 2), 0, picture.size * 2).tolist()
    return x0, y0, x1, y1


def _framed(glyph: Mark, ink: Ink, steps: Steps) -> Stages:
    if steps == ALL_STEPS:
        return glyph.stages  # made already, to judge it
    whole = glyph.upright if steps.crop else joined([Mark(0, 0, np.zeros_like(ink.amount)), glyph]).ink
    return framing_stages(whole, steps)


def _crop(glyph: Mark, picture: Picture, ink: Ink) -> Pixels:
    """A square of the picture around the glyph, as far as the picture reaches."""
    scale = picture.pixels.shape[1] / ink.amount.shape[1]
    x, y = (glyph.left + glyph.width / 2) * scale, (glyph.top + glyph.height / 2) * scale
    half = 0.65 * glyph.size * scale
    return picture.pixels[max(floor(y - half), 0) : ceil(y + half), max(floor(x - half), 0) : ceil(x + half)]
