"""A picture of one cell, of which some walls are cut off and the rest run out of the picture."""

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Cell, Pixels
from mlpviz.handwriting.raster import square, thickened
from mlpviz.handwriting.walls import Wall, erased, long_walls

RIM, EDGE, THICKEST = 0.27, 0.04, 0.09  # of the picture's side


def without_cut_box(ink: Pixels, colours: Pixels, mask: Pixels, threshold: float) -> tuple[Pixels, list[Cell]]:
    height, width = mask.shape
    if not 0.6 < width / height < 1.6:
        return ink, []
    across, upright = _rim_walls(mask), _rim_walls(mask.T)
    across, upright = _through(across, upright, width), _through(upright, across, height)
    if not across and not upright:
        return ink, []
    cleaned = erased(ink, colours, across, upright)
    if _was_a_digit(cleaned > max(threshold, 0.3 * ink.max()), mask, len(across) + len(upright)):
        return ink, []
    (top, bottom), (left, right) = _between(across, height), _between(upright, width)
    return cleaned, [Cell(np.array([left, right, right, left]) + 1j * np.array([top, top, bottom, bottom]), 0)]


def _rim_walls(mask: Pixels) -> list[Wall]:
    height, width = mask.shape
    rim, edge = round(RIM * height), round(EDGE * width) + 1
    sides = np.hstack([mask[:, :edge], mask[:, -edge:]])
    if not (sides[:rim].any() or sides[-rim:].any()):
        return []
    walls = [wall for wall in long_walls(mask, 0.65, round(THICKEST * height)) if abs(wall.slope) < 0.12]
    return [w for w in walls if min(w.middle, height - w.middle) < rim and min(w.start, width - w.end) <= edge]


def _through(walls: list[Wall], crossing: list[Wall], side: int) -> list[Wall]:
    """A wall ends only at the picture's edge or at another wall. A stroke ends anywhere."""
    stops = np.array([0, side, *(wall.middle for wall in crossing)])
    return [w for w in walls if np.abs(stops - [[w.start], [w.end]]).min(axis=1).max() < EDGE * side + w.thickness]


def _was_a_digit(rest: Pixels, mask: Pixels, walls: int) -> bool:
    """A digit cropped with no margin has such strokes too, but the rest of it hangs on them and meets the rim."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(rest.view(np.uint8))
    if len(stats) < 2 or walls > 2:
        return False
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    left, top, wide, high, _ = stats[largest]
    if max(wide, high) < 0.3 * min(mask.shape):
        return False
    margins = np.array([left, top, mask.shape[1] - left - wide, len(mask) - top - high]) / min(mask.shape)
    hangs_on = (thickened(labels == largest, square(3)) & mask & ~rest).any()
    return bool(np.count_nonzero(margins < 1.5 * EDGE) + (hangs_on and walls == 1) > 1)


def _between(walls: list[Wall], side: int) -> tuple[float, float]:
    places = [0, side, *(wall.middle for wall in walls)]
    return max(at for at in places if at < side / 2), min(at for at in places if at > side / 2)
