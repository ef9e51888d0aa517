"""Whether a glyph is writing at all. Any branch or railing has the shape of a 1, so shape alone cannot tell."""

import numpy as np

from mlpviz.handwriting.arrays import EDGE, Ink, Pixels
from mlpviz.handwriting.marks import Mark, covered
from mlpviz.handwriting.raster import square, thickened

LEAST_EXPLAINED = 0.7  # share of all ink that is digits
MOST_CLUTTER = 0.1  # mean stray ink around a glyph, as a share of the glyph's own strength
MOST_UNEVEN, MOST_UNEVEN_AT_RIM = 0.7, 0.25  # range of the paper's colour around a glyph, as a share of its brightness


def is_mostly(glyphs: list[Mark], marks: list[Mark]) -> bool:
    """Whether the glyphs account for most of the ink."""
    return sum(glyph.mass for glyph in glyphs) >= LEAST_EXPLAINED * sum(mark.mass for mark in marks)


def look_written(glyphs: list[Mark], ink: Ink) -> list[bool]:
    """For each glyph: is it a pen's stroke on clean, even paper?"""
    stray = _stray_ink(ink, glyphs)
    return [
        glyph.is_stroke and _is_alone(glyph, stray) and _is_on_paper(glyph, ink) and not _juts_in(glyph, ink)
        for glyph in glyphs
    ]


def is_shade(mark: Mark, ink: Ink) -> bool:
    """What juts in from the side and is broad or barely above the grain, such as the dim end of a blank page."""
    return ink.paper is not None and _juts_in(mark, ink) and (ink.threshold > EDGE or not mark.is_stroke)


def _stray_ink(ink: Ink, glyphs: list[Mark]) -> Pixels:
    return np.asarray(ink.amount * ~thickened(covered(glyphs, ink.amount.shape), square(5)))


def _around(glyph: Mark, pixels: Pixels) -> Pixels:
    left, top, right, bottom = glyph.box
    margin = glyph.size // 2
    return pixels[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]


def _is_alone(glyph: Mark, stray: Pixels) -> bool:
    return bool(_around(glyph, stray).mean() < MOST_CLUTTER * glyph.ink.max())


def _juts_in(glyph: Mark, ink: Ink) -> bool:
    """The visible end of something that lies outside the picture, beside it."""
    width = ink.amount.shape[1]
    sides = [glyph.ink[:, column] for column, at_rim in ((0, glyph.left == 0), (-1, glyph.box[2] == width)) if at_rim]
    return glyph.width < width / 3 and any(np.mean(side > ink.threshold) > 0.6 for side in sides)


def _is_on_paper(glyph: Mark, ink: Ink) -> bool:
    if ink.paper is None:
        return True
    every = 1 + glyph.size // 20
    colours = np.sort(_around(glyph, ink.paper)[::every, ::every].reshape(-1, 3), axis=0, kind="stable")
    low, high = colours[[len(colours) // 10, -1 - len(colours) // 10]]
    left, top, right, bottom = glyph.box
    # The dark end of a gradient looks like a stroke where the picture's edge hides its other side.
    at_rim = min(left, top, ink.amount.shape[1] - right, ink.amount.shape[0] - bottom) <= 0
    return bool((high - low).max() < (MOST_UNEVEN_AT_RIM if at_rim else MOST_UNEVEN) * max(high.max(), 80))
