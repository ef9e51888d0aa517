import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlpviz.data.toys import TOYS, make_toy

DRAWN = [name for name in TOYS if name != "blank"]
RELEASED = {
    "spiral": 824.959,
    "moons": 312.181,
    "circles": 885.045,
    "xor": 327.715,
    "blobs": 884.607,
    "checkerboard": 703.830,
    "hills": 37.839,
    "waves": 17.574,
    "sine": 35.964,
    "step": 80.643,
    "parabola": 94.776,
}


@pytest.mark.parametrize("name", DRAWN)
def test_a_seed_gives_the_points_that_it_always_has(name):
    """Links and saved runs hold only the seed. A toy that has to change needs a new name."""
    data = make_toy(name, 40, 0.025, 5, 0.25, seed=0)
    assert np.arange(30) @ (data.train_x @ [1, 2][: len(data.inputs)] + data.train_y) == pytest.approx(
        RELEASED[name], abs=0.01
    )
    assert make_toy(name, 40, 0.025, 5, 0.25, seed=1).fingerprint != data.fingerprint


@given(st.sampled_from(DRAWN), st.integers(20, 500), st.floats(0, 0.5), st.integers(2, 8), st.floats(0.05, 0.9))
def test_any_settings_give_points_standardised_on_the_training_rows(name, points, noise, classes, test_share):
    data = make_toy(name, points, noise, classes, test_share, seed=0)
    assert (data.rows, len(data.test_y)) == (points, round(points * test_share))
    assert data.train_x.dtype == data.test_x.dtype == np.float32
    np.testing.assert_allclose([data.train_x.mean(axis=0), data.train_x.std(axis=0) - 1], 0, atol=1e-4)
    assert np.isfinite(data.targets(data.test_y)).all()


@pytest.mark.parametrize("name", DRAWN)
def test_the_place_decides_the_answer_until_noise_blurs_it(name):
    def score(noise):
        data = make_toy(name, 1000, noise, 3, 0.25, seed=0)
        neighbours = (KNeighborsClassifier if data.classes else KNeighborsRegressor)(3)
        return neighbours.fit(data.train_x, data.train_y).score(data.test_x, data.test_y)

    assert score(0) > 0.95 > score(0.5)


@pytest.mark.parametrize("classes", range(2, 9))
@pytest.mark.parametrize("name", [name for name in DRAWN if TOYS[name].classes is None])
def test_every_class_has_a_fair_share_of_points(name, classes):
    data = make_toy(name, 2000, 0, classes, 0.25, seed=0)
    assert np.bincount(data.train_y, minlength=classes).min() > 0.6 * 1500 / classes


def test_blank_has_classes_and_no_points():
    data = make_toy("blank", 300, 0.1, 4, 0.25, seed=0)
    assert (data.rows, data.train_x.shape[1], data.classes) == (0, 2, ("A", "B", "C", "D"))
