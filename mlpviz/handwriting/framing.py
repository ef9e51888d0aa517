"""One glyph's ink -> the 28x28 input. Training pictures and people's pictures both come through here."""

import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.raster import disc, edge_length, extent, padded, resized, shifted_rows, thickened, thinned
from mlpviz.handwriting.steps import ALL_STEPS, Steps

Stages = list[tuple[str, Pixels]]  # labelled pictures

SIDE, FIT = 28, 20  # as in MNIST: a digit fills 20x20 pixels of 28x28
ZOOM = 3  # the pen and the slant are adjusted at this multiple of the final size
PEN = 1.9 * ZOOM  # the stroke width to aim for: a little under MNIST's, which keeps narrow loops open
MOST_SHEAR = 0.7
MOST_STRETCH = 1.4  # a long tail or flag would otherwise shrink the rest of the digit


def frame(ink: Pixels, steps: Steps = ALL_STEPS) -> Pixels:
    """`ink` is float32 of any size, bright on 0."""
    return framing_stages(ink, steps)[-1][1]


def framing_stages(ink: Pixels, steps: Steps = ALL_STEPS) -> Stages:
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
        pixels = resized(ink, SIDE, SIDE)
        pixels = _placed(pixels, centre=True) if steps.centre else pixels
    return [*stages, ("28×28 input", np.clip(pixels, 0, 1))]


def inked_part(ink: Pixels) -> tuple[slice, slice] | None:
    return extent(ink > 0.2 * ink.max())


def trim(ink: Pixels) -> Pixels:
    part = inked_part(ink)
    return ink[part] if part else ink


def stroke_width(ink: Pixels) -> float:
    """Twice the area over the outline's length, which for a long stroke is its width."""
    return 2 * float(ink.sum()) / max(edge_length(ink), 1e-6)


def _scaled(ink: Pixels, scale: float) -> Pixels:
    height, width = (max(1, round(side * scale)) for side in ink.shape)
    return resized(ink, width, height, interpolate=scale >= 1)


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
    ink = ink if keep_size else padded(ink, size)
    return _full_strength(thickened(ink, disc(size)) if missing > 0 else thinned(ink, disc(size)))


def _upright(ink: Pixels, keep_size: bool) -> Pixels:
    height, width = ink.shape
    in_row, y = ink.sum(axis=1), np.arange(height)
    below_centre = y - _mean_place(in_row)
    spread = float(in_row @ below_centre**2)
    if spread < 1e-3:
        return ink
    lean = float(ink @ np.arange(width, dtype=np.float32) @ below_centre) / spread
    shear = min(max(lean, -MOST_SHEAR), MOST_SHEAR)
    extra = 0 if keep_size else int(abs(shear) * height) + 2
    return shifted_rows(ink, (shear * height + extra) / 2 - shear * y, width + extra)


def _fitted(ink: Pixels) -> Pixels:
    height, width = ink.shape
    size = round(FIT * width / max(width, height)), round(FIT * height / max(width / MOST_STRETCH, height))
    return resized(ink, max(1, size[0]), max(1, size[1]))


def _placed(ink: Pixels, centre: bool) -> Pixels:
    # Whole pixels, since a shift by a fraction would blur the strokes.
    x, y = (round((SIDE - 1) / 2 - _mean_place(ink.sum(axis=axis))) if centre else 0 for axis in (0, 1))
    return padded(ink, 2 * SIDE)[2 * SIDE - y :, 2 * SIDE - x :][:SIDE, :SIDE]


def _mean_place(masses: Pixels) -> float:
    return float(masses @ np.arange(len(masses))) / (float(masses.sum()) or 1)
