from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mlpviz.analysis.results import results, train
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.training import budget, checkpoints
from mlpviz.training.history import next_mark
from mlpviz.training.run import Run

SMALL = Experiment(points=60, hidden=((4,),))
BUSY = SMALL.updated(
    {"optimizer": "sgd,adam", "batch_size": "7,full", "seed": "0,1", "decay": "inverse", "arrival": "3"}
    | {"lr_changes": "2.3:0.5", "edits": "1:0:0:1,4:0:0:-1"}
)


def at(experiment, epoch):
    run = Run(experiment)
    run.seek(epoch)
    return run


def assert_same_moment(one, other):
    for lane in range(len(one.experiment.lanes)):
        np.testing.assert_array_equal(one.network(lane).parameters, other.network(lane).parameters)
    np.testing.assert_array_equal(one.history.values[:, :-1], other.history.values[:, :-1])  # all but the seconds


@pytest.mark.parametrize(
    "settings",
    [
        {"activation": "tanh,relu,sigmoid", "init_scale": "0.1,3", "lr": "0.03,0.3"},
        {"hidden": "0/4/3,3", "batch_size": "1,full", "seed": "0,1"},
        {"optimizer": "momentum,adam", "loss": "cross-entropy,squared-error", "init": "he,classic", "l1": "0.001"},
    ],
)
def test_a_lane_learns_the_same_alone_as_in_a_race(settings):
    race = at(SMALL.updated(settings), 3)
    for number, lane in enumerate(race.experiment.lanes):
        alone = at(race.experiment.alone(lane), 3)
        np.testing.assert_allclose(race.network(number).parameters, alone.network(0).parameters, atol=1e-5)
        np.testing.assert_allclose(race.history.values[:, :6, number], alone.history.values[:, :6, 0], atol=1e-5)


@given(st.lists(st.floats(0, 7), max_size=6), st.floats(0, 7))
@example([0.9999999], 3)
def test_a_moment_is_the_same_however_it_was_reached(detour, end):
    run = Run(BUSY)
    for epoch in detour:
        run.seek(epoch)
        run.checkpoints.remember(run.checkpoint())
    run.seek(end)
    assert_same_moment(run, at(BUSY, end))


def test_a_seek_that_runs_out_of_time_stops_short_and_goes_on_later():
    run, stops = Run(BUSY), 0
    while not run.seek(5, deadline=0):
        stops += 1
    assert stops >= 5
    assert_same_moment(run, at(BUSY, 5))


def test_stepping_makes_one_update_at_a_time_across_epochs_and_back():
    run, counts = Run(replace(SMALL, batch_size=7)), []
    for direction in [1] * 16 + [-1] * 17:
        run.seek(run.after_updates(direction))
        counts.append(run.stacks[0].trainer.updates)
    assert counts == [*range(1, 17), *range(15, -1, -1), 0]


def test_a_diverged_lane_stops_and_leaves_the_others_unchanged():
    calm = SMALL.updated({"data": "hills", "activation": "linear", "lr": "0.01"})
    with np.errstate(all="raise"):
        race = at(replace(calm, lr=(0.01, 100)), 5)
    np.testing.assert_allclose(race.network(0).parameters, at(calm, 5).network(0).parameters, atol=1e-6)
    assert [(each["status"], each["train_loss"] is None) for each in results(race)][1] == ("diverged", True)
    with pytest.raises(InputError, match="diverged"):
        race.predict([[0, 0]], lane=1)
    race.seek(0)
    assert results(race)[1]["status"] == "learning"
    assert np.isfinite(race.predict([[0, 0]], lane=1)).all()


def test_a_rate_change_acts_from_its_epoch_on():
    assert_same_moment(at(replace(SMALL, lr_changes=((0, 0.5),)), 3), at(replace(SMALL, lr=0.05), 3))
    frozen = at(replace(SMALL, lr_changes=((2, 1e-10),)), 5)
    np.testing.assert_allclose(frozen.network(0).parameters, at(SMALL, 2).network(0).parameters, atol=1e-8)


def test_painted_points_join_at_their_epoch_and_the_eraser_takes_only_earlier_ones():
    feed = Run(SMALL.updated({"data": "blank", "edits": "1:0:0:0,1:1:1:1,2:0.1:0:-1,2:0:0:2"})).feed
    assert [feed.train(epoch).y.tolist() for epoch in (2, 0, 1)] == [[1, 2], [], [0, 1]]


