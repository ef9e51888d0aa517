"""Our own stroke shapes: the ways in which people form each digit, and marks that are not digits.

A shape is written as "x,y" points on a square of 100, with y down. A smooth curve passes through the points,
";" turns a sharp corner and "|" lifts the pen.
"""

from functools import cache

import numpy as np
from numpy.random import Generator

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.pen import Strokes, fit_strokes

DIGIT_FORMS: dict[int, tuple[str, ...]] = {
    0: (
        "52,0 26,14 16,52 26,90 50,100 74,84 82,46 72,10 46,2",
        "44,4 20,26 16,70 42,100 74,84 84,40 64,4 36,8 24,22",
        "40,6 16,34 16,78 46,100 78,76 82,30 58,2",
        "40,14 18,40 18,82 50,100 84,72 84,24 56,0 34,8 44,26 66,28",
        "50,0 14,16 4,54 20,92 56,100 90,78 96,36 76,6 40,2",
        "50,0 34,18 30,56 38,94 54,98 68,72 70,28 60,4 48,2",
    ),
    1: (
        "52,0 50,50 48,100",
        "28,26 42,14 54,0; 53,50 52,100",
        "10,56 38,30 62,0; 60,50 58,100",
        "6,70 36,38 58,0; 62,50 68,100",
        "26,24 40,14 52,0; 51,50 50,98 | 22,100 50,99 80,98",
        "14,40 36,22 54,0; 52,50 50,98 | 8,100 50,98 94,98",
        "32,14 52,0; 52,100; 28,100; 76,100",
        "22,38 44,26 62,0; 56,50 54,100",
    ),
    2: (
        "20,24 32,4 58,0 76,20 66,50 40,78 16,100; 50,98 86,98",
        "20,22 42,0 68,12 68,48 46,86 22,100 12,86 30,74 58,88 88,98",
        "16,6 46,2 76,4; 46,52 16,98; 52,98 88,96",
        "34,36 20,22 34,2 62,4 70,30 50,68 16,98; 36,88 62,98 88,90",
        "22,10 48,0 66,16 54,50 24,78 20,96 56,98 100,92",
        "16,16 40,0 62,16 60,52 36,84 8,88 14,68 46,74 80,100",
    ),
    3: (
        "22,14 46,0 72,12 66,36 42,48; 70,54 80,78 56,100 18,90",
        "20,2 50,1 78,0; 58,22 38,42; 68,46 80,72 58,98 18,90",
        "26,6 56,0 68,18 50,38 28,46; 58,48 74,68 58,90 22,100",
        "24,22 36,2 62,4 64,28 46,44; 74,52 78,82 50,100 24,92 20,76",
        "20,4 60,0 76,20 60,44 24,48; 64,50 78,74 62,96 18,98",
    ),
    4: (
        "28,0 22,32 14,62; 50,62 88,60 | 68,6 67,54 66,100",
        "64,0 36,34 8,68; 50,68 90,68 | 64,0 65,50 66,100",
        "46,0 28,36 12,68; 50,68 86,66 | 62,42 61,70 60,100",
        "22,2 18,32 28,50 54,48 74,34 | 76,0 74,50 72,100",
        "20,0 20,50; 76,50 | 76,0 76,100",
        "48,0 28,34 18,60 40,60 72,46; 64,72 58,100",
        "62,100 62,50 62,0; 34,28 6,54; 50,56 96,54",
        "30,0 10,48; 54,50 100,48 | 54,4 52,100",
    ),
    5: (
        "30,2 27,24 24,46; 50,38 76,52 78,82 52,100 18,90 | 30,2 56,1 82,0",
        "80,0 54,2 28,2; 26,22 24,42; 58,42 78,66 60,94 18,98",
        "82,2 50,2 28,14 30,36 62,48 74,76 50,100 18,90",
        "30,6 26,44; 52,44 66,68 50,96 26,98 14,82 | 42,10 70,4 100,0",
        "32,0 28,48; 54,42 74,60 66,90 40,100 22,88 | 30,14 84,8",
        "80,0; 22,0; 22,46; 60,46 78,58 78,86 60,100 20,100",
    ),
    6: (
        "68,0 40,18 22,56 26,90 52,100 76,82 70,56 46,52 22,70",
        "76,14 58,0 32,14 18,54 28,92 56,100 80,76 62,50 36,54 20,70",
        "52,0 32,36 24,76 42,100 68,90 72,66 52,62 38,80 40,98",
        "60,0 30,28 16,68 34,98 68,94 82,66 62,48 42,60 40,78",
        "62,0 40,34 26,72 38,98 62,94 66,70 48,62 28,68",
    ),
    7: (
        "16,2 50,1 84,0; 62,48 40,100",
        "16,2 50,1 80,0; 60,50 42,100 | 30,52 58,51 86,50",
        "16,26 18,2; 50,2 80,0; 72,50 64,100",
        "14,22 18,2; 48,4 78,0; 62,50 50,100 | 34,56 88,52",
        "14,10 28,0 50,8 78,0; 58,46 46,100 | 16,58 54,52 96,48",
        "20,8 52,0 74,6 70,40 58,100",
        "20,4 70,0; 68,50 66,100 | 40,50 94,48",
    ),
    8: (
        "72,14 50,0 26,12 32,36 60,54 78,78 54,100 24,88 30,62 58,42 72,14",
        "50,0 28,10 28,34 50,44 72,32 72,10 50,0 | 50,44 22,58 22,88 50,100 78,88 78,58 50,44",
        "66,8 42,0 26,18 46,44 66,72 54,98 30,96 30,70 56,38 84,6",
        "50,0 34,10 38,28 66,46 82,76 54,100 18,84 26,52 58,30 66,10 50,0",
        "70,6 40,0 16,18 34,46 60,68 62,92 44,100 34,82 52,54 80,26 70,6",
    ),
    9: (
        "74,12 50,0 24,14 24,40 50,46 76,18; 73,58 70,100",
        "74,14 50,0 24,14 24,40 50,48 76,22; 77,60 68,92 44,100 20,88",
        "76,34 50,50 22,38 24,10 54,0 78,20 74,58 54,88 28,100",
        "66,4 40,2 22,22 32,42 56,36 72,10; 72,54 66,88 44,100 12,94",
        "62,50 30,50 12,28 30,2 66,2 86,30 82,74 58,98 24,96",
        "72,6 44,0 28,16 40,32 72,14; 60,56 46,100",
        "76,2 34,0 20,20 32,44 76,44 | 76,2 77,50 76,96; 48,100 22,98",
    ),
}

