import numpy as np
import pytest

from mlpviz.analysis.surface import Descent, follow, path_slice, survey, weight_slice
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run


def trained(epochs, **texts):
    run = Run(Experiment().updated({"hidden": "6"} | texts))
    run.seek(epochs)
    return run


def height(plane, point):
    return next(plane.losses(np.array([point])))[0]


@pytest.mark.parametrize("epochs", [0, 0.5, 9])
@pytest.mark.parametrize("cut", [path_slice, lambda run, lane: weight_slice(run, lane, 2)])
def test_the_height_at_each_landmark_is_the_loss_that_the_lane_had(cut, epochs):
    run = trained(epochs, activation="tanh,sigmoid")
    plane = cut(run, 1)
    np.testing.assert_allclose(plane.directions @ plane.directions.T, np.eye(2), atol=1e-4)
    assert run.epoch in plane.landmarks
    for epoch, point in plane.landmarks.items():
        run.seek(epoch)
        assert height(plane, point) == pytest.approx(run.score(plane.rows).loss[1], rel=1e-4)


def test_zero_weights_still_give_a_plane():
    plane = path_slice(trained(0, init="zeros", data="xor", test_share="0.2"), 0)
    np.testing.assert_allclose(plane.directions @ plane.directions.T, np.eye(2), atol=1e-4)


def test_the_grid_runs_across_the_first_direction_and_up_the_second():
    plane = path_slice(trained(9), 0)
    across, up = plane.grid(13, [plane.start])
    heights = np.zeros((len(up), len(across)))
    list(survey(plane, np.stack(np.meshgrid(across, up), axis=-1), heights))
    assert plane.start[0] in across and plane.start[1] in up
    assert heights[2, 11] == pytest.approx(height(plane, [across[11], up[2]]), rel=1e-5)
    assert heights.all()


def test_the_gradient_is_the_slope_of_the_surface():
    plane = path_slice(trained(9), 0)
    slopes = [(height(plane, nudge) - height(plane, -nudge)) / 0.02 for nudge in 0.01 * np.eye(2)]
    np.testing.assert_allclose(plane.gradient(np.zeros(2), plane.rows.x, plane.rows.targets), slopes, atol=1e-3)


def test_full_batch_descent_only_goes_down_and_one_sample_descent_wanders():
    plane = path_slice(trained(30), 0)
    *_, rate = plane.suggested_rate()
    full, single = Descent(len(plane.rows), [plane.start]), Descent(1, [plane.start])
    for descent in (full, single):
        list(follow(plane, descent, rate, 100))
    falls = np.diff(list(full.losses.values()))
    assert falls.max() < 1e-6 and falls.sum() < -0.01
    assert np.diff(list(single.losses.values())).max() > 0
    assert (full.rows_read(225), single.rows_read(225)) == (22_500, 100)


def test_a_descent_that_flies_off_stops_and_says_so():
    plane = weight_slice(trained(1, hidden="0", loss="squared-error"), 0, 0)
    descent = Descent(1, [plane.start])
    list(follow(plane, descent, 50, 100))
    assert descent.flew_off and np.isfinite(descent.points).all()
