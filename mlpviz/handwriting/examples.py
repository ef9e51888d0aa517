"""Pictures to try with one click, drawn from our own stroke shapes."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.pen import Strokes, draw_strokes, fit_strokes
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape

Colour = tuple[int, int, int]
SIZE = (800, 500)


def write(text: str, left: float, top: float, height: float, seed: int = 0, form: int = 0) -> Strokes:
    """The strokes of rows of digits, each in its `form`-th form and a slightly unsteady hand."""
    rng, strokes = np.random.default_rng(seed), []
    for number, row in enumerate(text.split("\n")):
        x = left
        for digit in row:
            forms = DIGIT_FORMS[int(digit)]
            glyph = fit_strokes(shape(forms[form % len(forms)], rng, 0.45), height * rng.uniform(0.94, 1.04))
            corner = np.array([x, top + height * (1.6 * number + rng.normal(0, 0.025))])
            strokes += [stroke + corner for stroke in glyph]
            x += np.vstack(glyph)[:, 0].max() + 0.27 * height
    return strokes


def _texture(grain: float, seed: int) -> Pixels:
    """Smooth noise with a standard deviation near 1, in patches of `grain` pixels."""
    cells = round(SIZE[1] / grain), round(SIZE[0] / grain)
    noise = np.random.default_rng(seed).standard_normal(cells, np.float32)
    return cv2.resize(noise, SIZE, interpolation=cv2.INTER_CUBIC)


def _painted(sheet: Pixels | Colour, strokes: Strokes, pen: float, colour: Colour, roughness: float = 0.05) -> Pixels:
    cover = cv2.GaussianBlur(draw_strokes(strokes, SIZE, pen), (0, 0), 0.8) / 255
    cover *= np.clip(1 - roughness * (1 + _texture(2, seed=1)), 0, 1)
    return np.asarray(sheet + cover[..., None] * np.subtract(colour, sheet))


def _ruling(spacing: int, upright: bool = False) -> Strokes:
    length, extent = SIZE[::-1] if upright else SIZE
    lines = [np.array([[0, at], [length, at + 5]], float) for at in range(spacing // 2, extent, spacing)]
    return [line[:, ::-1] if upright else line for line in lines]


def _photographed(sheet: Pixels, shadow: float = 0) -> Image.Image:
    y, x = np.indices(SIZE[::-1])
    light = 1 - shadow / 2 * (1 + np.tanh((x + 0.6 * y - 680) / 70)) - 0.06 * y / SIZE[1]
    light += 0.008 * _texture(1.5, seed=2) + 0.01 * _texture(130, seed=3)
    return Image.fromarray(np.clip(sheet * light[..., None], 0, 255).astype(np.uint8))


def ruled_paper() -> Image.Image:
    sheet = _painted((250, 247, 238), _ruling(62), 1.3, (150, 180, 215))
    return _photographed(_painted(sheet, write("2718", 150, 150, 185, seed=1), 7.5, (25, 50, 155)), shadow=0.4)


def chalk() -> Image.Image:
    board = np.array([38, 62, 54]) + 3 * _texture(60, seed=4)[..., None]
    return _photographed(_painted(board, write("365", 100, 135, 220, seed=2), 15.5, (240, 240, 230), roughness=0.18))


def two_rows() -> Image.Image:
    strokes = write("01234\n56789", 150, 95, 120, seed=3)
    return _photographed(_painted((246, 244, 240), strokes, 9, (35, 35, 40)), shadow=0.12)


def squared_paper() -> Image.Image:
    sheet = _painted((250, 250, 246), _ruling(40) + _ruling(40, upright=True), 1.3, (170, 195, 210))
    return _photographed(_painted(sheet, write("1797", 130, 160, 170, seed=4, form=1), 5.5, (85, 85, 92), 0.12))


def marker() -> Image.Image:
    return _photographed(
        _painted((255, 232, 120), write("5", 275, 100, 300, seed=5, form=3), 31.5, (200, 30, 45)), 0.15
    )


def form() -> Image.Image:
    left, top, wide, high = 90, 180, 104, 136
    boxes = [np.array([[0, y], [6 * wide, y]], float) for y in (0, high)]
    boxes += [np.array([[x, 0], [x, high]], float) for x in range(0, 7 * wide, wide)]
    digits = [s for cell, digit in enumerate("40726") for s in write(digit, cell * wide + 22, 24, 88, seed=cell)]
    sheet = _painted((250, 248, 242), _turned(boxes, (left, top), turn=-0.04), 3, (205, 60, 50))
    return _photographed(_painted(sheet, _turned(digits, (left, top), turn=-0.04), 5.5, (30, 35, 70)), shadow=0.15)


def hairline() -> Image.Image:
    return _plain(write("237", 50, 130, 240, form=5), pen=1.6)


def uphill() -> Image.Image:
    return _plain(_turned(write("2746", 0, 0, 125, form=1), (170, 355), turn=-0.75), pen=7)


def close_call() -> Image.Image:
    return _plain(_turned(write("4", -80, -130, 260), (400, 250), turn=0.95), pen=13)


def _plain(strokes: Strokes, pen: float) -> Image.Image:
    return _photographed(_painted((248, 246, 240), strokes, pen, (25, 30, 60)), shadow=0.1)


def _turned(strokes: Strokes, corner: tuple[int, int], turn: float) -> Strokes:
    """Turned clockwise by `turn` radians, and then moved to `corner`."""
    matrix = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return [stroke @ matrix + corner for stroke in strokes]


EXAMPLES: dict[str, Callable[[], Image.Image]] = {
    "Ruled paper in shadow": ruled_paper,
    "Chalk": chalk,
    "Two rows": two_rows,
    "Pencil on squares": squared_paper,
    "Red marker": marker,
    "Boxes on a form": form,
    "Hairline": hairline,
    "Uphill": uphill,
    "A close call": close_call,
}
