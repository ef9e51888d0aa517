"""The Plotly figures of the loss surface."""

import numpy as np

from mlpviz.analysis.surface import Descent, Slice
from mlpviz.core.arrays import Floats
from mlpviz.stage.boards.inside.look import Figure, axis, figure, inks, listed

NAMES = ("Full batch", "Mini-batch", "One sample")
WIDTHS, DASHES, SYMBOLS = (3.5, 2, 1), ("solid", "dash", "dot"), ("circle", "square", "diamond")
CONTOURS = 18


def contour_map(plane: Slice, heights: Floats, descents: list[Descent], titles: list[str], dark: bool) -> Figure:
    ink, (across, up) = inks(dark), plane.axes(len(heights))
    # Contours are spaced by ratio, or the walls would take them all and leave none for the valley.
    powers = np.log10(np.maximum(heights, 1e-9))
    known = powers[np.isfinite(powers)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0, 0)
    high = max(high, low + 1e-5)
    ticks = np.linspace(low, high, 5)
    digits = int(np.clip(2 - np.floor(np.log10(high - low)), 2, 7))
    surface = {
        "type": "contour",
        "x": listed(across),
        "y": listed(up),
        "z": [listed(row) for row in powers],
        "text": [[f"{height:.{digits + 2}g}" for height in row] for row in heights.tolist()],
        "hovertemplate": "loss %{text}<br>Click to start here<extra></extra>",
        "colorscale": list(zip((0, 0.5, 1), ink.terrain, strict=True)),
        "contours": {"start": low, "end": high, "size": (high - low) / CONTOURS},
        "line": {"color": "rgba(128, 128, 128, 0.35)", "width": 0.7},
        "colorbar": {"title": {"text": "Loss"}, "thickness": 10, "outlinewidth": 0, "xpad": 4}
        | {"tickvals": listed(ticks), "ticktext": [f"{10**tick:.{digits}g}" for tick in ticks]},
    }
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
    labels = [
        {"x": float(x), "y": float(y), "text": f"epoch {epoch:.4g}" if epoch else "step 0", "showarrow": False}
        | {"yshift": 20 if index % 2 else -20, "bgcolor": ink.paper, "opacity": 0.85, "borderpad": 1}
        for index, (epoch, (x, y)) in enumerate(plane.landmarks.items())
    ]
    return figure(
        [surface, *paths, *ends, *marks],
        xaxis=axis(_inert(titles[0]), range=listed(across[[0, -1]]), showgrid=False),
        yaxis=axis(_inert(titles[1]), range=listed(up[[0, -1]]), showgrid=False),
        annotations=labels,
    )


def loss_curves(descents: list[Descent], rows: int, by_rows: bool, dark: bool) -> Figure:
    traces = []
    for index, descent in enumerate(descents):
        each = descent.rows_read(rows) / max(len(descent.points) - 1, 1) if by_rows else 1
        line = {"color": inks(dark).descents[index], "width": 2, "dash": DASHES[index]}
        x, y = np.array(list(descent.losses.items())).T
        traces.append({"name": NAMES[index], "x": listed(x * each), "y": listed(y), "mode": "lines", "line": line})
    across = axis("Samples read" if by_rows else "Updates", hoverformat=".0f")
    return figure(traces, xaxis=across, yaxis=axis("Loss", hoverformat=".4g"), hovermode="x unified", showlegend=True)


def _point(point: Floats, marker: Figure) -> Figure:
    return {"x": [float(point[0])], "y": [float(point[1])], "mode": "markers", "marker": marker, "hoverinfo": "skip"}


def _inert(text: str) -> str:
    """Plotly reads tags in a title, and a column's name is a person's own text."""
    return text[:60].replace("&", "&amp;").replace("<", "&lt;").replace("$", "&#36;")
