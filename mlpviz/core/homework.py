"""Checks a student's back-propagation against the reference network."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from mlpviz.core import reference
from mlpviz.core.activations import ACTIVATIONS, Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.checks import called, check_activation, numbers
from mlpviz.core.losses import CROSS_ENTROPY, LOSSES
from mlpviz.errors import InputError, quoted

# No two sizes in a network are equal, so a missing transpose shows in the shapes.
NETWORKS, ROWS = ((4, 6, 5, 3), (4, 3), (2, 8, 5, 9, 6, 3)), 7
CALL = "backward(layers, x, targets)"


def check_gradients(
    backward: Callable[..., object], activation: str | Activation = "tanh", loss: str = "cross-entropy"
) -> str:
    """Try `backward(layers, x, targets)`, which takes a list of (W, b) and returns the mean loss's (dW, db) for each.

    Raises an InputError that names the first wrong layer on the way back from the output.
    """
    if isinstance(activation, Activation):
        check_activation(activation)
    elif not isinstance(activation, str) or activation not in ACTIVATIONS:
        raise InputError(f"There is no activation {quoted(activation)}. Choose from {', '.join(ACTIVATIONS)}.")
    if not isinstance(loss, str) or loss not in LOSSES:
        raise InputError(f"There is no loss {quoted(loss)}. Choose from {', '.join(LOSSES)}.")
    f = activation if isinstance(activation, Activation) else ACTIVATIONS[activation]
    for sizes in NETWORKS:
        _check(backward, sizes, f, LOSSES[loss] is CROSS_ENTROPY)
    return f"Every gradient is right, in {len(NETWORKS)} networks with {f.label} units and {LOSSES[loss].label}."


def _check(backward: Callable[..., object], sizes: tuple[int, ...], f: Activation, softmax: bool) -> None:
    rng = np.random.default_rng(0)
    layers: reference.Layers = [
        (rng.normal(0, fans[0] ** -0.5, fans), rng.normal(0, 0.3, fans[1])) for fans in pairwise(sizes)
    ]
    x, targets = rng.normal(size=(ROWS, sizes[0])), np.eye(sizes[-1])[np.arange(ROWS) % sizes[-1]]
    answer = called(CALL, backward, [(W.copy(), b.copy()) for W, b in layers], x.copy(), targets.copy())
    if not (isinstance(answer, list | tuple) and len(answer) == len(layers) and all(map(_is_pair, answer))):
        raise InputError(f"{CALL} must return a list with one (dW, db) for each of the {len(layers)} layers.")
    true = reference.backward(layers, x, targets, f, softmax)
    slopeless = reference.backward(layers, x, targets, Activation("", f.apply, lambda z, a: np.ones_like(z)), softmax)
    for n in reversed(range(len(layers))):
        for part, name in enumerate(("dW", "db")):
            where = f"Layer {n + 1} of {len(layers)} is the first wrong one on the way back from the output: its {name}"
            wanted, given = true[n][part], answer[n][part]
            if np.shape(given) != wanted.shape:
                raise InputError(
                    f"{where} has shape {np.shape(given)}, and should have {wanted.shape}. "
                    "W is (fan_in, fan_out), and the list starts with the layer nearest the input."
                )
            mine = numbers(CALL, given, wanted.shape)
            if not _close(mine, wanted):
                worst = np.unravel_index(np.argmax(np.abs(mine - wanted)), wanted.shape)
                raise InputError(
                    f"{where}[{', '.join(map(str, worst))}] is {mine[worst]:.4g}, and should be {wanted[worst]:.4g}."
                    + next(_hints(mine, wanted, slopeless[n][part]), "")
                )


def _is_pair(entry: object) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2


def _close(first: Floats, second: Floats) -> bool:
    return np.allclose(first, second, rtol=1e-4, atol=1e-6)


def _hints(mine: Floats, wanted: Floats, slopeless: Floats) -> Iterator[str]:
    if _close(mine, ROWS * wanted):
        yield " It is the sum over the rows: divide by their number."
    if _close(mine, -wanted):
        yield " The sign is reversed: the error is prediction - target."
    if _close(mine, slopeless):
        yield " The error was not multiplied by the activation's slope."
