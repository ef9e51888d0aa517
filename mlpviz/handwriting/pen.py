"""Strokes -> ink."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.arrays import Pixels

Strokes = list[Floats]  # each (points, 2) as x, y with y down
LONGEST_PIECE = 8  # pixels; each piece of a line is inked within a square, most of which a long one would leave blank
BATCH_PIXELS = 200_000
BLEED = 1.9  # pixels that a pen has beyond its share, as ink spreads


def draw_strokes(strokes: Sequence[Floats], size: tuple[int, int], pen: float) -> Pixels:
    """uint8 ink, bright on 0, on a sheet of (width, height). The pen is round, and at least a pixel wide."""
    width, height = size
    reach = max(pen, 1) / 2 + 0.5  # the ink fades out over the last pixel
    starts, moves = _pieces(strokes)
    corners = np.floor(np.minimum(starts, starts + moves) - reach).astype(np.intp) + 1
    side = ceil(np.abs(moves).max(initial=0) + 2 * reach)
    shown = ((corners > -side) & (corners < size)).all(axis=1)
    starts, moves, corners = (
        (starts - corners)[shown].astype(np.float32),
        moves[shown].astype(np.float32),
        corners[shown],
    )

    # The pieces lie along the last axis, which is the one that NumPy runs through quickly.
    sheet = np.zeros((height + 2 * side, width + 2 * side), np.uint8)
    y, x = np.indices((side, side, 1), sparse=True)[:2]
    places, square = (corners + side) @ (1, sheet.shape[1]), y * sheet.shape[1] + x
    count = 1 + BATCH_PIXELS // side**2
    for first in range(0, len(places), count):
        batch = slice(first, first + count)
        (left, top), (right, down) = starts[batch].T, moves[batch].T
        distance = _distance(x.astype(np.float32) - left, y.astype(np.float32) - top, right.copy(), down.copy())
        near = distance < reach
        cover = (255 * np.minimum(reach - distance[near], 1) + 0.5).astype(np.uint8)
        np.maximum.at(sheet.ravel(), (square + places[batch])[near], cover)
    return sheet[side:-side, side:-side].copy()


def _pieces(strokes: Sequence[Floats]) -> tuple[Floats, Floats]:
    """The start of each short straight piece, and the way to its end. A tap is one piece of no length."""
    lines = [stroke if len(stroke) > 1 else np.repeat(stroke, 2, axis=0) for stroke in strokes]
    starts, ends = (np.vstack([np.empty((0, 2)), *(line[part] for line in lines)]) for part in np.s_[:-1, 1:])
    counts = 1 + (np.abs(ends - starts).max(axis=1) // LONGEST_PIECE).astype(np.intp)
    moves = np.repeat((ends - starts) / counts[:, None], counts, axis=0)
    earlier = np.arange(len(moves)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(starts, counts, axis=0) + earlier[:, None] * moves, moves


def _distance(x: Floats, y: Floats, right: Floats, down: Floats) -> Floats:
    """From (x, y) to the straight piece between the origin and (right, down)."""
    squared = np.maximum(right * right + down * down, 1e-12)
    along = np.clip(x * (right / squared) + y * (down / squared), 0, 1)
    return np.asarray(np.sqrt((x - along * right) ** 2 + (y - along * down) ** 2))


def fit_strokes(strokes: Sequence[Floats], side: float) -> Strokes:
    """Moved to the origin and scaled so that the longer side is `side`."""
    points = np.vstack(strokes)
    corner, scale = points.min(axis=0), side / max(float(np.ptp(points, axis=0).max()), 1e-6)
    return [(stroke - corner) * scale for stroke in strokes]


def glyph_ink(strokes: Sequence[Floats], pen_share: float, side: int = 72) -> Pixels:
    """float32 ink of one shape, drawn with a pen that is this share of the shape's size."""
    margin = int(pen_share * side) + 2
    placed = [stroke + margin for stroke in fit_strokes(strokes, side)]
    return draw_strokes(placed, (side + 2 * margin,) * 2, pen_share * side + BLEED).astype(np.float32) / 255
