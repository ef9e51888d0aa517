"""Loss and accuracy of all lanes, as one Plotly figure."""

from math import ceil, floor, log2, log10
from time import perf_counter

import numpy as np

from mlpviz.analysis.diagnostics.statuses import guessing_losses
from mlpviz.analysis.sharpness_history import sharpness_history
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.sharpness_panel import add_sharpness
from mlpviz.stage.markup import for_plotly
from mlpviz.stage.palette import lane_colour
from mlpviz.stage.rounding import round_up
from mlpviz.training.history import History
from mlpviz.training.run import Run

POINTS = 150  # a curve
SHARPNESS_SECONDS = (0.04, 0.15)  # for each batch, while playing and while paused
X_AXES = ("epochs", "updates", "seconds")


def horizon(run: Run, epoch: float) -> float:
    """Where the timeline ends: the stop epoch, or a length that doubles when it is used up."""
    first = run.experiment.epochs if 0 < run.experiment.epochs <= 2000 else 300
    end = first * 2 ** max(0, ceil(log2(max(epoch, 1) / first)))
    return float(min(end, max(run.experiment.epochs, epoch)) if run.experiment.epochs else end)


def measure_sharpness(run: Run, view: View) -> bool:
    """A little of it, if it is shown. True while there is more to do."""
    if not view.option("sharpness", False):
        return False
    seen, seconds = max(view.head, run.epoch), SHARPNESS_SECONDS[view.sharp and not view.crowded]
    return not sharpness_history(run).measure(run, seen, horizon(run, seen), perf_counter() + seconds)


def _thinned(history: History, end: float) -> History:
    """The same marks are picked each time, or noisy curves would shimmer as they grow."""
    slots = np.floor(np.sqrt(history.epochs / end) * POINTS)  # closer together early on, where most happens
    keep = np.diff(slots, prepend=-1) > 0
    keep[-1] = True
    return History(history.epochs[keep], history.values[keep])


def _loss_axis(run: Run, history: History, log: bool) -> Payload:
    guessing = float(guessing_losses(run).max())
    if not log:
        return {"range": [0, 1.6 * guessing]}
    losses = history.values[:, :2]
    losses = losses[losses > 0]
    low, high = (log10(losses.min()), log10(losses.max())) if losses.size else (0, 0)
    bottom, top = (
        max(min(floor(low), floor(log10(guessing)) - 2), -6),
        min(max(ceil(2 * high) / 2, log10(3 * guessing)), 3),
    )
    return {"type": "log", "range": [bottom, top], "dtick": 1, "tickformat": "~g"}


def curves_figure(run: Run, view: View) -> Payload:
    experiment, axis = run.experiment, view.option("axis", "epochs")
    axis = axis if axis in X_AXES else "epochs"
    # On the epoch axis the browser veils what lies past the frame on screen, so a rewound curve keeps its future.
    seen = max(view.head, run.epoch)
    end = horizon(run, seen)
    history = _thinned(run.recorder.history.until(seen if axis == "epochs" else run.epoch), end)
    x: Floats = history.epochs[:, None].repeat(len(experiment.lanes), 1) if axis == "epochs" else history[axis]
    accuracy = ("R²", ".3f", "~g") if experiment.regression else ("accuracy", ".1%", ".0%")
    traces = []
    for number, lane in enumerate(experiment.lanes):
        chosen, label = number == view.lane, for_plotly(experiment.label(lane))
        for panel, metric, (word, form) in (("y", "loss", ("loss", ".3~g")), ("y2", "accuracy", accuracy[:2])):
            traces += [
                {
                    "x": x[:, number],
                    "y": history[f"{rows}_{metric}"][:, number],
                    "yaxis": panel,
                    "mode": "lines",
                    "meta": number,
                    "opacity": (1 if chosen else 0.8) * (1 if rows == "test" else 0.7),
                    "line": {"color": lane_colour(number), "width": 2.8 if chosen else 1.3}
                    | ({"dash": "3px,3px", "width": 1.6 if chosen else 1} if rows == "train" else {}),
                    "hovertemplate": f"{label}<br>{name} {word} %{{y:{form}}} at %{{x:,.4~r}} {axis}<extra></extra>",
                }
                for rows, name in (("train", "train"), ("test", "validation" if experiment.validation else "test"))
            ]
    guide = {"type": "line", "line": {"color": "#8a90a0", "width": 1, "dash": "dash"}}
    shapes = [
        guide | {"xref": "paper", "x0": 0, "x1": 1, "yref": "y2", "y0": experiment.target, "y1": experiment.target}
    ]
    notes = []
    rate = experiment.lanes[view.lane].lr
    events = [(epoch, f"rate {rate * factor:.3g}") for epoch, factor in experiment.lr_changes]
    events += dict.fromkeys((epoch, f"typed in lane {lane}") for epoch, lane, *_ in experiment.typed_weights if epoch)
    for epoch, text in events:
        if axis == "epochs" or epoch <= run.epoch:
            at = epoch if axis == "epochs" else float(np.interp(epoch, history.epochs, x[:, view.lane]))
            shapes.append(guide | {"x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1})
            notes.append(
                {
                    "x": at,
                    "y": 1,
                    "yref": "paper",
                    "text": text,
                    "showarrow": False,
                    "textangle": -90,
                    "xanchor": "right",
                    "yanchor": "top",
                }
            )
    right = end if axis == "epochs" else round_up(float(x.max()) * end / max(float(history.epochs[-1]), 1))
    fixed = {"fixedrange": True, "zeroline": False}
    layout = {
        "xaxis": fixed | {"range": [0, right], "anchor": "y2", "title": {"text": axis, "standoff": 2}},
        "yaxis": fixed
        | {"domain": [0.46, 1], "title": {"text": "loss"}}
        | _loss_axis(run, history, view.option("log", True)),
        "yaxis2": fixed
        | {"domain": [0, 0.4], "range": [0, 1.03], "tickformat": accuracy[2], "title": {"text": accuracy[0]}},
        "margin": {"l": 56, "r": 14, "t": 8, "b": 38, "autoexpand": False},
        "showlegend": False,
        "hovermode": "closest",
        "shapes": shapes,
        "annotations": notes,
    }
    figure = {"data": traces, "layout": layout}
    if view.option("sharpness", False):
        add_sharpness(figure, run, view, history, x)
    return figure
