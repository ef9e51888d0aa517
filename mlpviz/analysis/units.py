"""The units of a first layer, as vectors among the inputs."""

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.experiment.experiment import Lane
from mlpviz.training.feed import Rows


def unit_vectors(layer: Floats, lane: Lane) -> Floats:
    """(units, inputs and bias), from a first layer's entry of `Network.layers`, or from a change to it.

    Two outputs with no hidden layer are one unit: only the difference of their scores counts.
    """
    vectors = layer[0].T.astype(float)
    return np.asarray(vectors[1:] - vectors[:1] if not lane.hidden and len(vectors) == 2 else vectors)


def least_squares(lane: Lane, rows: Rows) -> Floats | None:
    """The solution of the normal equations, shaped like a layer. None unless that is where the lane is headed."""
    if lane.hidden or lane.loss != "squared-error" or lane.l1 or lane.l2 or lane.weight_decay or not len(rows):
        return None
    return np.asarray(np.linalg.lstsq(rows.x.astype(float), rows.targets.astype(float))[0])
