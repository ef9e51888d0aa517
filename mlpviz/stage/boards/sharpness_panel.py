"""A third panel for the race's chart: each lane's sharpness, and the most that its rate can bear."""

from math import ceil, floor, log10

import numpy as np

from mlpviz.analysis.sharpness_history import most_rows, sharpness_history, stability_limit
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Payload, View
from mlpviz.stage.markup import for_plotly
from mlpviz.stage.palette import lane_colour
from mlpviz.training.history import History
from mlpviz.training.run import Run

LIMIT_NAMES = {"sgd": "2 / rate", "momentum": "(2 + 2μ) / rate", "nesterov": "(2 + 2μ) / (1 + 2μ) / rate"}


def add_sharpness(figure: Payload, run: Run, view: View, history: History, x: Floats) -> None:
    """`x` is (marks, lanes): where the history's epochs lie across the chart."""
    epochs, values = sharpness_history(run).until(float(history.epochs[-1]), x.shape[1])
    names, shown = {}, [values.ravel()]
    for number, lane in enumerate(run.experiment.lanes):
        (stack, place), chosen = run.locate(number), number == view.lane
        label, colour = for_plotly(run.experiment.label(lane)), lane_colour(number)
        rows = f" on {most_rows(stack):,} rows" if len(stack.feed.train(int(run.epoch))) > most_rows(stack) else ""
        trace = {"yaxis": "y3", "mode": "lines", "meta": number, "opacity": 1 if chosen else 0.8}
        figure["data"].append(
            trace
            | {
                "x": np.interp(epochs, history.epochs, x[:, number]),
                "y": values[:, number],
                "line": {"color": colour, "width": 2.8 if chosen else 1.3},
                "hovertemplate": f"{label}<br>sharpness %{{y:.3~g}}{rows}<extra></extra>",
            }
        )
        if name := LIMIT_NAMES.get(lane.optimizer):
            names[name] = True
            shown.append(np.array([stability_limit(stack, place, epoch) for epoch in history.epochs.tolist()]))
            figure["data"].append(
                trace
                | {
                    "x": x[:, number],
                    "y": shown[-1],
                    "line": {"color": colour, "width": 1.6 if chosen else 1, "dash": "3px,3px"},
                    "hovertemplate": f"{label}<br>{name} = %{{y:.3~g}}<extra></extra>",
                }
            )
    layout, sizes = figure["layout"], np.concatenate(shown)
    sizes = sizes[sizes > 0].clip(1e-3, 1e6)
    low, high = (log10(sizes.min()), log10(sizes.max())) if sizes.size else (0, 1)
    layout["xaxis"]["anchor"] = "y3"
    layout["yaxis"]["domain"], layout["yaxis2"]["domain"] = [0.66, 1], [0.41, 0.62]
    layout["yaxis3"] = layout["yaxis2"] | {
        "domain": [0, 0.37],
        "type": "log",
        "range": [floor(2 * low) / 2, ceil(2 * high + 0.3) / 2],
        "dtick": 1 if high - low > 1.5 else "D2",
        "tickformat": "~g",
        "title": {"text": "sharpness"},
    }
    if names:
        text = f"dotted: {next(iter(names)) if len(names) == 1 else 'the most that the rate can bear'}"
        corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
        layout["annotations"].append(corner | {"text": text, "showarrow": False})
