"""What hands, pens, forms and cameras do to a shape. Every class gets it alike, so that none of it is a clue."""

import cv2
import numpy as np
from numpy.random import Generator

from mlpviz.handwriting.arrays import EDGE, Pixels
from mlpviz.handwriting.framing import SIDE, trim
from mlpviz.handwriting.pen import Strokes, fit_strokes, glyph_ink
from mlpviz.handwriting.raster import padded

PHOTOGRAPHED_SHARE = 0.3  # of inked strokes


def rewritten(strokes: Strokes, rng: Generator) -> Strokes:
    """By a hand whose speed and direction drift, so that loops close early or not at all, and tails grow or shrink."""
    drifted = []
    for stroke in fit_strokes(strokes, 100):
        points = stroke @ (1, 1j)
        steps = np.diff(points)
        along = np.cumsum(np.abs(steps))
        waves = np.sin(along[:, None] * rng.uniform(0.01, 0.07, 3) + rng.uniform(0, 2 * np.pi, 3))
        gains = np.exp(waves @ (rng.normal(0, 0.09, 3) + 1j * rng.normal(0, 0.055, 3)))
        moved = np.concatenate([[0], np.cumsum(steps * gains)])
        moved += points.mean() - moved.mean()
        drifted.append(np.column_stack([moved.real, moved.imag]))
    return drifted


def hasty(strokes: Strokes, rng: Generator) -> Strokes:
    """With a pen that lands late, which leaves the loop of a 9, an 8 or a 0 open."""
    first, *rest = strokes
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(first, axis=0).T))])
    return [first[along >= rng.uniform(0, 0.12) * along[-1]], *rest]


def inked(strokes: Strokes, rng: Generator) -> Pixels:
    """Drawn with anything from a hairline to a marker, and now and then with a pen that skips."""
    ink = glyph_ink(strokes, pen_share=float(np.exp(rng.uniform(np.log(0.012), np.log(0.16)))))
    if rng.random() < 0.3:
        ink *= np.clip(0.9 + 0.35 * clouds(len(ink), int(rng.integers(5, 14)), rng), 0, 1)
    return photographed(ink, rng) if rng.random() < PHOTOGRAPHED_SHARE else ink


def reshaped(scan: Pixels, rng: Generator) -> Pixels:
    """Turned, widened and given another pen before framing, as a person's picture would be."""
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.normal(0, 8), 2)
    turn[:, 2] += SIDE
    large = cv2.warpAffine(scan, turn, (3 * SIDE, 3 * SIDE))
    large = cv2.resize(large, None, fx=float(np.exp(rng.normal(0, 0.15))), fy=1)
    return np.asarray(np.clip((large / large.max() - rng.uniform(0, 0.55)) * rng.uniform(2, 4), 0, 1))


def photographed(ink: Pixels, rng: Generator) -> Pixels:
    """As it is cut out of a photo: perhaps squeezed into a narrow cell, then small, soft and grainy."""
    ink = trim(ink)
    height = np.exp(rng.uniform(np.log(11), np.log(44))) * min(1, 1.5 * len(ink) / ink.shape[1])
    width = min(
        height * ink.shape[1] / len(ink), max(height * rng.uniform(0.6, 1.8), 0.7 * height * ink.shape[1] / len(ink))
    )
    small = padded(cv2.resize(ink, (max(round(width), 1), max(round(height), 1)), interpolation=cv2.INTER_AREA), 4)
    if height > 20 and rng.random() < 0.3:
        small = _by_wall(small, rng)
    small = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.3, min(0.45 + height / 40, 1.1)))
    small = small / small.max() + rng.uniform(0, 0.04) * rng.standard_normal(small.shape, np.float32)
    kept = cv2.dilate((small > EDGE).view(np.uint8), np.ones((3, 3), np.uint8))
    return np.asarray(np.maximum(small, 0) * kept, np.float32)


def clouds(side: int, cells: int, rng: Generator) -> Pixels:
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)


def _by_wall(ink: Pixels, rng: Generator) -> Pixels:
    """Erasing a wall that the digit touched either shaves the digit or leaves a stub of the wall on it."""
    turns = int(rng.integers(4))
    ink = np.rot90(ink, turns).copy()
    if len(ink) > 20:
        row = 4 + int(rng.integers(3))
        if rng.random() < 0.5:
            ink[row : row + int(rng.integers(1, 3))] *= rng.uniform(0, 0.5)
        else:
            start = max(int(ink[row].argmax()) - int(rng.integers(5)), 0)
            stub = ink[row - 1 : row + 1, start : start + int(rng.integers(3, 9))]
            np.maximum(stub, rng.uniform(0.4, 1) * ink.max(), out=stub)
    return np.ascontiguousarray(np.rot90(ink, -turns))
