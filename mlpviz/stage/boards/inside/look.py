"""The Inside page's colours, and the frame of its Plotly figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlpviz.stage.palette import PAPER, rgb

Figure = dict[str, Any]


@dataclass(frozen=True)
class Inks:
    text: str
    muted: str
    paper: str
    accent: str
    warning: str
    positive: str  # signs have their own pair, apart from the colours of classes
    negative: str
    layers: tuple[str, ...]  # a ramp from the first layer to the last
    terrain: tuple[str, str, str]  # low to high loss
    descents: tuple[str, str, str]


_LIGHT = Inks(
    *("#1f2430", "#5d6475", PAPER[False], "#5b3fd6", "#c96a00", "#d23f5a", "#3a5fc8"),
    layers=("#6a3fb5", "#2f7fb8", "#1a9c84", "#8a9a1c"),
    terrain=("#fffdf2", "#c4dfe0", "#7f9cc4"),
    descents=("#1f2430", "#5b3fd6", "#d9480f"),
)
_DARK = Inks(
    *("#e8eaf0", "#a3a9b8", PAPER[True], "#9f87ff", "#f0a23c", "#ff7d8f", "#7d9cff"),
    layers=("#b08cf5", "#58aee8", "#3cc9a8", "#cdd94a"),
    terrain=("#0b0e16", "#1f3d52", "#4f7385"),
    descents=("#ffffff", "#b7a4ff", "#ff9a52"),
)


def inks(dark: bool) -> Inks:
    return _DARK if dark else _LIGHT


def faded(colour: str, opacity: float) -> str:
    return "rgba({:.0f}, {:.0f}, {:.0f}, {})".format(*rgb(colour), opacity)


def layer_colours(hidden: int, dark: bool) -> list[str]:
    """The output layer, last, is grey."""
    stops = np.array([rgb(colour) for colour in inks(dark).layers])
    places = np.linspace(0, min(len(stops) - 1, 2 * (hidden - 1)), hidden)
    mixed = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    return [*("#" + bytes(row.astype(np.uint8)).hex() for row in mixed), inks(dark).muted]


def listed(values: ArrayLike) -> Any:
    return np.asarray(values, float).tolist()


def axis(title: str, **settings: Any) -> Figure:
    return {
        "title": {"text": title, "standoff": 4},
        "fixedrange": True,
        "zeroline": False,
        "automargin": True,
    } | settings


def figure(traces: list[Figure], **layout: Any) -> Figure:
    frame = {
        "margin": {"l": 38, "r": 8, "t": 6, "b": 36},
        "font": {"size": 12},
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "#1f2430", "font": {"color": "#ffffff"}},
        "dragmode": False,
    }
    return {"data": traces, "layout": frame | layout}
