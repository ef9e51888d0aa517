"""Output layers with their losses. Each pair is matched, so that delta = prediction - target for both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.core.calls import Call, with_row_total


@dataclass(frozen=True)
class Loss:
    name: str
    label: str
    predicting: Callable[[Floats, Floats], list[Call]]  # (z, prediction) -> the calls that make one from the other
    per_sample: Callable[[Floats, Floats], Floats]  # (z, targets) -> loss, with the last axis summed away

    def output(self, z: Floats) -> Floats:
        prediction = np.empty_like(z)
        for call in self.predicting(z, prediction):
            call()
        return prediction


def each(function: np.ufunc) -> Callable[[Floats, Floats], list[Call]]:
    """An output layer that takes each z on its own."""
    return lambda z, out: [partial(function, z, out)]


def _softmax(z: Floats, out: Floats) -> list[Call]:
    shift = with_row_total(np.subtract, z, np.fmax, out)  # by the largest z, so that exp cannot overflow
    return [*shift, partial(np.exp, out, out), *with_row_total(np.divide, out, np.add, out)]


def _cross_entropy(z: Floats, targets: Floats) -> Floats:
    # From z rather than from the probabilities, which underflow for a confidently wrong network.
    shifted = z - z.max(-1, keepdims=True)
    log_total = np.log(np.exp(shifted).sum(-1))
    shifted *= targets
    return np.asarray(log_total - shifted.sum(-1))


def _half_squared_error(z: Floats, targets: Floats) -> Floats:
    return np.asarray(0.5 * np.square(z - targets).sum(-1))


CROSS_ENTROPY = Loss("cross-entropy", "cross-entropy", _softmax, _cross_entropy)
SQUARED_ERROR = Loss("squared-error", "squared error", each(np.positive), _half_squared_error)

LOSSES = {loss.name: loss for loss in (CROSS_ENTROPY, SQUARED_ERROR)}
