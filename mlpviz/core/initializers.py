"""The starting weights. A rule gives r, and weights are drawn from U(-r, r) or with that distribution's variance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import erfc, sqrt

import numpy as np

from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network
from mlpviz.core.registry import Part, Registry
from mlpviz.errors import answerable

BIAS_STREAM = 14  # apart from the weights' draws, so that drawing biases changes no weight


@dataclass(frozen=True, eq=False)
class InitRule(Part):
    """`limit(fan_in, fan_out)` gives r for one layer."""

    limit: Callable[[int, int], float]


def _glorot(fan_in: int, fan_out: int) -> float:
    return sqrt(6 / (fan_in + fan_out))


# U(-r, r) has variance r^2 / 3, which turns LeCun's 1 / fan_in and He's 2 / fan_in into ranges.
INIT_RULES = Registry(
    InitRule("recommended", _glorot),  # `init_limits` asks the activation
    InitRule("glorot", _glorot, label="Glorot"),
    InitRule("classic", lambda fan_in, fan_out: 1 / sqrt(fan_in)),
    InitRule("lecun", lambda fan_in, fan_out: sqrt(3 / fan_in), label="LeCun"),
    InitRule("he", lambda fan_in, fan_out: sqrt(6 / fan_in), label="He"),
    InitRule("fixed", lambda fan_in, fan_out: 1, label="fixed range"),  # the scale is then r itself
    InitRule("zeros", lambda fan_in, fan_out: 0),
)


def init_limits(
    sizes: Sequence[int], activation: Activation, rule: str = "recommended", scale: float = 1
) -> list[float]:
    """r for each layer."""
    rule, multiple = activation.recommended if rule == "recommended" else (rule, 1)
    limit = answerable(f'limit(fan_in, fan_out) of the init rule "{rule}"', INIT_RULES[rule].limit)
    return [scale * (multiple * limit(fan_in, fan_out)) for fan_in, fan_out in pairwise(sizes)]


@cache
def _quantiles() -> tuple[Floats, Floats]:
    """Values of U(-1, 1), and the standard normal values of the same rank."""
    normal = np.linspace(-6, 6, 4097)
    return np.array([erfc(-value / sqrt(2)) - 1 for value in normal]), normal


def _normal(uniform: Floats) -> Floats:
    return np.asarray(np.interp(uniform, *_quantiles()) / sqrt(3))


def _orthogonal(uniform: Floats) -> Floats:
    """The normal draws' columns, or their rows if those are fewer, made perpendicular (Saxe et al. 2014)."""
    wide = uniform.shape[0] < uniform.shape[1]
    q, r = np.linalg.qr(_normal(uniform.T if wide else uniform))
    q *= np.copysign(sqrt(len(q) / 3), r.diagonal())
    return np.asarray(q.T if wide else q)


# Each reshapes a matrix from U(-1, 1), and keeps its variance.
DRAWS: dict[str, Callable[[Floats], Floats]] = {"uniform": np.asarray, "normal": _normal, "orthogonal": _orthogonal}


def initialize(
    network: Network, lane: int, limits: Sequence[float], seed: int, draws: str = "uniform", bias_scale: float = 0
) -> None:
    # Lanes with one seed scale the same draws, so they differ by their range and not by luck.
    rng = np.random.default_rng([seed, 0])
    network.clear(lane)
    network.seeds[lane] = seed
    for weights, limit in zip(network.weights, limits, strict=True):
        weights[lane] = limit * DRAWS[draws](rng.uniform(-1, 1, weights.shape[1:]))
    if bias_scale:
        rng = np.random.default_rng([seed, BIAS_STREAM])
        for biases in network.biases:
            biases[lane] = bias_scale * rng.standard_normal(biases.shape[1])
