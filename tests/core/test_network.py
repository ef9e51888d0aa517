from math import exp, log, pi, sin, sqrt, tanh

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.core import reference
from mlpviz.core.activations import ACTIVATIONS, RELU, SIGMOID, TANH
from mlpviz.core.architecture import NORMS
from mlpviz.core.losses import CROSS_ENTROPY, LOSSES, SQUARED_ERROR
from mlpviz.core.network import Network, with_ones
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
    "gelu": lambda z: z / 2 * (1 + tanh(sqrt(2 / pi) * (z + 0.044715 * z**3))),
    "silu": lambda z: z / (1 + exp(-z)),
    "elu": lambda z: z if z > 0 else exp(z) - 1,
    "sine": sin,
}


def random_network(sizes, activations, loss=CROSS_ENTROPY, **plan):
    network = Network(sizes, activations, loss, np.float64, **plan)
    network.parameters[...] = np.random.default_rng(0).normal(0, 0.7, network.parameters.shape)
    return network


def random_rows(count, inputs):
    return with_ones(np.random.default_rng(1).normal(size=(count, inputs)), np.float64)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_an_activation_is_what_its_name_says_and_never_overflows(name):
    f, z = ACTIVATIONS[name], np.linspace(-5, 5, 1001)
    np.testing.assert_allclose(f.apply(z), [DEFINITIONS[name](each) for each in z], atol=1e-12)
    assert f.curve(z)[1].max() == pytest.approx(f.steepest, rel=1e-4)
    huge = np.array([-1e30, 1e30], np.float32)
    with np.errstate(all="raise"):
        assert np.isfinite(f.slope(huge, f.apply(huge))).all()


@pytest.mark.parametrize("training", [True, False], ids=["training", "testing"])
@pytest.mark.parametrize("dropout", [0, 0.3])
@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("hidden", [(), (4, 3, 3, 3)])
@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_gradients_match_finite_differences_in_every_combination(loss, hidden, norm, skip, dropout, training):
    network = random_network((2, *hidden, 3), list(ACTIVATIONS.values()), loss, norm=norm, skip=skip, dropout=dropout)
    x, targets, signals = random_rows(5, 2), np.eye(3)[[0, 2, 1, 1, 0]], network.signals(5)
    mode, start = (True, 3) if training else (), network.parameters.copy()
    gradient = network.gradient(x, targets, signals, *mode)

    def loss_after_moving(by):
        network.parameters[...] = start + by
        network.forward(x, signals, *mode)
        return loss.per_sample(signals.z, targets).mean(axis=1)

    # A wrong entry spoils the slope along any direction that moves them all.
    for direction in np.random.default_rng(2).normal(size=(4, *start.shape)):
        slope = (loss_after_moving(1e-7 * direction) - loss_after_moving(-1e-7 * direction)) / 2e-7
        np.testing.assert_allclose((gradient * direction).sum(axis=1), slope, rtol=1e-5, atol=1e-6)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=5), st.integers(1, 9), st.sampled_from(list(LOSSES)))
def test_the_fast_core_makes_the_reference_networks_updates(sizes, rows, loss):
    network = random_network(sizes, list(ACTIVATIONS.values()), LOSSES[loss])
    x, targets = random_rows(rows, sizes[0]), np.eye(sizes[-1])[np.arange(rows) % sizes[-1]]
    starts = [
        [(each[lane, :-1].copy(), each[lane, -1].copy()) for each in network.layers] for lane in range(network.lanes)
    ]
    losses = network.loss.per_sample(Trainer(network, OPTIMIZERS["sgd"]).step(x, targets, 0.1), targets).mean(axis=1)
    for lane, (layers, f) in enumerate(zip(starts, network.activations, strict=True)):
        problem = x[:, :-1], targets, f, loss == "cross-entropy"
        assert losses[lane] == pytest.approx(reference.loss(layers, *problem))
        after = reference.descend(layers, reference.backward(layers, *problem), 0.1)
        for fast, plain in zip(network.layers, after, strict=True):
            np.testing.assert_allclose(fast[lane], np.vstack(plain), atol=1e-10)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("skip", [False, True])
def test_layers_that_share_buffers_predict_what_layers_with_their_own_do(norm, skip):
    network, x = (
        random_network((2, 4, 4, 4, 3, 4, 4, 3), list(ACTIVATIONS.values()), norm=norm, skip=skip),
        random_rows(9, 2),
    )
    np.testing.assert_array_equal(network.predict(x), network.forward(x, network.signals(9)))


def test_dropout_drops_its_share_in_training_keeps_the_mean_and_leaves_testing_alone():
    whole, thinned = (random_network((2, 200, 3), [SIGMOID] * 3, dropout=share) for share in (0, 0.25))
    thinned.seeds[2], x, signals = 1, random_rows(100, 2), thinned.signals(100)
    np.testing.assert_allclose(thinned.predict(x), whole.predict(x))
    dropped = []
    for update in (0, 1, 0):
        thinned.forward(x, signals, True, update)
        dropped.append(signals.hidden[0].a == 0)
    assert dropped[0].mean() == pytest.approx(0.25, abs=0.01)
    assert signals.hidden[0].a.mean() == pytest.approx(signals.hidden[0].response.mean(), rel=0.02)
    assert (dropped[0] == dropped[2]).all() and (dropped[0] != dropped[1]).any()
    assert (dropped[0][0] == dropped[0][1]).all() and (dropped[0][0] != dropped[0][2]).any()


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
    np.testing.assert_array_equal(CROSS_ENTROPY.output(z), [[1, 0], [0.5, 0.5]])


def test_many_rows_are_predicted_in_pieces_with_the_same_result():
    network, x = random_network((2, 300, 3), [RELU, TANH]), random_rows(700, 2)
    assert len(list(network.passes(x))) > 2
    (first, second), (first_bias, second_bias) = ([each[1] for each in p] for p in (network.weights, network.biases))
    odds = np.exp(np.tanh(x[:, :2] @ first + first_bias) @ second + second_bias)
    np.testing.assert_allclose(network.predict(x)[1], odds / odds.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(network.single(1, np.float64).predict(x)[0], network.predict(x)[1])


def test_saturation_counts_outputs_and_death_counts_units():
    z = np.array([[-3, 0.0], [-3, 3]])
    assert TANH.stuck_share(z, TANH.apply(z)) == 0.75
    assert RELU.stuck_share(z, RELU.apply(z)) == 0.5
