import numpy as np
import pytest

from mlpviz.core.activations import ACTIVATIONS, SIGMOID, TANH
from mlpviz.core.initializers import init_limits, initialize
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.core.network import Network

SIZES = (400, 200)


@pytest.mark.parametrize(
    ("rule", "activation", "variance"),
    [
        ("glorot", "relu", 2 / 600),
        ("classic", "tanh", 1 / (3 * 400)),
        ("lecun", "tanh", 1 / 400),
        ("he", "tanh", 2 / 400),
        ("fixed", "tanh", 1 / 3),
        ("zeros", "tanh", 0),
        ("recommended", "tanh", 2 / 600),
        ("recommended", "softsign", 2 / 600),
        ("recommended", "sigmoid", 16 * 2 / 600),
        ("recommended", "relu", 2 / 400),
        ("recommended", "leaky-relu", 2 / 400),
        ("recommended", "lecun-tanh", 1 / 400),
    ],
)
def test_a_rule_gives_its_published_variance_times_the_scale_squared(rule, activation, variance):
    network = Network(SIZES, [ACTIVATIONS[activation]], CROSS_ENTROPY)
    network.parameters[...] = 1
    initialize(network, 0, init_limits(SIZES, ACTIVATIONS[activation], rule, scale=3), seed=0)
    assert np.square(network.weights[0]).mean() == pytest.approx(9 * variance, rel=0.02)
    assert not network.biases[0].any()


def test_lanes_with_one_seed_scale_the_same_draws():
    network = Network((2, 5, 3), [TANH, SIGMOID, TANH], CROSS_ENTROPY)
    for lane, seed in enumerate((7, 7, 8)):
        initialize(network, lane, init_limits(network.sizes, network.activations[lane]), seed)
    np.testing.assert_allclose(network.parameters[1], 4 * network.parameters[0])
    assert not np.allclose(network.parameters[2], network.parameters[0])
