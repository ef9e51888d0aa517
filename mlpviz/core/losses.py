"""Output layers with their losses. Each pair is matched, so that delta = prediction - target for both."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpviz.core.arrays import Floats


@dataclass(frozen=True)
class Loss:
    name: str
    label: str
    output: Callable[[Floats, Floats], Floats]  # (z, out) -> prediction
    per_sample: Callable[[Floats, Floats], Floats]  # (z, targets) -> loss, with the last axis summed away


def _softmax(z: Floats, out: Floats) -> Floats:
    np.exp(np.subtract(z, np.maximum.reduce(z, -1, keepdims=True), out), out)
    return np.divide(out, np.add.reduce(out, -1, keepdims=True), out)


def _cross_entropy(z: Floats, targets: Floats) -> Floats:
    # From z rather than from the probabilities, which underflow for a confidently wrong network.
    shifted = z - z.max(-1, keepdims=True)
    log_total = np.log(np.exp(shifted).sum(-1))
    shifted *= targets
    return np.asarray(log_total - shifted.sum(-1))


def _half_squared_error(z: Floats, targets: Floats) -> Floats:
    return np.asarray(0.5 * np.square(z - targets).sum(-1))


CROSS_ENTROPY = Loss("cross-entropy", "cross-entropy", _softmax, _cross_entropy)
SQUARED_ERROR = Loss("squared-error", "squared error", np.positive, _half_squared_error)

LOSSES = {loss.name: loss for loss in (CROSS_ENTROPY, SQUARED_ERROR)}
