"""Ink -> marks: the connected pieces of ink, without dust and without the picture's own edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlpviz.handwriting.arrays import Box, Ink, Pixels
from mlpviz.handwriting.framing import Stages, framing_stages, inked_part, stroke_width
from mlpviz.handwriting.pieces import connected_pieces
from mlpviz.handwriting.raster import square, thickened

MOST_DIGITS = 1500
MOST_MARKS = 2400  # enough to hold that many digits with their loose parts, and to tell when there are more
MOST_FAINT = 40
FATTEST_PEN = 0.27  # of a mark's size
RIM = 0.09  # of the picture's shorter side
STRONG = 0.42  # a mark that never gets this dark is a smudge, or shows through from the back


@dataclass(frozen=True, eq=False)
class Mark:
    """Some ink, alone in its box."""

    left: int
    top: int
    ink: Pixels
    levelled: Pixels | None = None  # the ink turned upright, where its row runs steeply

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])

    @property
    def height(self) -> int:
        return int(self.ink.shape[0])

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    @property
    def box(self) -> Box:
        return self.left, self.top, self.left + self.width, self.top + self.height

    @property
    def place(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.top + self.height, self.left : self.left + self.width]

    @property
    def upright(self) -> Pixels:
        return self.ink if self.levelled is None else self.levelled

    @cached_property
    def pen(self) -> float:
        return stroke_width(self.ink / self.ink.max())

    @property
    def is_stroke(self) -> bool:
        """Rather than a patch."""
        return self.pen < FATTEST_PEN * self.size

    @cached_property
    def mass(self) -> float:
        return float(self.ink.sum())

    @cached_property
    def stages(self) -> Stages:
        return framing_stages(self.upright)

    @cached_property
    def points(self) -> Pixels:
        """A sample of its pixels as x + iy, for measuring gaps."""
        y, x = np.nonzero(self.ink > 0.2 * self.ink.max())
        every = 1 + len(x) // 200
        return np.asarray(x[::every] + self.left + 1j * (y[::every] + self.top), np.complex64)

    def gap(self, other: "Mark") -> float:
        return float(np.abs(self.points[:, None] - other.points).min())


def trimmed(ink: Pixels, left: int = 0, top: int = 0) -> Mark | None:
    part = inked_part(ink)
    return Mark(left + part[1].start, top + part[0].start, ink[part]) if part else None


def joined(marks: list[Mark]) -> Mark:
    left, top, right, bottom = enclosing([mark.box for mark in marks])
    ink = np.zeros((bottom - top, right - left), np.float32)
    for mark in marks:
        place = ink[mark.top - top :, mark.left - left :][: mark.height, : mark.width]
        np.maximum(place, mark.ink, out=place)
    return Mark(left, top, ink)


def covered(marks: list[Mark], shape: tuple[int, ...]) -> Pixels:
    mask = np.zeros(shape, bool)
    for mark in marks:
        mask[mark.place] |= mark.ink > 0
    return mask


def enclosing(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def find_marks(ink: Ink) -> tuple[list[Mark], list[Mark]]:
    """The marks to read, and the largest of those that are too faint for that."""
    labels, boxes = connected_pieces(ink.amount > ink.threshold)
    strong = np.bincount(labels[ink.amount > max(STRONG, 1.3 * ink.threshold)], minlength=len(boxes) + 1)[1:]
    heights = (boxes[:, 3] - boxes[:, 1]) * (strong == 0)

    def first(merits: Pixels, most: int) -> list[Mark]:
        marks = []
        for index in np.argsort(-merits, kind="stable")[: min(most, int(np.count_nonzero(merits)))].tolist():
            left, top, right, bottom = boxes[index].tolist()
            place = np.s_[top:bottom, left:right]
            # One more pixel all round keeps the soft edge of the stroke.
            marks.append(Mark(left, top, ink.amount[place] * thickened(labels[place] == index + 1, square(3))))
        return marks

    return first(strong, MOST_MARKS), first(heights, MOST_FAINT)


def without_edges(marks: list[Mark], shape: tuple[int, ...]) -> list[Mark]:
    """Drops what lies along the picture's rim: scraps of a box, the edge of the sheet, a dark corner."""
    height, width = shape

    def is_sliver(mark: Mark) -> bool:
        left, top, right, bottom = mark.box
        return (
            min(left, top, width - right, height - bottom) <= 1 and min(mark.width, mark.height) < RIM * min(shape) / 4
        )

    inner = [mark for mark in marks if not _on_rim(mark, shape)]
    if not inner:
        return [mark for mark in marks if not is_sliver(mark)]
    _, top, _, bottom = enclosing([mark.box for mark in inner])
    # With no margin, a 1 or the top of a 5 lies along the rim too; and so may a small digit in a corner.
    if bottom - top > 0.92 * height or max(mark.mass for mark in inner) < 0.02 * max(mark.mass for mark in marks):
        return marks
    body = max(inner, key=lambda mark: mark.mass)
    kept = set(inner)
    if len(inner) >= 5:  # a page that is written to its margin
        usual = np.median([mark.height for mark in inner])
        kept |= {mark for mark in marks if mark.size < 1.6 * usual and not is_sliver(mark)}
    return [mark for mark in marks if mark in kept or _could_belong(mark, body)]


def _on_rim(mark: Mark, shape: tuple[int, ...]) -> bool:
    (height, width), rim = shape, RIM * min(shape)
    if min(mark.left, mark.top, width - mark.box[2], height - mark.box[3]) >= rim / 2:
        return False
    x, y = mark.points.real, mark.points.imag
    inset = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
    return bool(inset.min() < rim / 2 and np.quantile(inset, 0.95) < rim)


def is_border(mark: Mark, shape: tuple[int, ...]) -> bool:
    """On the rim, and either cut off by the picture's edge or too long for writing."""
    margin = min(mark.left, mark.top, shape[1] - mark.box[2], shape[0] - mark.box[3])
    return _on_rim(mark, shape) and (margin <= 0.02 * min(shape) or mark.size > 0.6 * min(shape))


def _could_belong(mark: Mark, body: Mark) -> bool:
    is_loose_top = mark.width > mark.height and mark.width < 1.3 * body.size and mark.gap(body) < 0.12 * body.size
    is_neighbour = 0.7 < mark.height / body.height < 1.3 and mark.width > 0.25 * mark.height
    return is_loose_top or is_neighbour
