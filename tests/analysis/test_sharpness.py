import numpy as np
import pytest

from mlpviz.analysis.sharpness import sharpness
from mlpviz.core.activations import GELU, RELU, TANH
from mlpviz.core.initializers import initialize
from mlpviz.core.losses import CROSS_ENTROPY, SQUARED_ERROR
from mlpviz.core.network import Network, with_ones

X, TARGETS = with_ones(np.random.default_rng(0).normal(size=(40, 2)), np.float64), np.eye(3)[np.arange(40) % 3]


def started(activations, bias_scale=0.2, **plan):
    network = Network((2, 4, 4, 3), activations, CROSS_ENTROPY, np.float64, **plan)
    for lane in range(network.lanes):
        initialize(network, lane, [1.0] * 3, lane, bias_scale=bias_scale)
    return network


@pytest.mark.parametrize("plan", [{}, {"norm": "batch", "dropout": 0.5}, {"norm": "layer", "skip": True}])
def test_it_is_the_largest_eigenvalue_of_the_whole_hessian(plan):
    network, columns = started([TANH, GELU, RELU], **plan), []
    found, start, learned = sharpness(network, X, TARGETS), network.parameters.copy(), network.architecture.learned
    for nudge in 1e-7 * np.eye(start.shape[1])[:learned]:
        ends = []
        for network.parameters[...] in (start + nudge, start - nudge):
            ends.append(network.gradient(X, TARGETS, network.signals(40), training=True)[:, :learned])
        columns.append((ends[0] - ends[1]) / 2e-7)
    np.testing.assert_allclose(found, np.linalg.eigvalsh(np.stack(columns, axis=1))[:, -1], rtol=2e-3)


def test_a_linear_unit_has_the_inputs_second_moments_plus_the_penalty():
    hessian = X.T @ X / 40 + np.diag([0.6, 0.6, 0])
    found = sharpness(Network((2, 1), [TANH], SQUARED_ERROR), X, TARGETS[:, :1], l2=0.3)
    assert found == pytest.approx(np.linalg.eigvalsh(hessian)[-1], rel=1e-4)


def test_rectifiers_that_sit_on_their_corner_give_no_spike():
    assert (sharpness(started([RELU] * 8, bias_scale=0), X, TARGETS) < 20).all()


@pytest.mark.filterwarnings("error")
def test_a_diverged_lane_has_none_and_leaves_the_others_unchanged():
    network = started([TANH, TANH])
    network.parameters[0] = np.nan
    np.testing.assert_array_equal(
        sharpness(network, X, TARGETS), [np.nan, *sharpness(network.single(1, float), X, TARGETS)]
    )
    assert np.isnan(sharpness(network, X[:0], TARGETS[:0])).all()
