"""Generated forms and pages with known text, for the tests and the benchmark. The network never trains on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from zlib import crc32

import numpy as np
from numpy.random import Generator
from PIL import Image

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.pen import Strokes, fit_strokes, glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, OTHER_FORMS, shape
from tools.reader.sheets import FINE, Colour, Hand, Point, Sheet, generated_hand

PENS = ((25, 25, 30), (30, 45, 150), (20, 30, 90), (95, 95, 100))
PRINTS = ((20, 20, 20), (20, 20, 20), (110, 110, 110), (215, 50, 45), (240, 130, 60), (70, 120, 200), (60, 150, 90))


@dataclass(frozen=True)
class Scene:
    picture: Image.Image
    text: str


class Form(Sheet):
    """A sheet with one style of printed rule, filled in with one pen."""

    def __init__(
        self, width: float, height: float, cell: float, rng: Generator, hand: Hand, touch: bool = False
    ) -> None:
        super().__init__(width, height, rng)
        self.cell, self.hand, self.touch = cell, hand, touch
        self.wide = cell * rng.uniform(0.7, 1.05)
        self.pen: Colour = PENS[rng.integers(len(PENS))]
        self.colour: Colour = PRINTS[rng.integers(len(PRINTS))]
        self.weight = max(1, cell * rng.uniform(0.015, 0.05))
        self.dash: float | None = None

    def line(self, *points: Point) -> None:
        self.rule(points, self.weight, self.colour, self.dash)

    def box(self, left: float, top: float, width: float, height: float) -> None:
        right, bottom = left + width, top + height
        self.line((left, top), (right, top), (right, bottom), (left, bottom), (left, top))

    def grid(self, left: float, top: float, columns: int, rows: int = 1) -> None:
        for row in range(rows + 1):
            self.line((left, top + row * self.cell), (left + columns * self.wide, top + row * self.cell))
        for column in range(columns + 1):
            self.line((left + column * self.wide, top), (left + column * self.wide, top + rows * self.cell))

    def fill(self, left: float, top: float, count: int, pitch: float = 1, empty: float = 0.1) -> str:
        """Writes in a row of cells, and gives the text."""
        rng, text = self.rng, ""
        for index in range(count):
            if rng.random() >= empty:
                text += str(rng.integers(10))
                height, stray = (rng.uniform(0.7, 0.95), 0.11) if self.touch else (rng.uniform(0.5, 0.72), 0.04)
                x, y = rng.normal(0.5, stray, 2).clip(0.3, 0.7)
                centre = left + (index * pitch + x) * self.wide, top + y * self.cell
                self.write(self.hand(int(text[-1]), rng), centre, height * self.cell, 0.72 * self.wide, self.pen)
        return text


def cell(rng: Generator, hand: Hand, empty: float = 0, cut: bool = False) -> Scene:
    """One box. `cut` from a row by a program, it has lost some walls and keeps bits of its neighbours'."""
    side = rng.uniform(48, 75 if cut else 160)
    margin = side * rng.uniform(0.03, 0.12 if cut else 0.3)
    form = Form(side + 2 * margin, side + 2 * margin, side, rng, hand, touch=rng.random() < 0.3)
    form.wide = side
    left, top = margin + cut * rng.normal(0, 0.07 * side, 2)
    if cut:
        form.grid(left - side, top, 3)
    else:
        form.box(left, top, side, side)
    text = form.fill(left, top, 1, empty=empty)
    return Scene(form.photographed(rng.normal(0, 1.5)), text)


def heavy_cell(rng: Generator, hand: Hand) -> Scene:
    """One box that is bold, rounded or ruled twice, or is a white field on a shaded form, cut close around it."""
    side = rng.uniform(48, 90)
    margin = side * rng.uniform(0.05, 0.22)
    form = Form(side + 2 * margin, side + 2 * margin, side, rng, hand, touch=rng.random() < 0.2)
    form.wide, style = side * rng.uniform(0.8, 1), rng.choice(["bold", "rounded", "twice", "shaded"])
    left, top = margin + (side - form.wide) / 2 + rng.normal(0, 0.02 * side), margin + rng.normal(0, 0.02 * side)
    if style == "shaded":
        white = form.pixels[
            FINE * round(top) : FINE * round(top + side), FINE * round(left) : FINE * round(left + form.wide)
        ]
        paper = white.copy()
        form.pixels *= rng.uniform(0.1, 0.8)
        white[...] = paper
    elif style == "rounded":
        radius, turn = side * rng.uniform(0.1, 0.25), np.exp(1j * np.radians(np.arange(0, 361, 10) + 5))
        corners = (np.sign(turn.real) * (form.wide / 2 - radius)) + 1j * np.sign(turn.imag) * (side / 2 - radius)
        outline = complex(left + form.wide / 2, top + side / 2) + corners + radius * turn
        form.line(*zip(outline.real, outline.imag, strict=True))
    elif style == "twice":
        gap = 2 * form.weight + 1
        form.box(left, top, form.wide, side)
        form.box(left - gap, top - gap, form.wide + 2 * gap, side + 2 * gap)
    else:
        form.weight = side * rng.uniform(0.06, 0.16)
        form.box(left - form.weight / 3, top - form.weight / 3, form.wide + form.weight / 1.5, side + form.weight / 1.5)
    text = form.fill(left, top, 1, empty=0.3)
    return Scene(form.photographed(rng.normal(0, 1.5)), text)


