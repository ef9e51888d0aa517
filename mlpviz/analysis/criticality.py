"""The border between order and chaos in a wide, deep tanh network, by mean-field theory (Schoenholz et al. 2017).

With weights of variance s / fan_in, the variance of z settles at q = s * E[tanh(z)^2] + the biases' variance. Each
layer then multiplies the variance of an error by s * E[tanh'(z)^2]. At the critical s, that factor is 1.
"""

from functools import lru_cache
from math import sqrt

import numpy as np

from mlpviz.experiment.experiment import Experiment, Lane


@lru_cache
def critical_variance(bias_variance: float) -> float:
    """The critical s. Each q is critical for one s and one variance of the biases, and both rise with it."""
    low, high = 0.0, 10 + 4 * bias_variance
    for _ in range(60):
        q = (low + high) / 2
        z = np.linspace(-1, 1, 801) * min(8 * sqrt(q), 20)  # further out, the density or the slope is nil
        density = np.exp(-z * z / (2 * q)) * (z[1] - z[0]) / sqrt(2 * np.pi * q)
        slope = 1 - np.tanh(z) ** 2
        s = 1 / float(density @ slope**2)
        low, high = (q, high) if q - s * (1 - density @ slope) < bias_variance else (low, q)
    return s


def critical_scale(experiment: Experiment, lane: Lane) -> float | None:
    """The init scale that would put a lane on the border. None where the theory does not describe it."""
    plain = lane.norm == "none" and not lane.skip and not lane.dropout
    if lane.activation != "tanh" or not plain or len(lane.hidden) < 2 or len(set(lane.hidden)) > 1:
        return None
    width = lane.hidden[0]
    s = width * experiment.limits(lane, (width,) * 3)[0] ** 2 / 3
    return lane.init_scale * sqrt(critical_variance(lane.bias_scale**2) / s) if s else None
