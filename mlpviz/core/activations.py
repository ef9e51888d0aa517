"""Hidden-unit activations, each beside its derivative. A new entry in ACTIVATIONS reaches every control and test."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpviz.core.arrays import Flags, Floats

# NumPy takes a 0-d array faster than a Python number, and small networks are bound by such overheads.
ZERO, HALF, ONE = (np.array(value, np.float32) for value in (0, 0.5, 1))
LEAK = 0.01
LECUN_GAIN, LECUN_STEEPNESS = 1.7159, 2 / 3
SATURATED_SLOPE = 0.1  # a unit is saturated where its slope is under this share of the steepest


@dataclass(frozen=True)
class Activation:
    name: str
    label: str
    apply: Callable[[Floats, Floats], Floats]  # (z, out) -> a; out may be z
    slope: Callable[[Floats, Floats], Floats]  # (a, out) -> f'(z); in terms of the output, so z need not be kept
    formula: str  # LaTeX
    slope_formula: str
    recommended: tuple[str, float] = ("glorot", 1)  # an init rule and a multiple of it
    steepest: float = 1
    rectifier: bool = False  # flat on one side by design: a unit is only lost when it is flat for every input

    def flat(self, a: Floats) -> Flags:
        """Where an output lies on a part of the curve that passes almost no gradient."""
        return self.slope(a, np.empty_like(a)) < SATURATED_SLOPE * self.steepest

    def stuck_share(self, a: Floats) -> Floats:
        """The share of saturated outputs, or for a rectifier of dead units. `a` is (..., samples, units)."""
        flat = self.flat(a)
        if self.rectifier:
            flat = np.asarray(flat.all(axis=-2, keepdims=True))
        return np.asarray(flat.sum(axis=(-2, -1)) / (flat.shape[-2] * flat.shape[-1]))


def _sigmoid(z: Floats, out: Floats) -> Floats:
    # (1 + tanh(z/2)) / 2 cannot overflow, unlike 1 / (1 + exp(-z)).
    np.tanh(np.multiply(z, HALF, out), out)
    return np.multiply(np.add(out, ONE, out), HALF, out)


def _lecun_tanh(z: Floats, out: Floats) -> Floats:
    return np.multiply(np.tanh(np.multiply(z, LECUN_STEEPNESS, out), out), LECUN_GAIN, out)


def _lecun_tanh_slope(a: Floats, out: Floats) -> Floats:
    return np.multiply(np.subtract(LECUN_GAIN**2, np.square(a, out), out), LECUN_STEEPNESS / LECUN_GAIN, out)


TANH = Activation(
    "tanh",
    "tanh",
    apply=np.tanh,
    slope=lambda a, out: np.subtract(ONE, np.square(a, out), out),
    formula=r"\tanh(z)",
    slope_formula="1 - a^2",
)
SIGMOID = Activation(
    "sigmoid",
    "sigmoid",
    apply=_sigmoid,
    slope=lambda a, out: np.subtract(a, np.square(a, out), out),
    formula=r"1 / (1 + e^{-z})",
    slope_formula="a (1 - a)",
    recommended=("glorot", 4),
    steepest=0.25,
)
RELU = Activation(
    "relu",
    "ReLU",
    apply=lambda z, out: np.maximum(z, ZERO, out=out),
    slope=lambda a, out: np.greater(a, ZERO, out),
    formula=r"\max(0, z)",
    slope_formula="[a > 0]",
    recommended=("he", 1),
    rectifier=True,
)
LEAKY_RELU = Activation(
    "leaky-relu",
    "leaky ReLU",
    apply=lambda z, out: np.maximum(z, LEAK * z, out=out),
    slope=lambda a, out: np.maximum(np.greater(a, ZERO, out), LEAK, out=out),
    formula=rf"\max({LEAK} z, z)",
    slope_formula=rf"\max({LEAK}, [a > 0])",
    recommended=("he", 1),
    rectifier=True,
)
SOFTSIGN = Activation(
    "softsign",
    "softsign",
    apply=lambda z, out: np.divide(z, ONE + np.abs(z), out),
    slope=lambda a, out: np.square(np.subtract(ONE, np.abs(a, out), out), out),
    formula="z / (1 + |z|)",
    slope_formula="(1 - |a|)^2",
)
LECUN_TANH = Activation(
    "lecun-tanh",
    "LeCun tanh",
    apply=_lecun_tanh,
    slope=_lecun_tanh_slope,
    formula=rf"{LECUN_GAIN} \tanh(2z/3)",
    slope_formula=rf"\tfrac23 ({LECUN_GAIN} - a^2 / {LECUN_GAIN})",
    recommended=("lecun", 1),
    steepest=LECUN_GAIN * LECUN_STEEPNESS,
)
LINEAR = Activation(
    "linear",
    "linear",
    apply=np.positive,
    slope=lambda a, out: np.positive(ONE, out),
    formula="z",
    slope_formula="1",
)

ACTIVATIONS = {f.name: f for f in (TANH, SIGMOID, RELU, LEAKY_RELU, SOFTSIGN, LECUN_TANH, LINEAR)}
