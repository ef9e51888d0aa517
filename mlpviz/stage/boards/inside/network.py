"""The live network: its weights and gradients, and for each unit a small picture of what it responds to."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpviz.analysis.signal_flow import Flow, measure
from mlpviz.analysis.signal_history import probe_rows
from mlpviz.core.arrays import Floats
from mlpviz.core.initializers import init_limits
from mlpviz.core.network import Network, Signals
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside.anatomy import (
    anatomy,
    columns,
    shown_part,
    shown_weights,
    trouble,
    typical,
    whole,
    window,
)
from mlpviz.stage.boards.inside.look import inks
from mlpviz.stage.boards.inside.wiring import wiring
from mlpviz.stage.boards.line import Line, unit_parts
from mlpviz.stage.boards.plane import Plane, colour_maps, map_axes
from mlpviz.stage.palette import class_colours, rgb
from mlpviz.stage.pictures import Picture
from mlpviz.training.feed import Rows
from mlpviz.training.run import Run

SHOWN = 16  # units a layer
SHOWN_POINTS = 500
PICTURE_TILE = 56  # a multiple of 8 and of 28, the sides of the digit sets' pictures
SHARP, PLAYING = (96, 5e8), (32, 4e7)  # a tile's side, and the multiplications that a frame's tiles may take
UNIT_COST = 100  # a unit takes about as long as this many weights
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


class NetworkBoard(Board):
    name = "network"

    def __init__(self) -> None:
        self._plane: tuple[object, Plane] | None = None

    def scene(self, run: Run) -> Payload:
        return (
            anatomy(run)
            | wiring(run)
            | {
                "colours": class_colours(max(run.dataset.outputs, 2)),
                "axes": [axis.name for axis in map_axes(run.dataset)],
                "oneInput": run.dataset.one_input,
                "sliced": run.dataset.train_x.shape[1] > 2 and not run.dataset.image_side,
            }
        )

    def frame(self, run: Run, view: View) -> Payload:
        if message := trouble(run, view.lane, needs_rows=False):
            return {"lane": view.lane, "trouble": message}
        network, rows, pictures = run.network(view.lane), probe_rows(run, view.lane), run.dataset.image_side
        flow = measure(network, rows.x, rows.targets)
        pages = -(-max(network.sizes[bool(pictures) :]) // SHOWN)
        page = whole(view, "page", 0, pages)
        windows = [window(size, SHOWN, page * SHOWN) for size in network.sizes]
        windows[0] = range(0) if pictures else windows[0]
        parts = zip(flow.gradients, flow.bias_gradients, windows, windows[1:], strict=False)
        frame = {
            "lane": view.lane,
            "page": page,
            "pages": pages,
            "rows": len(rows),
            "columns": columns(windows),
            "weights": shown_weights(network, windows),
            "gradients": [shown_part(*part) for part in parts],
            "typical": {
                "weights": list(map(typical, network.weights)),
                "gradients": list(map(typical, flow.gradients)),
            },
            # Weights far under the usual range should look it, and not be scaled up to fill the picture.
            "reference": min(init_limits(network.sizes, network.activations[0], "glorot")),
        }
        answer: list[NDArray[np.uint8]] = []
        with np.errstate(all="ignore"):  # on the way to diverging, values can overflow
            if pictures:
                values = _picture_tiles(run, network, flow, rows, windows)
                mean = run.dataset.train_x[: len(rows)].mean(axis=0).reshape(pictures, pictures)
                frame["input"] = Picture((255 * mean / max(mean.max(), 1e-6)).astype(np.uint8))
            elif isinstance(plane := self._plane_for(run, view), Line):
                values, frame["fit"] = _curve_tiles(run, view, plane, network, windows)
            else:
                values, outputs = self._map_tiles(run, view, network, windows)
                answer = [colour_maps(outputs, run.experiment.regression, view.dark)]
            tiles = [_scaled(run, view, column, each, windows[column]) for column, each in enumerate(values)]
            frame["units"] = [_facts(network, flow, column, each, windows[column]) for column, each in enumerate(tiles)]
            if "fit" in frame:
                return frame | {"places": CURVE_PLACES, "traces": [each.depths() for each in tiles]}
            return frame | {"tile": values[-1].shape[-1], "atlas": _atlas([each.painted() for each in tiles] + answer)}

    def details(self, run: Run, view: View) -> Payload:
        if run.dataset.image_side:
            return {}
        rows = run.train_rows(view.lane)[-SHOWN_POINTS:]  # painted points come last
        plane = self._plane_for(run, view)
        return {"points": {"places": plane.place(rows), "y": rows.y}, "axes": [axis.name for axis in plane.axes]}

    def _plane_for(self, run: Run, view: View) -> Plane:
        axes = view.option("across", 0), view.option("up", 1)
        if self._plane is None or self._plane[0] != (run.experiment.key, axes):
            plane = Line(run.feed) if run.dataset.one_input else Plane(run.feed, *axes)
            self._plane = (run.experiment.key, axes), plane
        return self._plane[1]

    def _map_tiles(self, run: Run, view: View, network: Network, windows: list[range]) -> tuple[list[Floats], Floats]:
        wanted, products = SHARP if view.sharp and not view.crowded else PLAYING
        cost = network.parameters.size + UNIT_COST * sum(network.sizes)
        side = max(8, min(wanted, int(sqrt(products / cost))) // 8 * 8)
        grid, signals = self._plane_for(run, view).grid(side, run.feeds[view.lane]), Signals(network, side * side)
        outputs = network.forward(grid, signals)
        layers = [grid, *(hidden.a[0] for hidden in signals.hidden), outputs[0]]
        return [a.T[units].reshape(-1, side, side) for a, units in zip(layers, windows, strict=True)], outputs


def _curve_tiles(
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


def _picture_tiles(run: Run, network: Network, flow: Flow, rows: Rows, windows: list[range]) -> list[Floats]:
    """The first layer's weights as pictures. After it, a stripe for each class with the mean activation on it."""
    side, across = run.dataset.image_side, np.arange(PICTURE_TILE)
    pixel, stripe = across * side // PICTURE_TILE, across * run.dataset.outputs // PICTURE_TILE
    weights = network.weights[0][0].T[windows[1]].reshape(-1, side, side)
    tiles = [np.empty((0, PICTURE_TILE, PICTURE_TILE), np.float32), weights[:, pixel][:, :, pixel]]
    members = rows.targets / np.maximum(rows.targets.sum(axis=0), 1)
    for a, units in zip(flow.activations[1:], windows[2:], strict=True):
        tiles.append((a.T[units] @ members)[:, None, stripe].repeat(PICTURE_TILE, axis=1))
    return tiles


