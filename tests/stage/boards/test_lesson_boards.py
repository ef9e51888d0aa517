import numpy as np
import pytest

from mlpviz.analysis.results import train
from mlpviz.stage.board import View
from mlpviz.stage.boards.arrows import ArrowBoard
from mlpviz.stage.boards.pixels import PixelBoard


@pytest.mark.parametrize(
    ("data", "hidden", "units"), [("moons", 0, 1), ("hills", 0, 1), ("blobs", 0, 3), ("xor", 4, 4)]
)
def test_the_step_drawn_is_the_one_taken_and_runs_along_the_sample(data, hidden, units):
    run = train(data, hidden=hidden, points=20, batch_size=1, epochs=2)
    (drawn,) = ArrowBoard().frame(run, View())["arrows"]
    run.seek(run.after_updates(1))
    assert np.allclose(ArrowBoard().frame(run, View())["arrows"][0]["now"], drawn["after"], atol=1e-6)
    steps = np.subtract(drawn["after"], drawn["now"])
    assert len(steps) == units and steps.any() and len(drawn["goals"]) == (data == "hills")
    assert np.allclose(steps[:, :2], steps[:, 2:] * drawn["samples"], atol=1e-6)


def test_a_diverged_lane_has_no_arrows():
    run = train("hills", hidden=0, lr=[0.1, 100], epochs=3)
    assert [each is None for each in ArrowBoard().frame(run, View())["arrows"]] == [False, True]


def test_the_pixels_whose_weights_stay_put_are_those_with_no_ink():
    run = train("digits", centre=False, hidden=8, activation="sigmoid", epochs=1)
    blank = [shade == 0 for shade in PixelBoard().scene(run)["ink"]]
    assert any(blank) and [shade == 0 for shade in PixelBoard().frame(run, View())["moved"][0]] == blank
