from dataclasses import replace
from math import inf, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sweep import run_sweep
from mlpviz.analysis.results import results, train
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.sweep import Evidence, Point, plan, summary
from mlpviz.sweep import sliced as sliced_module
from mlpviz.sweep.bundles import MOST_LANES, Outcome, outcomes, train_bundle
from mlpviz.sweep.plan import DEFAULT_TEXTS
from mlpviz.sweep.sliced import SPARSE_EPOCHS, SlicedSweep

SMALL = Experiment("moons", points=80, hidden=((6,),), epochs=12, target=0.8)
FAST, SLOW, MISSED = (Outcome("learning", *row) for row in [(5, 0, 0, 1, 1), (9, 0, 0, 1, 0.9), (None, 1, 1, 0, 0.5)])
DIVERGED = Outcome("diverged", 2)


def untimed(evidence, tuning=False):
    return [record | {"seconds": 0} for record in evidence.records(tuning)]


def test_the_race_behind_a_point_repeats_its_runs():
    sweep = plan(SMALL.updated({"activation": "tanh,relu", "lr": "0.03,0.3", "hidden": "6/4,4"}), seeds=3)
    points = run_sweep(sweep).points()
    assert len(points) == 8
    for point in points:
        raced = results(train(sweep.race(point.lane)))
        assert [lane["seed"] for lane in raced] == [0, 1, 2]
        for lane, outcome in zip(raced, point.outcomes, strict=True):
            assert (lane["status"], lane["epochs_to_target"]) == (outcome.status, outcome.epochs_to_target)
            assert lane["test_loss"] == pytest.approx(outcome.test_loss, rel=1e-6)


def test_scales_near_the_glorot_range_beat_both_extremes():
    sweep = plan(Experiment(init=("glorot",), init_scale=(1 / 64, 1, 64), epochs=100), seeds=3)
    small, glorot, large = run_sweep(sweep).points()
    assert glorot.accuracy.low > max(small.accuracy.high, large.accuracy.high)
    assert summary.verdict(sweep, [small, glorot, large]).startswith("Soonest by median: 1× range (95% at epoch")


def test_diverged_runs_keep_their_rows_and_are_counted():
    sweep = plan(SMALL.updated({"activation": "linear", "loss": "squared-error", "lr": "1e-6,100"}), seeds=2)
    evidence = run_sweep(sweep)
    crawling, exploding = evidence.points()
    assert (crawling.diverged, exploding.diverged, exploding.reached) == (0, 2, 0)
    assert [(row["status"], row["test_loss"]) for row in evidence.records()[2:]] == [("diverged", None)] * 2
    assert "2 diverged" in summary.verdict(sweep, evidence.points())
    assert summary.verdict(sweep, evidence.points()).startswith("Best by median")  # no arm has a time


@pytest.mark.parametrize(
    ("outcomes", "epochs", "accuracy"),
    [
        ((FAST, SLOW, MISSED), (5, 9, inf), (0.5, 0.9, 1)),
        ((FAST, MISSED, MISSED), (5, inf, inf), (0.5, 0.5, 1)),
        ((FAST, DIVERGED, DIVERGED), (5, inf, inf), (-inf, -inf, 1)),
    ],
)
def test_failed_runs_rank_last_in_the_median(outcomes, epochs, accuracy):
    point = Point(0, SMALL.lanes[0], outcomes)
    assert (point.epochs, point.accuracy) == (epochs, accuracy)
    assert point.reached + point.missed + point.diverged == 3


@given(st.integers(1, 9), st.integers(1, 3), st.integers(1, 9), st.booleans(), st.randoms())
def test_every_run_is_done_once_wherever_the_sweep_is_interrupted(scales, depths, seeds, tune, random):
    experiment = replace(
        SMALL, init_scale=tuple(range(1, scales + 1)), hidden=tuple((4,) * depth for depth in range(depths))
    )
    sweep = plan(experiment, seeds, tune)
    evidence, seen = Evidence(sweep), []
    while bundles := evidence.pending():
        for bundle in random.sample(bundles, random.randint(1, len(bundles))):
            assert len(bundle.lanes) <= MOST_LANES
            assert len({lane.hidden for lane in bundle.lanes}) == 1
            seen += [(bundle.validation, lane) for lane in bundle.lanes]
            evidence.add(
                bundle, [[FAST, MISSED, DIVERGED][hash(lane.lr * lane.init_scale) % 3] for lane in bundle.lanes]
            )
    assert len(seen) == len(set(seen)) == sweep.runs
    assert evidence.complete
    assert len(evidence.records()) == scales * depths * seeds


def test_each_arm_gets_the_rate_that_did_best_on_validation_rows():
    sweep = plan(SMALL.updated({"activation": "tanh,sigmoid", "lr": "0.0001,0.1,2", "target": "1"}), 3, tune=True)
    evidence = run_sweep(sweep)
    assert (len(evidence.records()), len(evidence.records(tuning=True))) == (6, 18)
    for point in evidence.points():
        ranks = {}
        for rate in sweep.rates:
            lanes = results(train(replace(sweep.race(point.lane), lr=(rate,), validation=0.2)))
            epochs = [inf if lane["epochs_to_target"] is None else lane["epochs_to_target"] for lane in lanes]
            accuracy, loss = (np.median([lane[name] for lane in lanes]) for name in ("test_accuracy", "test_loss"))
            ranks[rate] = np.median(epochs), -accuracy, loss
        assert point.lane.lr == min(ranks, key=ranks.get) != 0.0001


