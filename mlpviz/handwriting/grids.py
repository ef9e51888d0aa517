"""One connected piece of print -> its cells: long level walls first, then the upright ones between each two."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.raster import square, thickened
from mlpviz.handwriting.walls import WHOLE, Wall, long_walls, measured, sampled, slimmed

SMALLEST = 14  # pixels, of a cell's side
NARROWEST = 0.42  # of a cell's height
NEAR_MISS = 0.8  # what a pixel beside a wall counts for
MOST_SKEW = 0.2  # slope of an upright wall, beyond what a right angle gives


@dataclass
class Grid:
    across: list[Wall] = field(default_factory=list)
    upright: list[Wall] = field(default_factory=list)
    cells: list[Pixels] = field(default_factory=list)  # corners as x + iy, clockwise from the top left

    @property
    def height(self) -> float:
        """Of its first cell."""
        return float(abs(self.cells[0][3] - self.cells[0][0]))

    @property
    def has_odd_wall(self) -> bool:
        """Whether one is far thicker than the rest, as when a stroke lies along it."""
        *others, thickest = sorted(wall.thickness for wall in self.across + self.upright)
        return thickest > 1.4 * others[-1] + 0.5


def find_grid(mask: Pixels) -> Grid:
    height, width = mask.shape
    thickest = max(5, round(0.14 * min(height, width)), min(9, height // 3))
    rails = _without_bars(long_walls(mask, 0.55, min(thickest, 24)))
    if not rails:
        return Grid()
    near = thickened(mask, square(3))
    grid, index = Grid(), 0
    while index < len(rails) - 1:
        lower, walls, cells = _next_row(mask, near, rails, index)
        if cells:
            grid.across += [rail for rail in (rails[index], rails[lower]) if rail not in grid.across]
            grid.upright += walls
            grid.cells += cells
        index = lower
    if not grid.cells:
        return _open_comb(mask, near, rails[-1])
    usual = float(np.median([wall.thickness for wall in grid.across + grid.upright]))
    upright = [_prolonged(wall, near) for wall in slimmed(mask.T, grid.upright, usual)]
    return Grid(slimmed(mask, grid.across, usual), upright, grid.cells)


def _without_bars(rails: list[Wall]) -> list[Wall]:
    """The bar of a 4 or the foot of a 2 may all but cross a lone box, and strokes in line a narrow table."""
    if len(rails) > 3:
        slope = np.median([rail.slope for rail in rails])
        rails = [rail for rail in rails if abs(rail.slope - slope) < 0.1]
    if len(rails) < 3:
        return rails
    first, *inner, last = rails
    height, width = last.middle - first.middle, min(first.end - first.start, last.end - last.start)
    if height > 1.8 * width or width > 1.5 * height:
        return rails
    even = np.linspace(first.middle, last.middle, len(rails))[1:-1]
    is_table = len(inner) > 2 or all(
        abs(rail.middle - at) < 0.05 * height and rail.end - rail.start > 0.95 * width
        for rail, at in zip(inner, even, strict=True)
    )
    return rails if is_table or width > 12 * SMALLEST else [first, last]


def _next_row(mask: Pixels, near: Pixels, rails: list[Wall], upper: int) -> tuple[int, list[Wall], list[Pixels]]:
    """The rail that closes the row, its walls and its cells. The bars of a few digits in line close only a part."""
    best: tuple[int, list[Wall], list[Pixels]] = upper + 1, [], []
    closed, whole = 0.0, rails[upper].end - rails[upper].start
    for lower in range(upper + 1, min(upper + 4, len(rails))):
        walls, cells = _closed_row(mask, near, rails[upper], rails[lower])
        if (width := sum(abs(cell[1] - cell[0]) for cell in cells)) > 1.5 * closed:
            best, closed = (lower, walls, cells), width
        if 1.5 * closed > whole:
            break
    return best


def _closed_row(mask: Pixels, near: Pixels, top: Wall, bottom: Wall) -> tuple[list[Wall], list[Pixels]]:
    height = bottom.middle - top.middle
    if height < max(SMALLEST, 4 * max(top.thickness, bottom.thickness)):
        return [], []

    def is_cell(left: Wall, right: Wall) -> bool:
        corners = _corners(top, right, bottom, left)
        return right.middle - left.middle > NARROWEST * height and _is_closed(mask, near, top, bottom, corners)

    walls = _without_ones(_uprights(mask, top, bottom), height, is_cell)
    cells = [_corners(top, right, bottom, left) for left, right in pairwise(walls) if is_cell(left, right)]
    if not cells:
        return [], []
    # Ruled paper runs on far beyond the stems of two digits.
    widest = max(abs(cell[1] - cell[0]) for cell in cells)
    beyond = max(walls[0].middle - max(top.start, bottom.start), min(top.end, bottom.end) - walls[-1].middle)
    return (walls, cells) if beyond < 1.2 * widest or len(cells) > 3 else ([], [])


def _uprights(mask: Pixels, top: Wall, bottom: Wall) -> list[Wall]:
    """From left to right: the walls that go all the way from one rail to the other."""
    height = bottom.middle - top.middle
    margin = round(MOST_SKEW * height) + 2
    columns = np.arange(max(top.start, bottom.start) - margin, min(top.end, bottom.end) + margin)
    if len(columns) < 2 * margin + SMALLEST:
        return []
    uppers, lowers = top.row(columns), bottom.row(columns)
    down = np.linspace(top.thickness / 2 + 1, height - bottom.thickness / 2 - 1, 28)[:, None] / height
    skews = np.linspace(-MOST_SKEW, MOST_SKEW, 2 * min(int(height / 7), 14) + 3) - (top.slope + bottom.slope) / 2
    strip = sampled(mask, uppers + down * (lowers - uppers), columns).astype(np.float32)
    strip = np.maximum(strip, NEAR_MISS * cv2.dilate(strip, np.ones((1, 3), np.uint8)))
    shifts = np.rint(skews[:, None] * (down[:, 0] - 0.5) * height).astype(int)
    windows = sliding_window_view(np.pad(strip, ((0, 0), (len(columns),) * 2)), len(columns), axis=1)
    cover = windows[np.arange(len(down)), len(columns) + shifts].mean(axis=1)  # (skews, columns)
    usual = (top.thickness + bottom.thickness) / 2

    def wall_at(skew: int, at: int) -> tuple[Wall | None, Wall]:
        """As measured, and as guessed for where writing runs along it."""
        first, last = round(uppers[at]), round(lowers[at])
        curve = np.array([skews[skew], columns[at] - skews[skew] * (first + last) / 2])
        guess = Wall(first, last + 1, curve, usual)
        return measured(mask.T, guess.row(guess.columns), first, int(2.5 * usual) + 3), guess

    # A wall is widest along its own direction, and the walls of a row all lean alike, which tells them from strokes.
    scores = cv2.blur(cover**8, (3, 1), borderType=cv2.BORDER_CONSTANT)
    peaks = [at for at in _peaks(scores.max(axis=0), usual) if cover[:, at].max() > WHOLE]
    clear = [wall for at in peaks if (wall := wall_at(int(scores[:, at].argmax()), at)[0])]
    if not clear:
        return []
    places, slopes = np.array([(wall.middle, wall.slope) for wall in clear]).T
    lean = np.median(slopes[np.argsort(np.abs(columns[:, None] - places))[:, :5]], axis=1)
    allowed = np.abs(skews[:, None] - lean) <= 0.035 + 1.2 / height + 0.02 * (len(clear) < 4)
    scores = np.where(allowed, scores, 0)
    walls = []
    for at in _peaks(scores.max(axis=0), usual):
        skew = int(scores[:, at].argmax())
        if cover[skew, at] > WHOLE:
            wall, guess = wall_at(skew, at)
            # A wall that cannot be measured has to stand where one is missing.
            if wall or (places[0] < guess.middle < places[-1] and np.abs(places - guess.middle).min() > 0.55 * height):
                walls.append(wall or guess)
            elif len(clear) > 2 and _ends_near(mask, bottom, guess.middle):
                walls.append(guess)
    return walls


def _ends_near(mask: Pixels, rail: Wall, column: float) -> bool:
    columns = column + np.arange(-rail.thickness - 3, rail.thickness + 4)
    return not sampled(mask, rail.row(columns), columns).all()


def _peaks(scores: Pixels, thickness: float) -> list[int]:
    """The middle of each ridge, from left to right."""
    scores = cv2.GaussianBlur(scores[None], (0, 0), 0.2 * thickness + 0.3)
    highest = np.flatnonzero(
        (scores == cv2.dilate(scores, np.ones((1, int(thickness + 1) | 1))))[0] & (scores[0] > 0.1)
    )
    return list(highest[np.diff(highest, prepend=-99) > thickness].tolist())


def _without_ones(walls: list[Wall], height: float, is_cell: Callable[[Wall, Wall], bool]) -> list[Wall]:
    """A tall 1 reaches both rails too, but it parts a cell of the usual width into two narrow ones."""
    gaps = np.diff([wall.middle for wall in walls])
    wide = gaps[gaps > 0.6 * height]
    usual = float(np.median(wide)) if len(wide) else min(float(gaps.sum()), height)
    if len(gaps) == 2 and gaps.sum() < 1.6 * height and gaps.min() < 0.8 * gaps.max():
        usual = float(gaps.sum())
    kept, are_apart = walls[:1], np.count_nonzero(gaps < 0.35 * usual) >= 0.7 * (len(wide) - 1)
    for wall, after in pairwise(walls[1:]):
        left, right = wall.middle - kept[-1].middle, after.middle - wall.middle
        # Boxes that stand apart have a narrow gap after each. In a joined row it is the stem of a digit by a wall.
        is_gap = min(left, right) < 0.2 * usual and (are_apart or max(left, right) + min(left, right) / 2 > usual)
        if left + right > 1.1 * usual or is_gap or not is_cell(kept[-1], after):
            kept.append(wall)
    return kept + walls[1:][-1:]


def _corners(top: Wall, right: Wall, bottom: Wall, left: Wall) -> Pixels:
    corners = []
    for rail, wall in ((top, left), (top, right), (bottom, right), (bottom, left)):
        x = wall.row(rail.row(wall.middle))
        corners.append(complex(x, rail.row(x)))
    return np.array(corners)


def _is_closed(mask: Pixels, near: Pixels, top: Wall, bottom: Wall, corners: Pixels) -> bool:
    is_small = abs(corners[3] - corners[0]) < 8 * top.thickness
    if is_small and not sampled(mask, corners.imag, corners.real).all():
        return False  # the bowl of a bold letter
    for rail, (left, right) in ((top, corners[:2]), (bottom, corners[:1:-1])):
        columns = np.arange(left.real, right.real)
        if not len(columns) or sampled(near, rail.row(columns), columns).mean() < WHOLE:
            return False
    return True


def _prolonged(wall: Wall, near: Pixels) -> Wall:
    """With the stubs that stand out beyond the rails."""
    steps = np.arange(int(0.3 * (wall.end - wall.start)))
    before, after = (
        int(np.cumprod(sampled(near.T, wall.row(rows), rows)).sum()) for rows in (wall.start - steps, wall.end + steps)
    )
    return replace(wall, start=wall.start - before, end=wall.end + after)


def _open_comb(mask: Pixels, near: Pixels, base: Wall) -> Grid:
    """Evenly spaced ticks that stand on a line, with one at each end."""
    rise = np.arange(len(mask))[:, None]
    ends = np.array([base.start, base.end - 1]) + np.outer(np.arange(-1, 11), [1, -1])
    columns = ends.ravel() + base.slope * rise
    heights = np.cumprod(sampled(near, base.row(ends.ravel()) - rise, columns), axis=0).sum(axis=0)
    tick = int(heights.reshape(-1, 2).max(axis=0).min()) - 1
    if tick < max(6, 1.5 * base.thickness) or base.end - base.start < 2.5 * tick:
        return Grid()
    if sampled(mask, base.row(base.columns), base.columns).mean() < WHOLE:
        return Grid()  # the feet of some letters
    walls = _uprights(mask, _raised(base, tick), base)
    places = np.array([wall.middle for wall in walls])
    for count in range(len(walls) - 1, 1, -1):
        pitch = (places[-1] - places[0]) / count
        misses = np.abs(np.linspace(places[0], places[-1], count + 1)[:, None] - places)
        found = misses.min(axis=1) < 0.1 * pitch
        if (
            found.mean() > 0.85
            and pitch > max(SMALLEST, 0.6 * tick, 7 * base.thickness)
            and pitch * count + 20 > 0.95 * (base.end - base.start)
        ):
            ticks = [walls[index] for index in misses.argmin(axis=1)[found]]
            top = _raised(base, max(tick, 1.25 * pitch))
            square = [replace(t, curve=np.array([-base.slope, t.middle + base.slope * t.start])) for t in ticks]
            cells = [_corners(top, right, base, left) for left, right in pairwise(square)]
            return Grid([base], [_prolonged(tick, near) for tick in ticks], cells)
    return Grid()


def _raised(wall: Wall, by: float) -> Wall:
    return replace(wall, curve=np.polysub(wall.curve, [by]))
