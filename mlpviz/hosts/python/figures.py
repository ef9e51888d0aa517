"""What the stage's boards give for a moment, as still Plotly figures."""

from base64 import b64encode
from math import ceil

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from mlpviz.data.tables.wording import listed
from mlpviz.errors import InputError, quoted
from mlpviz.stage.board import View
from mlpviz.stage.boards.curves import curves_figure
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.boards.histograms import BINS, weight_histograms
from mlpviz.stage.boards.plane import map_axes
from mlpviz.stage.boards.race import MapBoard, point_sets
from mlpviz.stage.markup import for_plotly
from mlpviz.stage.palette import class_colours, lane_colour
from mlpviz.stage.pictures import Picture
from mlpviz.training.run import Run

LOOK = {"template": "plotly_white", "margin": {"l": 60, "r": 20, "t": 50, "b": 50, "autoexpand": True}}
MARKERS = ("circle", "square", "triangle-up", "diamond", "cross", "x", "star")
GREY = "#8a90a0"
MOST_ACROSS, MOST_PANELS = 4, 240


def _labels(run: Run) -> list[str]:
    return [for_plotly(run.experiment.label(lane)) for lane in run.experiment.lanes]


def _panels(rows: int, columns: int, height: int, **more: object) -> go.Figure:
    if rows * columns > MOST_PANELS:
        raise InputError(f"This figure would have {rows * columns:,} panels, and the limit is {MOST_PANELS}.")
    figure = make_subplots(rows, columns, vertical_spacing=0.25 / rows, horizontal_spacing=0.15 / columns, **more)
    return figure.update_layout(LOOK, height=100 + rows * height).update_annotations(font_size=13)


def curves(run: Run) -> go.Figure:
    figure, labels = go.Figure(curves_figure(run, View())), _labels(run)
    for trace in figure.data:  # on the stage, the lanes' cards are the legend and one lane is selected
        training = bool(trace.line.dash)
        named = {"name": labels[trace.meta], "legendgroup": str(trace.meta)}
        trace.update(named, showlegend=trace.yaxis == "y" and not training, opacity=1, line_width=1 if training else 2)
    figure.update_layout(LOOK, showlegend=True, legend_title="dotted: training rows", height=480)
    return figure.update_xaxes(fixedrange=False, range=[0, run.epoch or 1]).update_yaxes(fixedrange=False)


def _slice(run: Run, across: str | None, up: str | None) -> dict[str, int]:
    names = [axis.name for axis in map_axes(run.dataset)]
    for name in (across, up):
        if name is not None and not (isinstance(name, str) and name in names):
            raise InputError(f"A map cannot run along {quoted(name)}. Choose from {listed(names)}.")
    if across is not None and across == up:
        raise InputError("across and up name the same column. Choose two.")
    others = (name for name in names if name not in (across, up))
    return {"across": names.index(across or next(others, names[0])), "up": names.index(up or next(others, names[0]))}


