"""A photo or a scan -> views of its ink -> the reading of the best."""

from mlpviz.handwriting.arrays import WORKING_SIDE, Box, Ink, Picture
from mlpviz.handwriting.ink import find_inks
from mlpviz.handwriting.marks import Mark, enclosing, find_marks, without_edges
from mlpviz.handwriting.pictures import Source, contents, open_picture
from mlpviz.handwriting.reader import in_original, read_marks
from mlpviz.handwriting.reading import Reading, Rows
from mlpviz.handwriting.steps import ALL_STEPS, Steps

COARSE = 28  # writing lower than this, in working pixels, gets a closer look if the original has more


def read_digits(source: Source, steps: Steps = ALL_STEPS) -> Reading:
    """Reads a picture given as a path, bytes or a PIL image. Raises InputError if it cannot be opened."""
    data = contents(source)
    whole = open_picture(data)
    ink, marks, rows = _best_view(whole, steps)
    if steps.crop and (region := _closer_region(whole, ink, marks)):
        *_, rows = _best_view(open_picture(data, region), steps)
    return Reading(rows, whole.pixels, whole.size)


def _best_view(picture: Picture, steps: Steps) -> tuple[Ink, list[Mark], Rows]:
    """The view of the ink that reads best. A convincing first view saves the work of a second."""
    views = []
    for ink in find_inks(picture.pixels, steps):
        marks = without_edges(find_marks(ink), ink.amount.shape) if steps.lines else find_marks(ink)
        rows = read_marks(picture, ink, marks, steps)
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
    return in_original((left - COARSE, top - COARSE, right + COARSE, bottom + COARSE), picture, ink)
