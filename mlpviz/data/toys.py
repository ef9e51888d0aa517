"""Small data sets of one or two inputs, generated from a seed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mlpviz.core.arrays import Floats, Integers
from mlpviz.data.dataset import Axis, Dataset

SPIRAL_TURNS = 1.1
MAX_POINTS = 5000
Points = tuple[Floats, NDArray[Any]]


@dataclass(frozen=True)
class Toy:
    label: str
    draw: Callable[[Generator, Integers, int], Points]  # (rng, labels, classes) -> points within about ±1, answers
    classes: int | None = None  # None where the viewer chooses; 0 for regression
    inputs: tuple[str, ...] = ("x₁", "x₂")


def _polar(radius: Floats, turns: Floats) -> Floats:
    return np.column_stack([radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns)])


def _spiral(rng: Generator, labels: Integers, classes: int) -> Points:
    radius = rng.uniform(0.08, 1, len(labels))
    return _polar(radius, SPIRAL_TURNS * radius + labels / classes), labels


def _moons(rng: Generator, labels: Integers, classes: int) -> Points:
    arc = _polar(np.ones(len(labels)), rng.uniform(0, 0.5, len(labels))) - [0.5, 0.25]
    return np.where(labels[:, None] == 0, arc, -arc) / 1.5, labels


def _circles(rng: Generator, labels: Integers, classes: int) -> Points:
    radius = (labels + rng.uniform(0.1, 0.55, len(labels))) / (classes - 0.45)
    return _polar(radius, rng.random(len(labels))), labels


def _blobs(rng: Generator, labels: Integers, classes: int) -> Points:
    centres = _polar(np.full(len(labels), 0.65), labels / classes + 0.125)
    return centres + rng.normal(0, 0.5 / max(classes, 3), centres.shape), labels


def _xor(rng: Generator, labels: Integers, classes: int) -> Points:
    points = rng.uniform(0.05, 1, (len(labels), 2)) * rng.choice([-1, 1], (len(labels), 1))
    points[labels == 1, 0] *= -1
    return points, labels


def _checkerboard(rng: Generator, labels: Integers, classes: int) -> Points:
    squares = rng.integers(0, 4, (len(labels), 2))
    stride = 1 if classes <= 4 else 4  # by diagonals, the later classes would get one square or none
    return (squares + rng.uniform(0.08, 0.92, squares.shape)) / 2 - 1, squares @ [1, stride] % classes


def _surface(height: Callable[[Floats, Floats], Floats]) -> Callable[[Generator, Integers, int], Points]:
    def draw(rng: Generator, labels: Integers, classes: int) -> Points:
        points = rng.uniform(-1, 1, (len(labels), 2))
        return points, height(points[:, 0], points[:, 1])

    return draw


def _curve(label: str, height: Callable[[Floats], Floats]) -> Toy:
    def draw(rng: Generator, labels: Integers, classes: int) -> Points:
        x = rng.uniform(-1, 1, len(labels))
        return x[:, None], height(x)

    return Toy(f"{label} (curve fitting)", draw, classes=0, inputs=("x",))


def _hills(x: Floats, y: Floats) -> Floats:
    return np.asarray(np.exp(-5 * ((x - 0.4) ** 2 + (y - 0.3) ** 2)) - np.exp(-5 * ((x + 0.4) ** 2 + (y + 0.3) ** 2)))


TOYS = {
    "spiral": Toy("Spiral", _spiral),
    "moons": Toy("Moons", _moons, classes=2),
    "circles": Toy("Circles", _circles),
    "xor": Toy("XOR", _xor, classes=2),
    "blobs": Toy("Blobs", _blobs),
    "checkerboard": Toy("Checkerboard", _checkerboard),
    "hills": Toy("Hill and hollow (regression)", _surface(_hills), classes=0),
    "waves": Toy("Waves (regression)", _surface(lambda x, y: np.sin(3 * x) * np.cos(3 * y)), classes=0),
    "sine": _curve("Sine", lambda x: np.sin(1.5 * np.pi * x)),
    "step": _curve("Step", np.sign),
    "parabola": _curve("Parabola", lambda x: 2 * x * x - 1),
    "blank": Toy("Blank, to paint on", lambda rng, labels, classes: (np.empty((0, 2)), labels[:0])),
}


def _draw(toy: Toy, seed: list[int], numbers: Integers, classes: int, noise: float) -> Points:
    rng = np.random.default_rng(seed)
    # Labels go round in turn, so that any stretch of the list, such as the training or the test rows, is balanced.
    x, y = toy.draw(rng, numbers % max(classes, 1), classes)
    if len(toy.inputs) == 1:
        return x, y + rng.normal(0, noise, y.shape)
    return x + rng.normal(0, noise, x.shape), y


def training_count(points: int, test_share: float) -> int:
    return points - round(points * test_share)


def make_toy(
    name: str, points: int, noise: float, classes: int, test_share: float, seed: int, points_from: int = 0
) -> Dataset:
    """Noise is the standard deviation of each point's displacement, as a share of the data's radius.

    With one input, points move only up and down.
    Sets of different sizes are unrelated, unless they share `points_from`. Then each starts with the training and the
    test rows of the set of that size, on its scale, and goes on along a fixed list: the smaller is part of the larger.
    """
    toy = TOYS[name]
    classes = classes if toy.classes is None else toy.classes
    x, y = _draw(toy, [seed, 2], np.arange(points_from or points), classes, noise)
    split = training_count(len(x), test_share)
    scale_x, scale_y = x[:split], y[:split]
    if len(x) not in (0, points):
        wanted = training_count(points, test_share)
        parts = []
        for stream, (start, end, count) in enumerate(((0, split, wanted), (split, len(x), points - wanted)), 1):
            more = _draw(toy, [seed, 2, stream], np.arange(end, end + MAX_POINTS), classes, noise)
            parts.append(
                [np.concatenate([own[start:end], rest])[:count] for own, rest in zip((x, y), more, strict=True)]
            )
        (x, y), split = map(np.concatenate, zip(*parts, strict=True)), wanted
    if len(x):
        x = (x - scale_x.mean(axis=0)) / scale_x.std(axis=0)
    if not classes:
        y = ((y - scale_y.mean()) / (scale_y.std() or 1)).astype(np.float32)
    x = x.astype(np.float32)
    return Dataset(
        name,
        x[:split],
        y[:split],
        x[split:],
        y[split:],
        classes=tuple("ABCDEFGH"[:classes]),
        inputs=toy.inputs,
        axes=tuple(Axis(name, column) for column, name in enumerate(toy.inputs)),
    )
