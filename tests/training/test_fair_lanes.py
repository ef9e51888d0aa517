"""Every setting that lanes can differ in is tried here, so a new entry is tested as soon as it is made."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.analysis.results import results, train
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.data.dataset import Dataset
from mlpviz.data.toys import TOYS, make_toy
from mlpviz.errors import InputError
from mlpviz.experiment.editing import groundwork
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.training import budget
from mlpviz.training.feed import Feed
from mlpviz.training.run import Run

SMALL = Experiment("moons", points=40, hidden=(3, 3), epochs=3)


def assert_as_if_alone(race):
    for number, lane in enumerate(race.experiment.lanes):
        alone = train(Experiment().updated(race.experiment.alone(lane).texts()))
        np.testing.assert_allclose(race.network(number).parameters, alone.network(0).parameters, atol=1e-5)
        np.testing.assert_allclose(race.history.values[:, :6, number], alone.history.values[:, :6, 0], atol=1e-5)
        assert results(race)[number]["status"] == results(alone)[0]["status"]


@pytest.mark.parametrize("name", COMPARABLE)
def test_lanes_that_differ_in_a_setting_differ_in_their_results_and_each_trains_as_if_alone(name):
    setting = COMPARABLE[name]
    base = SMALL if setting.fits(SMALL) else SMALL.updated({"data": "digits", "batch_size": 500})
    race = train(base, **groundwork(base, name), **{name: setting.suggestions()[:3]})
    rows, lanes = json.loads(json.dumps(results(race))), race.experiment.lanes
    assert len({row["train_loss"] for row in rows}) > 1
    assert [setting.read([row[name]])[0] for row in rows] == [getattr(lane, name) for lane in lanes]
    assert len({race.experiment.label(lane) for lane in lanes}) == len(lanes)
    assert_as_if_alone(race)


def test_a_small_set_is_measured_at_the_same_moments_beside_a_large_one():
    assert_as_if_alone(train("moons", hidden=3, points="2000,40", batch_size=100, epochs=2))


def test_a_baseline_is_the_race_that_it_would_be_without_named_lanes():
    race = train(SMALL, lanes={"mine": {"lr": 0.3, "points": 200, "features": "sines"}, "baseline": {}})
    np.testing.assert_array_equal(race.network(1).parameters, train(SMALL).network(0).parameters)
    assert [(row["name"], row["lr"], row["rows"]) for row in results(race)] == [
        ("mine", 0.3, 200),
        ("baseline", 0.1, 40),
    ]
    assert race.predict([[0, 0]], lane=0).shape == race.predict([[0, 0]], lane=1).shape
    assert_as_if_alone(race)


def test_named_lanes_cross_with_lists_except_where_they_have_their_own_value():
    race = SMALL.updated({"lanes": "a|b:seed=7|c:l2=1", "seed": "0,1"})
    assert [*map(race.label, race.lanes)] == ["a, seed 0", "a, seed 1", "b", "c, seed 0", "c, seed 1"]


@given(st.sampled_from(list(TOYS)), st.lists(st.integers(20, 5000), min_size=3, max_size=3), st.floats(0.05, 0.9))
def test_a_smaller_set_is_part_of_a_larger_and_no_test_point_is_trained_on(toy, sizes, share):
    anchor, *counts = sizes
    small, large = (make_toy(toy, count, 0.05, 3, share, 1, anchor) for count in sorted(counts))
    for part in ("train_x", "train_y", "test_x", "test_y"):
        np.testing.assert_array_equal(getattr(small, part), getattr(large, part)[: len(getattr(small, part))])
    assert [small.rows, large.rows] == (sorted(counts) if toy != "blank" else [0, 0])
    assert not {*map(bytes, large.train_x)} & {*map(bytes, large.test_x)}
    own, nested = make_toy(toy, anchor, 0.05, 3, share, 1), make_toy(toy, anchor, 0.05, 3, share, 1, anchor)
    assert own.fingerprint == nested.fingerprint


@pytest.mark.parametrize("data", ["spiral", "hills", "digits"])
def test_more_label_noise_only_adds_wrong_labels_and_the_rows_measured_on_stay_true(data):
    run = Run(Experiment(data, hidden=2, points=2000, label_noise="0,0.1,0.3", validation=0.1))
    true, some, more = (run.train_rows(lane) for lane in range(3))
    wrong = some.y != true.y
    assert (wrong.mean(), (more.y != true.y).mean()) == pytest.approx((0.1, 0.3), abs=0.03)
    np.testing.assert_array_equal(more.y[wrong], some.y[wrong])
    np.testing.assert_array_equal(more.targets, run.dataset.targets(more.y))
    np.testing.assert_array_equal(run.test_rows(2).y, run.test_rows(0).y)


def test_an_input_that_is_off_changes_no_answer_but_its_points_stay_where_they_are():
    run = train(SMALL, inputs_off="none/1", edits="0:1:1:0,1:-1:0.5:-1")
    outputs = run.outputs(lambda feed: feed.encode(np.array([[-1, 0.5], [2, 0.5]], np.float32)))
    assert (outputs[1, 0] == outputs[1, 1]).all() and (outputs[0, 0] != outputs[0, 1]).all()
    assert not run.train_rows(1).x[:, 0].any()
    np.testing.assert_array_equal(run.train_rows(1).true_x, run.train_rows(0).x)


def test_an_extra_input_has_one_number_whichever_others_are_there():
    run = Run(SMALL.updated({"features": "none/product/sines,product", "inputs_off": 5}))
    off = [[feed.input_names[column] for column in np.flatnonzero(~feed.train(0).x.any(axis=0))] for feed in run.feeds]
    assert off == [[], ["x₁x₂"], ["x₁x₂"]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"momentum": "0.5,0.9"}, "without optimizer momentum or nesterov"),
        ({"decay_epochs": "5,9"}, "without decay linear or inverse"),
        ({"data": "digits", "lanes": "a:noise=0.1|b"}, "noise does nothing on this data"),
        ({"skip": "no,yes", "hidden": "8/8,4,8"}, "without neighbouring hidden layers of one width"),
        ({"lanes": "a:dropout=0.5|b", "hidden": 0}, "dropout does nothing without a hidden layer"),
        ({"points": 20, "test_share": 0.9, "validation": 0.9}, "every training row"),
        ({"inputs_off": "none/8"}, "inputs 1 to 7"),
        ({"data": "digits", "inputs_off": "1"}, "Pixels cannot be switched off"),
    ],
)
def test_a_setting_that_could_not_act_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Run(SMALL.updated(settings))


@pytest.mark.parametrize(("name", "hidden"), [("skip", "5"), ("skip", "0"), ("norm", "0"), ("dropout", "0")])
def test_a_comparison_chosen_on_the_page_brings_the_layers_that_it_needs(name, hidden):
    base = SMALL.updated({"hidden": hidden})
    race = train(base, **groundwork(base, name), **{name: COMPARABLE[name].suggestions()[:2]})
    assert len({row["train_loss"] for row in results(race)}) == 2


def test_copies_of_a_table_count_against_the_limits_before_they_are_made():
    x, y = np.zeros((50_000, 100), np.float32), np.arange(50_000) % 2
    table = Dataset("wide", x, y, x[:9], y[:9], ("a", "b"), tuple(map(str, range(100))))
    with pytest.raises(InputError, match="own copy of the data"):
        budget.PAGE.check(Feed(Experiment(table=table, inputs_off="none/1/2/3/4/5/6/7/8/9/10/11")))


def test_an_activation_that_is_added_after_import_can_be_chosen(monkeypatch):
    monkeypatch.setitem(ACTIVATIONS, "late", ACTIVATIONS["relu"])
    first, second = results(train(SMALL, activation="late,relu"))
    assert (first["activation"], first["train_loss"]) == ("late", second["train_loss"])