def comb(rng: Generator, hand: Hand, style: str = "joined", touch: bool = False, steep: bool = False) -> Scene:
    """A row of cells: "joined", "dotted", "apart", or "open" at the top with short ticks between them."""
    side, count = rng.uniform(36, 80), int(rng.integers(3, 11))
    margin = side * (rng.uniform(1.3, 2) if steep else rng.uniform(0.4, 1.5))
    pitch, wide = rng.uniform(1.12, 1.35) if style == "apart" else 1, side * rng.uniform(0.7, 1.05)
    form = Form(count * pitch * wide + 2 * margin, side + 2 * margin, side, rng, hand, touch)
    form.wide = wide
    if style == "apart":
        for index in range(count):
            form.box(margin + index * pitch * form.wide, margin, form.wide, side)
    elif style == "open":
        base, tick = margin + side, side * rng.uniform(0.25, 0.7)
        form.line((margin, base), (margin + count * form.wide, base))
        for x in margin + form.wide * np.arange(count + 1):
            form.line((x, base - tick), (x, base))
    else:
        if style == "dotted":
            form.dash, form.weight = float(rng.choice([0, 0, 2, 3])), max(form.weight, 1.5)
        form.grid(margin, margin, count)
    text = form.fill(margin, margin, count, pitch)
    return Scene(form.photographed(*((rng.uniform(-10, 10), 0.08) if steep else (rng.normal(0, 1.2), 0.01))), text)


def table(rng: Generator, hand: Hand) -> Scene:
    side, columns, rows = rng.uniform(40, 70), int(rng.integers(2, 8)), int(rng.integers(2, 6))
    form = Form((columns + 2) * side, (rows + 2) * side, side, rng, hand)
    form.grid(side, side, columns, rows)
    lines = [form.fill(side, side * (1 + row), columns, empty=0) for row in range(rows)]
    return Scene(form.photographed(rng.normal(0, 2), 0.03), "\n".join(lines))


def postcard(rng: Generator, hand: Hand) -> Scene:
    """A code in boxes, among a stamp, print, an address and the sender's empty boxes."""
    form = Form(600, 890, rng.uniform(42, 52), rng, hand, touch=rng.random() < 0.3)
    form.wide = 0.72 * form.cell
    for index in range(7):
        form.box(245 + index * 1.22 * form.wide, 75, form.wide, form.cell)
    text = form.fill(245, 75, 7, 1.22, empty=0)
    form.print("POST CARD", 230, 22, 24, form.colour)
    form.box(45, 55, 125, 150)
    for _ in range(6):
        form.write(_doodle(rng), (rng.uniform(90, 125), rng.uniform(100, 160)), 70, 70, PRINTS[rng.integers(7)])
    for row, words in enumerate(("Mrs Example", "Harbour Lane", "Newtown")[: rng.integers(4)]):
        form.print(words, 150, 350 + 80 * row, 42, form.pen)
    form.dash, form.weight = 2, 1.2
    for index in range(7):
        form.box(40 + 28 * index, 790, 23, 36)
    return Scene(form.photographed(rng.normal(0, 2), 0.02, desk=rng.random() < 0.5), text)


def exam(rng: Generator, hand: Hand) -> Scene:
    """A student's number in boxes, above numbered questions that are answered with crosses."""
    form = Form(640, 480, rng.uniform(30, 42), rng, hand, touch=rng.random() < 0.3)
    form.print("Student:", 60, 78, 20, form.colour)
    form.grid(160, 70, 9)
    text = form.fill(160, 70, 9, empty=0)
    form.wide, form.cell = 44, 30
    for left, first in ((110, 1), (380, 6))[: rng.integers(1, 3)]:
        form.grid(left, 200, 4, 5)
        for column, letter in enumerate("ABCD"):
            form.print(letter, left + 15 + 44 * column, 174, 19, form.colour)
        for row in range(5):
            form.print(str(first + row), left - 28, 204 + 30 * row, 19, form.colour)
            cross, size = glyph_ink(shape(OTHER_FORMS[0], rng), 0.06), rng.uniform(20, 34)
            form.write(cross, (left + 22 + 44 * int(rng.integers(4)), 215 + 30 * row), size, 1.4 * size, form.pen)
    return Scene(form.photographed(rng.normal(0, 3), 0.04, desk=rng.random() < 0.3), text)