def _scaled(run: Run, view: View, column: int, values: Floats, units: range) -> Tiles:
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
        full = 1 - middle
    reach = np.abs(values - middle).max(axis=(1, 2), initial=0)
    # Unless asked otherwise a faint unit looks faint, since that is what weights that are too small do.
    reach = np.fmax(reach, 1e-6 if weights or view.option("stretch", False) else full)
    return Tiles(values, middle - reach, middle + reach, [(ink.negative, ink.paper, ink.positive)] * len(units))


def _facts(network: Network, flow: Flow, column: int, tiles: Tiles, units: range) -> dict[str, Any]:
    facts = {"low": tiles.low, "high": tiles.high}
    a = (flow.activations[column - 1] if column else flow.x)[:, units.start : units.stop]
    if len(a):
        facts |= {"mean": a.mean(axis=0), "spread": a.std(axis=0)}
        if 0 < column < len(network.sizes) - 1:
            z, response = (each[column - 1][:, units.start : units.stop] for each in (flow.z, flow.responses))
            facts["flat"] = network.activations[0].flat(z, response).mean(axis=0)
    return facts


def _atlas(strips: list[NDArray[np.uint8]]) -> Picture:
    """Side by side in one picture, since each picture costs the browser a decoding."""
    tallest = max(map(len, strips))
    return Picture(
        np.hstack([np.pad(strip, ((0, tallest - len(strip)), (0, 0), (0, 0))) for strip in strips]), smooth=True
    )
