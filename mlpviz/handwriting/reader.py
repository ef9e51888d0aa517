"""Picture or strokes -> ink -> marks -> glyphs -> 28x28 inputs -> a reading."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np
from PIL import Image

from mlpviz.errors import InputError
from mlpviz.handwriting.arrays import Box, Pixels
from mlpviz.handwriting.framing import framing_stages
from mlpviz.handwriting.glyphs import find_glyphs, in_rows
from mlpviz.handwriting.ink import Ink, find_inks
from mlpviz.handwriting.marks import Mark, enclosing, find_marks, joined, without_edges
from mlpviz.handwriting.model import classify
from mlpviz.handwriting.pen import Strokes, draw_strokes
from mlpviz.handwriting.pictures import WORKING_SIDE, Picture, Source, contents, open_picture
from mlpviz.handwriting.plausibility import is_mostly, look_written
from mlpviz.handwriting.reading import Digit, Reading, Rows
from mlpviz.handwriting.steps import ALL_STEPS, Steps

SURE = 0.8  # the confidence from which an answer is called sure
MANY = 5
LEAST_LIKENESS = 0.15  # a glyph that is less likely than this to be one digit is left out
COARSE = 28  # writing lower than this, in working pixels, gets a closer look if the original has more
PAD_SIZE, PAD_PEN = (640, 280), 12
FARTHEST_POINT = 100_000


def read_digits(source: Source, steps: Steps = ALL_STEPS) -> Reading:
    """Reads a picture given as a path, bytes or a PIL image. Raises InputError if it cannot be opened."""
    data = contents(source)
    whole = open_picture(data)
    ink, marks, rows = _best_view(whole, steps)
    if steps.crop and (region := _closer_region(whole, ink, marks)):
        *_, rows = _best_view(open_picture(data, region), steps)
    return Reading(rows, whole.rgb, whole.size)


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
    x, y = round(-left * scale), round(-top * scale)
    on_pad = preview.crop((x, y, x + max(1, round(right * scale)), y + max(1, round(bottom * scale))))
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


def _best_view(picture: Picture, steps: Steps) -> tuple[Ink, list[Mark], Rows]:
    """The view of the ink that reads best. A convincing first view saves the work of a second."""
    views = []
    for ink in find_inks(np.asarray(picture.rgb), steps):
        marks = without_edges(find_marks(ink), ink.amount.shape) if steps.lines else find_marks(ink)
        rows = _read(picture, ink, marks, steps)
        digits = [digit for row in rows for digit in row]
        # A 1 proves less than other digits: the band of a shadow is one, and so is a gap between fat strokes.
        merits = [d.confidence * (1 if d.sure else 0.6) * (0.75 if d.digit == 1 else 1) for d in digits]
        views.append((sum(merits) / (len(merits) + 0.01), (ink, marks, rows)))
        if views[-1][0] > 0.75:
            break
    return max(views, key=lambda view: view[0])[1]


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


def _read(picture: Picture, ink: Ink, marks: list[Mark], steps: Steps) -> Rows:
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
    stages = [framing_stages(glyph.ink if steps.crop else _uncropped(glyph, ink), steps) for glyph in glyphs]
    answers = classify(np.array([inks[-1][1] for inks in stages]), steps.average)[:, :10]
    sure = (answers.max(axis=1) >= SURE) & written
    if len(glyphs) >= MANY and sure.mean() < 0.5:
        sure[:] = False  # among many doubtful shapes, a few resemble digits by chance
    digits = [
        Digit(
            digit=int(answer.argmax()),
            confidence=float(answer.max()),
            sure=bool(is_sure),
            box=_in_original(glyph.box, picture, ink),
            probabilities=answer,
            pixels=inks[-1][1],
            crop=_crop(glyph, picture, ink),
            inks=inks,
        )
        for glyph, inks, answer, is_sure in zip(glyphs, stages, answers, sure, strict=True)
    ]
    return [[digits[index] for index in row] for row in in_rows(glyphs)]


def _uncropped(glyph: Mark, ink: Ink) -> Pixels:
    return joined([Mark(0, 0, np.zeros_like(ink.amount)), glyph]).ink


def _crop(glyph: Mark, picture: Picture, ink: Ink) -> Image.Image:
    """A square of the picture around the glyph, as far as the picture reaches."""
    scale = picture.rgb.width / ink.amount.shape[1]
    centre = np.array([glyph.left + glyph.width / 2, glyph.top + glyph.height / 2]) * scale
    half = 0.65 * glyph.size * scale
    left, top = np.maximum(np.floor(centre - half), 0).tolist()
    right, bottom = np.minimum(np.ceil(centre + half), picture.rgb.size).tolist()
    return picture.rgb.crop((left, top, right, bottom))
