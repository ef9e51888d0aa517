import numpy as np
import pytest

from mlpviz.analysis.signal_flow import measure, predict
from mlpviz.analysis.signal_history import SignalHistory, flow_now, summarise
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import init_limits, initialize
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.core.network import Network, with_ones
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run


def start(**texts):
    return Run(Experiment().updated(texts))


def test_the_flow_obeys_the_equations():
    run = start(hidden="5,4")
    run.seek(2)
    flow, weights = flow_now(run, 0), run.weights(0)
    for depth, (given, (w, b)) in enumerate(zip([flow.x, *flow.activations], weights, strict=False)):
        np.testing.assert_allclose(flow.z[depth], given @ w + b, atol=1e-5)
        np.testing.assert_allclose(flow.gradients[depth], given.T @ flow.deltas[depth] / len(given), atol=1e-6)
        np.testing.assert_allclose(flow.bias_gradients[depth], flow.deltas[depth].mean(axis=0), atol=1e-6)
    expected = flow.deltas[1] @ weights[1][0].T * (1 - flow.activations[0] ** 2)
    np.testing.assert_allclose(flow.deltas[0], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("activation", "init", "scale"),
    [("tanh", "classic", "1"), ("tanh", "glorot", "20"), ("sigmoid", "recommended", "1"), ("relu", "he", "1")],
)
def test_theory_matches_a_wide_network_at_step_zero(activation, init, scale):
    history = SignalHistory(start(hidden="3x300", activation=activation, init=init, init_scale=scale), 0)
    np.testing.assert_allclose(history.start.spreads[:3], history.theory[:3], rtol=0.2)
    # The likeness of rows, which sets the mean gradient, is only followed to first order.
    np.testing.assert_allclose(history.start.spreads.gradients, history.theory.gradients, rtol=0.5)


def test_the_papers_formula_loses_two_thirds_of_the_variance_a_layer_with_the_classic_range():
    run = start(hidden="4x50", init="classic")
    network = run.network(0)
    theory = predict(network, run.experiment.limits(run.experiment.lanes[0], network.sizes), flow_now(run, 0))
    np.testing.assert_allclose(theory.activations[1:] / theory.activations[:-1], 3**-0.5, rtol=1e-4)
    np.testing.assert_allclose(theory.deltas[:-1] / theory.deltas[1:], 3**-0.5, rtol=1e-4)
    np.testing.assert_allclose(theory.gradients[1:-1], theory.gradients[1], rtol=1e-4)


def test_the_past_is_what_the_run_showed_then_and_reading_it_does_not_move_the_run():
    run = start(activation="tanh,sigmoid", hidden="4/3,3")
    run.seek(3)
    then = summarise(run.network(3), flow_now(run, 3), 3)
    run.seek(6.5)
    history = SignalHistory(run, 3)
    assert history.past(run, deadline=0) == ([history.start], False)
    past, complete = history.past(run)
    assert complete and run.epoch == 6.5
    assert [summary.epoch for summary in past] == list(range(7))
    np.testing.assert_array_equal(past[3].spreads.deltas, then.spreads.deltas)


def test_no_rows_give_no_numbers():
    history = SignalHistory(start(data="blank"), 0)
    assert np.isnan([*history.start.means, *history.start.stuck, *history.theory.activations]).all()


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("norm", ["none", "batch", "layer"])
@pytest.mark.parametrize("name", ["tanh", "relu"])
def test_theory_allows_for_normalisation_skips_and_biases(name, norm, skip):
    f, rng = ACTIVATIONS[name], np.random.default_rng(0)
    network = Network((100, *[300] * 5, 10), [f], CROSS_ENTROPY, norm=norm, skip=skip)
    limits = init_limits(network.sizes, f, scale=0.6)
    initialize(network, 0, limits, 0, bias_scale=0.2)
    flow = measure(network, with_ones(rng.normal(size=(60, 100))), np.eye(10)[np.arange(60) % 10])
    for predicted, measured in zip(predict(network, limits, flow, False, 0.2), flow.spreads(), strict=True):
        np.testing.assert_allclose(predicted, measured, rtol=0.25)
