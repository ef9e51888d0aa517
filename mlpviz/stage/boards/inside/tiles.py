"""For each unit in the Network section, a small picture of what it responds to, and a large one of the chosen."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from mlpviz.analysis.signal_flow import Flow
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network, Signals
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.inside.look import inks
from mlpviz.stage.boards.line import Line, unit_parts
from mlpviz.stage.boards.plane import GRID_VALUES, Plane, colour_maps
from mlpviz.stage.palette import class_colours, rgb
from mlpviz.stage.pictures import Picture
from mlpviz.training.feed import Rows
from mlpviz.training.run import Run

PICTURE_TILE = 56  # a multiple of 8 and of 28, the sides of the digit sets' pictures
SHARP, PLAYING = (96, 5e8), (32, 4e7)  # a tile's side, and the multiplications that a frame's tiles may take
LARGE_SHARP, LARGE_PLAYING = (256, 1e9), (128, 6e7)  # the same, for the one picture in the panel
UNIT_COST, PAINTED_UNIT_COST = 15, 100  # a unit takes about as long as this many weights
SHADES = 255
CURVE_PLACES = 96


@dataclass(frozen=True)
class Tiles:
    """One column's pictures. Each unit's values run from `low` to `high` through its own three colours."""

    values: Floats  # (units, side, side)
    low: Floats
    high: Floats
    colours: list[tuple[str, ...]]

    def depths(self) -> Floats:
        """For tiles of one row, which are drawn as curves: from 0 at `high` to 1 at `low`."""
        return np.asarray((self.high[:, None] - self.values[:, 0]) / (self.high - self.low)[:, None])

    def painted(self) -> NDArray[np.uint8]:
        """One above the other."""
        low, span = self.low[:, None, None], (self.high - self.low)[:, None, None]
        shades = np.fmin(np.fmax((self.values - low) * (SHADES / span), 0), SHADES).astype(np.uint8)
        if not len(shades):
            return np.empty((0, shades.shape[-1], 3), np.uint8)
        ramps = {colours: _ramp(colours) for colours in set(self.colours)}
        return np.vstack(
            [ramps[colours].take(tile, axis=0) for colours, tile in zip(self.colours, shades, strict=True)]
        )


def _ramp(colours: tuple[str, ...]) -> NDArray[np.uint8]:
    places, stops = np.linspace(0, len(colours) - 1, SHADES + 1), np.array([rgb(colour) for colour in colours])
    return np.column_stack([np.interp(places, range(len(colours)), channel) for channel in stops.T]).astype(np.uint8)


def curve_tiles(
    run: Run, view: View, line: Line, network: Network, windows: list[range]
) -> tuple[list[Floats], Payload]:
    """With one input, each unit's activation along it, and the fitted curve with the parts of the units on show."""
    grid, signals = line.grid(CURVE_PLACES, run.feeds[view.lane]), Signals(network, CURVE_PLACES)
    outputs = network.forward(grid, signals)[0]
    layers = [grid, *(hidden.a[0] for hidden in signals.hidden), outputs]
    summed = run.experiment.regression and signals.hidden
    parts = unit_parts(network, signals)[0, windows[-2]] if summed else np.empty(0, np.float32)
    fit = {"curves": line.curves(outputs), "parts": line.depths(parts)}
    return [a.T[units][:, None] for a, units in zip(layers, windows, strict=True)], fit


def picture_tiles(run: Run, network: Network, flow: Flow, rows: Rows, windows: list[range]) -> list[Floats]:
    """The first layer's weights as pictures. After it, a stripe for each class with the mean activation on it."""
    side, across = run.dataset.image_side, np.arange(PICTURE_TILE)
    pixel, stripe = across * side // PICTURE_TILE, across * run.dataset.outputs // PICTURE_TILE
    weights = network.weights[0][0].T[windows[1]].reshape(-1, side, side)
    tiles = [np.empty((0, PICTURE_TILE, PICTURE_TILE), np.float32), weights[:, pixel][:, :, pixel]]
    members = rows.targets / np.maximum(rows.targets.sum(axis=0), 1)
    for a, units in zip(flow.activations[1:], windows[2:], strict=True):
        tiles.append((a.T[units] @ members)[:, None, stripe].repeat(PICTURE_TILE, axis=1))
    return tiles


