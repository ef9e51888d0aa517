"""RGB -> how much ink there is at each pixel, whatever the colours and the light."""

from dataclasses import dataclass

import cv2
import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.lines import without_lines
from mlpviz.handwriting.steps import Steps

SMALLEST_SIDE = 112  # smaller pictures are enlarged, so that a stroke is several pixels wide
FAINTEST = 0.05  # a mark that takes less of the paper's brightness than this is not ink
EDGE = 0.25  # a stroke ends where it fades to this share of the strongest ink
NOISE_MARGIN = 4  # standard deviations of the paper's grain


@dataclass(frozen=True)
class Ink:
    amount: Pixels  # float32, about 1 in the strongest strokes
    threshold: float = EDGE  # less than this is paper


def find_ink(rgb: Pixels, steps: Steps) -> Ink:
    enlargement = SMALLEST_SIDE / max(rgb.shape[:2])
    if enlargement > 1:
        rgb = cv2.resize(rgb, None, fx=enlargement, fy=enlargement, interpolation=cv2.INTER_LINEAR)
    if steps.polarity and _ink_is_light(rgb):
        rgb = 255 - rgb
    darkness = _darkness(rgb, steps.lighting)
    sample = darkness[::3, ::3]
    # The lower quantiles are paper even where a marker covers half the picture.
    low, level = np.quantile(sample, [0.1, 0.4]).tolist()
    floor = max(NOISE_MARGIN * (level - low), FAINTEST / 2)
    darkness = np.maximum(darkness - level, 0)
    if steps.lines:
        darkness = without_lines(darkness, max(floor, 0.12 * _peak(darkness)))
    peak = _peak(darkness)
    if peak < max(FAINTEST, 1.3 * floor):
        return Ink(np.zeros_like(darkness))
    return Ink(darkness / peak, min(max(EDGE, floor / peak), 0.5))


def _peak(values: Pixels) -> float:
    """The strength of the strongest stroke. A few extreme pixels do not count."""
    rank = max(values.size - 30, 0)
    return float(np.partition(values, rank, axis=None)[rank])


def _shrunk(pixels: Pixels, side: int) -> Pixels:
    scale = min(1, side / max(pixels.shape[:2]))
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _morphed(pixels: Pixels, operation: int, share: float) -> Pixels:
    """With a square whose side is this share of the picture's."""
    side = max(3, int(share * max(pixels.shape[:2])) | 1)
    return cv2.morphologyEx(pixels, operation, np.ones((side, side), np.uint8))


def _ink_is_light(rgb: Pixels) -> bool:
    """Ink is narrow and differs from most of what surrounds it. Shadows and desks are wide."""
    grey = cv2.cvtColor(_shrunk(rgb, 250), cv2.COLOR_RGB2GRAY)
    margin = max(grey.shape) // 4 + 1
    mirrored = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_REFLECT)
    usual = cv2.medianBlur(mirrored, 2 * margin + 1)[margin:-margin, margin:-margin]
    light = np.minimum(cv2.subtract(grey, usual), _morphed(grey, cv2.MORPH_TOPHAT, 0.3))
    dark = np.minimum(cv2.subtract(usual, grey), _morphed(grey, cv2.MORPH_BLACKHAT, 0.3))
    lightness, darkness = (float(np.sum(marks.astype(np.float32) ** 3)) for marks in (light, dark))
    if max(lightness, darkness) > 4 * min(lightness, darkness):
        return lightness > darkness
    # A fat digit that fills the picture is a close call, but most of the rim is still paper.
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    return bool(np.median(rim) < grey.mean())


def _darkness(rgb: Pixels, lighting: bool) -> Pixels:
    """The share of the paper's brightness that is missing, in whichever colour shows it best."""
    if min(rgb.shape[:2]) > 300:
        rgb = cv2.GaussianBlur(rgb, (3, 3), 0)
    if lighting:
        # A closing paints over every dark mark that is narrower than its square, which leaves the paper.
        paper = _morphed(rgb, cv2.MORPH_CLOSE, _widest_stroke(rgb))
    else:
        paper = np.full_like(rgb, np.quantile(rgb[::3, ::3], 0.9, axis=(0, 1)))
    missing, brightness = (np.maximum.reduce(cv2.split(colours)) for colours in (cv2.subtract(paper, rgb), paper))
    return np.asarray(missing / np.maximum(brightness, 80).astype(np.float32))


def _widest_stroke(rgb: Pixels) -> float:
    """As a share of the picture. The smaller it is, the narrower the shadows that can be told from ink."""
    small = np.minimum.reduce(cv2.split(_shrunk(rgb, 400)))
    thin, thick = (_peak(cv2.blur(_morphed(small, cv2.MORPH_BLACKHAT, share), (3, 3))) for share in (0.025, 0.4))
    return 0.1 if thin > 0.45 * thick and max(small.shape) > SMALLEST_SIDE else 0.4
