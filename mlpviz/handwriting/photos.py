"""A photo or a scan -> views of its ink -> the reading of the best."""

from dataclasses import dataclass, replace

import numpy as np

from mlpviz.handwriting.arrays import LARGEST_SIDE, WORKING_SIDE, Box, Ink, Picture
from mlpviz.handwriting.cells import sorted_into
from mlpviz.handwriting.glyphs import SHORTEST
from mlpviz.handwriting.ink import find_inks
from mlpviz.handwriting.marks import Mark, enclosing, find_marks, without_edges
from mlpviz.handwriting.pictures import Source, contents, open_picture
from mlpviz.handwriting.reader import in_original, read_marks
from mlpviz.handwriting.reading import Reading
from mlpviz.handwriting.second_look import form_region, seconded
from mlpviz.handwriting.steps import ALL_STEPS, Steps
from mlpviz.handwriting.turns import quarter_turns

COARSE, AMPLE = 24, 36  # writing lower than the first, in working pixels, is enlarged toward the second
CONVINCING = 0.75


@dataclass(frozen=True)
class View:
    picture: Picture
    ink: Ink
    marks: list[Mark]
    reading: Reading

    @property
    def merit(self) -> float:
        reading, is_form = self.reading, bool(self.ink.cells)
        if is_form and not reading.digits and not reading.left_out:
            return CONVINCING  # empty boxes, unless a broader view finds a marker's digit in them, and more than a 1
        # A 1 proves less than other digits: the band of a shadow is one, and so is a gap between fat strokes.
        is_page = is_form or len(reading.digits) > 20
        merits = [
            d.confidence * (1 if d.sure or is_page else 0.6) * (0.75 if d.digit == 1 else 1) for d in reading.digits
        ]
        return sum(merits) / (len(merits) + 0.01)


def read_digits(source: Source, steps: Steps = ALL_STEPS) -> Reading:
    """Reads a picture given as a path, bytes or a PIL image. Raises InputError if it cannot be opened."""
    data = contents(source)
    whole = open_picture(data)
    view = _best_view(whole, steps)
    reading = view.reading
    if steps.crop and (closer := _closer_look(view)):
        second = _best_view(open_picture(data, *closer), steps)
        if not view.ink.cells:
            reading = second.reading
        elif second.ink.cells and second.picture.turns == view.picture.turns:
            reading = seconded(reading, second.reading)
    return replace(reading, preview=whole.pixels)


def _best_view(picture: Picture, steps: Steps) -> View:
    """The view of the ink that reads best. A convincing first view saves the work of a second."""
    views = []
    for ink in find_inks(picture.pixels, steps):
        view = _view(picture, ink, steps)
        # On its side, a close-set row joins into one clear 1.
        is_plain = view.reading.sure and len(view.marks) <= 3 * len(view.reading.digits) + 3
        views.append(_upright(view, steps) if steps.slant and not is_plain else view)
        if views[-1].merit > CONVINCING:
            break
    return max(views, key=lambda view: view.merit)


def _view(picture: Picture, ink: Ink, steps: Steps) -> View:
    found, faint = find_marks(ink)
    marks = without_edges(found, ink.amount.shape) if steps.lines and not ink.cells else found
    kept = set(marks)
    set_aside = faint + [mark for mark in found if mark not in kept]
    return View(picture, ink, marks, read_marks(picture, ink, marks, set_aside, steps))


def _upright(view: View, steps: Steps) -> View:
    """Turned where that reads better. If two ways read alike, no digit is sure."""
    turns, *rivals = quarter_turns(_writing(view))
    if turns:
        picture = replace(view.picture, pixels=np.rot90(view.picture.pixels, turns), turns=turns)
        view = _view(picture, view.ink.turned(turns), steps)
    if not rivals:
        return view
    rows = [[replace(digit, sure=False) for digit in row] for row in view.reading.rows]
    return replace(view, reading=replace(view.reading, rows=rows))


def _writing(view: View) -> list[Mark]:
    """On a form, what is in its cells."""
    inside = sorted_into(view.ink.cells, view.marks)[0] if view.ink.cells else {}
    return [max(marks, key=lambda mark: mark.mass) for marks in inside.values()] or view.marks


def _closer_look(view: View) -> tuple[Box, int] | None:
    """Where the writing is, if it is too small to read well, and the length in pixels to give that region."""
    if view.ink.cells:
        return form_region(view.reading, max(view.ink.amount.shape) / max(view.picture.size))
    if not view.marks:
        return None
    sizes = [min(mark.size, 2 * min(mark.width, mark.height) + SHORTEST) for mark in view.marks]
    heights = [mark.height for mark in view.marks]
    usual = float(np.quantile(heights, 0.6, weights=sizes, method="inverted_cdf"))
    has_more = max(view.picture.size) > 1.5 * WORKING_SIDE
    if usual >= COARSE or not (has_more or len(view.marks) > 4):
        return None
    left, top, right, bottom = enclosing([mark.box for mark in view.marks if mark.size > 0.4 * usual])
    box = left - COARSE, top - COARSE, right + COARSE, bottom + COARSE
    region, length = in_original(box, view.picture, view.ink), max(right - left, bottom - top) + 2 * COARSE
    own = max(region[2] - region[0], region[3] - region[1])
    return region, round(min(max(length * AMPLE / usual, min(own, WORKING_SIDE)), 4 * own, LARGEST_SIDE))
