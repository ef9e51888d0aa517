import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlpviz.experiment.experiment import Experiment
from mlpviz.export.gif import race_gif
from mlpviz.export.replay import recording
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.boards.inside.network import NetworkBoard
from mlpviz.training.run import Run
from tests.session.viewer import Viewer, parts, table

PAUSED = View(sharp=True)


def trained(epochs, data="sine", **given):
    run = Run(Experiment(data, **{"points": 60, "hidden": "6"} | given))
    run.seek(epochs)
    return run


def uploaded(answer):
    rows = [f"{dose},{answer(dose)}" for dose in range(100, 220)]
    viewer = Viewer().open(table("doses.csv", "\n".join(["dose,effect", *rows])))
    run = viewer.session.desk.race.run
    run.seek(100)
    return run, board_for(run)


def values_of(depths, axis):
    """What a reader makes of heights, from the numbers beside the axis."""
    (low, high), (before, after) = axis["ends"], axis["margins"]
    return low + (1 - depths - before) / (1 - before - after) * (high - low)


@settings(max_examples=25)
@given(
    st.sampled_from(["tanh", "sigmoid", "relu", "gelu"]),
    st.sampled_from(["2", "5", "4,4"]),
    st.sampled_from(["none", "batch", "layer"]),
    st.booleans(),
)
def test_the_parts_and_a_constant_sum_to_the_curve(activation, hidden, norm, skip):
    run = trained(1, activation=activation, hidden=hidden, norm=norm, skip=skip, lr=0.01)
    for fit in (board_for(run).frame(run, PAUSED)["fits"][0], NetworkBoard().frame(run, PAUSED)["fit"]):
        assert len(fit["parts"]) == int(hidden[-1])
        assert np.ptp(fit["curves"][0] - fit["parts"].sum(axis=0)) < 1e-4


def test_a_table_of_two_columns_is_drawn_as_one_against_the_other_in_its_own_units():
    run, board = uploaded(lambda dose: 3.5 * dose + 1000.25)
    ahead = board.ahead(run, PAUSED)
    across, up = ahead["axes"]
    assert (board.name, across["name"], up["name"]) == ("fit", "dose", "effect")
    x, y = ahead["points"][0]["train"]["places"].T
    np.testing.assert_allclose(values_of(y, up), 3.5 * values_of(1 - x, across) + 1000.25, rtol=1e-5)
    curve = board.frame(run, PAUSED)["fits"][0]["curves"][0]
    said = run.predict({"dose": np.linspace(*across["ends"], len(curve))})
    np.testing.assert_allclose(values_of(curve, up), said, rtol=1e-4)


def test_two_classes_lie_at_0_and_1_around_the_second_ones_probability():
    run, board = uploaded(lambda dose: "no" if dose < 160 else "yes")
    ahead, fit = board.ahead(run, PAUSED), board.frame(run, PAUSED)["fits"][0]
    up, train = ahead["axes"][1], ahead["points"][0]["train"]
    assert (up["name"], len(fit["curves"]), len(fit["parts"])) == ("probability of yes", 1, 0)
    np.testing.assert_allclose(values_of(train["places"][:, 1], up), train["y"], atol=1e-6)
    curve = board.frame(run, PAUSED)["fits"][1]["curves"][0]  # the lane with hidden layers
    np.testing.assert_allclose(values_of(curve[[0, -1]], up), [0, 1], atol=0.05)


def test_more_classes_each_have_a_curve_and_a_row_of_points_under_the_axis():
    run, board = uploaded(lambda dose: "abc"[(dose - 100) // 40])
    ahead, fit = board.ahead(run, PAUSED), board.frame(run, PAUSED)["fits"][0]
    up, depths = ahead["axes"][1], ahead["points"][0]["train"]["places"][:, 1]
    np.testing.assert_allclose(values_of(fit["curves"], up).sum(axis=0), 1, atol=1e-5)
    assert len(set(depths)) == 3
    assert values_of(depths, up).max() < 0
    assert depths.max() < 1


def test_of_a_wide_layer_the_largest_parts_are_drawn_and_the_note_says_so():
    run = trained(1, hidden="0/50", lr=0.01)
    board = board_for(run)
    assert [len(fit["parts"]) for fit in board.frame(run, PAUSED)["fits"]] == [0, 32]
    assert board.scene(run)["partsNote"].endswith("The 32 largest are drawn.")
    assert not len(board.frame(run, View(options={"parts": False}))["fits"][1]["parts"])


@pytest.mark.parametrize("section", ["network", "signals", "step", "surface"])
def test_choosing_a_curve_drops_the_extra_inputs_and_inside_shows_it(section):
    viewer = Viewer("?points=20&hidden=3&features=squares&inputs_off=2").set("toy", "step")
    assert (viewer.experiment.data, viewer.look()[0]["scene"]["board"]) == ("step", "fit")
    frame = viewer.set("page", "inside").stage(epoch=1.0, options={"section": section})[-1]
    assert (frame["section"], frame.get("trouble")) == (section, None)


def test_the_gif_and_the_replay_show_the_curves_even_beside_a_diverged_lane(monkeypatch):
    monkeypatch.setattr("mlpviz.export.moments.MOST_FRAMES", 8)
    film = Image.open(io.BytesIO(race_gif(trained(3, lr="0.1,100"), View(), lambda share: None)))
    first = np.array(film.convert("L"))[60:290, 40:270]
    film.seek(film.n_frames - 1)
    assert np.abs(np.array(film.convert("L"), int)[60:290, 40:270] - first).max() > 100
    header, *moments = parts(recording(trained(3, lr="0.1,100"), View(), lambda share: None))
    assert (header["scene"]["board"], len(moments[-1]["frame"]["fits"])) == ("fit", 2)
