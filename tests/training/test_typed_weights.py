import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.analysis.diagnostics import standings, verdict
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run

PLAIN = Experiment("moons", points=40, hidden=3, activation="tanh,relu", optimizer="momentum")
MOMENTS = st.floats(0, 4) | st.sampled_from([0, 1, 2, 1 / 3])


def at(experiment, *epochs):
    run = Run(experiment)
    for epoch in epochs:
        run.seek(epoch)
        run.checkpoints.remember(run.checkpoint())
    return run


@given(MOMENTS)
def test_typing_changes_that_weight_or_bias_at_that_moment_and_nothing_else(epoch):
    typed = at(PLAIN.updated({"typed_weights": [(epoch, 2, 1, 2, 3, "1/4"), (epoch, 2, 2, 0, 1, -3)]}), epoch)
    expected = at(PLAIN, epoch).weights(1)
    expected[0][0][1, 2], expected[1][1][0] = 0.25, -3
    np.testing.assert_equal(typed.weights(1), expected)
    typed.seek(5)
    np.testing.assert_equal(typed.weights(0), at(PLAIN, 5).weights(0))
    assert typed.weights(1)[1][1][0] != -3


@given(MOMENTS, st.lists(MOMENTS, max_size=4), MOMENTS)
def test_a_run_with_a_typed_weight_is_the_same_however_it_got_there(epoch, detour, end):
    experiment = PLAIN.updated({"typed_weights": [(epoch, 1, 1, 1, 1, 5)]})
    straight, heir = at(experiment, end), Run(experiment)
    heir.inherit(at(PLAIN, *detour))
    heir.seek(end)
    for run in (heir, at(experiment, *detour, end)):
        np.testing.assert_equal(run.weights(0), straight.weights(0))
        np.testing.assert_equal(run.history.values[:, :6], straight.history.values[:, :6])


def test_a_restart_has_the_last_value_of_each_typed_weight_from_step_0():
    restarted = PLAIN.updated({"typed_weights": "3:1:1:1:1:5,2:1:1:1:1:4"}).restarted()
    assert restarted.typed_weights == ((0, 1, 1, 1, 1, 5),)


def test_the_steps_are_not_blamed_for_what_was_typed():
    jolted = at(Experiment("moons", hidden=8, lr=0.02, typed_weights="30:1:2:0:1:30"), 31)
    assert standings(jolted)[0].status != "unstable"
    wrecked = at(Experiment("hills", hidden=3, seed="0,1", typed_weights="2:1:2:0:1:1000,3:1:1:1:1:1"), 4)
    assert "right after a weight was typed" in verdict(wrecked, standings(wrecked))
    assert np.isnan(wrecked.network(0).parameters).all()


@pytest.mark.parametrize("typed", ["0:3:1:1:1:1", "0:1:3:1:1:1", "0:1:1:3:1:1", "0:1:2:1:3:1"])
def test_a_weight_that_is_not_there_is_refused(typed):
    with pytest.raises(InputError, match=r"^typed_weights names"):
        Run(PLAIN.updated({"typed_weights": typed}))
