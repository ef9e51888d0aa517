"""The live network: its weights and gradients, and for each unit a small picture of what it responds to."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlpviz.analysis.signal_flow import Flow, measure
from mlpviz.analysis.signal_history import probe_rows
from mlpviz.core.initializers import init_limits
from mlpviz.core.network import Network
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
from mlpviz.stage.boards.inside.tiles import (
    CURVE_PLACES,
    Tiles,
    atlas,
    curve_tiles,
    large_picture,
    map_tiles,
    picture_tiles,
    scaled,
)
from mlpviz.stage.boards.inside.wiring import wiring
from mlpviz.stage.boards.line import Line
from mlpviz.stage.boards.plane import Plane, colour_maps, map_axes
from mlpviz.stage.palette import class_colours
from mlpviz.stage.pictures import Picture
from mlpviz.training.run import Run

SHOWN = 16  # units a layer
SHOWN_POINTS = 500


class NetworkBoard(Board):
    name = "network"

    def __init__(self) -> None:
        self._plane: tuple[object, Plane] | None = None

    def scene(self, run: Run) -> Payload:
        return {
            **anatomy(run),
            **wiring(run),
            "colours": class_colours(max(run.dataset.outputs, 2)),
            "axes": [axis.name for axis in map_axes(run.dataset)],
            "oneInput": run.dataset.one_input,
            "sliced": run.dataset.train_x.shape[1] > 2 and not run.dataset.image_side,
        }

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
                values = picture_tiles(run, network, flow, rows, windows)
                mean = run.dataset.train_x[: len(rows)].mean(axis=0).reshape(pictures, pictures)
                frame["input"] = Picture((255 * mean / max(mean.max(), 1e-6)).astype(np.uint8))
            elif isinstance(plane := self._plane_for(run, view), Line):
                values, frame["fit"] = curve_tiles(run, view, plane, network, windows)
            else:
                values, outputs = map_tiles(run, view, plane, network, windows)
                answer = [colour_maps(outputs, run.experiment.regression, view.dark)]
            tiles = [scaled(run, view, column, each, windows[column]) for column, each in enumerate(values)]
            frame["units"] = [_facts(network, flow, column, each, windows[column]) for column, each in enumerate(tiles)]
            if "fit" in frame:
                return frame | {"places": CURVE_PLACES, "traces": [each.depths() for each in tiles]}
            if not pictures:
                frame["large"] = large_picture(run, view, plane, tiles, windows)
            return frame | {"tile": values[-1].shape[-1], "atlas": atlas([each.painted() for each in tiles] + answer)}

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


def _facts(network: Network, flow: Flow, column: int, tiles: Tiles, units: range) -> dict[str, Any]:
    facts = {"low": tiles.low, "high": tiles.high}
    a = (flow.activations[column - 1] if column else flow.x)[:, units.start : units.stop]
    if 0 < column <= len(network.parts.gains):
        learned = {"gain": network.parts.gains, "shift": network.parts.shifts}
        facts |= {name: each[column - 1][0, 0, units] for name, each in learned.items()}
    if len(a):
        facts |= {"mean": a.mean(axis=0), "spread": a.std(axis=0)}
        if 0 < column < len(network.sizes) - 1:
            z, response = (each[column - 1][:, units.start : units.stop] for each in (flow.z, flow.responses))
            facts["flat"] = network.activations[0].flat(z, response).mean(axis=0)
    return facts