def page(rng: Generator, hand: Hand, columns: int = 20, rows: int = 8, length: int = 600, turns: int = 0) -> Scene:
    """A4, `length` pixels long, and turned anticlockwise by so many quarters."""
    sheet, pen = Sheet(length / 2**0.5, length, rng), PENS[rng.integers(len(PENS))]
    pitch = 0.86 * sheet.size[0] / columns
    height = min(pitch * rng.uniform(0.95, 1.2), 0.04 * length, 0.64 * length / rows)
    spacing = min(height * rng.uniform(1.6, 2.4), 0.88 * length / rows)
    digits = rng.integers(10, size=(rows, columns))
    for (row, column), digit in np.ndenumerate(digits):
        x, y = (column + rng.normal(0.5, 0.03)) * pitch, (row + rng.normal(0.5, 0.03)) * spacing
        centre = 0.07 * sheet.size[0] + x, 0.06 * length + y
        sheet.write(hand(int(digit), rng), centre, height * rng.uniform(0.88, 1.05), 0.84 * pitch, pen)
    photo = sheet.photographed(rng.normal(0, 1.5), 0.015, desk=rng.random() < 0.3)
    return Scene(photo.rotate(90 * turns, expand=True), "\n".join("".join(map(str, row)) for row in digits))


def sideways_page(rng: Generator, hand: Hand) -> Scene:
    return page(rng, hand, int(rng.integers(8, 21)), int(rng.integers(2, 9)), turns=int(rng.choice([1, 3])))


def drawn_number(text: str, rng: Generator, degrees: float = 0, turned: bool = False, zero: float = 1) -> Strokes:
    """A row that climbs by `degrees`, its digits upright or `turned` with it, and each 0 `zero` times as high."""
    strokes, along, way = [], 0.0, np.exp(-1j * np.radians(degrees))
    for digit in map(int, text):
        forms, height = DIGIT_FORMS[digit], 90 * (zero if digit == 0 else 1)
        glyph = [s @ (1, 1j) for s in fit_strokes(shape(forms[rng.integers(len(forms))], rng, 0.5), height)]
        width = np.concatenate(glyph).real.max()
        middle, lift = complex(width, height) / 2, (90 - height) / 2 * rng.uniform(-1, 1)
        room = (width + rng.uniform(20, 34)) / (1 if turned else way.real)
        strokes += [(s - middle + 1j * lift) * (way if turned else 1) + (along + room / 2) * way for s in glyph]
        along += room
    points = [np.column_stack([s.real, s.imag]) for s in strokes]
    return [stroke - np.vstack(points).min(axis=0) + 20 for stroke in points]


def _doodle(rng: Generator) -> Pixels:
    return glyph_ink(shape(OTHER_FORMS[rng.integers(len(OTHER_FORMS))], rng), 0.1)


Maker = Callable[[Generator, Hand], Scene]
FORMS: dict[str, Maker] = {
    "one box": cell,
    "an empty box": partial(cell, empty=1),
    "a box cut from a row": partial(cell, cut=True, empty=0.3),
    "a bold, round or shaded box": heavy_cell,
    "a row of boxes": comb,
    "boxes apart": partial(comb, style="apart"),
    "dotted boxes": partial(comb, style="dotted"),
    "an open comb": partial(comb, style="open"),
    "digits that touch the walls": partial(comb, touch=True),
    "tilt and perspective": partial(comb, steep=True),
    "a table": table,
    "a postcard": postcard,
    "an exam sheet": exam,
}
PAGES: dict[str, Maker] = {
    "a small page, 20 digits a row": page,
    "a small page on its side": sideways_page,
    "a small page upside down": partial(page, columns=12, rows=4, turns=2),
    "a sheet of 660 digits": partial(page, columns=22, rows=30, length=1600),
}


def scenes(kind: str, count: int, hand: Hand = generated_hand, seed: int = 0) -> Iterator[Scene]:
    for index in range(count):
        yield (FORMS | PAGES)[kind](np.random.default_rng([seed, crc32(kind.encode()), index]), hand)
