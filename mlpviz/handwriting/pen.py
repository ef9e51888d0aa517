"""Strokes -> ink."""

from collections.abc import Sequence

import cv2
import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.arrays import Pixels

Strokes = list[Floats]  # each (points, 2) as x, y with y down
SUBPIXEL_BITS = 4


def draw_strokes(strokes: Sequence[Floats], size: tuple[int, int], pen: float) -> Pixels:
    """uint8 ink, bright on 0, on a sheet of (width, height)."""
    sheet = np.zeros(size[::-1], np.uint8)
    # Repeating the last point makes a tap, which has one point, leave a dot.
    lines = [np.rint(np.vstack([stroke, stroke[-1:]]) * 2**SUBPIXEL_BITS).astype(np.int32) for stroke in strokes]
    return cv2.polylines(sheet, lines, False, 255, max(1, round(pen)), cv2.LINE_AA, SUBPIXEL_BITS)


def fit_strokes(strokes: Sequence[Floats], side: float) -> Strokes:
    """Moved to the origin and scaled so that the longer side is `side`."""
    points = np.vstack(strokes)
    corner, scale = points.min(axis=0), side / max(float(np.ptp(points, axis=0).max()), 1e-6)
    return [(stroke - corner) * scale for stroke in strokes]


def glyph_ink(strokes: Sequence[Floats], pen_share: float, side: int = 72) -> Pixels:
    """float32 ink of one shape, drawn with a pen that is this share of the shape's size."""
    margin = int(pen_share * side) + 2
    placed = [stroke + margin for stroke in fit_strokes(strokes, side)]
    return draw_strokes(placed, (side + 2 * margin,) * 2, pen_share * side).astype(np.float32) / 255
