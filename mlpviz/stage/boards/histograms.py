"""Weight histograms for every lane and layer."""

import numpy as np

from mlpviz.stage.board import Payload
from mlpviz.training.run import Run

BINS = 21  # odd, so that zero has a bin to itself
SAMPLE = 4000  # weights counted in a layer, evenly spaced


def weight_histograms(run: Run, at_start: bool = False) -> Payload:
    """`heights` is (lanes, layers, BINS), scaled so that the tallest is 255, over ±`reach` (lanes, layers).

    The reach follows the largest weight, so it grows smoothly and no axis jumps.
    """
    shape = (len(run.experiment.lanes), max(len(stack.network.weights) for stack in run.stacks))
    counts, reach = np.zeros((*shape, BINS)), np.zeros(shape, np.float32)
    for stack in run.stacks:
        weights = run.starting_weights(stack) if at_start else stack.network.weights
        offsets = (BINS * np.arange(len(stack.numbers)) + BINS / 2)[:, None]
        for depth, layer in enumerate(weights):
            values = layer.reshape(len(layer), -1)[:, :: layer[0].size // SAMPLE | 1]
            largest = np.abs(values).max(axis=1)
            if not (alive := np.isfinite(largest)).all():
                values, largest = np.where(alive[:, None], values, 0), np.where(alive, largest, np.nan)
            bins = values * (0.499 * BINS / np.fmax(largest, 1e-30))[:, None] + offsets
            counts[stack.numbers, depth] = np.bincount(bins.astype(int).ravel(), minlength=len(layer) * BINS).reshape(
                -1, BINS
            )
            reach[stack.numbers, depth] = largest
    heights = np.ceil(255 * counts / np.maximum(counts.max(axis=-1, keepdims=True), 1))
    return {"heights": heights.astype(np.uint8), "reach": reach}
