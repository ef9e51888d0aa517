"""What the boards of the Inside page share: the lanes' shapes, the part of a network that is drawn, and options."""

from typing import Any

import numpy as np

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.architecture import Architecture
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside.look import inks
from mlpviz.training.run import Run

NO_ROWS = "There are no training points yet. Paint some on the Race page, and they will show up here."


def anatomy(run: Run) -> dict[str, Any]:
    experiment, dataset = run.experiment, run.dataset
    shapes = [
        {
            "sizes": list(run.locate(number)[0].network.sizes),
            "activation": ACTIVATIONS[lane.activation].label,
            "extras": _extras(run.locate(number)[0].network.architecture),
            "inputs": list(run.feeds[number].input_names),
        }
        for number, lane in enumerate(experiment.lanes)
    ]
    return {
        "shapes": shapes,
        "inks": [{"positive": inks(dark).positive, "negative": inks(dark).negative} for dark in (False, True)],
        "outputs": list(dataset.classes) or ["value"],
        "regression": not dataset.classes,
        "imageSide": dataset.image_side,
    }


def _extras(plan: Architecture) -> dict[str, Any]:
    """What hidden layers do besides their activation. `skips` lists the columns that add the one before them."""
    skips = [depth + 1 for depth in range(len(plan.hidden)) if plan.skips(depth)]
    return {"norm": plan.norm if plan.hidden else "none", "skips": skips, "dropout": bool(plan.hidden and plan.dropout)}


def trouble(run: Run, lane: int, needs_rows: bool = True) -> str:
    """Why a lane has no numbers to show at this moment, if it has none."""
    stack, place = run.locate(lane)
    if not np.isfinite(stack.network.parameters[place]).all():
        when = min(float(run.diverged_at[lane]), run.epoch)
        return f"This lane had diverged by epoch {when:.4g}: its numbers overflowed. Rewind to watch it happen."
    return NO_ROWS if needs_rows and not len(run.train_rows(lane)) else ""


def whole(view: View, name: str, default: int, count: int) -> int:
    """An option that picks one of `count` things. The browser may ask for one that another lane had."""
    return min(max(view.option(name, default), 0), count - 1)


def window(size: int, most: int, unit: int) -> range:
    """The page of a layer's units that holds this one. The last page is full too."""
    first = max(0, min(unit // most * most, size - most))
    return range(first, min(first + most, size))


def shown_part(weights: Floats, biases: Floats, sources: range, units: range) -> Floats:
    """(sources + 1, units), with the biases last."""
    block = weights[sources.start : sources.stop, units.start : units.stop]
    return np.vstack([block, biases[units.start : units.stop]]).astype(np.float32)


def shown_weights(network: Network, windows: list[range]) -> list[Floats]:
    layers = zip(network.weights, network.biases, windows, windows[1:], strict=False)
    return [shown_part(weights[0], biases[0], sources, units) for weights, biases, sources, units in layers]


def columns(windows: list[range]) -> list[dict[str, int]]:
    return [{"first": units.start, "count": len(units)} for units in windows]


def typical(values: Floats) -> float:
    """The root mean square."""
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean(np.square(values))))
