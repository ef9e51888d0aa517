"""Update rules. State is explicit, so rewinding or saving a run is a copy of arrays."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from math import cos, pi, sqrt
from typing import Any

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.core.registry import Part, Registry

ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.999, 1e-8
RMSPROP_BETA = 0.99
LOWEST_SHARE = 0.01  # of the starting rate, where a decay ends


@dataclass(frozen=True)
class Tuning:
    """The numbers, besides the rate, that update rules read."""

    momentum: float = 0.9
    beta1: float = ADAM_BETA1
    beta2: float = ADAM_BETA2
    epsilon: float = ADAM_EPSILON


@dataclass(frozen=True, eq=False)
class Optimizer(Part):
    """`step(gradient, memory, rate, count)` returns what to subtract from one lane's parameters, a flat array.

    `memory` is a list of `slots` arrays like the gradient, which start at 0 and are kept. `count` is 1 at first.
    """

    step: Callable[..., Any]
    slots: int = 0
    _: KW_ONLY
    decoupled: bool = False  # weight decay shrinks the weights directly, and does not pass through the gradient
    in_place: bool = False  # `step` is already in the form of `change`

    def change(
        self, g: Floats, memory: Sequence[Floats], rate: Floats | float, batch: int, tuning: Tuning, count: int
    ) -> None:
        """Overwrite every lane's gradient with what to subtract.

        The gradient arrives summed over the batch: dividing the rate by the batch size saves a pass over it.
        """
        for lane, own_rate in enumerate(np.broadcast_to(rate, (len(g), 1))[:, 0].tolist()):
            kept = [slot[lane].copy() for slot in memory]
            g[lane] = self.step(g[lane] / batch, kept, own_rate, count)
            for slot, values in zip(memory, kept, strict=True):
                slot[lane] = values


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


def _rmsprop(g: Floats, memory: Sequence[Floats], rate: Floats | float, batch: int, tuning: Tuning, step: int) -> None:
    """g over the root of the running mean of g^2 (Tieleman and Hinton 2012)."""
    (square,) = memory
    _scale(g, 1 / batch)
    square *= RMSPROP_BETA
    square += (1 - RMSPROP_BETA) * np.square(g)
    g /= np.sqrt(square) + tuning.epsilon
    _scale(g, rate)


OPTIMIZERS = Registry(
    Optimizer("sgd", _sgd, label="plain SGD", in_place=True),
    Optimizer("momentum", _momentum, 1, in_place=True),
    Optimizer("nesterov", _nesterov, 1, label="Nesterov", in_place=True),
    Optimizer("adam", _adam, 2, label="Adam", in_place=True),
    Optimizer("rmsprop", _rmsprop, 1, label="RMSprop", in_place=True),
    Optimizer("adamw", _adam, 2, label="AdamW", in_place=True, decoupled=True),  # Loshchilov and Hutter 2019
)

# The share of the starting rate that is left, given the epochs so far as a multiple of the decay time.
DECAYS: dict[str, Callable[[float], float]] = {
    "constant": lambda progress: 1,
    "linear": lambda progress: max(1 - progress, LOWEST_SHARE),
    "inverse": lambda progress: 1 / (1 + progress),
    "cosine": lambda progress: max((1 + cos(pi * min(progress, 1))) / 2, LOWEST_SHARE),
}


def warmed(epoch: float, warmup: float) -> float:
    """The share of the rate that a warm-up of this many epochs has reached."""
    return max(epoch / warmup, LOWEST_SHARE) if epoch < warmup else 1