def test_arriving_rows_grow_to_the_whole_set():
    feed = Run(replace(SMALL, arrival=3)).feed
    assert [len(feed.train(epoch)) for epoch in range(4)] == [15, 30, 45, 45]


def test_validation_rows_come_out_of_the_training_rows():
    run = Run(replace(SMALL, validation=0.2))
    assert len(run.feed.train(0)) == 36
    np.testing.assert_array_equal(run.feed.test(0).x[:, :2], run.dataset.train_x[36:])


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({"lr_changes": "2.3:0.5,3.5:4"}, 3),
        ({"lr_changes": "none"}, 2),
        ({"edits": "1:0:0:1,4:0:0:-1,5:1:1:2"}, 4),
        ({"edits": "0:1:1:0"}, 0),
        ({"epochs": "9", "target": "0.5"}, 6),
        ({"columns": "optimizer"}, 0),
        ({"lr": "0.2"}, 0),
    ],
)
def test_a_run_that_inherits_equals_a_fresh_one(change, reused):
    earlier, heir = at(BUSY, 6.5), Run(BUSY.updated(change))
    heir.inherit(earlier)
    assert heir.recorder.history.epochs[-1] == reused
    for epoch in (8, 3.2):
        heir.seek(epoch)
        assert_same_moment(heir, at(heir.experiment, epoch))
    assert_same_moment(earlier, at(BUSY, 6.5))


def test_checkpoints_thin_out_evenly_within_their_budget(monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST", 10)
    run = at(SMALL, 200)
    epochs = [each.epoch for each in run.checkpoints.spaced]
    assert 6 <= len(epochs) <= 12 and len(set(np.diff(epochs))) == 1
    assert epochs[0] == 0 and 200 - epochs[-1] < epochs[1]
    run.seek(77)
    assert_same_moment(run, at(SMALL, 77))


def test_measurements_grow_with_the_logarithm_of_the_epochs():
    marks = [0]
    while marks[-1] < 1_000_000:
        marks.append(next_mark(marks[-1], 1))
    assert marks[:1000] == list(range(1000)) and len(marks) < 6500


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seed": ",".join(map(str, range(13)))}, "13 lanes"),
        ({"hidden": "2000,2000"}, "weights in all"),
        ({"hidden": "1000,1000", "points": "5000", "batch_size": "full"}, "One update"),
        ({"hidden": "4096", "seed": ",".join(map(str, range(12)))}, "narrower"),
        ({"data": "digits", "features": "squares"}, "two numeric inputs"),
        ({"edits": "0:0:0:3"}, "each painted class"),
    ],
)
def test_a_run_that_is_too_large_or_does_not_fit_its_data_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Run(SMALL.updated(settings), budget.PAGE)


@pytest.mark.parametrize("epoch", [-1, np.nan, np.inf])
def test_there_is_no_going_to_an_impossible_epoch(epoch):
    with pytest.raises(InputError, match="Cannot go"):
        Run(SMALL).seek(epoch)


def test_train_takes_python_values_and_its_results_agree_with_its_predictions():
    run = train("moons", hidden=[], activation=("tanh", "relu"), seed=range(2), epochs=3)
    records = results(run)
    assert [(each["hidden"], each["epochs"], each["rows"]) for each in records] == [([], 3, 300)] * 4
    answers = np.array(run.dataset.classes)[run.dataset.test_y]
    assert records[3]["test_accuracy"] == (run.predict(run.dataset.test_x, lane=3) == answers).mean()


@pytest.mark.parametrize("rows", [[1, 2], [[1, 2, 3]], [["a", "b"]], [[1, 2], [3]], {"x": [1]}])
def test_rows_of_the_wrong_kind_get_a_message(rows):
    with pytest.raises(InputError, match="rows of 2 numbers"):
        Run(SMALL).predict(rows)


def test_predicted_values_keep_their_detail_far_from_zero():
    data = Experiment("hills").dataset()
    stamps = replace(data, preprocessing={"target_mean": 1.7e9, "target_scale": 10.0})
    run = train("hills", epochs=5)
    standardised = run.predict(data.test_x)
    run.dataset = stamps
    np.testing.assert_allclose(run.predict(data.test_x) - 1.7e9, 10 * standardised, atol=1e-5)


def test_marks_with_no_update_between_them_hold_what_a_measurement_would_give():
    run = Run(Experiment("digits", hidden=4, batch_size=800, arrival=3))
    for moment in np.arange(1, 17) / 4:
        run.seek(moment)
        assert run.history["train_loss"][-1] == run.score(run.train_sample).loss
