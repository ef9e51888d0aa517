import struct
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.data.dataset import Axis, Dataset
from mlpviz.experiment.experiment import Experiment
from mlpviz.stage import wire
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside import surface
from mlpviz.stage.boards.inside.anatomy import NO_ROWS, window
from mlpviz.stage.boards.inside.network import NetworkBoard
from mlpviz.stage.boards.inside.sections import InsideBoard
from mlpviz.stage.boards.inside.signals import SignalsBoard, histogram
from mlpviz.stage.boards.inside.step import StepBoard
from mlpviz.stage.boards.inside.surface import SurfaceBoard
from mlpviz.training.run import Run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BOARDS = (NetworkBoard, SignalsBoard, StepBoard, SurfaceBoard)
RACES = {
    "spiral": {"activation": "tanh,sigmoid", "hidden": "20,3", "points": "60"},
    "shallow and deep": {"hidden": "0/10x2", "features": "squares", "points": "60"},
    "regression": {"data": "hills", "hidden": "1", "activation": "relu", "points": "60"},
    "zeros": {"init": "zeros", "hidden": "3", "points": "60"},
    "digits": {"data": "digits", "hidden": "0/18,4", "batch_size": "500"},
    "huge weights": {"hidden": "10x4", "activation": "relu", "init_scale": "1000", "lr": "1e-7", "points": "60"},
}


def one_column_table(name):
    x = np.linspace(-1, 1, 40, dtype=np.float32)[:, None]
    y = (x[:, 0] > 0).astype(int)
    return Dataset("table.csv", x[::2], y[::2], x[1::2], y[1::2], ("no", "yes"), (name,), (Axis(name, 0),))


def trained(epochs, table=None, **texts):
    run = Run(Experiment("table" if table else "spiral", table=table).updated(texts))
    run.seek(epochs)
    return run


@cache
def race(name):
    if name == "table":
        return trained(2, one_column_table("<b>size</b>"), hidden="3")
    return trained(0 if name == "huge weights" else 2, **RACES[name])


def finished_details(board, run, view):
    while (details := board.details(run, view)).get("pending"):
        pass
    return details


@pytest.mark.parametrize("name", [*RACES, "table"])
@pytest.mark.parametrize("kind", BOARDS)
def test_every_board_shows_every_kind_of_lane_and_leaves_the_run_alone(kind, name):
    run, board = race(name), kind()
    before = run.checkpoint()
    for lane in range(len(run.experiment.lanes)):
        view = View(lane, dark=bool(lane))
        frame = board.frame(run, view)
        assert frame["lane"] == lane and not frame.get("trouble")
        assert struct.unpack_from("<I", wire.part([board.scene(run), frame, finished_details(board, run, view)]))[0]
    assert run.epoch == before.epoch
    for now, then in zip(run.checkpoint().arrays, before.arrays, strict=True):
        np.testing.assert_array_equal(now, then)


NUMBERED = ("page", "sample", "phase", "layer", "unit", "source", "rival", "curveLayer", "across", "up")


@given(
    st.sampled_from([*RACES, "table"]),
    st.dictionaries(st.sampled_from(NUMBERED), st.integers(-2, 70) | st.sampled_from([True, "x", 0.5, 10**6])),
)
def test_options_left_over_from_another_lane_still_give_a_picture(name, options):
    run, view = race(name), View(options=options | {"sizes": True, "trace": "deltas"})
    for kind in BOARDS[:3]:
        assert not kind().frame(run, view).get("trouble")
    assert SignalsBoard().details(run, view)["sides"]
    cards = StepBoard().details(run, replace(view, sharp=True))["cards"]
    assert cards and "nan" not in str(cards).lower()


def test_the_page_opens_on_the_linked_section_until_the_viewer_picks_another():
    run = race("zeros")
    assert InsideBoard("step").frame(run, View())["section"] == "step"
    assert InsideBoard("step").details(run, View(options={"section": "signals"}))["section"] == "signals"
    assert InsideBoard("race").frame(run, View(options={"section": "gone"}))["section"] == "network"


def test_a_diverged_lane_says_so_beside_a_healthy_one():
    run = trained(3, lr="0.01,1000", loss="squared-error", activation="linear")
    for payload in (NetworkBoard().frame, StepBoard().frame, SurfaceBoard().details):
        assert "diverged" in payload(run, View(1, options={"cut": "path"}))["trouble"]
    healthy, lost = SignalsBoard().frame(run, View(0))["sides"]
    assert "diverged" in lost["trouble"] and healthy["deltas"]["counts"].any()
    assert len(SignalsBoard().details(run, View(1))["sides"]) == 2
    assert not StepBoard().details(run, View(1, sharp=True))["cards"]


def test_with_no_rows_only_the_network_has_something_to_show():
    run, view = trained(1, data="blank"), View()
    assert NetworkBoard().frame(run, view)["rows"] == 0
    assert not len(NetworkBoard().details(run, view)["points"]["y"])
    assert StepBoard().frame(run, view)["trouble"] == SurfaceBoard().details(run, view)["trouble"] == NO_ROWS
    assert SignalsBoard().frame(run, view)["sides"][0]["trouble"] == NO_ROWS
    assert SignalsBoard().details(run, view)["sides"][0]["rows"] == 0


def test_the_diagram_gets_the_real_weights_of_the_page_asked_for():
    run = race("spiral")
    frame = NetworkBoard().frame(run, View(1, options={"page": 1}))
    weights, biases = run.weights(1)[1]
    assert frame["columns"][1] == {"first": 4, "count": 16}
    np.testing.assert_array_equal(frame["weights"][1], np.vstack([weights[4:], biases]))


@given(st.integers(1, 100), st.integers(1, 20), st.data())
def test_a_window_is_full_and_holds_its_unit(size, most, data):
    unit = data.draw(st.integers(0, size - 1))
    units = window(size, most, unit)
    assert unit in units and len(units) == min(size, most) and units.stop <= size


@given(st.lists(st.floats(width=32, allow_nan=False)))
def test_a_histogram_loses_no_value(values):
    assert histogram(np.array(values, np.float32), -1, 1).sum() == len(values)


def test_a_surface_made_in_small_pieces_is_the_same_surface(monkeypatch):
    run, view = (
        race("regression"),
        View(options={"cut": "path", "equal": "rows", "ownStart": True, "startX": 10, "startY": 90}),
    )
    whole = finished_details(SurfaceBoard(), run, view)
    monkeypatch.setattr(surface, "WORK_SECONDS", -1)
    board = SurfaceBoard()
    assert board.details(run, view)["pending"]
    assert finished_details(board, run, view) == whole
    assert whole["start"] == [10, 90]
    assert {result["rowsRead"] for result in whole["results"]} == {2 * len(run.train_sample())}


def test_a_columns_name_cannot_put_tags_in_a_chart():
    details = finished_details(SurfaceBoard(), race("table"), View(options={"cut": "weights"}))
    titles = [details["map"]["layout"][axis]["title"]["text"] for axis in ("xaxis", "yaxis")]
    assert titles == ["Weight from &lt;b>size&lt;/b>", "Bias"]
