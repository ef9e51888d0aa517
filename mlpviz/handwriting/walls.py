"""The printed lines of a form: found, measured and erased. Upright ones are handled in the transposed picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.lines import bridged, hough_lines, rows_of

CANDIDATES = 500
CLEAN = 0.4  # this share of a wall at least is straight and of one thickness; writing may touch the rest
WHOLE = 0.88  # share of the way that a wall covers
ODD = 1.3  # times as thick as the other walls
SHORT = 150  # pixels; a longer wall may bend, and no stroke covers most of it
LEAST_DOTS, MOST_DOTS = 12, 4000


@dataclass(frozen=True, eq=False)
class Wall:
    start: int
    end: int  # just past its last column
    curve: Pixels  # its row, as a polynomial in the column: paper is seldom flat
    thickness: float
    bare: Pixels | None = None  # columns where no writing touches it, if they are known

    def row(self, column: Pixels | float) -> Pixels:
        return np.asarray(np.polyval(self.curve, column))

    @property
    def columns(self) -> Pixels:
        return np.arange(self.start, self.end)

    @property
    def middle(self) -> float:
        return float(self.row((self.start + self.end) / 2))

    @property
    def slope(self) -> float:
        return float(self.row(self.end) - self.row(self.start)) / (self.end - self.start)


def sampled(mask: Pixels, rows: Pixels, columns: Pixels) -> Pixels:
    """The mask at the nearest pixels, and False outside the picture."""
    rows, columns = np.rint(rows).astype(np.intp), np.rint(columns).astype(np.intp)
    inside = (rows >= 0) & (rows < mask.shape[0]) & (columns >= 0) & (columns < mask.shape[1])
    return np.asarray(mask[rows * inside, columns * inside] & inside)


def solid(mask: Pixels) -> Pixels:
    """With the gaps of dotted and dashed lines filled."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    if len(outlines) < LEAST_DOTS:
        return mask
    thin = max(8, 0.011 * max(mask.shape))
    boxes = np.array([cv2.boundingRect(o) for o in outlines if len(o) < 60 and cv2.contourArea(o, True) <= 0])
    boxes = boxes.reshape(-1, 4)
    small = len(boxes)
    boxes = boxes[(boxes[:, 2:].min(axis=1) <= thin) & (boxes[:, 2:].max(axis=1) <= 3 * thin)]
    if not max(LEAST_DOTS, small / 2) <= len(boxes) <= MOST_DOTS:
        return mask  # among small writing, each 1 is a dash
    centres = ((boxes[:, :2] + boxes[:, 2:] / 2) @ (1, 1j)).astype(np.complex64)
    ways = centres[:, None] - centres[:: 1 + len(centres) // 200]
    gaps = np.where(ways == 0, np.inf, np.abs(ways)).min(axis=0)
    step = int(np.quantile(gaps, 0.6)) + 2
    if step > 4 * thin:
        return mask  # dust
    dots = np.zeros(mask.shape, np.uint8)
    for left, top, width, height in boxes.tolist():
        dots[top : top + height, left : left + width] = 1
    filled = mask.copy()
    for shape in ((1, step | 1), (step | 1, 1)):
        along = np.ones(shape, np.uint8)
        between = cv2.morphologyEx(dots, cv2.MORPH_CLOSE, along) - dots
        # A chain of dots goes on past the writing that covers some of them, and up to its corner.
        near = cv2.dilate(cv2.dilate(between, np.ones((3, 3), np.uint8)), along, iterations=4).astype(bool)
        filled |= cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, along).astype(bool) & near
    return filled


