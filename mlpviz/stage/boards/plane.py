"""The plane that a map is drawn on, and the colours of a map."""

from functools import cache
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.arrays import Floats
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.data.toys import TOYS
from mlpviz.stage.board import Payload
from mlpviz.stage.palette import PAPER, class_colours, rgb
from mlpviz.training.feed import Feed, Rows
from mlpviz.training.run import Run

TINT = 0.58  # how much of a class's colour a certain prediction gets, so that points stand out on it
SAMPLE = 5000
GRID_VALUES = 4e6  # a grid holds every input of a wide table for each pixel


def map_axes(dataset: Dataset) -> tuple[Axis, ...]:
    """The numeric columns; where there are not two, every input."""
    numeric = {axis.column: axis for axis in dataset.axes}
    if len(numeric) >= 2:
        return dataset.axes
    return tuple(numeric.get(column, Axis(name, column)) for column, name in enumerate(dataset.inputs))


def padded_range(values: Floats, margin: float = 0.08) -> tuple[Floats, Floats]:
    """The low and the high end of each column."""
    outliers = 0.002 if len(values) > 1000 else 0  # a few far-off rows would squeeze the rest into a corner
    low, high = np.quantile(values, [outliers, 1 - outliers], axis=0)
    room = margin * np.where(high > low, high - low, 1)
    return low - room, high + room


class Plane:
    """A slice through the inputs along two axes, with every other input at its training mean.

    It has room for the points of all the lanes, so that their maps are to one scale.
    """

    def __init__(self, feed: Feed, across: int = 0, up: int = 1) -> None:
        dataset = feed.dataset
        axes = map_axes(dataset)
        across, up = across % len(axes), up % len(axes)
        self.axes = (axes[across], axes[up if up != across else (up + 1) % len(axes)])
        self.columns = [axis.column for axis in self.axes]
        seen = np.vstack([dataset.train_x[:SAMPLE], dataset.test_x[:SAMPLE]])
        self._elsewhere = seen[: len(dataset.train_x)].mean(axis=0) if len(seen) else np.zeros(2, np.float32)
        if dataset.name in TOYS and not dataset.preprocessing:
            sets = {feed.of(lane).dataset for lane in feed.experiment.lanes}
            every = np.vstack([x for each in sets for x in (each.train_x, each.test_x)])
            reach = 1.12 * float(np.abs(every).max()) if len(every) else 2.2
            low, high = np.full(2, -reach), np.full(2, reach)
        else:
            low, high = padded_range(seen[:, self.columns])
        self.extent = (float(low[0]), float(high[0]), float(low[1]), float(high[1]))  # left, right, bottom, top
        self._grids: dict[object, Floats] = {}

    def grid(self, size: int, feed: Feed) -> Floats:
        """A feed's inputs for the centre of each pixel of a size x size map, row by row from the top."""
        if (key := (size, feed.lane.features, feed.lane.inputs_off)) not in self._grids:
            left, right, bottom, top = self.extent
            centres = (np.arange(size) + 0.5) / size
            x = np.tile(self._elsewhere, (size * size, 1))
            x[:, self.columns[1]] = np.repeat(top + centres * (bottom - top), size)
            x[:, self.columns[0]] = np.tile(left + centres * (right - left), size)
            self._grids[key] = feed.encode(x)
        return self._grids[key]

    def place(self, rows: Rows) -> Floats:
        """(rows, 2): where rows fall on the map, from 0 to 1, measured from the top left."""
        left, right, bottom, top = self.extent
        return np.asarray((rows.true_x[:, self.columns] - [left, top]) / [right - left, bottom - top])

    def marks(self) -> list[tuple[float, float]]:
        """For each axis, the two values that are written beside it."""
        return [self.extent[:2], self.extent[2:]]

    def labels(self) -> list[Payload]:
        """Each axis's name, its marks in the data's own units, and the shares of its length before and after them."""
        sides = zip(self.axes, self.marks(), (self.extent[:2], self.extent[2:]), strict=True)
        return [
            {
                "name": axis.name,
                "ends": [axis.mean + axis.scale * low, axis.mean + axis.scale * high],
                "margins": [(low - start) / (end - start), (end - high) / (end - start)],
            }
            for axis, (low, high), (start, end) in sides
        ]


def map_size(run: Run, wanted: int, products: float) -> int:
    """The wanted size, or less where that would take more multiplications than given."""
    # Normalising, dropping out and skipping take about as long again as the weights do.
    weights = sum(
        stack.network.parameters.size * (1 if stack.network.architecture.plain else 2) for stack in run.stacks
    )
    inputs = sum({(feed.lane.features, feed.lane.inputs_off): feed.inputs for feed in run.feeds}.values())
    return max(16, min(wanted, int(sqrt(min(products / weights, GRID_VALUES / inputs)))))


@cache
def _paints(count: int, dark: bool) -> Floats:
    """(count + 1, 3): what each class adds to the paper's colour, and then that colour."""
    paper = rgb(PAPER[dark])
    return np.vstack([*(TINT * (rgb(colour) - paper) for colour in class_colours(count)), paper])


def colour_maps(outputs: Floats, regression: bool, dark: bool) -> NDArray[np.uint8]:
    """(lanes, pixels, outputs) as one tall RGB picture. Colour fades to the paper where a network is unsure."""
    lanes, pixels, classes = outputs.shape
    by_class = outputs.transpose(2, 0, 1).reshape(classes, -1)
    amounts = np.ones((3 if regression else classes + 1, lanes * pixels), np.float32)  # of each of `_paints`
    strength = amounts[:-1]
    if regression:
        np.multiply(by_class, [[-0.5], [0.5]], strength, dtype=np.float32)
    else:
        np.multiply(by_class - 1 / classes, classes / max(classes - 1, 1), strength)
    np.fmin(np.fmax(strength, 0, strength), 1, strength)  # these two also turn a diverged lane's NaN into 0
    colours = amounts.T @ _paints(len(strength), dark)
    size = round(sqrt(pixels))
    return np.asarray(colours.clip(0, 255, out=colours).astype(np.uint8).reshape(lanes * size, size, 3))
