"""Finds the boxes of a form, erases them, and says where their cells were."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Cell, Pixels
from mlpviz.handwriting.cells import FRAME
from mlpviz.handwriting.cut_box import without_cut_box
from mlpviz.handwriting.frames import find_frame
from mlpviz.handwriting.grids import SMALLEST, Grid, find_grid
from mlpviz.handwriting.raster import square, thickened, thinned
from mlpviz.handwriting.twins import find_twins
from mlpviz.handwriting.walls import Wall, erased, long_walls, sampled, solid

MOST_PIECES = 300  # the largest; a page of writing may have many more
MARGIN = 3
MOST_IN_CELL = 8  # pieces; a picture with more is not of one cell


@dataclass(frozen=True, eq=False)
class Piece:
    """Connected ink that might be a box, or several."""

    place: tuple[slice, slice]
    mask: Pixels
    grid: Grid

    def is_in_line(self, other: "Piece") -> bool:
        down, across = (
            abs(a.start + a.stop - b.start - b.stop) / 2 for a, b in zip(self.place, other.place, strict=True)
        )
        return bool(down < 0.3 * len(self.mask) + 0.27 * across)


def without_boxes(ink: Pixels, colours: Pixels, threshold: float) -> tuple[Pixels, list[Cell]]:
    """`colours` is what each pixel lacks of the paper's red, green and blue."""
    # Without the soft edges, which would join a wall to writing that only comes near it.
    dotted = (ink > threshold) & (2.5 * ink > cv2.dilate(ink, np.ones((3, 3), np.uint8)))
    mask = solid(dotted)
    pieces, count = _pieces(mask)
    grids = _true_boxes([piece for piece in pieces if piece.grid.cells], dotted)
    pieces, grids = _completed(pieces, grids)
    heights = [piece.grid.height for piece in grids]
    ink, cells = ink.copy() if pieces else ink, []
    for number, piece in enumerate(pieces):
        place, grid, corners, clips = piece.place, piece.grid, [], False
        is_whole = piece.mask.size > 0.8 * mask.size
        frame = find_frame(piece.mask, mask[place], is_whole, heights) if len(grid.cells) < 2 else None
        # Only the walls themselves show where writing that crosses them goes on.
        if frame and not (piece in grids and frame.is_touched):
            ink[place] *= ~(thickened(piece.mask, square(5)) & ~thinned(frame.opening, square(3)))
            corners, clips = [frame.corners], frame.is_touched
        elif piece in grids:
            ink[place], corners = erased(ink[place], colours[place], grid.across, grid.upright), grid.cells
            clips = bool(frame) and grid.has_odd_wall
        elif rules := _dotted_rules(piece.mask, dotted[place]):
            ink[place] = erased(ink[place], colours[place], rules, [])
        cells += [Cell(cell + complex(place[1].start, place[0].start), number, clips) for cell in corners]
    return (ink, cells) if cells or count > MOST_IN_CELL else without_cut_box(ink, colours, mask, threshold)


def evened(ink: Pixels, cells: list[Cell], faintest: float, strongest: float) -> Pixels:
    """With the writing in each cell as strong as the strongest ink, or pencil would be lost beside a stamp."""
    ink = ink.copy()
    for cell in cells:
        if cell.height < FRAME or len(cells) == 1:
            left, top = max(int(cell.corners.real.min()), 0), max(int(cell.corners.imag.min()), 0)
            part = ink[top : int(cell.corners.imag.max()) + 1, left : int(cell.corners.real.max()) + 1]
            corners = cell.corners - complex(left, top)
            middle = np.sort(part[_inside(part.shape, [corners], 0.7)])[-int(cell.height / 3) :]
            if len(middle) and faintest < middle[0] < strongest:
                np.minimum(part * (strongest / middle[0]), strongest, out=part, where=_inside(part.shape, [corners], 1))
    return ink


def _inside(shape: tuple[int, ...], cells: list[Pixels], share: float) -> Pixels:
    """A mask of the cells, each shrunk to this share of its size."""
    mask = np.zeros(shape, np.uint8)
    for corners in cells:
        shrunk = corners.mean() + share * (corners - corners.mean())
        cv2.fillConvexPoly(mask, np.column_stack([shrunk.real, shrunk.imag]).astype(np.int32), 1)
    return mask.view(bool)


