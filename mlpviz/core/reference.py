"""The whole algorithm, one line for each equation. `network.py` computes the same numbers faster.

Rows are samples. `layers` is a list of (W, b), and W is (fan_in, fan_out).
"""

import numpy as np

from mlpviz.core.activations import TANH, Activation
from mlpviz.core.arrays import Floats

Layers = list[tuple[Floats, Floats]]


def forward(layers: Layers, x: Floats, f: Activation = TANH, softmax: bool = True) -> tuple[list[Floats], list[Floats]]:
    """z[n] is layer n's sums, a[n] its input and a[n + 1] its output. The last a is the prediction."""
    z: list[Floats] = []
    a = [x]
    for W, b in layers[:-1]:
        z.append(a[-1] @ W + b)
        a.append(f.apply(z[-1]))
    W, b = layers[-1]
    z.append(a[-1] @ W + b)
    odds = np.exp(z[-1] - z[-1].max(axis=1, keepdims=True))  # taking off the largest keeps exp from overflowing
    a.append(odds / odds.sum(axis=1, keepdims=True) if softmax else z[-1])
    return z, a


def loss(layers: Layers, x: Floats, targets: Floats, f: Activation = TANH, softmax: bool = True) -> float:
    """The mean cross-entropy or, without softmax, half the squared error."""
    prediction = forward(layers, x, f, softmax)[1][-1]
    each = -targets * np.log(prediction) if softmax else (prediction - targets) ** 2 / 2
    return float(each.sum() / len(x))


def backward(layers: Layers, x: Floats, targets: Floats, f: Activation = TANH, softmax: bool = True) -> Layers:
    """The mean loss's gradient: (dW, db) for each layer."""
    z, a = forward(layers, x, f, softmax)
    delta = a[-1] - targets
    gradients: Layers = []
    for n in reversed(range(len(layers))):
        gradients.insert(0, (a[n].T @ delta / len(x), delta.mean(axis=0)))  # gradient = input x error
        if n > 0:
            delta = (delta @ layers[n][0].T) * f.slope(z[n - 1], a[n])  # the error goes back along the weights
    return gradients


def descend(layers: Layers, gradients: Layers, rate: float) -> Layers:
    return [(W - rate * dW, b - rate * db) for (W, b), (dW, db) in zip(layers, gradients, strict=True)]
