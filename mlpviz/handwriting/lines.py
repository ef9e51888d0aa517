"""Erases ruled lines, squares and box borders, and mends the strokes that crossed them."""

from dataclasses import dataclass

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Pixels

MOST_TILT = np.radians(15)
MOST_CANDIDATES = 1500
SAMPLED_COLUMNS = 100
VOTING_COLUMNS = 130  # this many are enough to propose a line, which is then checked in every column
WHOLE = 0.88  # a line that covers this share of the way goes from edge to edge
UNBROKEN = 0.45  # a line has one stretch of this share of its length with no gap
RULING = 3  # this many parallel lines across a picture are not part of a digit


@dataclass(frozen=True)
class Line:
    """A line from left to right. Upright lines are found in the transposed picture."""

    rows: Pixels  # its row in each column of the picture
    thickness: int
    share: float  # of the way across the picture


def find_ruling(marked: Pixels) -> tuple[list[Line], list[Line]]:
    """The lines across, and the upright ones."""
    across = _ruling(_find_lines(marked, least_share=0.5))
    upright = _find_lines(marked.T, least_share=0.5)
    # A margin line runs past every ruled line, which the stem of a large digit does not.
    ruled_share = np.ptp([line.rows.max() for line in across]) / len(marked) if len(across) > RULING + 1 else 1
    return across, _ruling(upright, least_share=min(ruled_share, WHOLE))


