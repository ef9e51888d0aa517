"""Strokes on the pad -> ink -> a reading. It needs NumPy alone, and so runs in a browser."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlpviz.errors import InputError
from mlpviz.handwriting.arrays import WORKING_SIDE, Ink, Picture
from mlpviz.handwriting.marks import find_marks
from mlpviz.handwriting.pen import Strokes, draw_strokes
from mlpviz.handwriting.reader import read_marks
from mlpviz.handwriting.reading import Reading
from mlpviz.handwriting.steps import ALL_STEPS, Steps

PAD_SIZE, PAD_PEN = (640, 280), 12
FINE_PEN = 5.4  # what is read: finer than the pad's, to keep small loops open and close neighbours apart
FARTHEST_POINT = 100_000
LONGEST_LINE = 300_000  # working pixels; the time that inking takes grows with the length


def read_strokes(strokes: Sequence[Sequence[Sequence[float]]], steps: Steps = ALL_STEPS) -> Reading:
    """Reads a drawing: a list of strokes, each a list of (x, y) in the pad's pixels, with y down."""
    lines = _checked(strokes)
    points = np.vstack([*lines, np.zeros((1, 2))])
    left, top = np.floor(points.min(axis=0)).astype(int).tolist()
    right, bottom = np.maximum(np.ceil(points.max(axis=0)), PAD_SIZE).astype(int).tolist()
    scale = min(1, WORKING_SIDE / max(right - left, bottom - top))
    sheet = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
    lines = [(line - (left, top)) * scale for line in lines]
    if sum(np.hypot(*np.diff(line, axis=0).T).sum() for line in lines) > LONGEST_LINE:
        raise InputError("The drawing has too much ink to read. Clear it, and write less at a time.")
    ink = Ink(draw_strokes(lines, sheet, FINE_PEN * scale) / np.float32(255))
    picture = Picture(255 - draw_strokes(lines, sheet, PAD_PEN * scale), (right, bottom), (left, top, right, bottom))
    reading = read_marks(picture, ink, *find_marks(ink), steps)
    width, height = max(1, round(right * scale)), max(1, round(bottom * scale))
    return replace(reading, preview=picture.pixels[-height:, -width:])


def _checked(strokes: Sequence[Sequence[Sequence[float]]]) -> Strokes:
    problem = InputError(f"A drawing is a list of strokes, each a list of (x, y) within ±{FARTHEST_POINT:,}.")
    try:
        lines = [np.array(stroke, float) for stroke in strokes if len(stroke)]
    except (TypeError, ValueError, OverflowError) as error:
        raise problem from error
    if not all(line.shape[1:] == (2,) and np.all(np.abs(line) <= FARTHEST_POINT) for line in lines):
        raise problem
    return list(lines)
