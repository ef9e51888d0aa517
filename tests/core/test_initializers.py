import numpy as np
import pytest

from mlpviz.core.activations import ACTIVATIONS, SIGMOID, TANH
from mlpviz.core.initializers import DRAWS, init_limits, initialize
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


def drawn(sizes, **options):
    network = Network(sizes, [TANH], CROSS_ENTROPY, np.float64)
    initialize(network, 0, [0.3], seed=4, **options)
    return network.weights[0][0], network.biases[0][0]


@pytest.mark.parametrize("sizes", [(400, 100), (100, 400)])
@pytest.mark.parametrize("draws", DRAWS)
def test_all_draws_have_the_rules_variance_and_come_from_the_same_numbers(draws, sizes):
    weights = drawn(sizes, draws=draws)[0]
    assert weights.var() == pytest.approx(0.03, rel=0.02)
    assert np.corrcoef(weights.ravel(), drawn(sizes)[0].ravel())[0, 1] > 0.85


def test_normal_draws_have_normal_tails_and_orthogonal_ones_are_perpendicular():
    assert (np.abs(drawn(SIZES, draws="normal")[0]) > 2 * 0.03**0.5).mean() == pytest.approx(0.0455, abs=0.003)
    tall, wide = (drawn(sizes, draws="orthogonal")[0] for sizes in ((9, 4), (4, 9)))
    np.testing.assert_allclose([tall.T @ tall, wide @ wide.T], [9 * 0.03 * np.eye(4)] * 2, atol=1e-12)


def test_drawing_biases_leaves_the_weights_as_they_were():
    weights, biases = drawn((3, 4000), bias_scale=0.2)
    assert biases.std() == pytest.approx(0.2, rel=0.03)
    np.testing.assert_array_equal(weights, drawn((3, 4000))[0])
