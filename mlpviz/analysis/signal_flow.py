"""How large the signals are in each layer, measured and as theory predicts (Glorot and Bengio 2010, section 4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.hidden import Block
from mlpviz.core.network import Network, Signals, split_layers
from mlpviz.core.normalisation import EPSILON
from mlpviz.core.skip import branch_scale

# A standard normal variable, for averaging over. The nodes crowd around 0, where a wide z meets the curve's bend.
_STEPS = np.linspace(-1, 1, 120)
_NODES = 6 * _STEPS**3
_MASSES = np.exp(-(_NODES**2) / 2) * _STEPS**2


class Spreads(NamedTuple):
    """Standard deviations for each hidden layer. `gradients` has one more entry: the output layer's."""

    z: Floats
    activations: Floats
    deltas: Floats
    gradients: Floats


@dataclass(frozen=True, eq=False)
class Flow:
    """What one forward and one backward pass leave behind. Each list has the hidden layers, then the output layer."""

    x: Floats  # (rows, inputs)
    z: list[Floats]  # (rows, units)
    activations: list[Floats]  # the last is the prediction
    deltas: list[Floats]  # of each row's own loss
    gradients: list[Floats]  # (fan_in, fan_out), of the mean loss
    bias_gradients: list[Floats]
    responses: list[Floats]  # f(z) for each hidden layer: its activations, before a skip adds to them
    blocks: list[Block]  # the hidden layers, unless they are plain

    def spreads(self) -> Spreads:
        parts = self.z[:-1], self.activations[:-1], self.deltas[:-1], self.gradients
        return Spreads(*(np.array([spread(values) for values in layers]) for layers in parts))


def spread(values: Floats) -> float:
    """The standard deviation; NaN for a diverged lane or no rows."""
    with np.errstate(all="ignore"):
        return float(values.std(dtype=np.float64)) if values.size else np.nan


def measure(network: Network, x: Floats, targets: Floats, update: int | None = None) -> Flow:
    """Pass rows (from `with_ones`) forward and back through a single network. Its weights stay as they are.

    Batch normalisation takes them as one batch, as training would, or a single row as a test row.
    Units drop out only if an update's number is given.
    """
    signals = Signals(network, len(x), keep_z=True)
    gradients = split_layers(network.gradient(x, targets, signals, True, update), network.sizes)
    return Flow(
        x[:, :-1],
        z=[hidden.z[0] for hidden in signals.hidden] + [signals.z[0]],
        activations=[hidden.a[0] for hidden in signals.hidden] + [signals.prediction[0]],
        deltas=[hidden.delta[0] for hidden in signals.hidden] + [signals.delta[0]],
        gradients=[layer[0, :-1] for layer in gradients],
        bias_gradients=[layer[0, -1] for layer in gradients],
        responses=[hidden.response[0] for hidden in signals.hidden],
        blocks=signals.blocks,
    )


def predict(
    network: Network, limits: Sequence[float], flow: Flow, linear: bool = True, bias_scale: float = 0
) -> Spreads:
    """The spreads at step 0 for weights from U(-limit, limit). Of the flow, only x and the output's deltas are used.

    Going forward, a layer multiplies the variance by fan_in * Var[W] * f'^2; going back, by fan_out * Var[W] * f'^2.
    With `linear`, f is its tangent at 0, as in the paper's equations 5 to 7. Without, and for rectifiers, which have
    no such tangent, f is averaged over a normal z, which also holds where units saturate.

    A mean gradient depends on how alike the rows are, so the variances travel as the diagonals of (rows, rows)
    matrices of mean products. A few hundred rows are plenty.
    """
    f, plan = network.activations[0], network.architecture
    layers = [(*fans, limit**2 / 3) for fans, limit in zip(pairwise(network.sizes), limits, strict=True)]
    inputs, z, activations, gains = [_mean_products(flow.x)], [], [], []
    means: Floats = np.zeros(len(flow.x))
    for depth, (fan_in, _, variance) in enumerate(layers[:-1]):
        products = _centred(fan_in * variance * inputs[-1] + bias_scale**2, plan.norm)
        rescaling = _rescaling(products, plan.norm)
        products *= rescaling
        a, slope = _responses(f, np.sqrt(np.abs(products.diagonal())), linear and not f.rectifier)
        gain, earlier, means = _expected_products(slope), means, _average(a)
        passed = np.outer(means, means) + gain * products
        np.fill_diagonal(passed, _average(a * a))
        if plan.skips(depth):
            scale = branch_scale(len(plan.hidden))
            passed = inputs[-1] + scale**2 * passed + scale * (np.outer(earlier, means) + np.outer(means, earlier))
            gain, means = scale**2 * gain, earlier + scale * means
        gains.append(gain * rescaling)
        inputs.append(passed)
        z.append(products.diagonal().mean())
        activations.append(passed.diagonal().mean() - means.mean() ** 2)
    errors, arriving = [_mean_products(flow.deltas[-1])], np.zeros(1)
    for depth in range(len(gains), 0, -1):
        _, fan_out, variance = layers[depth]
        arriving = fan_out * variance * errors[0] + (arriving if plan.skips(depth) else 0)
        errors.insert(0, _centred(gains[depth - 1] * arriving, plan.norm))
    deltas = [error.diagonal().mean() for error in errors[:-1]]
    gradients = [(given * error).mean() for given, error in zip(inputs, errors, strict=True)]
    return Spreads(*(np.sqrt(np.maximum(variances, 0)) for variances in (z, activations, deltas, gradients)))


def _centred(products: Floats, norm: str) -> Floats:
    """Batch normalisation takes away what all rows have in common, both ways."""
    if norm != "batch":
        return products
    return np.asarray(products - products.mean(axis=0) - products.mean(axis=1, keepdims=True) + products.mean())


def _rescaling(products: Floats, norm: str) -> Floats:
    """What normalisation multiplies the products by."""
    if norm == "none":
        return np.ones(1)
    variances = products.diagonal() if norm == "layer" else products.diagonal().mean(keepdims=True)
    return np.asarray(np.outer(variances + EPSILON, variances + EPSILON) ** -0.5)


def _responses(f: Activation, widths: Floats, linear: bool) -> tuple[Floats, Floats]:
    """f and f' at normal values of z, (rows, nodes)."""
    z = np.outer(widths, _NODES)
    if not linear:
        return f.curve(z)
    height, slope = f.curve(np.zeros_like(z))
    return height + slope * z, slope


def _average(values: Floats) -> Floats:
    return np.asarray(values @ _MASSES / _MASSES.sum())


def _expected_products(values: Floats) -> Floats:
    """Taking different rows as independent."""
    products = np.outer(_average(values), _average(values))
    np.fill_diagonal(products, _average(values * values))
    return products


def _mean_products(values: Floats) -> Floats:
    exact = values.astype(np.float64)
    return np.asarray(exact @ exact.T / values.shape[1])
