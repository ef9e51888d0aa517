"""Boxes that stand apart are printed alike, so the clear ones show what to look for where writing hides a wall."""

from dataclasses import replace

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.grids import Grid
from mlpviz.handwriting.raster import square, thickened
from mlpviz.handwriting.walls import WHOLE, Wall, measured, sampled

ALIKE = 0.08  # the most that two boxes' sides differ by


def find_twins(mask: Pixels, grid: Grid, known: list[Grid]) -> Grid | None:
    """The copies of a `known` box in one piece of ink, if they are more than its own `grid` has."""
    rows = [row for row in known if len(row.across) == 2 and row.height + 2 < len(mask) < 2.5 * row.height]
    if not rows:
        return None
    boxes = np.array([cell for row in rows for cell in row.cells])
    unlike = _differences(boxes, boxes)
    usual = int(np.minimum(unlike, ALIKE).sum(axis=1).argmin())
    outline = boxes[usual] - complex(boxes[usual].real.min(), boxes[usual].imag.min())
    found = np.count_nonzero(_differences(np.reshape(grid.cells, (-1, 4)), outline[None]) < 1.5 * ALIKE)
    has_room = len(mask) > outline.imag.max() + 2 and mask.shape[1] > (found + 1) * outline.real.max() + 2
    if not has_room or np.count_nonzero(unlike[usual] < ALIKE) < 2:
        return None
    twins, thickness = Grid(), float(np.median([wall.thickness for row in rows for wall in row.across]))
    for corners in _matches(mask, outline, thickness):
        twins.cells.append(corners)
        twins.across += [_wall(mask, corners[side], thickness) for side in ([0, 1], [3, 2])]
        twins.upright += [_wall(mask.T, 1j * corners[side].conj(), thickness) for side in ([0, 3], [1, 2])]
    edges = np.array([0, *(corner.real for cell in twins.cells for corner in cell[:2]), mask.shape[1]])
    is_complete = np.diff(edges)[::2].max() < 0.9 * outline.real.max()  # no gap has room for a box that was missed
    return twins if len(twins.cells) > found and is_complete else None


def _differences(boxes: Pixels, others: Pixels) -> Pixels:
    """(boxes, others): by what share their widths or their heights differ."""
    sides, other_sides = (np.log(np.abs(corners[:, [1, 3]] - corners[:, :1])) for corners in (boxes, others))
    return np.asarray(np.abs(sides[:, None] - other_sides).max(axis=2))


def _matches(mask: Pixels, outline: Pixels, thickness: float) -> list[Pixels]:
    """The places, side by side, where all four walls of the outline are inked."""
    walls = np.linspace(outline, np.roll(outline, -1), 24)
    template = np.zeros((round(outline.imag.max()) + 1, round(outline.real.max()) + 1), np.float32)
    template[np.rint(walls.imag).astype(int), np.rint(walls.real).astype(int)] = 1
    soft = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.4 * thickness + 0.3)  # highest along a wall's middle
    scores = cv2.matchTemplate(soft, template, cv2.TM_CCORR)
    near = thickened(mask, square(3))
    matches: list[Pixels] = []
    places = np.arange(scores.shape[1]) + 1j * scores.argmax(axis=0)
    points = walls.ravel() + places[:, None]
    # By their weakest parts, or an outline astride two boxes would win by the heavy strokes that it lies on.
    inked = soft[np.rint(points.imag).astype(int), np.rint(points.real).astype(int)]
    for place in places[np.argsort(-np.sort(inked)[:, : walls.size // 4].sum(axis=1), kind="stable")]:
        is_free = all(abs(place + outline[0] - other[0]) > 0.95 * abs(outline[1] - outline[0]) for other in matches)
        if is_free and sampled(near, (walls + place).imag, (walls + place).real).mean(axis=0).min() > WHOLE:
            matches.append(outline + place)
    return sorted(matches, key=lambda corners: corners[0].real)


def _wall(mask: Pixels, ends: Pixels, thickness: float) -> Wall:
    """As measured, or where writing runs along it as the clear box has it."""
    curve = np.polyfit(ends.real, ends.imag, 1)
    guess = Wall(round(ends[0].real), round(ends[1].real) + 1, curve, thickness)
    wall = measured(mask, guess.row(guess.columns), guess.start, int(thickness) + 2) or guess
    return replace(wall, start=wall.start - int(thickness / 2), end=wall.end + int(thickness / 2))
