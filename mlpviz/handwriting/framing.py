"""One glyph's ink -> the 28x28 input. Training pictures and people's pictures both come through here."""

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.steps import ALL_STEPS, Steps

SIDE, FIT = 28, 20  # as in MNIST: a digit fills 20x20 pixels of 28x28
ZOOM = 3  # the pen and the slant are adjusted at this multiple of the final size
PEN = 1.9 * ZOOM  # the stroke width to aim for: a little under MNIST's, which keeps narrow loops open
MOST_SHEAR = 0.7
MOST_STRETCH = 1.4  # a long tail or flag would otherwise shrink the rest of the digit


def frame(ink: Pixels, steps: Steps = ALL_STEPS) -> Pixels:
    """`ink` is float32 of any size, bright on 0."""
    return framing_stages(ink, steps)[-1][1]


def framing_stages(ink: Pixels, steps: Steps = ALL_STEPS) -> list[tuple[str, Pixels]]:
    """The glyph after each step that is switched on. The last is the input."""
    if steps.crop:
        ink = trim(ink)
    ink = _full_strength(_scaled(ink, ZOOM * (FIT - 1) / max(ink.shape)))
    stages = [("Ink", ink)]
    if steps.thickness:
        ink = _even_pen(ink, keep_size=not steps.crop)
        stages.append(("Even pen", ink))
    if steps.slant:
        ink = _upright(ink, keep_size=not steps.crop)
        stages.append(("Straightened", ink))
    if steps.crop:
        pixels = _placed(_fitted(trim(ink)), steps.centre)
    else:
        pixels = cv2.resize(ink, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        pixels = _placed(pixels, centre=True) if steps.centre else pixels
    return [*stages, ("28×28 input", np.clip(pixels, 0, 1))]


def trim(ink: Pixels) -> Pixels:
    left, top, width, height = cv2.boundingRect((ink > 0.2 * ink.max()).view(np.uint8))
    return ink[top : top + height, left : left + width] if width else ink


def stroke_width(ink: Pixels) -> float:
    """Twice the area over the outline's length, which for a long stroke is its width."""
    padded = _padded(ink, 2)
    slope = cv2.magnitude(cv2.Sobel(padded, cv2.CV_32F, 1, 0), cv2.Sobel(padded, cv2.CV_32F, 0, 1))
    return 2 * float(padded.sum()) / max(float(slope.sum()) / 8, 1e-6)


def _padded(ink: Pixels, margin: int) -> Pixels:
    return cv2.copyMakeBorder(ink, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=0)


def _scaled(ink: Pixels, scale: float) -> Pixels:
    size = max(1, round(ink.shape[1] * scale)), max(1, round(ink.shape[0] * scale))
    return cv2.resize(ink, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def _full_strength(ink: Pixels) -> Pixels:
    """Pencil, and a hairline that shrinking has made faint, become as bright as a marker."""
    inked = np.sort(ink[ink > 0.15 * ink.max()])
    return np.minimum(ink / inked[int(0.7 * len(inked))], 1) if len(inked) else ink


def _even_pen(ink: Pixels, keep_size: bool) -> Pixels:
    missing = PEN - stroke_width(ink)
    # Only half of any excess goes, or the thin parts of an uneven stroke would break.
    change = missing if missing > 0 else min(-missing / 2, 4)
    if change < 1:
        return ink
    size = round(change) + 1
    distance = np.hypot(*(np.indices((size, size)) - (size - 1) / 2))
    disc = (distance <= size / 2).astype(np.uint8)
    ink = ink if keep_size else _padded(ink, size)
    return _full_strength(cv2.dilate(ink, disc) if missing > 0 else cv2.erode(ink, disc))


def _upright(ink: Pixels, keep_size: bool) -> Pixels:
    moments = cv2.moments(ink)
    if moments["mu02"] < 1e-3:
        return ink
    shear = min(max(moments["mu11"] / moments["mu02"], -MOST_SHEAR), MOST_SHEAR)
    height, width = ink.shape
    extra = 0 if keep_size else int(abs(shear) * height) + 2
    matrix = np.array([[1, -shear, (shear * height + extra) / 2], [0, 1, 0]])
    return cv2.warpAffine(ink, matrix, (width + extra, height))


def _fitted(ink: Pixels) -> Pixels:
    height, width = ink.shape
    size = round(FIT * width / max(width, height)), round(FIT * height / max(width / MOST_STRETCH, height))
    return cv2.resize(ink, (max(1, size[0]), max(1, size[1])), interpolation=cv2.INTER_AREA)


def _placed(ink: Pixels, centre: bool) -> Pixels:
    moments = cv2.moments(ink)
    x = y = 0
    if centre and moments["m00"] > 0:
        # Whole pixels, since a shift by a fraction would blur the strokes.
        x, y = (round((SIDE - 1) / 2 - moments[axis] / moments["m00"]) for axis in ("m10", "m01"))
    return cv2.warpAffine(ink, np.array([[1.0, 0, x], [0, 1, y]]), (SIDE, SIDE), flags=cv2.INTER_NEAREST)