def scaled(run: Run, view: View, column: int, values: Floats, units: range) -> Tiles:
    ink, network = inks(view.dark), run.locate(view.lane)[0].network
    weights = column == 1 and bool(run.dataset.image_side)
    output, ones = column == len(network.sizes) - 1 and not weights, np.ones(len(units))
    if output and run.dataset.classes:
        classes = class_colours(run.dataset.outputs)
        return Tiles(values, 0 * ones, ones, [(ink.paper, classes[unit]) for unit in units])
    middle, full = 0.0, 1.0
    if column and not output and not weights:
        f = network.activations[run.locate(view.lane)[1]]
        middle = float(f.curve(np.zeros(1))[0][0])
        full = max(1 - middle, 0.25)
    reach = np.abs(values - middle).max(axis=(1, 2), initial=0)
    # Unless asked otherwise a faint unit looks faint, since that is what weights that are too small do.
    reach = np.fmax(reach, 1e-6 if weights or view.option("stretch", False) else full)
    return Tiles(values, middle - reach, middle + reach, [(ink.negative, ink.paper, ink.positive)] * len(units))


def atlas(strips: list[NDArray[np.uint8]]) -> Picture:
    """Side by side in one picture, since each picture costs the browser a decoding."""
    tallest = max(map(len, strips))
    return Picture(
        np.hstack([np.pad(strip, ((0, tallest - len(strip)), (0, 0), (0, 0))) for strip in strips]), smooth=True
    )


def _side(network: Network, quality: tuple[int, float], unit_cost: int) -> int:
    cost = network.parameters.size + unit_cost * sum(network.sizes)
    return max(8, min(quality[0], int(sqrt(quality[1] / cost))) // 8 * 8)


def map_tiles(
    run: Run, view: View, plane: Plane, network: Network, windows: list[range]
) -> tuple[list[Floats], Floats]:
    side = _side(network, SHARP if view.sharp and not view.crowded else PLAYING, PAINTED_UNIT_COST)
    grid, signals = plane.grid(side, run.feeds[view.lane]), Signals(network, side * side)
    outputs = network.forward(grid, signals)
    layers = [grid, *(hidden.a[0] for hidden in signals.hidden), outputs[0]]
    return [a.T[units].reshape(-1, side, side) for a, units in zip(layers, windows, strict=True)], outputs


def large_picture(run: Run, view: View, plane: Plane, tiles: list[Tiles], windows: list[range]) -> Payload | None:
    """The unit in the panel, or as column -1 the network's answer, finer than the atlas has it."""
    if view.crowded and not view.sharp:
        return None
    network = run.network(view.lane)
    side = _side(network, LARGE_SHARP if view.sharp and not view.crowded else LARGE_PLAYING, UNIT_COST)
    side = min(side, int(sqrt(GRID_VALUES / network.sizes[0])))
    column, unit, grid = (
        view.option("largeColumn", -1),
        view.option("largeUnit", 0),
        plane.grid(side, run.feeds[view.lane]),
    )
    if not (0 <= column < len(windows) and unit in windows[column]):
        column, pixels = -1, colour_maps(network.predict(grid), run.experiment.regression, view.dark)
    else:
        values = grid[:, unit].copy() if not column else np.empty(len(grid), np.float32)
        for rows, signals in network.passes(grid, keep=True) if column else ():
            values[rows] = [*(hidden.a for hidden in signals.hidden), signals.prediction][column - 1][0, :, unit]
        own = slice(row := windows[column].index(unit), row + 1)
        small = tiles[column]
        pixels = Tiles(values.reshape(1, side, side), small.low[own], small.high[own], small.colours[own]).painted()
    return {"column": column, "unit": unit, "picture": Picture(pixels, smooth=True)}