def _pieces(mask: Pixels) -> tuple[list[Piece], int]:
    """Those that are worth a search, and how many larger than dust there are. A break of two pixels parts none."""
    linked = cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8))
    outlines, family = cv2.findContours(linked, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [(cv2.boundingRect(outline), index) for index, outline in enumerate(outlines) if family[0, index, 3] < 0]
    outer = [(box, index) for box, index in outer if max(box[2:]) > SMALLEST + 4]
    pieces = []
    for (left, top, width, height), index in sorted(outer, key=lambda item: -item[0][2] * item[0][3])[:MOST_PIECES]:
        is_ruled, has_hole = _is_ruled(outlines[index], width, height), family[0, index, 2] >= 0
        if width > SMALLEST + 4 and (is_ruled or has_hole):
            left, top = max(left - MARGIN, 0), max(top - MARGIN, 0)
            place = np.s_[top : top + height + 2 * MARGIN, left : left + width + 2 * MARGIN]
            drawn = np.zeros(mask[place].shape, np.uint8)
            cv2.drawContours(drawn, outlines, index, 1, cv2.FILLED, hierarchy=family, maxLevel=1, offset=(-left, -top))
            own = drawn.view(bool) & mask[place]
            pieces.append(Piece(place, own, find_grid(own) if is_ruled else Grid()))
    return pieces, len(outer)


def _is_ruled(outline: Pixels, width: int, height: int) -> bool:
    """Whether much of an outline is straight and level or upright. That spares most digits the search for walls."""
    if width > 2 * height or height > 3 * width:
        return width > (3 * SMALLEST if width > height else SMALLEST) and height > 5
    hull = cv2.convexHull(outline)
    sides = cv2.minAreaRect(hull)[1]
    if cv2.contourArea(hull) < 0.72 * sides[0] * sides[1]:
        return False
    if cv2.contourArea(outline) > 0.9 * sides[0] * sides[1]:
        return True
    corners = cv2.approxPolyDP(outline, 1.5 + 0.003 * max(width, height), True)[:, 0]
    across, down = np.abs(corners - np.roll(corners, 1, axis=0)).T
    level = across[(down < 0.27 * across) & (across > 0.25 * min(width, height))].sum()
    upright = down[(across < 0.27 * down) & (down > 0.25 * min(width, height))].sum()
    return bool(level > 1.05 * width and upright > 1.05 * height)


def _true_boxes(pieces: list[Piece], mask: Pixels) -> list[Piece]:
    """One that could be a digit is a box only as one of several alike."""
    heights = np.array([piece.grid.height for piece in pieces])
    doubtful = np.array([_could_be_digit(piece.grid, mask[piece.place]) for piece in pieces], bool)
    thin = heights > [9 * piece.grid.across[0].thickness for piece in pieces]
    alike = np.abs(heights[:, None] / heights - 1) < 0.08
    kept = ~doubtful | (alike & ~doubtful).any(axis=1) | ((alike & thin).sum(axis=1) > 3)
    return [piece for piece, keep in zip(pieces, kept, strict=True) if keep]


def _completed(pieces: list[Piece], grids: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Both lists, with the boxes that only their likeness to others in the row gives away."""
    changed = {}
    for piece in pieces:
        own = piece.grid if piece in grids else Grid()
        if twins := find_twins(piece.mask, own, [other.grid for other in grids if piece.is_in_line(other)]):
            changed[piece] = replace(piece, grid=twins)
    pieces = [changed.get(piece, piece) for piece in pieces]
    return pieces, [piece for piece in grids if piece not in changed] + list(changed.values())


def _could_be_digit(grid: Grid, mask: Pixels) -> bool:
    """An angular 0 or 8 is narrower than a box, a 4, 6 or 9 goes on beyond its loop, and none has writing in it."""
    corners = np.array(grid.cells)
    width, height = np.ptp(corners.real), np.ptp(corners.imag)
    if len(corners) > 2:
        return False
    if min(width, height) < 7 * max(wall.thickness for wall in grid.across + grid.upright):
        return True
    if width > 0.72 * height and height > 0.7 * (len(mask) - 4 * MARGIN):
        return False
    return bool(mask[_inside(mask.shape, grid.cells, 0.5)].mean() < 0.03 or height < 0.55 * len(mask))


def _dotted_rules(piece: Pixels, dotted: Pixels) -> list[Wall]:
    if piece.shape[1] < 6 * SMALLEST or np.count_nonzero(piece & ~dotted) < piece.shape[1] / 5:
        return []
    rules = long_walls(piece, 0.55, 9)
    return [r for r in rules if np.count_nonzero(np.diff(sampled(dotted, r.row(r.columns), r.columns))) > 20]
