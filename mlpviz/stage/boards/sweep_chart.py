"""A sweep as a Plotly figure: lines for one varied setting, heat maps for two. A point's customdata is its arm."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf, log10
from typing import Any

import numpy as np

from mlpviz.experiment.kinds import Number
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.stage.boards.sweep_scales import SCALES, Scale
from mlpviz.stage.markup import for_plotly
from mlpviz.stage.palette import lane_colour, rgb
from mlpviz.sweep import Point, Sweep, summary
from mlpviz.sweep.plan import AXES, CRITICAL, LOG_AXES

Figure = dict[str, Any]
MEASURES = {"accuracy": "Final accuracy", "loss": "Final loss", "epochs": "Epochs to target"}
GRID, FAINT, CLEAR = "rgba(128,128,128,0.18)", "rgba(128,128,128,0.7)", "rgba(0,0,0,0)"
TOP, BOTTOM, PLOT, STRIP_ROW, CELL, HEADING = 66, 58, 350, 20, 42, 34  # pixels
MOST_TICKS = 14
VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")


@dataclass(frozen=True)
class _Axis:
    """One varied setting. Amounts on a line chart are placed by their logarithm, and all else at 0, 1, 2..."""

    sweep: Sweep
    name: str

    @property
    def amounts(self) -> bool:
        return isinstance(AXES[self.name].item, Number) and self.name != "data_seed"

    @cached_property
    def values(self) -> list[Any]:
        values = list(self.sweep.experiment.values(self.name))
        if self.amounts:
            unlimited = getattr(AXES[self.name].item, "zero", "")  # a full batch, or no clip, is the largest
            values.sort(key=lambda value: value or (inf if unlimited else 0))
        return values

    @cached_property
    def places(self) -> list[float]:
        logarithmic = self.name in LOG_AXES and len(self.sweep.axes) == 1
        return [log10(value) if logarithmic else index for index, value in enumerate(self.values)]

    def place(self, point: Point) -> float:
        return self.places[self.values.index(getattr(point.lane, self.name))]

    def tick(self, value: Any) -> str:
        if self.name == "hidden":
            even = len(value) > 1 and len(set(value)) == 1
            return f"{len(value)}×{value[0]}" if even else "-".join(map(str, value)) or "none"
        if self.name in ("init_scale", "lr"):
            halved = self.name == "init_scale" and value < 1 and float(np.log2(value)).is_integer()
            return f"1/{1 / value:g}" if halved else f"{value:.3g}"
        if self.name == "activation":
            return for_plotly(self.sweep.groups[value])
        about = AXES[self.name]
        return for_plotly(about.wording(value) if isinstance(about.item, Number) else about.describe(value))

    def layout(self) -> Figure:
        title, rules = AXES[self.name].label, self.sweep.experiment.values("init")
        if self.name == "init_scale" and len(rules) == 1:
            rule = COMPARABLE["init"].describe(rules[0])
            title = "Init range ±r" if rules == ("fixed",) else f"Init scale (× the {rule} range)"
        if self.name == "hidden" and max(map(len, self.values)) == 1:  # or "128" reads as a count of layers
            title = "Hidden units"
        every = -(-len(self.values) // MOST_TICKS)
        pad = (self.places[-1] - self.places[0]) / (2 * len(self.places) - 2) if len(self.places) > 1 else 0.5
        return {
            "title": {"text": title, "standoff": 8},
            "range": [self.places[0] - pad, self.places[-1] + pad],
            "tickvals": self.places[::every],
            "ticktext": [self.tick(value) for value in self.values[::every]],
            **_STILL,
            "showgrid": False,
        }


_STILL = {"fixedrange": True, "zeroline": False, "automargin": True, "gridcolor": GRID}


def measures(regression: bool) -> dict[str, str]:
    return MEASURES | ({"accuracy": "Final R²"} if regression else {})


def sweep_figure(sweep: Sweep, points: Sequence[Point], measure: str = "accuracy") -> Figure:
    """`layout.height` is the height that it needs, and stays the same while points arrive."""
    across, scale = _Axis(sweep, sweep.axes[0]), SCALES[measure](sweep, points)
    groups = {
        for_plotly(title): sorted((point for point in points if point.lane.activation == name), key=across.place)
        for name, title in sweep.groups.items()
    }
    figure = (_lines if len(sweep.axes) == 1 else _heat_maps)(across, scale, groups)
    layout = figure["layout"]
    layout |= {"paper_bgcolor": CLEAR, "plot_bgcolor": CLEAR, "hovermode": "closest", "dragmode": False}
    layout |= {"margin": {"l": 64, "r": 8, "t": TOP, "b": BOTTOM}, "hoverlabel": {"align": "left"}}
    if across.name == "init_scale":
        _mark_ranges(across, layout)
    return figure


def _lines(across: _Axis, scale: Scale, groups: dict[str, list[Point]]) -> Figure:
    sweep, strip = scale.sweep, STRIP_ROW * len(groups)
    ordered = across.amounts or across.name == "hidden"
    data: list[Figure] = []
    for number, (label, points) in enumerate(groups.items()):
        colour = lane_colour(number)
        places = [across.place(point) for point in points]
        nudge = 0 if ordered or across.name == "activation" else 0.5 * ((number + 0.5) / len(groups) - 0.5)
        x = [place + nudge for place in places]
        low, middle, high = ([scale.spread(point)[part] for point in points] for part in range(3))
        shared = {"type": "scatter", "showlegend": False, "legendgroup": label}
        band = {"x": x + x[::-1], "y": low + high[::-1], "mode": "none", "fill": "toself", "hoverinfo": "skip"}
        band["fillcolor"] = "rgba({:g},{:g},{:g},0.18)".format(*rgb(colour))
        whiskers = {"array": np.subtract(high, middle).tolist(), "arrayminus": np.subtract(middle, low).tolist()}
        answers = {"customdata": [point.arm for point in points], "hovertext": [_hover(sweep, p) for p in points]}
        answers["hovertemplate"] = "%{hovertext}<extra></extra>"
        symbol = ("circle", "square", "diamond")[number % 3]
        line = {
            "x": x,
            "y": middle,
            "name": label,
            "showlegend": True,
            "mode": "lines+markers" if ordered else "markers",
            "line": {"color": colour, "width": 2.5},
            "marker": {"size": 9, "color": colour, "symbol": [symbol + "-open" * p.provisional for p in points]},
            "error_y": whiskers | {"visible": not ordered, "color": colour, "width": 5},
        }
        counts = {"x": places, "y": [number] * len(points), "yaxis": "y2", "mode": "text"}
        counts |= {
            "text": ["" if point.provisional else _failures(point) or "·" for point in points],
            "textfont": {"color": colour, "size": 12},
        }
        data += [shared | band | {"visible": ordered}, shared | line | answers, shared | counts | answers]
    inner = PLOT + HEADING + strip
    level, span = scale.level, scale.top - scale.bottom
    layout: Figure = {
        "height": TOP + inner + BOTTOM,
        "xaxis": across.layout() | {"anchor": "y2"},
        "yaxis": {"title": {"text": scale.title}, "domain": [1 - PLOT / inner, 1], **scale.ticks, **_STILL}
        | {"range": [scale.bottom - 0.03 * span, scale.top + 0.04 * span]},
        "yaxis2": {"domain": [0, strip / inner], "range": [len(groups) - 0.5, -0.5], **_STILL, "showgrid": False}
        | {"tickvals": list(range(len(groups))), "ticktext": list(groups)},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top", "bgcolor": CLEAR},
        "shapes": [_rule(xref="paper", x0=0, x1=1, y0=level, y1=level)],
        "annotations": [_heading(f"Runs that missed {summary.goal(sweep)} († diverged)", strip / inner)],
    }
    if scale.measure == "accuracy":
        layout["annotations"].append(
            _heading("target", level) | {"yref": "y", "x": 1, "xanchor": "right", "yanchor": "top"}
        )
    return {"data": data, "layout": layout}


def _heat_maps(across: _Axis, scale: Scale, groups: dict[str, list[Point]]) -> Figure:
    sweep = scale.sweep
    down = _Axis(sweep, sweep.axes[1])
    panel = min(max(CELL * len(down.values), 340 // len(groups)), 600)
    inner = len(groups) * (panel + HEADING) - HEADING
    # Bright is good in every measure.
    colours = VIRIDIS if scale.measure == "accuracy" else VIRIDIS[::-1]
    layout: Figure = {
        "height": TOP + inner + BOTTOM,
        "xaxis": across.layout() | {"anchor": f"y{len(groups)}".removesuffix("1")},
        "coloraxis": {
            "cmin": scale.bottom,
            "cmax": scale.top,
            "colorscale": [[index / (len(colours) - 1), colour] for index, colour in enumerate(colours)],
            "colorbar": {"title": {"text": scale.title, "side": "right"}, "thickness": 10, "outlinewidth": 0}
            | {"xpad": 2, "ypad": 0, **scale.ticks},
        },
        "shapes": [],
        "annotations": [],
    }
    data = []
    for number, (label, points) in enumerate(groups.items()):
        suffix, top = str(number + 1) if number else "", 1 - number * (panel + HEADING) / inner
        z, text, hover, arms = (np.full((len(down.values), len(across.values)), blank) for blank in [None] * 4)
        text[...] = ""
        for point in points:
            cell = int(down.place(point)), int(across.place(point))
            z[cell], hover[cell], arms[cell] = scale.spread(point).median, _hover(sweep, point), point.arm
            note = "…" if point.provisional else _failures(point) and f"({_failures(point)})"
            value = scale.text(point).replace("diverged", "†").replace("never", "–")
            text[cell] = value + (f"<br>{note}" if note else "")
        cells = {"z": z, "text": text, "hovertext": hover, "customdata": arms}
        data.append(
            {"type": "heatmap", "x": across.places, "y": down.places, "yaxis": f"y{suffix}", "coloraxis": "coloraxis"}
            | {name: values.tolist() for name, values in cells.items()}
            | {"texttemplate": "%{text}", "hovertemplate": "%{hovertext}<extra></extra>", "hoverongaps": False}
            | {"xgap": 2, "ygap": 2}
        )
        axis: Figure = down.layout() | {"domain": [max(top - panel / inner, 0), top]}
        axis["title"]["text"] = f"<b>{label}</b><br>{axis['title']['text']}"
        layout[f"yaxis{suffix}"] = axis
    key = f"In brackets: runs that missed {summary.goal(sweep)} († diverged)"
    layout["annotations"].append(_heading(key, 1) | {"yshift": TOP - 20})
    return {"data": data, "layout": layout}


def _mark_ranges(across: _Axis, layout: Figure) -> None:
    """Labels alternate between two heights, because the ranges lie close together."""
    logs = np.log10(across.values)
    marks = sorted((log10(scale), name) for name, scale in across.sweep.landmarks.items())
    inside = [(at, name) for at, name in marks if logs[0] - 1e-9 <= at <= logs[-1] + 1e-9]
    for number, (at, name) in enumerate(inside):
        x, lift = float(np.interp(at, logs, across.places)), 15 * (number % 2)
        bottom = layout["yaxis"]["domain"][0] if "legend" in layout else 1
        layout["shapes"].append(_rule(yref="paper", x0=x, x1=x, y0=bottom, y1=1))
        layout["shapes"].append(_rule(yref="paper", ysizemode="pixel", yanchor=1, x0=x, x1=x, y0=0, y1=5 + lift))
        if name == CRITICAL:  # it runs over a heat map's cells too
            line = {"color": "#e8336d", "width": 2, "dash": "dash"}
            layout["shapes"].append(_rule(yref="paper", x0=x, x1=x, y0=0, y1=1, layer="above", line=line))
        side = "right" if number < len(inside) / 2 else "left"
        label = {"xref": "x", "x": x, "xanchor": side, "xshift": 8 if side == "right" else -8, "yshift": 3 + lift}
        layout["annotations"].append(_heading(name, 1) | label)


def _rule(**where: Any) -> Figure:
    return {"type": "line", "layer": "below", "line": {"color": FAINT, "width": 1, "dash": "dot"}, **where}


def _heading(text: str, y: float) -> Figure:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": y, "xanchor": "left", "yanchor": "bottom"}
    return {"text": text, "showarrow": False, "font": {"size": 12}, **place}


def _failures(point: Point) -> str:
    return "+".join(filter(None, [f"{point.missed or ''}", f"{point.diverged}†" if point.diverged else ""]))


def _hover(sweep: Sweep, point: Point) -> str:
    (_, arm), *facts = summary.row(sweep, point).items()
    note = ["<i>So far: still training</i>"] if point.provisional else []
    return "<br>".join([f"<b>{for_plotly(arm)}</b>", *note, *(f"{name}: {value}" for name, value in facts)])