OTHER_FORMS = (
    "10,0 90,100 | 90,0 10,100",
    "0,50 100,50 | 50,0 50,100",
    "0,50 50,48 100,50",
    "0,30 100,30 | 0,70 100,70",
    "0,100; 14,0; 50,70; 86,0; 100,100",
    "0,0; 24,100; 50,30; 76,100; 100,0",
    "80,0; 20,0; 20,100; 80,100 | 20,50 70,50",
    "20,0 20,100 | 80,0; 20,54; 84,100",
    "10,100; 50,0; 90,100 | 24,64 76,64",
    "14,100; 14,0; 86,100; 86,0",
    "18,100; 50,0; 82,100; 0,38; 100,38; 18,100",
    "34,0 30,100 | 70,0 66,100 | 0,32 100,32 | 0,68 100,68",
    "0,50 100,50 | 50,0 50,100 | 14,14 86,86 | 86,14 14,86",
    "0,50 100,50 | 70,22; 100,50; 70,78",
    "0,50 16,30 34,66 52,30 70,66 86,32 100,50",
    "50,0 14,14 0,50 14,86 50,100 86,86 100,50 86,14 50,0 | 34,32 34,40 | 66,32 66,40 | 28,64 50,78 72,64",
    "0,100; 0,44; 50,0; 100,44; 100,100; 0,100 | 0,44 100,44",
)


def shape(form: str, rng: Generator | None = None, unsteadiness: float = 1) -> Strokes:
    """The strokes of a form: exact, or with `rng` as one hand might write it."""
    strokes = []
    for runs in _parsed(form):
        curves: list[Floats] = []
        for run in runs:
            points = run if rng is None else run + rng.normal(0, 2.2 * unsteadiness, run.shape)
            curves.append(smooth(np.vstack([curves[-1][-1:], points]) if curves else points))
        strokes.append(np.vstack(curves))
    return strokes if rng is None else vary(strokes, rng, unsteadiness)


def vary(strokes: Strokes, rng: Generator, amount: float = 1) -> Strokes:
    """The same strokes in other proportions: bent, wider or narrower, leaning, and not quite meeting."""
    waves, phases = rng.normal(0, 0.03, (2, 3)), rng.uniform(0, 2 * np.pi, 3)
    bends = rng.normal(0, 3.5 * amount, (3, 2))
    width, lean, tilt = rng.normal(0, amount * np.array([0.2, 0.15, 0.1]))
    matrix = np.array([[np.exp(width), tilt], [lean, 1]])
    return [
        (stroke + np.sin(stroke @ waves + phases) @ bends + rng.normal(0, 1.5 * amount, 2)) @ matrix
        for stroke in fit_strokes(strokes, 100)
    ]


def scribble(rng: Generator) -> Strokes:
    """A tangle, a zigzag, a spiral, a coil or a few stray lines."""
    kind = rng.integers(6)
    turn = np.linspace(0, rng.uniform(2.5, 6) * 2 * np.pi, 160)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    if kind == 0:
        strokes = [smooth(rng.uniform(0, 100, (rng.integers(9, 26), 2)))]
    elif kind == 1:
        strokes = [rng.uniform(0, 100, (rng.integers(8, 22), 2))]
    elif kind == 2:
        swings = np.arange(rng.integers(7, 16))
        strokes = [np.column_stack([swings * 100 / len(swings), swings % 2 * rng.uniform(40, 100, len(swings))])]
    elif kind == 3:
        strokes = [circle * turn[:, None]]
    elif kind == 4:
        strokes = [circle + turn[:, None] * np.array([rng.uniform(0.08, 0.2), 0])]
    else:
        strokes = [smooth(rng.uniform(0, 100, (3, 2))) for _ in range(rng.integers(4, 8))]
    angle = rng.uniform(0, 2 * np.pi)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return vary([stroke @ rotation for stroke in strokes], rng)


def smooth(points: Floats, pieces: int = 8) -> Floats:
    """A Catmull-Rom curve through the points."""
    padded = np.vstack([points[:1], points, points[-1:]])
    t = np.linspace(0, 1, pieces, endpoint=False)[:, None]
    a, b, c, d = (padded[start : start + len(points) - 1, None] for start in range(4))
    curve = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    return np.vstack([curve.reshape(-1, 2), points[-1:]])


@cache
def _parsed(form: str) -> list[list[Floats]]:
    return [
        [np.array([point.split(",") for point in run.split()], float) for run in stroke.split(";")]
        for stroke in form.split("|")
    ]
