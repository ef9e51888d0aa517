"""RGB -> how much ink there is at each pixel, whatever the colours and the light."""

from collections.abc import Iterator
from functools import reduce

import cv2
import numpy as np

from mlpviz.handwriting.arrays import EDGE, Cell, Ink, Pixels
from mlpviz.handwriting.forms import evened, without_boxes
from mlpviz.handwriting.lines import RULING, find_ruling, without_lines
from mlpviz.handwriting.steps import Steps

SMALLEST_SIDE = 112  # smaller pictures are enlarged, so that a stroke is several pixels wide
FAINTEST = 0.05  # a mark that takes less of the paper's brightness than this is not ink
FINE, MEDIUM, BROAD = 0.045, 0.12, 0.4  # the widest stroke, as a share of the picture's longer side
EDGE_TO_EDGE = 0.96  # share of the way across the picture
EXTREMES = 30  # pixels
NOISE_MARGIN = 4  # standard deviations of the paper's grain


def find_inks(rgb: Pixels, steps: Steps) -> Iterator[Ink]:
    """One or two views of the ink, the likelier first: as the lines of a pen, and as strokes of any width.

    Only the first can tell ink from a desk or a narrow shadow, and only the second sees all of a fat marker.
    """
    enlargement = SMALLEST_SIDE / max(rgb.shape[:2])
    if enlargement > 1:
        rgb = cv2.resize(rgb, None, fx=enlargement, fy=enlargement, interpolation=cv2.INTER_LINEAR)
    if min(rgb.shape[:2]) > 300:
        rgb = cv2.GaussianBlur(rgb, (3, 3), 0)
    if steps.polarity:
        rgb = _channels_in_step(rgb)
    small = _shrunk(rgb, 400)
    pen = _fine_pen(small) if enlargement < 1 else None
    if pen and pen[1] == FINE:
        yield _ink(255 - rgb if steps.polarity and pen[0] else rgb, FINE, steps)
    field = _white_field(small)
    is_light = field is None and _ink_is_light(small)
    views = [(is_light, BROAD, field)]
    if pen and pen[1] == MEDIUM:  # of the other polarity, it is most likely the gaps between fat strokes
        views.insert(int(pen[0] != is_light), (*pen, None))
    for is_light, widest, field in views:
        yield _ink(255 - rgb if steps.polarity and is_light else rgb, widest, steps, field)


def _ink(rgb: Pixels, widest: float, steps: Steps, field: Pixels | None = None) -> Ink:
    """Dark marks that are narrower than `widest`. Around a white `field`, only fine ones."""
    if steps.lighting:
        # A closing paints over every dark mark that is narrower than its square, which leaves the paper.
        paper = _morphed(rgb, cv2.MORPH_CLOSE, widest)
        if field is not None:
            inside = cv2.resize(field, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)
            paper = cv2.copyTo(paper, inside, _morphed(rgb, cv2.MORPH_CLOSE, FINE))
    else:
        paper = np.full_like(rgb, np.quantile(rgb[::3, ::3], 0.9, axis=(0, 1)))
    missing = cv2.subtract(paper, rgb)
    darkness = _darkness(missing, paper)
    sample = np.sort(darkness[::3, ::3], axis=None)  # far quicker than the selection that np.quantile would make
    # The lower quantiles are paper even where a marker covers half the picture.
    low, level = np.quantile(sample, [0.1, 0.4]).tolist()
    floor = max(NOISE_MARGIN * (level - low), FAINTEST / 2)
    darkness = np.maximum(darkness - level, 0)
    cells: list[Cell] = []
    peak = _peak(darkness)
    if steps.lines:
        darkness, cells = _without_print(darkness, missing, max(floor, 0.12 * peak))
        if cells:  # where they are empty, what remains of their walls must not pass for faint writing
            darkness = evened(darkness, cells, max(2 * floor, 0.17 * peak), peak)
        else:
            peak = _peak(darkness)
    faintest = FAINTEST if field is None else 3 * FAINTEST  # a JPEG ripples along the field's edge
    if peak < max(faintest, 1.3 * floor) or (not cells and _is_all_soft(darkness)):
        return Ink(np.zeros_like(darkness), paper=paper)
    return Ink(darkness / peak, min(max(EDGE, floor / peak), 0.5), paper, cells)


def _without_print(darkness: Pixels, missing: Pixels, threshold: float) -> tuple[Pixels, list[Cell]]:
    across, upright = find_ruling(darkness > threshold)
    # The squares of squared paper are no cells: people write across them.
    if sum(line.share > EDGE_TO_EDGE for line in across) <= RULING:
        darkness, cells = without_boxes(darkness, missing, threshold)
        if len(cells) == 1 and cells[0].height > len(darkness) / 2:  # it may be ruled twice
            cleaned, inner = without_boxes(darkness, missing, threshold)
            if inner and inner[0].height > 0.6 * cells[0].height:
                return cleaned, inner
        if cells:
            return darkness, cells
    return without_lines(darkness, across, upright, threshold), []


