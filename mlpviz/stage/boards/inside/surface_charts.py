"""The Plotly figures of the loss surface."""

from dataclasses import dataclass

import numpy as np

from mlpviz.analysis.surface import Descent, Slice
from mlpviz.core.arrays import Floats
from mlpviz.stage.boards.inside.look import Figure, axis, figure, inks, listed

NAMES = ("Full batch", "Mini-batch", "One sample")
WIDTHS, DASHES, SYMBOLS = (3.5, 2, 1), ("solid", "dash", "dot"), ("circle", "square", "diamond")
CONTOURS = 18


@dataclass(frozen=True)
class Terrain:
    plane: Slice
    grid: tuple[Floats, Floats]  # across and up
    heights: Floats  # (up, across)
    marked: Floats  # the heights at the plane's landmarks
    titles: list[str]


def _contours(terrain: Terrain, hint: str, dark: bool) -> Figure:
    ink, (across, up), heights = inks(dark), terrain.grid, terrain.heights
    # Contours are spaced by ratio, or the walls would take them all and leave none for the valley.
    powers = np.log10(np.maximum(heights, 1e-9))
    known = np.append(powers, np.log10(np.maximum(terrain.marked, 1e-9)))
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 0)
    high = max(high, low + 1e-5)
    ticks = np.linspace(low, high, 5)
    digits = int(np.clip(2 - np.floor(np.log10(high - low)), 2, 7))
    return {
        "type": "contour",
        "x": listed(across),
        "y": listed(up),
        "z": listed(np.fmin(powers, high)),
        "text": [
            [f"{height:.{digits + 2}g}".replace("nan", "overflows") for height in row] for row in heights.tolist()
        ],
        "hovertemplate": f"loss %{{text}}{hint}<extra></extra>",
        "colorscale": list(zip((0, 0.5, 1), ink.terrain, strict=True)),
        "contours": {"start": low, "end": high, "size": (high - low) / CONTOURS},
        "line": {"color": "rgba(128, 128, 128, 0.35)", "width": 0.7},
        "colorbar": {"title": {"text": "Loss"}, "thickness": 10, "outlinewidth": 0, "xpad": 4}
        | {"tickvals": listed(ticks), "ticktext": [f"{10**tick:.{digits}g}" for tick in ticks]},
    }


def _map(terrain: Terrain, traces: list[Figure], named: list[float], dark: bool) -> Figure:
    """`named` has the epochs of the landmarks that get a label."""
    across, up = terrain.plane.axes(2)
    labels = [
        dict(zip("xy", listed(terrain.plane.landmarks[epoch]), strict=True))
        | {"text": f"epoch {epoch:.4g}" if epoch else "step 0", "showarrow": False}
        | {
            "yshift": 20 if 0 < index < len(named) - 1 else -20,
            "bgcolor": inks(dark).paper,
            "opacity": 0.85,
            "borderpad": 1,
        }
        for index, epoch in enumerate(named)
    ]
    return figure(
        traces,
        xaxis=axis(_inert(terrain.titles[0]), range=listed(across), showgrid=False, exponentformat="e"),
        yaxis=axis(_inert(terrain.titles[1]), range=listed(up), showgrid=False, exponentformat="e"),
        annotations=labels,
    )


def _dots(colour: str, dark: bool) -> Figure:
    return {"size": 8, "color": colour, "line": {"color": inks(dark).text, "width": 1}}


def trail_map(terrain: Terrain, dots: dict[float, float], colour: str, dark: bool) -> Figure:
    """`dots` has the lane's loss at each landmark, by epoch."""
    epochs = list(dots)
    x, y = np.reshape([terrain.plane.landmarks[epoch] for epoch in epochs], (-1, 2)).T
    path = {
        "x": listed(x),
        "y": listed(y),
        "mode": "lines+markers",
        "line": {"color": colour, "width": 2.5},
        "marker": _dots(colour, dark),
        "text": [f"epoch {epoch:.4g}<br>loss {loss:.4g}" for epoch, loss in dots.items()],
        "hovertemplate": "%{text}<extra></extra>",
    }
    return _map(terrain, [_contours(terrain, "", dark), path], sorted({*epochs[:1], *epochs[-1:]}), dark)


def trail_curve(curve: dict[float, float], dots: dict[float, float], colour: str, dark: bool) -> Figure:
    line = {"name": "Training loss", "mode": "lines", "line": {"color": colour, "width": 2}}
    marks = {"name": "Height on the map", "mode": "markers", "marker": _dots(colour, dark)}
    traces = [style | {"x": list(part), "y": list(part.values())} for style, part in ((line, curve), (marks, dots))]
    across = axis("Epochs", hoverformat=".4~g")
    return figure(traces, xaxis=across, yaxis=_loss_axis(traces), hovermode="x unified", showlegend=True)


def _loss_axis(traces: list[Figure]) -> Figure:
    """By ratio, where a few huge losses would flatten all the others."""
    losses = [loss for trace in traces for loss in trace["y"] if loss > 0]
    steep = bool(losses) and max(losses) > 100 * min(losses)
    return axis("Loss", hoverformat=".4g", type="log" if steep else "linear", tickformat="~g")


def descent_map(terrain: Terrain, descents: list[Descent], dark: bool) -> Figure:
    ink, plane = inks(dark), terrain.plane
    paths, ends = [], []
    for index, descent in reversed(list(enumerate(descents))):  # the calmest path lies on top
        x, y = np.array(descent.points).T
        line = {"color": ink.descents[index], "width": WIDTHS[index]}
        marker = {
            "symbol": SYMBOLS[index],
            "size": 11,
            "color": line["color"],
            "line": {"color": ink.paper, "width": 1.5},
        }
        paths.append({"x": listed(x), "y": listed(y), "mode": "lines", "line": line, "hoverinfo": "skip"})
        ends.append(_point(descent.points[-1], marker) | {"name": NAMES[index]})
    marks = [
        _point(descents[0].points[0], {"symbol": "circle-open", "size": 17, "color": ink.text, "line": {"width": 2}})
    ]
    marks += [_point(point, {"symbol": "x", "size": 9, "color": ink.text}) for point in plane.landmarks.values()]
    surface = _contours(terrain, "<br>Click to start here", dark)
    return _map(terrain, [surface, *paths, *ends, *marks], list(plane.landmarks), dark)


def loss_curves(descents: list[Descent], rows: int, by_rows: bool, dark: bool) -> Figure:
    traces = []
    for index, descent in enumerate(descents):
        each = descent.rows_read(rows) / max(len(descent.points) - 1, 1) if by_rows else 1
        line = {"color": inks(dark).descents[index], "width": 2, "dash": DASHES[index]}
        x, y = np.array(list(descent.losses.items())).T
        traces.append({"name": NAMES[index], "x": listed(x * each), "y": listed(y), "mode": "lines", "line": line})
    across = axis("Samples read" if by_rows else "Updates", hoverformat=".0f")
    return figure(traces, xaxis=across, yaxis=_loss_axis(traces), hovermode="x unified", showlegend=True)


def _point(point: Floats, marker: Figure) -> Figure:
    return {"x": [float(point[0])], "y": [float(point[1])], "mode": "markers", "marker": marker, "hoverinfo": "skip"}


def _inert(text: str) -> str:
    """Plotly reads tags in a title, and a column's name is a person's own text."""
    return text[:60].replace("&", "&amp;").replace("<", "&lt;").replace("$", "&#36;")
