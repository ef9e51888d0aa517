"""The Plotly figures of signal flow. Compared lanes share their axes, so equal heights mean equal values."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from mlpviz.analysis.signal_history import SignalHistory, Summary
from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.stage.boards.inside.look import Figure, axis, faded, figure, inks, layer_colours, listed

QUANTITIES = ("activations", "deltas", "gradients")
MOST_LINES = 11  # of a deeper network, evenly spaced layers
MOST_BANDS = 3  # with more layers, bands of spread would hide each other


@dataclass(frozen=True)
class Traced:
    history: SignalHistory
    moments: list[Summary]  # the last is now
    activation: Activation


def layer_names(hidden: int) -> list[str]:
    return [*map(str, range(1, hidden + 1)), "out"]


def spreads_by_layer(lane: Traced, compared: list[Traced], dark: bool) -> dict[str, Figure]:
    """For each quantity: the spread now, at step 0, and as predicted for step 0."""
    ink, figures, names = inks(dark), {}, layer_names(len(lane.history.start.means))
    styles: dict[str, dict[str, Any]] = {
        "theory, step 0": {
            "line": {"color": ink.muted, "dash": "dash", "width": 1.5},
            "marker": {"symbol": "line-ew-open", "size": 22 if len(names) < 7 else 12, "line": {"width": 1.5}},
        },
        "measured, step 0": {"mode": "markers", "marker": {"symbol": "circle-open", "size": 11, "color": ink.text}},
        "now": {"line": {"color": ink.accent, "width": 2}, "marker": {"size": 7}},
    }
    if len(names) > MOST_LINES:  # marks of the usual size would run together
        for style, size in zip(styles.values(), (1, 5, 3), strict=True):
            style["marker"]["size"] = size
    for quantity in QUANTITIES:
        series = [
            [
                getattr(spreads, quantity)
                for spreads in (h.history.theory, h.history.start.spreads, h.moments[-1].spreads)
            ]
            for h in (lane, *compared)
        ]
        traces = [
            {"name": name, "x": names[: len(y)], "y": listed(y), "mode": "lines+markers", "yhoverformat": ".3g"} | style
            for (name, style), y in zip(styles.items(), series[0], strict=True)
        ]
        across = axis("Layer", type="category", range=[-0.4, len(series[0][0]) - 0.6], showgrid=False, tickangle=0)
        if len(names) > MOST_LINES:
            across["tickvals"] = [0, len(names) // 2 - 1, len(names) - 2]
        up = _log_axis("Spread" if quantity == QUANTITIES[0] else "", [values for each in series for values in each])
        figures[quantity] = figure(traces, xaxis=across, yaxis=up, hovermode="x unified")
    return figures


def over_time(lane: Traced, compared: list[Traced], quantity: str, span: float, dark: bool) -> dict[str, Figure]:
    epochs = [moment.epoch for moment in lane.moments]
    means = np.array([moment.means for moment in lane.moments])
    names, colours = layer_names(means.shape[1]), layer_colours(means.shape[1], dark)

    def spreads(of: Traced, name: str) -> Floats:
        return np.array([getattr(moment.spreads, name) for moment in of.moments])

    def lines(values: Floats, style: str) -> list[Figure]:
        count = min(values.shape[1], len(names))
        shown = np.linspace(0, count - 1, min(count, MOST_LINES)).round().astype(int).tolist()
        # Neighbouring layers differ in dash too, so that colour is not the only cue.
        return [
            {
                "name": f"layer {names[depth]}",
                "meta": names[depth],
                "x": epochs,
                "y": listed(values[:, depth]),
                "mode": "lines" if len(epochs) > 1 else "markers",
                "line": {"color": colours[depth], "width": 2, "dash": ("solid", "dash", "dot")[place % 3]},
                "yhoverformat": style,
            }
            for place, depth in enumerate(shown)
        ]

    if not means.shape[1]:
        quantity = "gradients"  # all that a network with no hidden layer has
    if quantity in QUANTITIES:
        traces = lines(spreads(lane, quantity), ".3g")
        up = _log_axis(
            f"Spread of {quantity.replace('deltas', 'errors')}", [spreads(each, quantity) for each in compared]
        )
    else:
        traces = lines(means, ".3g")
        if len(traces) <= MOST_BANDS:
            widths = spreads(lane, "activations").T
            traces = [*map(_band, [epochs] * len(traces), means.T, widths, colours), *traces]
        sizes = [np.abs(m.means) + m.spreads.activations for each in compared for m in each.moments]
        largest = max([1, *(float(size) for each in sizes for size in each if size < 1e30)])
        reach = 1.25 * 2 ** np.ceil(np.log2(largest / 1.25))
        up = axis("Mean ± spread" if means.shape[1] <= MOST_BANDS else "Mean", range=[-reach, reach], zeroline=True)
    shared = {"xaxis": axis("Epoch", range=[-0.01 * span, span]), "hovermode": "x unified"}
    stuck = axis("Dead units" if lane.activation.rectifier else "Saturated", range=[-0.03, 1.03], tickformat=".0%")
    return {
        "trace": figure(traces, yaxis=up, **shared),
        "stuck": figure(lines(np.array([moment.stuck for moment in lane.moments]), ".0%"), yaxis=stuck, **shared),
    }


def activation_curve(f: Activation, counts: Floats, reach: float, dark: bool) -> Figure:
    """f and its slope, over a histogram of the z that the units really receive."""
    ink, z = inks(dark), np.sinh(np.linspace(-1, 1, 121) * np.arcsinh(reach))  # densest at the bend
    height, slope = f.curve(z)
    edges = np.linspace(-reach, reach, len(counts) + 1)
    centres, shares = (edges[1:] + edges[:-1]) / 2, counts / max(counts.sum(), 1)
    heights = f.curve(centres)[0]
    flat = f.flat(centres, heights)
    bars = {"type": "bar", "yaxis": "y2", "width": 2 * reach / len(counts), "yhoverformat": ".1%"}
    traces = [
        bars | {"name": name, "x": listed(centres[part]), "y": listed(shares[part]), "marker": marker}
        for name, part, marker in (
            ("z on the slope", ~flat, {"color": faded(ink.accent, 0.35)}),
            ("z on the flat", flat, {"color": faded(ink.warning, 0.45), "pattern": {"shape": "/", "size": 5}}),
        )
    ]
    dots = {"size": listed(12 * np.sqrt(shares / max(shares.max(), 1e-9))), "color": ink.text, "line": {"width": 0}}
    line = {"x": listed(z), "mode": "lines", "yhoverformat": ".3g"}
    traces += [
        line | {"name": f"{f.label}(z)", "y": listed(height), "line": {"color": ink.text, "width": 2}},
        line | {"name": "its slope", "y": listed(slope), "line": {"color": ink.text, "width": 1.5, "dash": "dash"}},
        {"x": listed(centres), "y": listed(heights), "mode": "markers", "marker": dots}
        | {"showlegend": False, "hoverinfo": "skip"},
    ]
    low, high = max(min(height.min(), 0), -4), min(max(height.max(), slope.max()), 4)
    return figure(
        traces,
        xaxis=axis("Weighted sum z", range=[-reach, reach], hoverformat=".2f"),
        yaxis=axis("", range=[float(low) - 0.15, float(high) + 0.15], overlaying="y2", tickmode="auto", zeroline=True),
        yaxis2={"visible": False, "fixedrange": True, "range": [0, 1.1 * max(float(shares.max()), 0.01)]},
        barmode="overlay",
        hovermode="x",
        showlegend=True,
    )


def _band(epochs: list[float], means: Floats, widths: Floats, colour: str) -> Figure:
    known = np.isfinite(means + widths)
    x, low, high = np.array(epochs)[known], (means - widths)[known], (means + widths)[known]
    outline = {"x": listed(np.append(x, x[::-1])), "y": listed(np.append(low, high[::-1]))}
    return outline | {"fill": "toself", "fillcolor": faded(colour, 0.14), "mode": "none", "hoverinfo": "skip"}


def _log_axis(title: str, arrays: list[Floats]) -> Figure:
    """Whole powers of ten, so that it seldom moves."""
    values = np.concatenate([[], *(each.ravel() for each in arrays)])
    powers = np.log10(values[np.isfinite(values) & (values > 0)])
    low, high = (int(np.floor(powers.min())), int(np.floor(powers.max())) + 1) if powers.size else (-3, 0)
    margin = 0.05 * (high - low)
    ticks = [10.0**power for power in range(high, low - 1, -ceil((high - low) / 4))]
    ticks += [share * 10.0**low for share in (2, 5) if high - low == 1]
    labels = [f"{tick:.4g}".replace("-0", "-").replace("+0", "").replace("-", "−") for tick in ticks]
    return axis(title, type="log", range=[low - margin, high + margin], tickvals=ticks, ticktext=labels)
