"""Paper to write on and to photograph: what the generated scenes are made with."""

import io
from collections.abc import Callable, Mapping, Sequence

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.framing import trim
from mlpviz.handwriting.pen import Strokes, draw_strokes, glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape

Colour = tuple[int, int, int]
Point = tuple[float, float]
Hand = Callable[[int, Generator], Pixels]  # writes a digit, as ink of any size
FINE = 2  # a sheet has this many pixels for each of the photo's, so that lines fall between pixels


def generated_hand(digit: int, rng: Generator) -> Pixels:
    forms = DIGIT_FORMS[digit]
    return _inked(shape(forms[rng.integers(len(forms))], rng, 0.6), rng)


def recorded_hand(recordings: Mapping[int, Sequence[Strokes]]) -> Hand:
    return lambda digit, rng: _inked(recordings[digit][int(rng.integers(len(recordings[digit])))], rng)


def scanned_hand(scans: Mapping[int, Pixels]) -> Hand:
    def write(digit: int, rng: Generator) -> Pixels:
        large = cv2.resize(scans[digit][rng.integers(len(scans[digit]))], None, fx=4, fy=4).astype(np.float32)
        return np.asarray(np.clip(3 * (large / large.max() - 0.4), 0, 1))

    return write


def _inked(strokes: Strokes, rng: Generator) -> Pixels:
    return glyph_ink(strokes, rng.uniform(0.035, 0.075), side=100)


class Sheet:
    """Places and sizes are in the photo's pixels."""

    def __init__(self, width: float, height: float, rng: Generator) -> None:
        self.size, self.rng = (round(width), round(height)), rng
        self.pixels = np.full((FINE * self.size[1], FINE * self.size[0], 3), rng.uniform(228, 252, 3), np.float32)

    def rule(self, points: Sequence[Point], width: float, colour: Colour, dash: float | None = None) -> None:
        """With `dash`, in pieces of that many widths: 0 gives dots."""
        strokes = [np.array(points, float)]
        if dash is not None:
            strokes = []
            for start, end in zip(np.array(points[:-1]), np.array(points[1:]), strict=True):
                length = float(np.hypot(*(end - start)))
                for at in np.arange(0, length, (dash + 2.4) * width):
                    strokes.append(start + np.outer([at, min(at + dash * width, length)], end - start) / length)
        corner, far = np.floor(np.min(points, axis=0) - width - 1), np.max(points, axis=0) + width + 1
        across, down = (FINE * (far - corner)).astype(int).tolist()
        cover = draw_strokes([FINE * (stroke - corner) for stroke in strokes], (across, down), FINE * width)
        self._paint(cover / np.float32(255), corner[0], corner[1], colour)

    def write(self, ink: Pixels, centre: Point, height: float, widest: float, colour: Colour) -> None:
        ink = trim(ink)
        size = max(1, round(FINE * min(height * ink.shape[1] / len(ink), widest))), round(FINE * height)
        cover = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)
        self._paint(cover, centre[0] - size[0] / FINE / 2, centre[1] - height / 2, colour)

    def print(self, words: str, left: float, top: float, height: float, colour: Colour) -> None:
        cover = Image.new("L", (round(FINE * height * len(words)), round(1.4 * FINE * height)))
        ImageDraw.Draw(cover).text((0, 0), words, 255, ImageFont.load_default(round(FINE * height)))
        self._paint(np.asarray(cover, np.float32) / 255, left, top, colour)

    def photographed(self, tilt: float, perspective: float = 0, desk: bool = False) -> Image.Image:
        """Turned by `tilt` degrees, with each corner moved by up to `perspective` of the shorter side."""
        rng, (width, height) = self.rng, self.size
        corners = np.array([0, width, width + 1j * height, 1j * height])
        seen = (corners - corners.mean()) * np.exp(1j * np.radians(tilt)) * (0.86 if desk else 1) + corners.mean()
        seen += perspective * min(self.size) * (rng.uniform(-1, 1, (4, 2)) @ (1, 1j))
        before, after = (FINE * np.column_stack([z.real, z.imag]).astype(np.float32) for z in (corners, seen))
        around = rng.uniform(50, 130, 3) if desk else np.median(self.pixels[::8, ::8], axis=(0, 1))
        view = cv2.getPerspectiveTransform(before, after)
        photo = cv2.warpPerspective(self.pixels, view, (FINE * width, FINE * height), borderValue=around.tolist())
        photo = cv2.GaussianBlur(
            cv2.resize(photo, self.size, interpolation=cv2.INTER_AREA), (0, 0), rng.uniform(0.3, 0.7)
        )
        light = cv2.resize(rng.uniform(rng.uniform(0.65, 1), 1, (2, 2)).astype(np.float32), self.size)
        photo = photo * light[..., None] + rng.uniform(0, 3) * rng.standard_normal((height, width, 1), np.float32)
        file = io.BytesIO()
        Image.fromarray(photo.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=int(rng.integers(70, 96)))
        return Image.open(file).convert("RGB")

    def _paint(self, cover: Pixels, left: float, top: float, colour: Colour) -> None:
        x, y = round(FINE * left), round(FINE * top)
        cover = cover[max(-y, 0) :, max(-x, 0) :]
        place = self.pixels[max(y, 0) :, max(x, 0) :][: cover.shape[0], : cover.shape[1]]
        place *= 1 - cover[: place.shape[0], : place.shape[1], None] * (1 - np.array(colour, np.float32) / 255)
