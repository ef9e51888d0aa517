"""A lone box, found by its opening. Its walls may then be anything: bold, double, rounded, wavy or drawn by hand."""

from dataclasses import dataclass

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.grids import SMALLEST

SQUARE = 0.88  # share of its rectangle that the opening fills; an oval fills 0.79


@dataclass(frozen=True)
class Frame:
    opening: Pixels  # a mask
    corners: Pixels  # as x + iy, clockwise from the top left
    is_touched: bool  # by writing


def find_frame(piece: Pixels, mask: Pixels, is_whole: bool, others: list[float]) -> Frame | None:
    """`mask` has all the ink around the `piece`. If that `is_whole` picture, its rim may stand in for a wall.

    `others` are the heights of the boxes that are known already.
    """
    holes = _holes(piece, is_whole)
    if not holes:
        return None
    hull = cv2.convexHull(np.vstack(holes))
    rectangle, area = cv2.minAreaRect(hull), cv2.contourArea(hull)
    if min(rectangle[1]) < SMALLEST or area < 0.25 * piece.size:
        return None
    opening = cv2.fillConvexPoly(np.zeros(piece.shape, np.uint8), hull, 1)
    if (piece & (cv2.dilate(opening, _square(5)) > opening)).sum() < 1.1 * cv2.arcLength(hull, True) * is_whole:
        return None  # mostly bounded by the rim
    inner = cv2.erode(opening, _square(3 + 2 * int(min(rectangle[1]) / 16))).astype(bool)
    corners = _clockwise(cv2.boxPoints(rectangle) @ (1, 1j))
    width, height = abs(corners[1] - corners[0]), abs(corners[3] - corners[0])
    squareness, is_touched = area / (width * height), (piece & inner).sum() > 0.15 * height
    loose = np.flatnonzero((mask & inner & ~piece).any(axis=1))
    # No digit has another inside it. Without that sign, only square corners and breadth tell a box from a 0.
    if len(loose) > 0.3 * height and not is_touched:
        is_box = squareness > 0.7
    elif height < 0.58 * (len(piece) - 8):
        is_box = False  # the loop of a 4, a 6 or a 9
    else:
        is_like_others = any(0.82 < height / other < 1.03 for other in others)
        is_box = squareness > SQUARE and (
            is_like_others or (width > 0.72 * height and squareness > SQUARE + 0.04 * is_touched)
        )
    return Frame(opening.astype(bool), corners, bool(is_touched)) if is_box else None


def _holes(piece: Pixels, is_whole: bool) -> list[Pixels]:
    """The outlines of the large ones. Writing that touches two walls parts an opening into several."""
    walls = cv2.morphologyEx(piece.view(np.uint8), cv2.MORPH_CLOSE, _square(3))
    outlines, _ = cv2.findContours(1 - walls, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    height, width = piece.shape
    holes = []
    for outline in outlines:
        left, top, wide, high = cv2.boundingRect(outline)
        at_rim = (left == 0) + (top == 0) + (left + wide == width) + (top + high == height)
        area = -cv2.contourArea(outline, True)
        if at_rim <= is_whole and area > max(0.06 * piece.size, 0.3 * wide * high):
            holes.append((area, at_rim, outline))
    # Beside an opening at the rim there may be a strip of the next cell.
    return [max(holes, key=lambda hole: hole[0])[2]] if any(hole[1] for hole in holes) else [hole[2] for hole in holes]


def _clockwise(corners: Pixels) -> Pixels:
    return np.asarray(corners[np.argsort(np.angle(corners - corners.mean()))])


def _square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)
