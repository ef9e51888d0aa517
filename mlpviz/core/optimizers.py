"""Update rules. State is explicit, so rewinding or saving a run is a copy of arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from mlpviz.core.arrays import Floats

ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class Tuning:
    """The numbers, besides the rate, that update rules read."""

    momentum: float = 0.9
    beta1: float = ADAM_BETA1
    beta2: float = ADAM_BETA2
    epsilon: float = ADAM_EPSILON


@dataclass(frozen=True)
class Optimizer:
    """`change(gradient, memory, rate, batch, tuning, step)` overwrites the gradient with what to subtract.

    The gradient arrives summed over the batch: dividing the rate by the batch size saves a pass over it.
    """

    name: str
    label: str
    slots: int  # arrays of memory, each the size of the parameters
    change: Callable[[Floats, Sequence[Floats], Floats | float, int, Tuning, int], None]


def _scale(g: Floats, factor: Floats | float) -> None:
    # One rate or a rate for each lane is rounded the same way, so a lane does not feel its neighbours.
    g *= np.asarray(factor, g.dtype)


def _sgd(g: Floats, memory: Sequence[Floats], rate: Floats | float, batch: int, tuning: Tuning, step: int) -> None:
    _scale(g, rate / batch)


def _momentum(g: Floats, memory: Sequence[Floats], rate: Floats | float, batch: int, tuning: Tuning, step: int) -> None:
    """v = momentum * v + rate * g, and the step is v (Polyak 1964)."""
    (velocity,) = memory
    _scale(g, rate / batch)
    velocity *= tuning.momentum
    velocity += g
    g[...] = velocity


def _nesterov(g: Floats, memory: Sequence[Floats], rate: Floats | float, batch: int, tuning: Tuning, step: int) -> None:
    """The same v, and the step looks ahead: momentum * v + rate * g (Sutskever et al. 2013)."""
    (ahead,) = memory  # momentum * v
    _scale(g, rate / batch)
    ahead += g
    ahead *= tuning.momentum
    g += ahead


def _adam(g: Floats, memory: Sequence[Floats], rate: Floats | float, batch: int, tuning: Tuning, step: int) -> None:
    """The running mean of g over the root of the running mean of g^2 (Kingma and Ba 2015, end of section 2)."""
    mean, square = memory  # each kept without its factor (1 - beta), which joins the rate below
    beta1, beta2 = tuning.beta1, tuning.beta2
    _scale(g, 1 / batch)
    mean *= beta1
    mean += g
    square *= beta2
    square += np.square(g, g)
    root = sqrt(1 - beta2)
    np.sqrt(square, g)
    g += tuning.epsilon / root
    np.divide(mean, g, g)
    _scale(g, rate * (sqrt(1 - beta2**step) / (1 - beta1**step) * (1 - beta1) / root))


OPTIMIZERS = {
    optimizer.name: optimizer
    for optimizer in (
        Optimizer("sgd", "plain SGD", 0, _sgd),
        Optimizer("momentum", "momentum", 1, _momentum),
        Optimizer("nesterov", "Nesterov", 1, _nesterov),
        Optimizer("adam", "Adam", 2, _adam),
    )
}

# The share of the starting rate that is left, given the epochs so far as a multiple of the decay time.
DECAYS: dict[str, Callable[[float], float]] = {
    "constant": lambda progress: 1,
    "linear": lambda progress: max(1 - progress, 0.01),
    "inverse": lambda progress: 1 / (1 + progress),
}