def maps(run: Run, across: str | None, up: str | None) -> go.Figure:
    """Each lane's decision map under its points or, where there is one input, its curve over them."""
    board, labels = board_for(run), _labels(run)
    if not isinstance(board, MapBoard):
        raise InputError('Pictures have no map. Plot the "curves" or "histograms".')
    view, columns = View(sharp=True, options=_slice(run, across, up)), min(board.columns(run), MOST_ACROSS)
    figure = _panels(ceil(len(labels) / columns), columns, 300, subplot_titles=labels)
    plane, points, drawn = board.plane(run, view), board.points(run, view), board.drawn(run, view)
    ends = zip(plane.axes, np.reshape(plane.extent, (2, 2)), strict=True)
    (left, right), (bottom, top) = (axis.mean + axis.scale * pair for axis, pair in ends)
    for lane, own in enumerate(point_sets(run)):
        place = {"row": lane // columns + 1, "col": lane % columns + 1}
        for rows, dots in points[own].items():
            x, y = ([left, top] + dots["places"] * [right - left, bottom - top]).T
            for trace in _dots(run, x, y, dots["y"], hollow=rows == "test"):
                figure.add_trace(trace.update(showlegend=lane == 0 and rows == "train"), **place)
        if "fits" in drawn:
            fit, x = drawn["fits"][lane], np.linspace(left, right, drawn["places"])
            colours = class_colours(len(fit["curves"])) if len(fit["curves"]) > 1 else [lane_colour(lane)]
            lines = [(depths, {"color": GREY, "width": 0.7}) for depths in fit["parts"]]
            lines += [(depths, {"color": colour}) for depths, colour in zip(fit["curves"], colours, strict=True)]
            for depths, line in lines:
                y = top + depths.astype(float) * (bottom - top)
                figure.add_scatter(x=x, y=y, mode="lines", line=line, name="", showlegend=False, **place)
        else:
            picture = Picture(np.split(drawn["maps"].pixels, len(labels))[lane])
            source = f"data:image/png;base64,{b64encode(picture.compressed()).decode()}"
            corner = {"x": left, "y": top, "sizex": right - left, "sizey": top - bottom}
            figure.add_layout_image(corner | {"source": source, "sizing": "stretch", "layer": "below"}, **place)
    titles = [for_plotly(axis.name) for axis in plane.axes]
    figure.update_xaxes(range=[left, right], showgrid=False, zeroline=False)
    figure.update_yaxes(range=[bottom, top], showgrid=False, zeroline=False)
    figure.update_xaxes(title=titles[0], row=ceil(len(labels) / columns)).update_yaxes(title=titles[1], col=1)
    return figure.update_layout(width=240 + 260 * columns, legend_title="hollow: test rows")


def _dots(run: Run, x: np.ndarray, y: np.ndarray, answers: np.ndarray, hollow: bool) -> list[go.Scatter]:
    """A trace for each class. In regression, as on the stage, the two signs stand for classes."""
    names = run.dataset.classes or (("below the mean", "above the mean") if run.experiment.table else ("< 0", "> 0"))
    groups = answers if run.dataset.classes else answers > 0
    return [
        go.Scatter(
            x=x[groups == number],
            y=y[groups == number],
            mode="markers",
            name=for_plotly(name),
            legendgroup=str(number),
            marker={"color": colour, "size": 5, "symbol": MARKERS[number % len(MARKERS)] + "-open" * hollow},
        )
        for number, (name, colour) in enumerate(zip(names, class_colours(len(names)), strict=True))
    ]


def histograms(run: Run) -> go.Figure:
    """A row for each lane and a column for each layer, with the weights of step 0 as an outline."""
    labels, moments = _labels(run), {"now": weight_histograms(run), "at step 0": weight_histograms(run, at_start=True)}
    layers = moments["now"]["reach"].shape[1]
    figure = _panels(len(labels), layers, 110, column_titles=[f"layer {depth + 1}" for depth in range(layers)])
    centres = (np.arange(BINS) - BINS // 2) * 2 / BINS
    for lane, label in enumerate(labels):
        for depth in range(len(run.locate(lane)[0].network.weights)):
            for moment, counted in moments.items():
                heights, reach = counted["heights"][lane, depth], counted["reach"][lane, depth]
                bars = {
                    "x": centres * reach,
                    "y": heights / 255,
                    "hovertemplate": f"%{{x:.3g}} {moment}<extra></extra>",
                }
                if moment == "now":
                    trace = go.Bar(bars, name=label, marker_color=lane_colour(lane))
                else:
                    trace = go.Scatter(bars, name=moment, mode="lines", line={"shape": "hvh", "color": GREY})
                    trace.line.width = 1
                first = depth == 0 and (moment == "now" or lane == 0)
                figure.add_trace(trace.update(showlegend=first, legendrank=int(moment != "now")), lane + 1, depth + 1)
    return figure.update_yaxes(visible=False).update_layout(bargap=0.05)