def long_walls(mask: Pixels, least_share: float, thickest: int) -> list[Wall]:
    """From top to bottom: the nearly level walls that cross this share of the picture."""
    width = mask.shape[1]
    columns = np.arange(width)
    paths = rows_of(hough_lines(mask, 0.75 * least_share, max(0.25, 40 / width))[:CANDIDATES], columns)
    if not len(paths):
        return []
    near = cv2.dilate(np.ascontiguousarray(mask).view(np.uint8), np.ones((3, 1), np.uint8)).view(bool)
    covered = sampled(near, paths, columns)
    untried, walls = covered.mean(axis=1) > least_share, []
    for _ in range(8 + (width + len(mask)) // 8):  # a curved stroke is nearly straight in many ways
        if not untried.any():
            break
        index = int(untried.argmax())
        start, end = _stretch(covered[index])
        wall = measured(mask, paths[index, start:end], start, thickest) if end - start > least_share * width else None
        rows, reach = (wall.row(columns), wall.thickness + 2) if wall else (paths[index], 1)
        untried[untried] = (np.abs(paths[untried] - rows) <= reach).mean(axis=1) < (0.3 if wall else 0.7)
        untried[index] = False
        if wall:
            start, end = _stretch(sampled(near, rows, columns))
            walls.append(replace(wall, start=min(start, wall.start), end=max(end, wall.end)))
    return sorted(walls, key=lambda wall: float(wall.row(width / 2)))


def measured(mask: Pixels, rows: Pixels, start: int, thickest: int) -> Wall | None:
    """The wall that runs within two pixels of `rows`, if there is a thin, straight and nearly unbroken one."""
    columns = start + np.arange(len(rows))
    present, widths, centres = _sections(mask, rows, columns, thickest)
    if present.mean() < 0.8 or len(rows) < 5:
        return None
    usual = np.sort(widths[present])[int(0.35 * present.sum())]
    clean = present & (widths <= 1.3 * usual + 1)
    for slack in (2, 0.8 + 0.002 * len(rows)):
        if usual > thickest or clean.sum() < max(CLEAN * len(rows), 4):
            return None
        curve = np.polyfit(columns[clean], centres[clean], 2 if len(rows) > SHORT else 1)
        before, clean = clean, clean & (np.abs(np.polyval(curve, columns) - centres) <= slack)
    if clean.sum() < max(CLEAN * len(rows), 0.75 * before.sum()):
        return None
    return Wall(start, start + len(rows), curve, float(widths[clean].mean()), columns[clean])


def slimmed(mask: Pixels, walls: list[Wall], usual: float) -> list[Wall]:
    """A stroke that runs along a wall is measured as part of it. The wall shows at the ends, as thin as `usual`."""
    plain = [wall for wall in walls if wall.bare is not None and wall.thickness <= ODD * usual]

    def slim(wall: Wall) -> Wall:
        present, widths, centres = _sections(mask, wall.row(wall.columns), wall.columns, int(3 * usual) + 3)
        thin = present & (widths <= 1.15 * usual + 0.5) & (widths > 0.5 * usual)
        if thin.sum() < max(3, 0.1 * len(thin)):
            return wall
        slope = min(plain, key=lambda other: abs(other.middle - wall.middle)).slope
        curve = np.array([slope, np.median(centres[thin] - slope * wall.columns[thin])])
        return Wall(wall.start, wall.end, curve, usual, wall.columns[thin])

    return [slim(wall) if plain and wall not in plain and wall.end - wall.start < SHORT else wall for wall in walls]


def _sections(mask: Pixels, rows: Pixels, columns: Pixels, thickest: int) -> tuple[Pixels, Pixels, Pixels]:
    """For each column: whether there is ink within two pixels of its row, how thick that is, and its middle."""
    rows, offsets = np.rint(rows), np.arange(-thickest - 2, thickest + 3)[:, None]
    section = sampled(mask, rows + offsets, columns)
    nearest = offsets[np.where(section, np.abs(offsets), 99).argmin(axis=0), 0]
    present = section.any(axis=0) & (np.abs(nearest) <= 2)
    above = np.where(~section & (offsets < nearest), offsets, -99).max(axis=0)
    below = np.where(~section & (offsets > nearest), offsets, 99).min(axis=0)
    return present, below - above - 1, rows + (above + below) / 2


def erased(ink: Pixels, colours: Pixels, across: list[Wall], upright: list[Wall]) -> Pixels:
    """`colours` is what each pixel lacks of the paper's red, green and blue."""
    cleaned = ink.copy()
    bands = [np.zeros(ink.shape, bool), np.zeros(ink.shape, bool)]
    sides = (across, cleaned, colours, bands[0]), (upright, cleaned.T, colours.swapaxes(0, 1), bands[1].T)
    strips = [(Strip(wall, tints), target, band) for walls, target, tints, band in sides for wall in walls]
    # The bar of a 7 may lie along nearly all of one wall of a box. The other three then show the print's colour.
    are_boxes = len(across) == len(upright) > 1
    darkest = 1.1 * np.median([strip.usual.max(axis=0) for strip, *_ in strips], axis=0) if are_boxes else np.inf
    for strip, target, band in strips:
        target[strip.place] *= strip.is_pen(darkest)
        band[strip.place] = True
    cleaned[bands[0] & bands[1]] = 0  # where two walls cross it is darker, but no pen's doing
    for walls, band, turn in ((across, bands[0], np.asarray), (upright, bands[1], np.transpose)):
        if walls:
            width = int(np.median([wall.thickness for wall in walls])) + 4
            cleaned = np.where(band, turn(_mended(turn(cleaned), turn(ink), width)), cleaned)
    return cleaned


class Strip:
    """The pixels of a wall, and the colour that is usual at each distance from its middle."""

    def __init__(self, wall: Wall, tints: Pixels) -> None:
        reach = int(wall.thickness / 2 + 2)
        columns = np.arange(max(wall.start - 2, 0), min(wall.end + 2, tints.shape[1]))
        centres, self._offsets = wall.row(columns), np.arange(-reach, reach + 1)
        rows = (np.rint(centres).astype(int) + self._offsets[:, None]).clip(0, len(tints) - 1)
        self.place, self._tints, self._off_centre = (rows, columns), tints[rows, columns], rows - centres
        along = self._tints[reach].max(axis=1)
        is_dotted = np.count_nonzero(np.diff(along > 0.7 * along.mean())) > len(columns) / 10
        bare = self._tints if is_dotted or wall.bare is None else self._tints[:, np.isin(columns, wall.bare)]
        self.usual = np.sort(bare, axis=1)[:, int((0.93 if is_dotted else 0.6) * bare.shape[1])]

    def is_pen(self, darkest: Pixels | float) -> Pixels:
        """Where a pen has made it darker, in any colour, than is usual there or than print can be."""
        profile = np.minimum(self.usual, darkest)
        # The wall is known to half a pixel, so each pixel is compared with what is usual that much nearer its middle.
        inward = np.sign(self._off_centre) * np.maximum(np.abs(self._off_centre) - 0.6, 0)
        usual = np.dstack([np.interp(inward, self._offsets, channel) for channel in profile.T])
        return np.asarray((self._tints > 1.15 * usual + 18 + 0.1 * profile.max()).any(axis=2))


def _mended(cleaned: Pixels, ink: Pixels, width: int) -> Pixels:
    """A stroke that touched a wall goes on to its middle, and one that crossed it goes through."""
    grown = np.ascontiguousarray(cleaned)
    for _ in range((width + 1) // 2):
        grown = np.minimum(cv2.dilate(grown, np.ones((3, 1), np.uint8)), ink)
    return np.asarray(np.maximum(grown, np.minimum(bridged(cleaned, width + 2 | 1), ink)))


def _stretch(covered: Pixels) -> tuple[int, int]:
    """From the first long run to the last. Boxes that stand apart leave gaps in between."""
    starts, ends = np.flatnonzero(np.diff(covered, prepend=False, append=False)).reshape(-1, 2).T
    long = np.flatnonzero(ends - starts >= min(12, (ends - starts).max(initial=0)))
    return (int(starts[long[0]]), int(ends[long[-1]])) if len(long) else (0, 0)
