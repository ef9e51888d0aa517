import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neural_network import MLPClassifier, MLPRegressor

from mlpviz.core.activations import ACTIVATIONS, TANH
from mlpviz.core.architecture import NORMS
from mlpviz.core.initializers import initialize
from mlpviz.core.losses import CROSS_ENTROPY, SQUARED_ERROR
from mlpviz.core.network import Network, with_ones
from mlpviz.core.optimizers import DECAYS, OPTIMIZERS, warmed
from mlpviz.core.trainer import Trainer, batch_order

X = np.random.default_rng(0).normal(size=(12, 4))
ROWS, LABELS = with_ones(X, np.float64), np.arange(12) % 3
TARGETS = np.eye(3)[LABELS]
THEIR_SOLVERS = {
    "sgd": {"solver": "sgd", "momentum": 0},
    "momentum": {"solver": "sgd", "momentum": 0.8, "nesterovs_momentum": False},
    "nesterov": {"solver": "sgd", "momentum": 0.8},
    "adam": {"solver": "adam"},
}


def started(activation=TANH, loss=CROSS_ENTROPY):
    network = Network((4, 5, 4, 3), [activation], loss, np.float64)
    initialize(network, 0, [0.8] * 3, seed=0)
    for biases in network.biases:
        biases += 0.1
    return network


@pytest.mark.parametrize("optimizer", THEIR_SOLVERS)
@pytest.mark.parametrize(("ours", "theirs"), [("tanh", "tanh"), ("sigmoid", "logistic"), ("relu", "relu")])
@pytest.mark.parametrize("loss", [CROSS_ENTROPY, SQUARED_ERROR], ids=lambda loss: loss.name)
def test_twenty_steps_give_the_same_weights_as_scikit_learn(optimizer, ours, theirs, loss):
    network, l2 = started(ACTIVATIONS[ours], loss), 0.01
    model, y = (MLPClassifier, LABELS) if loss is CROSS_ENTROPY else (MLPRegressor, TARGETS)
    settings = {"activation": theirs, "alpha": 2 * l2 * 6, "batch_size": 6, "learning_rate_init": 0.05}
    peer = model(hidden_layer_sizes=(5, 4), shuffle=False, **settings, **THEIR_SOLVERS[optimizer])
    peer.partial_fit(X, y, **({"classes": [0, 1, 2]} if loss is CROSS_ENTROPY else {}))
    peer.coefs_ = [weights[0].copy() for weights in network.weights]
    peer.intercepts_ = [biases[0].copy() for biases in network.biases]
    del peer._optimizer  # it holds the first fit's momentum
    trainer = Trainer(network, OPTIMIZERS[optimizer], momentum=0.8, l2=l2)
    for _ in range(10):
        peer.partial_fit(X, y)
        trainer.step(ROWS[:6], TARGETS[:6], 0.05)
        trainer.step(ROWS[6:], TARGETS[6:], 0.05)
    for mine, expected in zip(network.weights + network.biases, peer.coefs_ + peer.intercepts_, strict=True):
        np.testing.assert_allclose(mine[0], expected, atol=1e-8)


@pytest.mark.parametrize(("l1", "l2"), [(0.3, 0), (0, 0.2), (0.3, 0.2)])
def test_penalties_pull_on_weights_and_not_on_biases(l1, l2):
    start, free, penalised = started(), started(), started()
    Trainer(free, OPTIMIZERS["sgd"]).step(ROWS, TARGETS, 0.1)
    Trainer(penalised, OPTIMIZERS["sgd"], l1=l1, l2=l2).step(ROWS, TARGETS, 0.1)
    for layer, w in enumerate(start.weights):
        np.testing.assert_allclose(free.weights[layer] - penalised.weights[layer], 0.1 * (l1 * np.sign(w) + 2 * l2 * w))
        np.testing.assert_array_equal(free.biases[layer], penalised.biases[layer])


@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_a_snapshot_is_all_that_training_needs_to_go_on(optimizer):
    first, second = Trainer(started(), optimizer), Trainer(started(), optimizer)
    for _ in range(3):
        first.step(ROWS, TARGETS, 0.1)
    second.restore(first.snapshot(), first.updates)
    for trainer in (first, second):
        trainer.step(ROWS, TARGETS, 0.1)
    np.testing.assert_array_equal(first.snapshot(), second.snapshot())


