"""Hidden-unit activations, each beside its derivative. A new entry in ACTIVATIONS reaches every control and test."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from math import pi, sqrt

import numpy as np

from mlpviz.core.arrays import Flags, Floats
from mlpviz.core.registry import Part, Registry
from mlpviz.errors import answerable

# NumPy takes a 0-d array faster than a Python number, and small networks are bound by such overheads.
ZERO, HALF, ONE = (np.array(value, np.float32) for value in (0, 0.5, 1))
LEAK = 0.01
LECUN_GAIN, LECUN_STEEPNESS = 1.7159, 2 / 3
GELU_STEEPNESS, GELU_BEND = sqrt(2 / pi), 0.044715
GELU_REACH = 10  # past this the gate is 0 or 1 to the last bit, and z cubed could overflow
SATURATED_SLOPE = 0.1  # a unit is saturated where its slope is under this share of the steepest


@dataclass(frozen=True, eq=False)
class Activation(Part):
    """`apply(z)` gives a, and `slope(z, a)` gives f'(z). Both work on each number of an array separately."""

    apply: Callable[..., Floats]
    slope: Callable[..., Floats]
    _: KW_ONLY
    formula: str = "f(z)"  # LaTeX
    slope_formula: str = "f'(z)"  # in terms of a or of z, but not both
    recommended: tuple[str, float] = ("glorot", 1)  # an init rule and a multiple of it
    rectifier: bool = False  # flat on one side by design: a unit is only lost when it is flat for every input
    in_place: bool = False  # both also take an array to write to, and the slope needs no z, so a may overwrite it

    @cached_property
    def steepest(self) -> float:
        z = np.arange(-2000, 2001) / 200
        return float(np.abs(self.curve(z)[1]).max())

    def write(self) -> tuple[Callable[[Floats, Floats], object], Callable[[Floats, Floats, Floats], object]]:
        """The two functions as (z, out) and (z, a, out)."""
        if self.in_place:
            return self.apply, self.slope
        whose = f'of the activation "{self.name}"'
        return (
            answerable(f"apply(z) {whose}", lambda z, out: np.copyto(out, self.apply(z))),
            answerable(f"slope(z, a) {whose}", lambda z, a, out: np.copyto(out, self.slope(z, a))),
        )

    def curve(self, z: Floats) -> tuple[Floats, Floats]:
        """f(z) and f'(z), in new arrays like z."""
        a = np.empty_like(z)
        with np.errstate(all="ignore"):  # plain formulas such as 1 / (1 + exp(-z)) overflow on the way, harmlessly
            self.write()[0](z, a)
        return a, self.slopes(z, a)

    def slopes(self, z: Floats, a: Floats) -> Floats:
        """In an array like a, even where `slope` gives flags or a constant."""
        slopes = np.empty_like(a)
        with np.errstate(all="ignore"):
            self.write()[1](z, a, slopes)
        return slopes

    def flat(self, z: Floats, a: Floats) -> Flags:
        """Where a unit is on a part of the curve that passes almost no gradient."""
        return np.abs(self.slopes(z, a)) < SATURATED_SLOPE * self.steepest

    def stuck_share(self, z: Floats, a: Floats) -> Floats:
        """The share of saturated outputs, or for a rectifier of dead units. Both are (..., samples, units)."""
        flat = self.flat(z, a)
        if self.rectifier:
            flat = np.asarray(flat.all(axis=-2, keepdims=True))
        return np.asarray(flat.sum(axis=(-2, -1)) / (flat.shape[-2] * flat.shape[-1]))


def _sigmoid(z: Floats, out: Floats | None = None) -> Floats:
    # (1 + tanh(z/2)) / 2 cannot overflow, unlike 1 / (1 + exp(-z)).
    a: Floats = np.tanh(np.multiply(z, HALF, out), out)
    return np.multiply(np.add(a, ONE, a), HALF, a)


def _lecun_tanh(z: Floats, out: Floats | None = None) -> Floats:
    return np.multiply(np.tanh(np.multiply(z, LECUN_STEEPNESS, out), out), LECUN_GAIN, out)


def _lecun_tanh_slope(z: Floats, a: Floats, out: Floats | None = None) -> Floats:
    return np.multiply(np.subtract(LECUN_GAIN**2, np.square(a, out), out), LECUN_STEEPNESS / LECUN_GAIN, out)


def _gelu_gate(z: Floats) -> tuple[Floats, Floats]:
    """The normal distribution function in its usual tanh form (Hendrycks and Gimpel 2016), and z within reach."""
    near = np.minimum(np.maximum(z, -GELU_REACH), GELU_REACH)
    return HALF + HALF * np.tanh(near * (GELU_STEEPNESS + GELU_STEEPNESS * GELU_BEND * near * near)), near


