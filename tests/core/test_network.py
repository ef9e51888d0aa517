from math import exp, log, tanh

import numpy as np
import pytest

from mlpviz.core.activations import ACTIVATIONS, RELU, SIGMOID, TANH
from mlpviz.core.losses import CROSS_ENTROPY, LOSSES, SQUARED_ERROR
from mlpviz.core.network import Network, split_layers, with_ones
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.core.trainer import Trainer

DEFINITIONS = {
    "tanh": tanh,
    "sigmoid": lambda z: 1 / (1 + exp(-z)),
    "relu": lambda z: max(z, 0),
    "leaky-relu": lambda z: z if z > 0 else z / 100,
    "softsign": lambda z: z / (1 + abs(z)),
    "lecun-tanh": lambda z: 1.7159 * tanh(2 * z / 3),
    "linear": lambda z: z,
}


def random_network(sizes, activations, loss=CROSS_ENTROPY):
    network = Network(sizes, activations, loss, np.float64)
    network.parameters[...] = np.random.default_rng(0).normal(0, 0.7, network.parameters.shape)
    return network


def random_rows(count, inputs):
    return with_ones(np.random.default_rng(1).normal(size=(count, inputs)), np.float64)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_is_what_its_name_says_and_never_overflows(name):
    f, z = ACTIVATIONS[name], np.linspace(-5, 5, 1001)
    np.testing.assert_allclose(f.apply(z, np.empty_like(z)), [DEFINITIONS[name](each) for each in z], atol=1e-12)
    assert f.slope(f.apply(z, np.empty_like(z)), np.empty_like(z)).max() == pytest.approx(f.steepest)
    huge = np.array([-1e30, 1e30], np.float32)
    with np.errstate(all="raise"):
        assert np.isfinite(f.slope(f.apply(huge, huge), np.empty_like(huge))).all()


@pytest.mark.parametrize("hidden", [(), (4,), (3, 5, 2)])
@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_gradients_match_finite_differences_for_every_activation(loss, hidden):
    network = random_network((2, *hidden, 3), list(ACTIVATIONS.values()), loss)
    x, targets, signals = random_rows(5, 2), np.eye(3)[[0, 2, 1, 1, 0]], network.signals(5)
    gradient = np.empty_like(network.parameters)
    network.forward(x, signals)
    network.backward(x, targets, signals, split_layers(gradient, network.sizes))

    def loss_after_moving(index, by):
        network.parameters[:, index] += by
        network.forward(x, signals)
        network.parameters[:, index] -= by
        return loss.per_sample(signals.z, targets).sum(axis=1)

    for index in range(gradient.shape[1]):
        slope = (loss_after_moving(index, 1e-6) - loss_after_moving(index, -1e-6)) / 2e-6
        np.testing.assert_allclose(gradient[:, index], slope, atol=1e-6)


def test_one_step_of_the_squared_error_network_worked_by_hand():
    network = Network((2, 1, 1), [SIGMOID], SQUARED_ERROR)
    network.layers[0][0], network.layers[1][0] = [[0.5], [-0.25], [0]], [[2], [0.5]]
    # z = 0.5 - 0.5 = 0, so a = 0.5 and the output is 1.5. Its delta is 0.5, and the hidden delta 0.5 * 2 * 0.25.
    output = Trainer(network, OPTIMIZERS["sgd"]).step(with_ones(np.array([[1, 2]])), np.ones((1, 1)), 0.1)
    assert output.item() == 1.5
    np.testing.assert_allclose(network.layers[0].ravel(), [0.5 - 0.025, -0.25 - 0.05, -0.025], atol=1e-7)
    np.testing.assert_allclose(network.layers[1].ravel(), [2 - 0.025, 0.5 - 0.05], atol=1e-7)


def test_a_confidently_wrong_network_has_a_finite_loss():
    z = np.array([[1000, 0], [0, 0]], np.float32)
    np.testing.assert_allclose(CROSS_ENTROPY.per_sample(z, np.eye(2)[[1, 1]]), [1000, log(2)], rtol=1e-6)
    np.testing.assert_array_equal(CROSS_ENTROPY.output(z, np.empty_like(z)), [[1, 0], [0.5, 0.5]])


def test_many_rows_are_predicted_in_pieces_with_the_same_result():
    network, x = random_network((2, 300, 3), [RELU, TANH]), random_rows(700, 2)
    assert len(list(network.passes(x))) > 2
    (first, second), (first_bias, second_bias) = ([each[1] for each in p] for p in (network.weights, network.biases))
    odds = np.exp(np.tanh(x[:, :2] @ first + first_bias) @ second + second_bias)
    np.testing.assert_allclose(network.predict(x)[1], odds / odds.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(network.single(1, np.float64).predict(x)[0], network.predict(x)[1])


def test_saturation_counts_outputs_and_death_counts_units():
    assert TANH.stuck_share(np.array([[0.99, 0.0], [-0.99, 0.99]])) == 0.75
    assert RELU.stuck_share(np.array([[0.0, 0.0], [0.0, 1.0]])) == 0.5
