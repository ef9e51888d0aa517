"""A few drawings of each of a person's symbols -> a data set of pictures. It needs NumPy alone."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from zlib import crc32

import numpy as np
from numpy.random import Generator

from mlpviz.core.arrays import Floats, Integers
from mlpviz.data.dataset import Dataset
from mlpviz.data.symbols import SIDE, Symbol, Symbols
from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.framing import FIT
from mlpviz.handwriting.pen import Strokes, draw_strokes, fit_strokes
from mlpviz.handwriting.shapes import shape, vary

POINTS, CLOSEST = 100, 4  # a form has about this many points at most, and no nearer together than this
COPIES, ROWS_A_SYMBOL = 80, 240
DISTORTION, TURN, SHIFT = 1.4, 0.14, 0.7  # for `vary`; then the spreads in radians and in pixels
PEN = 2.6  # bold, so that two drawings of one shape overlap
SHAPES = {
    "Circle": "50,0 14,14 0,50 14,86 50,100 86,86 100,50 86,14 46,0",
    "Triangle": "50,0; 0,96; 100,96; 50,0",
    "Star": "18,100; 50,0; 82,100; 0,38; 100,38; 18,100",
}


def form_of(strokes: Sequence[Sequence[Sequence[float]]] | Strokes) -> str:
    """A drawing of any size and place, as the short text that a Symbol keeps."""
    lines = fit_strokes([np.array(stroke, float) for stroke in strokes], 99)
    walked = [np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum()) for line in lines]
    gap = max(CLOSEST, sum(way[-1] for way in walked) / POINTS)
    texts = []
    for line, way in zip(lines, walked, strict=True):
        stops = np.linspace(0, way[-1], 1 + ceil(way[-1] / gap))
        x, y = (np.interp(stops, way, values).round().astype(int) for values in line.T)
        texts.append(" ".join(map("{},{}".format, x, y)))
    return "|".join(texts)


def picture(form: str) -> Floats:
    """The 28x28 input. Unlike a digit it is not straightened: a slash and a bar may be two symbols."""
    return np.asarray(_inked([_centred(_strokes(form))]).reshape(SIDE, SIDE) / np.float32(255))


def dataset(symbols: Symbols) -> Dataset:
    """Distorted copies to train on, as many for each symbol, and the test drawings as they were drawn."""
    train = [
        (row, label)
        for label, symbol in enumerate(symbols)
        for form in symbol.train
        for row in _copies(form)[: ceil(ROWS_A_SYMBOL / len(symbol.train))]
    ]
    test = [(_copies(form)[0], label) for label, symbol in enumerate(symbols) for form in symbol.test]
    order = np.random.default_rng(0).permutation(len(train))
    drawn = sum(len(symbol.train) for symbol in symbols)
    note = (
        f"{len(train):,} distorted copies of {drawn} drawings to train on, and {len(test)} other drawings to test on."
    )
    return Dataset(
        "Your symbols",
        *_arrays([train[row] for row in order]),
        *_arrays(test),
        classes=tuple(symbol.name for symbol in symbols),
        image_side=SIDE,
        notes=(note,),
        symbols=symbols,
    )


def with_drawing(symbol: Symbol, form: str, to_learn: bool = False) -> Symbol:
    """The second drawing and every third after it is kept back for the test, unless it is one `to_learn`."""
    trained, tested = len(symbol.train), len(symbol.test)
    kept_back = not to_learn and trained > 2 * tested and form not in symbol.train
    part = "test" if kept_back or (form in symbol.test and not to_learn) else "train"
    forms = {name: tuple(each for each in getattr(symbol, name) if each != form) for name in ("train", "test")}
    return symbol.model_copy(update=forms | {part: (*forms[part], form)})


def examples(count: int = 5, seed: int = 0) -> Symbols:
    """Generated drawings of three shapes."""
    rng, symbols = np.random.default_rng(seed), []
    for name, outline in SHAPES.items():
        symbol = Symbol(name=name)
        for _ in range(count):
            symbol = with_drawing(symbol, form_of(shape(outline, rng)))
        symbols.append(symbol)
    return tuple(symbols)


def _arrays(rows: list[tuple[Pixels, int]]) -> tuple[Floats, Integers]:
    x = np.array([pixels for pixels, _ in rows], np.float32).reshape(-1, SIDE * SIDE) / np.float32(255)
    return x, np.array([label for _, label in rows], np.int64)


def _strokes(form: str) -> Strokes:
    return [np.array([point.split(",") for point in stroke.split()], float) for stroke in form.split("|")]


@lru_cache(256)  # a correction adds one drawing, and should not wait for all the others
def _copies(form: str) -> Pixels:
    """uint8 rows of pixels. The first is the drawing itself."""
    strokes, rng = _strokes(form), np.random.default_rng(crc32(form.encode()))
    return _inked([_centred(strokes), *(_distorted(strokes, rng) for _ in range(COPIES - 1))])


def _distorted(strokes: Strokes, rng: Generator) -> Strokes:
    angle, shift = rng.normal(0, TURN), rng.normal(0, SHIFT, 2).clip(-2, 2)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [stroke + shift for stroke in _centred([stroke @ turn for stroke in vary(strokes, rng, DISTORTION)])]


def _centred(strokes: Strokes) -> Strokes:
    fitted = fit_strokes(strokes, FIT - 1)
    margin = (SIDE - 1 - np.vstack(fitted).max(axis=0)) / 2
    return [stroke + margin for stroke in fitted]


def _inked(drawings: list[Strokes]) -> Pixels:
    """All on one tall sheet, which is many times quicker than a sheet each."""
    strokes = [np.add(stroke, (0, SIDE * place)) for place, drawing in enumerate(drawings) for stroke in drawing]
    return draw_strokes(strokes, (SIDE, SIDE * len(drawings)), PEN).reshape(len(drawings), -1)
