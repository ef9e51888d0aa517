import numpy as np
import pytest

import mlpviz
from mlpviz.stage import wire
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside.sections import InsideBoard
from mlpviz.stage.boards.inside.signal_charts import MOST_LINES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RACES = {
    "batch": {"hidden": "3x4", "norm": "batch", "dropout": 0.2, "activation": "gelu", "batch_size": 29},
    "layer": {"hidden": "3x4", "norm": "layer", "skip": True, "activation": "sine", "bias_scale": 0.1},
    "blank": {"data": "blank", "norm": "batch", "skip": True, "dropout": 0.2},
    "diverged": {"skip": True, "norm": "batch", "activation": "elu", "lr": 1000, "loss": "squared-error"},
}


@pytest.mark.parametrize("section", ["network", "signals", "step", "surface"])
@pytest.mark.parametrize("race", RACES.values(), ids=RACES)
def test_every_section_shows_normalised_skipping_and_thinned_layers(race, section):
    run, board = mlpviz.train("moons", points=40, epochs=2, **race), InsideBoard()
    view = View(sharp=True, options={"section": section, "phase": 3})
    assert board.scene(run)["shapes"][0]["extras"]["norm"] == race["norm"]
    for part in (board.frame(run, view), board.details(run, view)):
        assert part["section"] == section and wire.part(part)


def test_a_hundred_layers_are_charted_by_a_few_from_the_first_to_the_last():
    run = mlpviz.train("moons", points=40, hidden="100x3", skip=True, epochs=1)
    side = InsideBoard().details(run, View(options={"section": "signals"}))["sides"][0]
    names = [line["meta"] for line in side["overTime"]["trace"]["data"]]
    assert len(names) == MOST_LINES and (names[0], names[-1]) == ("1", "100")


def test_the_diagram_is_told_of_skips_only_between_layers_of_one_width():
    run = mlpviz.train("moons", points=40, hidden="4,4,3,3", skip=True, epochs=1)
    assert InsideBoard().scene(run)["shapes"][0]["extras"]["skips"] == [2, 4]


def test_a_deep_networks_errors_are_on_a_log_axis_until_the_viewer_says_otherwise():
    run = mlpviz.train("moons", points=40, hidden="30x3", epochs=1)
    for options, log in (({}, True), ({"sizes": False}, False)):
        assert InsideBoard().frame(run, View(options={"section": "signals"} | options))["axes"]["deltas"]["log"] is log


def test_the_log_axis_reaches_errors_that_have_vanished():
    run = mlpviz.train("moons", points=40, hidden="30x3", activation="sigmoid", init="glorot", epochs=1)
    frame = InsideBoard().frame(run, View(options={"section": "signals"}))
    assert 10 ** frame["axes"]["deltas"]["low"] < frame["sides"][0]["deltas"]["spreads"][0] < 1e-15


@pytest.mark.parametrize("column", [-1, 0, 2, 4])
def test_the_large_picture_is_the_chosen_units_tile_drawn_finer_even_while_playing(column):
    run = mlpviz.train("moons", points=40, epochs=2, **RACES["layer"] | {"activation": "tanh"})
    frame = InsideBoard().frame(run, View(options={"largeColumn": column, "largeUnit": 1}))
    side, large, (across, down) = (
        frame["tile"],
        frame["large"]["picture"].pixels,
        (column, 1) if column >= 0 else (5, 0),
    )
    tile = frame["atlas"].pixels[down * side :, across * side :][:side, :side]
    assert (frame["large"]["column"], len(large)) == (column, 4 * side)
    assert np.abs(large.reshape(side, 4, side, 4, 3).mean(axis=(1, 3)) - tile).mean() < 1.5