def without_lines(ink: Pixels, across: list[Line], upright: list[Line], threshold: float) -> Pixels:
    ink = _without_ruling(ink, across, upright, threshold).copy()
    outlines, _ = cv2.findContours((ink > threshold).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    rectangles = [cv2.boundingRect(outline) for outline in outlines]
    tallest = max((height for *_, height in rectangles), default=0)
    for outline, (left, top, width, height) in zip(outlines, rectangles, strict=True):
        if min(width, height) >= 20 and cv2.contourArea(outline) > 0.9 * np.prod(cv2.minAreaRect(outline)[1]):
            box = ink[top : top + height, left : left + width]
            box[...] = _without_box(box, outline - (left, top), threshold)
        elif width > max(1.6 * tallest, 2.2 * height, 60):  # an underline, perhaps with digits that stand on it
            strip = ink[max(top - 10, 0) : top + height + 10, left : left + width]
            strip[...] = _erased(strip, _find_lines(strip > threshold), [], threshold)
    return ink


def _without_ruling(ink: Pixels, across: list[Line], upright: list[Line], threshold: float) -> Pixels:
    if not across and not upright:
        return ink
    cleaned = _erased(ink, across, upright, threshold)
    is_ruled = max(len(across), len(upright)) >= RULING and min(ink.shape) > 120
    return cleaned if is_ruled or _stands_clear(ink, cleaned, threshold) else ink


def _ruling(lines: list[Line], least_share: float = WHOLE) -> list[Line]:
    """Lines from edge to edge; or many of one length, as on a sheet that does not fill the picture."""
    if len(lines) > RULING + 1:
        least_share = min(least_share, WHOLE * float(np.median([line.share for line in lines])))
    return [line for line in lines if line.share > least_share]


def _stands_clear(ink: Pixels, cleaned: Pixels, threshold: float) -> bool:
    """Whether there is writing apart from the lines. A digit cropped with no margin has edge-to-edge strokes too."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((cleaned > max(threshold, 0.3 * cleaned.max())).view(np.uint8))
    if len(stats) < 2:
        return False
    left, top, width, height, area = stats[1 + stats[1:, cv2.CC_STAT_AREA].argmax()]
    margin = min(left, top, ink.shape[1] - left - width, ink.shape[0] - top - height)
    erased = np.count_nonzero((ink > threshold) & (cleaned <= threshold))
    return bool(margin > 0.015 * min(ink.shape) and area > 0.03 * erased and height > 2 and height > 0.2 * width)


def _without_box(box: Pixels, outline: Pixels, threshold: float) -> Pixels:
    """A box is a rectangular outline with writing inside it, which an angular 0 or 8 lacks."""
    across, upright = _find_lines(box > threshold), _find_lines(np.transpose(box > threshold))
    if min(len(across), len(upright)) >= 2 and max(len(across), len(upright)) > 2:  # a table, or a row of cells
        cleaned, cell_height = _erased(box, across, upright, threshold), len(box) / (len(across) - 1)
    else:
        filled = cv2.fillPoly(np.zeros(box.shape, np.uint8), [outline.astype(np.int32)], 1)
        depth = cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, 3)[1:-1, 1:-1].round().astype(int)
        inked = np.bincount(depth.ravel(), (box > threshold).ravel()) / np.maximum(np.bincount(depth.ravel()), 1)
        border = np.cumprod(inked[1:] > 0.4).sum() + 2
        cleaned, cell_height = box * ((depth == 0) | (depth > border)), len(box)
    _, _, stats, _ = cv2.connectedComponentsWithStats((cleaned > threshold).view(np.uint8))
    return cleaned if stats[1:, cv2.CC_STAT_HEIGHT].max(initial=0) > 0.25 * cell_height else box


def _find_lines(marked: Pixels, least_share: float = WHOLE) -> list[Line]:
    height, width = marked.shape
    if width < 20 or height < 20 or np.count_nonzero(marked) > marked.size / 2:
        return []
    marks, slack = np.ascontiguousarray(marked).view(np.uint8), _slack(height)
    near = cv2.dilate(marks, np.ones((2 * slack + 1, 1), np.uint8)).view(bool)
    if _is_too_broken(near):
        return []
    candidates, columns = hough_lines(marks, 0.25, 0.25), np.arange(width)
    if not len(candidates):
        return []
    # A sample of the columns rules out most candidates, and all those that lie on a line which is found already.
    some = columns[:: max(1, width // SAMPLED_COLUMNS)]
    rough, covered, share = _followed(candidates, some, near)
    since_gap = np.arange(len(some)) - np.maximum.accumulate(np.where(covered, -1, np.arange(len(some))), axis=1)
    untried = (share > least_share - 0.1) & (since_gap.max(axis=1) > UNBROKEN * (rough >= 0).sum(axis=1) - 2)
    reach = max(4, round(0.035 * max(height, width)))
    taken = np.zeros_like(near)
    lines: list[Line] = []
    while untried.any():
        index = int(untried.argmax())
        untried[index] = False
        (path,), (inked,), (whole_share,) = _followed(candidates[index : index + 1], columns, near)
        if whole_share <= least_share or _longest_run(inked) <= UNBROKEN * np.count_nonzero(path >= 0):
            continue
        rows, at = path[inked], columns[inked]
        around = rows + np.arange(-reach, reach + 1)[:, None]
        section = marks[around.clip(0, height - 1), at].astype(bool) & (around >= 0) & (around < height)
        thickness = _thickness(section.mean(axis=1) > 0.5)
        if thickness > reach:  # a fat stroke, which need not be measured again at every angle
            taken[around.clip(0, height - 1), at] |= section
        elif thickness:
            taken[around[max(0, reach - thickness - slack) : reach + thickness + slack + 1].clip(0, height - 1), at] = 1
            lines.append(Line(path, thickness + slack, float(whole_share)))
        left = np.flatnonzero(untried)
        untried[left] = (taken[rough[left], some] & covered[left]).sum(axis=1) <= 0.4 * covered[left].sum(axis=1)
    return lines


def _followed(candidates: Pixels, columns: Pixels, near: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """For each line: its rows (-1 outside the picture), which of them are inked, and what share that is."""
    paths = rows_of(candidates, columns)
    inside = (paths >= 0) & (paths < len(near))
    paths[~inside] = -1
    covered = near[paths, columns] & inside
    return paths, covered, covered.sum(axis=1) / np.maximum(inside.sum(axis=1), len(columns) / 3)


def hough_lines(marked: Pixels, least_share: float, degrees: float) -> Pixels:
    """(candidates, 2): the first row and the slope of nearly level lines, the best covered first."""
    width = marked.shape[1]
    every = max(1, width // VOTING_COLUMNS)
    voters = np.zeros(marked.shape, np.uint8)
    voters[:, ::every] = marked[:, ::every]
    angles = {"min_theta": np.pi / 2 - MOST_TILT, "max_theta": np.pi / 2 + MOST_TILT}
    found = cv2.HoughLines(voters, 1, np.radians(degrees), int(least_share * width / every), **angles)
    if found is None:
        return np.empty((0, 2), np.float32)
    distance, angle = found.reshape(-1, 2)[:MOST_CANDIDATES].T
    return np.column_stack([distance / np.sin(angle), -1 / np.tan(angle)])


def rows_of(lines: Pixels, columns: Pixels) -> Pixels:
    return np.asarray(np.rint(lines[:, :1] + lines[:, 1:] * columns.astype(np.float32)), np.intp)


def _is_too_broken(near: Pixels) -> bool:
    """Whether no piece of ink is wide enough for a line's unbroken stretch. It spares clean paper the costly search."""
    height, width = near.shape
    outlines, _ = cv2.findContours(near.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for _, top, wide, high in map(cv2.boundingRect, outlines):
        # A line is shorter than the picture is wide only where it leaves by the top or the bottom.
        shortest = min(width, (min(top, height - top - high) - 1) / np.tan(MOST_TILT))
        if wide > UNBROKEN * max(shortest, width / 6):
            return False
    return True


def _slack(height: int) -> int:
    """How many rows a line may stray from straight, as paper is seldom quite flat."""
    return 1 + height // 400


def _thickness(section: Pixels) -> int:
    """The length of the marked run through the middle."""
    middle = len(section) // 2
    if not section[middle]:
        return 0
    return int(np.cumprod(section[middle:]).sum() + np.cumprod(section[middle - 1 :: -1]).sum())


def _longest_run(flags: Pixels) -> int:
    return int(np.diff(np.flatnonzero(np.concatenate([[True], ~flags, [True]]))).max() - 1)


def _erased(ink: Pixels, across: list[Line], upright: list[Line], threshold: float) -> Pixels:
    cleaned, bands = ink.copy(), np.zeros(ink.shape, bool)
    for lines, source, target, band in ((across, ink, cleaned, bands), (upright, ink.T, cleaned.T, bands.T)):
        for line in lines:
            columns = np.flatnonzero(line.rows >= 0)
            rows = line.rows[columns] + np.arange(-line.thickness - 1, line.thickness + 2)[:, None]
            place = rows.clip(0, len(source) - 1), columns
            strip = source[place]
            # Each row of the strip loses what is usual near it, so ink that is darker than the line stays.
            usual = cv2.dilate(_running_median(strip), np.ones((3, 1), np.uint8))
            target[place] = np.where(strip > 1.3 * usual + threshold, target[place], 0)
            band[place] |= usual > threshold / 2
    # Where a stroke is no darker than the line, it shows by going on at both sides.
    for lines, axis in ((across, 0), (upright, 1)):
        if lines:
            gap = 2 * int(np.median([line.thickness for line in lines])) + 5
            mended = bridged(cleaned if axis == 0 else cleaned.T, gap)
            np.maximum(cleaned, np.minimum(mended if axis == 0 else mended.T, ink), out=cleaned, where=bands)
    return cleaned


def _running_median(strip: Pixels, pieces: int = 3) -> Pixels:
    """Along the line, piece by piece, since it fades with the light."""
    parts = np.array_split(strip, min(pieces, strip.shape[1]), axis=1)
    ceiling = 1.5 * _row_medians(strip).max()  # a stroke that runs along the line is not the line
    medians = np.minimum(np.column_stack([_row_medians(part) for part in parts]), ceiling)
    return np.repeat(medians, [part.shape[1] for part in parts], axis=1)


def _row_medians(strip: Pixels) -> Pixels:
    """As np.median, in a fraction of its time."""
    ordered, length = np.sort(strip), strip.shape[1]
    return np.asarray((ordered[:, (length - 1) // 2] + ordered[:, length // 2]) / 2)


def bridged(ink: Pixels, gap: int) -> Pixels:
    """Closes gaps from above to below, straight or at a slant."""
    ink = np.ascontiguousarray(ink.clip(0, 1) * np.float32(255), np.uint8)  # bytes close four times as fast
    diagonal = np.eye(gap, dtype=np.uint8)
    kernels = np.ones((gap, 1), np.uint8), diagonal, diagonal[::-1].copy()
    closings = [
        cv2.morphologyEx(ink, cv2.MORPH_CLOSE, k, borderType=cv2.BORDER_CONSTANT, borderValue=0) for k in kernels
    ]
    return np.asarray(np.maximum(np.maximum(*closings[:2]), closings[2]) / np.float32(255))