def test_tuning_never_looks_at_the_test_rows():
    data = SMALL.dataset()
    honest, flipped = (
        run_sweep(plan(replace(SMALL, data="table", table=table), seeds=2, tune=True))
        for table in (data, replace(data, test_y=1 - data.test_y))
    )
    assert untimed(honest, tuning=True) == untimed(flipped, tuning=True)
    assert "validation_accuracy" in honest.records(tuning=True)[0]
    for a, b in zip(honest.records(), flipped.records(), strict=True):
        assert a["lr"] == b["lr"]
        assert a["test_accuracy"] + b["test_accuracy"] == pytest.approx(1)


def test_regression_is_scored_by_r2():
    sweep = plan(Experiment("hills", points=60, epochs=3, lr=(0.01, 0.1)), seeds=1)
    assert sweep.measure == "test R²"
    assert {"train_r2", "test_r2"} < set(run_sweep(sweep).records()[0])


def test_landmarks_are_the_rules_as_multiples_of_the_swept_one():
    marks = plan(Experiment().updated(DEFAULT_TEXTS)).landmarks
    he = (sqrt(18 / 2) * sqrt(32 / 16) * sqrt(19 / 16)) ** (1 / 3)  # layers 2-16, 16-16 and 16-3
    assert marks == pytest.approx({"classic": he / sqrt(6), "Glorot": 1, "He": he, "4 × Glorot": 4})


def test_landmarks_are_not_drawn_where_arms_disagree():
    mixed = Experiment(activation=("tanh", "sigmoid"), init_scale=(1, 2))
    assert plan(mixed).landmarks == pytest.approx({"Glorot for tanh": 1, "Glorot for sigmoid": 0.25})
    assert plan(replace(mixed, init=("zeros",))).landmarks == {}


@pytest.mark.parametrize(
    ("texts", "seeds", "message"),
    [
        ({"epochs": "none"}, 5, "number of epochs"),
        ({}, 0, "from 1 to"),
        ({"seed": "1,2"}, 3, "not both"),
        ({"seed": "999999999"}, 2, "seed cannot be"),
        ({"lr": "0.1,1", "init_scale": "1,2", "hidden": "2/3"}, 5, "up to two"),
        ({"data": "blank"}, 5, "no points"),
    ],
)
def test_an_impossible_sweep_is_refused(texts, seeds, message):
    with pytest.raises(InputError, match=message):
        plan(SMALL.updated(texts), seeds)


def test_a_sweep_may_have_more_runs_than_an_experiment_has_lanes():
    sweep = plan(replace(SMALL, lr=(0.1, 0.2), epochs=1), seeds=600)
    bundles = Evidence(sweep).pending()
    assert sum(len(bundle.lanes) for bundle in bundles) == 1200
    assert len(train_bundle(sweep.experiment, bundles[-1])[1]) == len(bundles[-1].lanes)


@pytest.mark.parametrize("tune", [False, True])
def test_slices_show_points_at_once_and_end_as_the_whole_does(tune):
    sweep = plan(SMALL.updated({"init_scale": "0.1,1", "epochs": "4"}), seeds=2, tune=tune)
    sliced = SlicedSweep(sweep)
    sliced.advance(0)
    assert [point.provisional for point in sliced.points()] == [True, True]
    assert summary.table(sweep, sliced.points()) == []
    progress = [sliced.progress]
    while not sliced.evidence.complete:
        sliced.advance(0)
        progress.append(sliced.progress)
    assert progress == sorted(progress)
    assert progress[-1] == 1
    assert untimed(sliced.evidence) == untimed(run_sweep(sweep))
    assert not any(point.provisional for point in sliced.points())


def test_without_statuses_it_measures_less_and_finds_the_same_scores_and_epochs(monkeypatch):
    """One stack never meets the target, and another only after the first look."""
    sweep = plan(Experiment("circles", classes=2, points=80, hidden="0/3/16", lr=0.1, epochs=150), seeds=2)
    found, measured = [], {}
    monkeypatch.setattr(
        sliced_module, "outcomes", lambda run: measured.update({run.experiment.lanes[0].hidden: run}) or outcomes(run)
    )
    for statuses in (True, False):
        sliced = SlicedSweep(sweep, statuses)
        sliced.advance(inf)
        found.append([record | {"status": ""} for record in untimed(sliced.evidence)])
    never, late, _ = (point.epochs.high for point in sliced.points())
    assert SPARSE_EPOCHS < late < never == inf
    assert found[0] == found[1]
    assert len(measured[()].history) == 151 and measured[16,].history.epochs[-2:].tolist() == [96, 128]


def test_without_statuses_it_still_sees_a_divergence_that_passes_between_two_measurements():
    burst = {"lr": 0.3, "lr_changes": "34:100,36:0.01", "activation": "relu", "hidden": "16,16"}
    sweep, found = plan(Experiment("circles", classes=2, points=80, epochs=40, **burst), seeds=4), []
    for statuses in (True, False):
        sliced = SlicedSweep(sweep, statuses)
        sliced.advance(inf)
        found.append([(record["status"] == "diverged", record["test_accuracy"]) for record in untimed(sliced.evidence)])
    assert found[0] == found[1] and (True, None) in found[0]


@pytest.mark.parametrize(
    ("texts", "seeds", "message"),
    [
        ({"lr": "0.1,0.2,0.3"}, 1000, "3,000 runs"),
        ({"epochs": "1000000"}, 5, "minutes of computing"),
        ({"hidden": "2000,2000", "epochs": "1"}, 1, "weights in all"),
    ],
)
def test_the_page_refuses_what_would_hog_the_server(texts, seeds, message):
    with pytest.raises(InputError, match=message):
        SlicedSweep(plan(SMALL.updated(texts), seeds))
