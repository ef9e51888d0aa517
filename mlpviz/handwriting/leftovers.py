"""The ink that no digit accounts for. An answer that leaves any out may lack a digit, a point or a sign."""

import numpy as np

from mlpviz.handwriting.arrays import Ink, Pixels
from mlpviz.handwriting.marks import Mark, covered, is_border

DUST = 0.3  # of the writing's height: in a photo, a smaller mark counts only where a point or a comma would stand
MOST_SHOWN = 200


def left_out(glyphs: list[Mark], marks: list[Mark], set_aside: list[Mark], ink: Ink) -> list[Mark]:
    """The marks that are mostly outside the glyphs, and those `set_aside` that could be digits. Heaviest first."""
    read, whole = covered(glyphs, ink.amount.shape), set(glyphs)
    rest = [m for m in marks if m not in whole and m.ink[~read[m.place]].sum() > 0.3 * m.mass]
    if (rest or set_aside) and ink.paper is not None:  # on the pad there is no dust
        height = float(np.median([glyph.height for glyph in glyphs])) if glyphs else 0.1 * min(ink.amount.shape)
        boxes = np.array([glyph.box for glyph in glyphs]).reshape(-1, 4)
        rest = [mark for mark in rest if mark.size > DUST * height or _is_point(mark, boxes, glyphs)]
        alike = [mark for mark in set_aside if height / 2 < mark.height < 2 * height and mark.is_stroke]
        rest += [mark for mark in alike if not is_border(mark, read.shape) or _goes_on(mark, boxes, height)]
    return sorted(rest, key=lambda mark: -mark.mass)[:MOST_SHOWN]


def nearest(mark: Mark, boxes: Pixels) -> int:
    """The index of the box that is nearest to the mark. One beside it counts as nearer than one above."""
    return int(_distances(mark, boxes).argmin())


def _distances(mark: Mark, boxes: Pixels) -> Pixels:
    return np.asarray(np.maximum(np.maximum(boxes[:, :2] - mark.box[2:], mark.box[:2] - boxes[:, 2:]), 0) @ (1, 3))


def _goes_on(mark: Mark, boxes: Pixels, height: float) -> bool:
    """Whether a scrap at the picture's edge stands where a row's next digit would."""
    return len(boxes) > 1 and mark.height < 1.3 * height and bool(_distances(mark, boxes).min() < 0.7 * height)


def _is_point(mark: Mark, boxes: Pixels, glyphs: list[Mark]) -> bool:
    """Whether it is a full dot of the pen, level with a digit and just before it, or under it as in a question mark."""
    left, top, right, bottom = boxes.T
    x, y, height = mark.left + mark.width / 2, mark.top + mark.height / 2, bottom - top
    before = (
        (x < left + 0.1 * height) & (x > left - 0.8 * height) & (y > top + 0.3 * height) & (y < bottom + 0.2 * height)
    )
    under = (x > left) & (x < right) & (y > bottom) & (y < bottom + 0.45 * height) & (len(boxes) > 1)
    return any(mark.mass > 0.5 * glyphs[i].pen ** 2 * glyphs[i].ink.max() for i in np.flatnonzero(before | under))
