"""Rules for the starting weights. Each gives r, and weights are drawn from U(-r, r); biases start at 0."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt

import numpy as np

from mlpviz.core.activations import Activation
from mlpviz.core.network import Network


@dataclass(frozen=True)
class InitRule:
    name: str
    label: str
    limit: Callable[[int, int, Activation], float]  # (fan_in, fan_out, activation) -> r


def _recommended(fan_in: int, fan_out: int, f: Activation) -> float:
    rule, multiple = f.recommended
    return multiple * INIT_RULES[rule].limit(fan_in, fan_out, f)


# U(-r, r) has variance r^2 / 3, which turns LeCun's 1 / fan_in and He's 2 / fan_in into ranges.
INIT_RULES: dict[str, InitRule] = {
    rule.name: rule
    for rule in (
        InitRule("recommended", "recommended", _recommended),
        InitRule("glorot", "Glorot", lambda fan_in, fan_out, f: sqrt(6 / (fan_in + fan_out))),
        InitRule("classic", "classic", lambda fan_in, fan_out, f: 1 / sqrt(fan_in)),
        InitRule("lecun", "LeCun", lambda fan_in, fan_out, f: sqrt(3 / fan_in)),
        InitRule("he", "He", lambda fan_in, fan_out, f: sqrt(6 / fan_in)),
        InitRule("fixed", "fixed range", lambda fan_in, fan_out, f: 1),  # the scale is then r itself
        InitRule("zeros", "zeros", lambda fan_in, fan_out, f: 0),
    )
}


def init_limits(
    sizes: Sequence[int], activation: Activation, rule: str = "recommended", scale: float = 1
) -> list[float]:
    """r for each layer."""
    return [scale * INIT_RULES[rule].limit(fan_in, fan_out, activation) for fan_in, fan_out in pairwise(sizes)]


def initialize(network: Network, lane: int, limits: Sequence[float], seed: int) -> None:
    # Lanes with one seed scale the same draws, so they differ by their range and not by luck.
    rng = np.random.default_rng([seed, 0])
    network.parameters[lane] = 0
    for weights, limit in zip(network.weights, limits, strict=True):
        weights[lane] = limit * rng.uniform(-1, 1, weights.shape[1:])