def _gelu_slope(z: Floats, a: Floats) -> Floats:
    gate, near = _gelu_gate(z)
    return gate + a * (ONE - gate) * (2 * GELU_STEEPNESS + 6 * GELU_STEEPNESS * GELU_BEND * near * near)


def _silu_slope(z: Floats, a: Floats) -> Floats:
    gate = _sigmoid(z)
    return gate + a * (ONE - gate)


TANH = Activation(
    "tanh",
    label="tanh",
    apply=np.tanh,
    slope=lambda z, a, out=None: np.subtract(ONE, np.square(a, out), out),
    formula=r"\tanh(z)",
    slope_formula="1 - a^2",
    in_place=True,
)
SIGMOID = Activation(
    "sigmoid",
    label="sigmoid",
    apply=_sigmoid,
    slope=lambda z, a, out=None: np.subtract(a, np.square(a, out), out),
    formula=r"1 / (1 + e^{-z})",
    slope_formula="a (1 - a)",
    recommended=("glorot", 4),
    in_place=True,
)
RELU = Activation(
    "relu",
    label="ReLU",
    apply=lambda z, out=None: np.maximum(z, ZERO, out=out),
    slope=lambda z, a, out=None: np.greater(a, ZERO, out),
    formula=r"\max(0, z)",
    slope_formula="[a > 0]",
    recommended=("he", 1),
    rectifier=True,
    in_place=True,
)
LEAKY_RELU = Activation(
    "leaky-relu",
    label="leaky ReLU",
    apply=lambda z, out=None: np.maximum(z, LEAK * z, out=out),
    slope=lambda z, a, out=None: np.maximum(np.greater(a, ZERO, out), LEAK, out=out),
    formula=rf"\max({LEAK} z, z)",
    slope_formula=rf"\max({LEAK}, [a > 0])",
    recommended=("he", 1),
    rectifier=True,
    in_place=True,
)
SOFTSIGN = Activation(
    "softsign",
    label="softsign",
    apply=lambda z, out=None: np.divide(z, ONE + np.abs(z), out),
    slope=lambda z, a, out=None: np.square(np.subtract(ONE, np.abs(a, out), out), out),
    formula="z / (1 + |z|)",
    slope_formula="(1 - |a|)^2",
    in_place=True,
)
LECUN_TANH = Activation(
    "lecun-tanh",
    label="LeCun tanh",
    apply=_lecun_tanh,
    slope=_lecun_tanh_slope,
    formula=rf"{LECUN_GAIN} \tanh(2z/3)",
    slope_formula=rf"\tfrac23 ({LECUN_GAIN} - a^2 / {LECUN_GAIN})",
    recommended=("lecun", 1),
    in_place=True,
)
LINEAR = Activation(
    "linear",
    label="linear",
    apply=np.positive,
    slope=lambda z, a, out=None: np.positive(ONE, out),
    formula="z",
    slope_formula="1",
    in_place=True,
)
_GELU_TANH = rf"\tanh(\sqrt{{2/π}} (z + {GELU_BEND} z^3))"
GELU = Activation(
    "gelu",
    label="GELU",
    apply=lambda z: z * _gelu_gate(z)[0],
    slope=_gelu_slope,
    formula=f"0.5 z (1 + {_GELU_TANH})",
    slope_formula=rf"0.5 (1 + {_GELU_TANH}) (1 + z (1 - {_GELU_TANH}) \sqrt{{2/π}} (1 + {3 * GELU_BEND:g} z^2))",
    recommended=("he", 1),
    rectifier=True,
)
SILU = Activation(
    "silu",
    label="SiLU",
    apply=lambda z: z * _sigmoid(z),
    slope=_silu_slope,
    formula="z / (1 + e^{-z})",
    slope_formula="(1 + z / (1 + e^{z})) / (1 + e^{-z})",
    recommended=("he", 1),
    rectifier=True,
)
ELU = Activation(
    "elu",
    label="ELU",
    apply=lambda z, out=None: np.maximum(z, np.expm1(np.minimum(z, ZERO)), out=out),
    slope=lambda z, a, out=None: np.add(np.minimum(a, ZERO, out=out), ONE, out),
    formula=r"\max(0, z) + \min(0, e^{z} - 1)",
    slope_formula=r"1 + \min(0, a)",
    recommended=("he", 1),
    rectifier=True,
    in_place=True,
)
SINE = Activation("sine", apply=np.sin, slope=lambda z, a: np.cos(z), formula=r"\sin(z)", slope_formula=r"\cos(z)")

ACTIVATIONS = Registry(TANH, SIGMOID, RELU, LEAKY_RELU, SOFTSIGN, LECUN_TANH, LINEAR, GELU, SILU, ELU, SINE)