def test_each_seed_and_epoch_has_its_own_order_of_all_rows():
    orders = [tuple(batch_order(seed, epoch, 50)) for seed, epoch in ((0, 0), (0, 1), (1, 0), (0, 0))]
    assert len(set(orders)) == 3
    assert all(sorted(order) == list(range(50)) for order in orders)


def test_decays_start_at_the_full_rate_and_never_reach_zero():
    shares = {name: [decay(progress) for progress in (0, 0.5, 3)] for name, decay in DECAYS.items()}
    assert shares == {
        "constant": [1, 1, 1],
        "linear": [1, 0.5, 0.01],
        "inverse": [1, 2 / 3, 0.25],
        "cosine": [1, 0.5, 0.01],
    }
    assert [warmed(epoch, 4) for epoch in (0, 1, 4, 9)] == [0.01, 0.25, 1, 1] and warmed(0, 0) == 1


def test_a_sample_weight_counts_as_that_many_copies_of_the_row():
    weighted, copied, counts = started(), started(), np.array([3, 0, 1, 0, 2, 0])
    Trainer(weighted, OPTIMIZERS["sgd"], l2=0.1).step(ROWS[:6], TARGETS[:6], 0.1, counts.astype(float))
    Trainer(copied, OPTIMIZERS["sgd"], l2=0.1).step(ROWS[:6].repeat(counts, 0), TARGETS[:6].repeat(counts, 0), 0.1)
    np.testing.assert_allclose(weighted.parameters, copied.parameters, atol=1e-14)


def test_adam_with_no_memory_steps_by_the_gradient_over_its_size_plus_epsilon():
    network = started()
    trainer = Trainer(network, OPTIMIZERS["adam"], beta1=0, beta2=0, epsilon=0.5)
    for _ in range(3):
        g = network.gradient(ROWS, TARGETS, network.signals(12))
        expected = network.parameters - 0.1 * g / (np.abs(g) + 0.5)
        trainer.step(ROWS, TARGETS, 0.1)
        np.testing.assert_allclose(network.parameters, expected)


@given(
    st.sampled_from(list(NORMS)),
    st.booleans(),
    st.sampled_from([0, 0.3]),
    st.sampled_from(list(OPTIMIZERS)),
    st.sampled_from([1, 2, 12]),
    st.integers(0, 2),
)
def test_a_lane_taken_out_of_its_stack_goes_on_with_the_same_bits(norm, skip, dropout, optimizer, batch, lane):
    fs = [TANH, ACTIVATIONS["gelu"], ACTIVATIONS["elu"]]
    network = Network((4, 9, 9, 9, 3), fs, CROSS_ENTROPY, norm=norm, skip=skip, dropout=dropout)
    for index in range(3):
        initialize(network, index, [0.6] * 4, seed=index, bias_scale=0.1)
    stack = Trainer(network, OPTIMIZERS[optimizer], l2=0.01, weight_decay=0.1, clip=0.5)
    rows = with_ones(X[:batch]), TARGETS[:batch].astype(np.float32)
    stack.step(*rows, 0.1)
    alone = stack.single(lane)
    for trainer in (stack, alone) * 3:
        trainer.step(*rows, 0.1)
    assert np.isfinite(alone.snapshot()).all()
    np.testing.assert_array_equal(alone.snapshot()[:, 0], stack.snapshot()[:, lane])


def test_one_row_left_over_trains_a_batch_normalised_network_and_keeps_its_statistics():
    network = Network((4, 5, 3), [TANH], CROSS_ENTROPY, np.float64, norm="batch")
    initialize(network, 0, [0.8] * 2, seed=0)
    start, learned = network.parameters[0].copy(), network.architecture.learned
    Trainer(network, OPTIMIZERS["adam"]).step(ROWS[:1], TARGETS[:1], 0.1)
    assert (network.parameters[0] != start).tolist() == [index < learned for index in range(len(start))]


def test_clipping_tames_a_gradient_whose_square_would_overflow():
    network = Network((1, 1), [TANH], SQUARED_ERROR)
    Trainer(network, OPTIMIZERS["sgd"], clip=2).step(with_ones(np.zeros((1, 1))), np.float32([[1e25]]), 0.5)
    np.testing.assert_allclose(network.parameters, [[0, 1]], rtol=1e-6)
