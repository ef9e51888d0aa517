import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.presets import PRESETS, opening_race, with_preset
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.stage import wire
from mlpviz.stage.board import View
from mlpviz.stage.boards.curves import curves_figure
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.boards.histograms import BINS, weight_histograms
from mlpviz.stage.boards.plane import Plane
from mlpviz.stage.playback import Batch, scene
from mlpviz.stage.requests import SPEEDS, Drawing, Request, parse
from mlpviz.training.run import Run


def read_part(part):
    return json.loads(part[8 : 8 + struct.unpack_from("<I", part)[0]])


def answer(run, **fields):
    """Asks until there are frames, as the browser does."""
    while not (batch := Batch(run, board_for(run), Request(**fields)).make()).frames:
        assert "catchingUp" in batch.header
    wire.part(batch.header)
    return batch


@given(st.lists(st.tuples(st.sampled_from(list(SPEEDS)), st.floats(0, 5), st.booleans()), max_size=4))
def test_how_a_race_is_played_does_not_change_it(moves):
    experiment = Experiment(points=40, hidden=((3,),), batch_size=(4, 0), epochs=6)
    played, straight = Run(experiment), Run(experiment)
    for speed, epoch, seek in moves:
        answer(played, speed=speed, epoch=epoch, seek=seek, count=3)
    assert answer(played, epoch=6.0).frames == answer(straight, epoch=6.0).frames
    assert np.array_equal(played.weights(1)[0][0], straight.weights(1)[0][0])


def test_frames_move_forward_and_end_at_the_stop_epoch():
    run, epochs = Run(Experiment(epochs=2)), [0.0]
    while epochs[-1] < 2:
        epochs += [read_part(frame)["epoch"] for frame in answer(run, seek=False, count=60, epoch=epochs[-1]).frames]
    assert epochs == sorted(set(epochs)) and epochs[-1] == 2 and len(epochs) >= 5


def test_a_step_is_one_update():
    run = Run(Experiment(batch_size=(10, 100)))
    assert read_part(answer(run, epoch=1.0, step=1).frames[0])["updates"] == [24, 3]
    assert read_part(answer(run, epoch=1.0, step=1, lane=1).frames[0])["updates"][1] == 4
    assert read_part(answer(run, epoch=1.0, step=-1).frames[0])["updates"] == [22, 2]


def test_viewers_of_one_run_share_its_frames():
    run = Run(Experiment(seed=(4321,), points=20))
    first, second = (answer(run, seek=False, count=1).frames[0] for _ in range(2))
    assert first is second


@pytest.mark.parametrize("data", ["spiral", "hills", "blank", "digits"])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_can_be_shown_on_every_kind_of_data(data, preset):
    run = Run(with_preset(recipe(data), preset))
    assert len(read_part(wire.part(scene(run, board_for(run))))["lanes"]) == len(run.experiment.lanes) > 1
    assert answer(run, epoch=0.5).header["details"]["verdict"]


@pytest.mark.parametrize("data", ["moons", "digits"])
def test_a_diverged_lane_is_shown_as_such(data):
    run = Run(recipe(data).updated({"activation": "relu", "lr": "0.01,1000", "hidden": "8,8", "loss": "squared-error"}))
    assert answer(run, epoch=2.0, lane=1).header["details"]["status"][1] == "diverged"


def test_a_map_pixel_shows_the_prediction_for_the_point_drawn_on_it():
    run = Run(Experiment(data="moons", features=("squares",)))
    plane = Plane(run.feed)
    rows = run.feed.test(0)
    across, down = (plane.place(rows) * 200).astype(int).T
    assert np.allclose(plane.grid(200, run.feed)[200 * down + across, :2], rows.x[:, :2], atol=0.02)


def test_histograms_count_the_weights():
    run = Run(opening_race("spiral"))
    start = weight_histograms(run)
    run.seek(20)
    shown, weights = weight_histograms(run), run.weights(1)[1][0]
    reach = np.abs(weights).max()
    counts, _ = np.histogram(weights, BINS, (-reach / 0.998, reach / 0.998))
    assert shown["reach"][1, 1] == reach
    assert np.array_equal(shown["heights"][1, 1], np.ceil(255 * counts / counts.max()))
    assert np.array_equal(weight_histograms(run, at_start=True)["heights"], start["heights"])


def test_curves_show_nothing_that_this_viewer_has_not_reached():
    run = Run(Experiment())
    run.seek(50)
    run.seek(10)
    assert curves_figure(run, View(head=20))["data"][0]["x"][-1] == 20


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["axis", "log", "across", "up"]), inner)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(list(Request.model_fields)), JSON, max_size=2))
def test_any_message_is_refused_clearly_or_answered(message):
    run = Run(Experiment(points=20, hidden=((2,),), epochs=3))
    try:
        request = parse(Request, message)
    except InputError as error:
        assert any(name in str(error) for name in message)
    else:
        assert Batch(run, board_for(run), request).make().epoch <= 3


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (Request, {"count": 10**6}),
        (Request, {"epoch": float("nan")}),
        (Request, {"speed": "warp"}),
        (Request, {"actions": [{"number": 1, "kind": "paint", "x": 1e30}]}),
        (Drawing, {"strokes": [[[0, 0]]] * 101}),
        (Drawing, "text"),
    ],
)
def test_messages_past_their_bounds_are_refused(kind, message):
    with pytest.raises(InputError, match="refused"):
        parse(kind, message)


def test_a_spreadsheet_runs_no_formula_and_keeps_negative_numbers():
    assert csv_bytes([{"=a": " =1+1", "b": -2.5, "c": float("nan")}]) == b"'=a,b,c\r\n' =1+1,-2.5,\r\n"


@pytest.mark.filterwarnings("error")
def test_an_infinite_regression_loss_is_scored_without_a_warning():
    run = Run(Experiment(data="hills", hidden=((),)))
    run.stacks[0].network.parameters[:] = 1e30
    assert np.isnan(run.score(run.test_sample())).all()