def _is_all_soft(darkness: Pixels) -> bool:
    """Even a blurred stroke has an edge, which the dim side of a blank page lacks."""
    small = cv2.blur(_shrunk(darkness, 100), (3, 3))
    return bool(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max() < 0.25 * small.max())


def _peak(values: Pixels) -> float:
    """The strength of the strongest stroke. A few extreme pixels do not count."""
    # The strongest pixels are all in the rows with the highest maxima, which leaves far fewer to rank.
    rows = values[np.argsort(values.max(axis=1))[-EXTREMES:]]
    return float(np.sort(rows, axis=None)[-EXTREMES:][0])


def _shrunk(pixels: Pixels, side: int) -> Pixels:
    scale = min(1, side / max(pixels.shape[:2]))
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _morphed(pixels: Pixels, operation: int, share: float) -> Pixels:
    """With a square whose side is this share of the picture's."""
    side = max(3, int(share * max(pixels.shape[:2])) | 1)
    return cv2.morphologyEx(pixels, operation, np.ones((side, side), np.uint8))


def _channels_in_step(rgb: Pixels) -> Pixels:
    """Red on green is light in one channel and dark in another. Inverts any channel that opposes the clearest."""
    small = _shrunk(rgb, 250).astype(np.float32)
    detail = (small - cv2.blur(small, (9, 9))).reshape(-1, 3)
    covariance = detail.T @ detail
    with_clearest = covariance[covariance.diagonal().argmax()]
    opposed = with_clearest < -0.1 * with_clearest.max()
    return np.where(opposed, 255 - rgb, rgb) if opposed.any() else rgb


def _standing_out(grey: Pixels, share: float) -> tuple[Pixels, Pixels]:
    """How far light marks, and dark ones, are both narrow and unlike most of what surrounds them."""
    margin = int(share * max(grey.shape)) + 1
    mirrored = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_REFLECT)
    usual = cv2.medianBlur(mirrored, 2 * margin + 1)[margin:-margin, margin:-margin]
    light = np.minimum(cv2.subtract(grey, usual), _morphed(grey, cv2.MORPH_TOPHAT, 1.2 * share))
    dark = np.minimum(cv2.subtract(usual, grey), _morphed(grey, cv2.MORPH_BLACKHAT, 1.2 * share))
    return light.astype(np.float32), dark.astype(np.float32)


def _prominence(marks: Pixels) -> float:
    """The sum of cubes, in which a few strong marks outweigh much faint grain."""
    return float(np.sum(marks * marks * marks))


def _fine_pen(rgb: Pixels) -> tuple[bool, float] | None:
    """If fine lines stand out: whether they are light, and a width that they all stay under."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    light, dark = _standing_out(grey, 0.02)
    lightness, darkness = _prominence(light), _prominence(dark)
    is_light = lightness > darkness
    marks, peak = (light, _peak(light)) if is_light else (dark, _peak(dark))
    if max(lightness, darkness) <= 3 * min(lightness, darkness) or peak < 0.12 * np.ptp(grey):
        return None
    if np.count_nonzero(marks > peak / 2) < 0.1 * max(grey.shape):
        return None  # only the corners of something wide
    operation = cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT
    finest, fine = (np.count_nonzero(_morphed(grey, operation, share) > peak / 2) for share in (0.02, FINE))
    return is_light, FINE if finest > 0.6 * fine else MEDIUM


def _ink_is_light(rgb: Pixels) -> bool:
    grey = cv2.cvtColor(_shrunk(rgb, 250), cv2.COLOR_RGB2GRAY)
    lightness, darkness = map(_prominence, _standing_out(grey, 0.25))
    if max(lightness, darkness) > 4 * min(lightness, darkness):
        return lightness > darkness
    # A fat digit that fills the picture is a close call, but most of the rim is still paper.
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    return bool(np.median(rim) < grey.mean())


def _white_field(rgb: Pixels) -> Pixels | None:
    """A mask of a light rectangle on a darker ground, which is paper however much it stands out."""
    _, light = cv2.threshold(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0, 1, cv2.THRESH_OTSU)
    outlines, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
    area, sides = cv2.contourArea(hull), cv2.minAreaRect(hull)[1]
    if area < 0.93 * sides[0] * sides[1] or min(sides) < 0.55 * max(sides):
        return None
    field = cv2.fillConvexPoly(np.zeros_like(light), hull, 1)
    is_field = 0.2 * light.size < area < 0.85 * light.size and light[field > 0].mean() > 0.6
    is_surrounded = field[[0, -1]].mean() + field[:, [0, -1]].mean() < 0.5 and light[field == 0].mean() < 0.15
    return cv2.erode(field, np.ones((5, 5), np.uint8)) if is_field and is_surrounded else None


def _darkness(missing: Pixels, paper: Pixels) -> Pixels:
    """The share of the paper's brightness that is missing, in whichever colour shows it best."""
    missing, brightness = (reduce(cv2.max, cv2.split(colours)) for colours in (missing, paper))
    # Deep shadow counts in full, but a dark desk would turn its own grain into ink.
    return cv2.divide(missing, np.maximum(brightness, max(80, int(brightness.max()) * 3 // 5)), dtype=cv2.CV_32F)
