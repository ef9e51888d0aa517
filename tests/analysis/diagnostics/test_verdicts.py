from dataclasses import replace

import numpy as np
import pytest

from mlpviz.analysis.diagnostics import STATUS_HELP, lead, standings, verdict
from mlpviz.analysis.diagnostics.outliers import squashed_column
from mlpviz.analysis.results import train
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run

NOISY = {"points": 60, "noise": 0.3, "test_share": 0.5, "optimizer": "adam", "lr": 0.01}
CASES = {
    "learning": ("spiral", {"epochs": 3}, "has not reached 95% by epoch 3"),
    "converged": ("blobs", {"epochs": 15}, "reached 95% at epoch"),
    "stalled": ("spiral", {"activation": "sigmoid", "init_scale": 0.02, "epochs": 40}, "too small to carry"),
    "unstable": ("spiral", {"hidden": 0, "lr": 10, "epochs": 30}, "jumps up and down"),
    "saturated": ("spiral", {"init_scale": 20, "epochs": 5}, "of a layer saturated"),
    "overfitting": ("moons", NOISY | {"activation": "relu", "epochs": 150}, "It is overfitting"),
    "diverged": ("hills", {"activation": "linear", "lr": 10, "epochs": 3}, "Every lane has diverged"),
}


def said(run):
    return verdict(run, standings(run))


@pytest.mark.parametrize("status", STATUS_HELP)
def test_each_status_is_given_to_a_run_that_earns_it(status):
    data, settings, words = CASES[status]
    run = train(data, **settings)
    assert [lane.status for lane in standings(run)] == [status]
    assert words in said(run)


def test_the_verdict_names_the_first_lane_to_reach_the_target_and_forgets_it_on_rewinding():
    run = train("circles", hidden="0/16,16", epochs=60)
    flat, deep = standings(run)
    accuracy = run.history["test_accuracy"][:, 1]
    assert flat.reached is None and accuracy[int(deep.reached)] >= 0.95 > accuracy[: int(deep.reached)].max()
    assert said(run).startswith(f"Lane 2 (hidden 16-16) wins: 95% at epoch {deep.reached:g}.")
    run.seek(deep.reached)
    assert "leads: 95%" in said(run)  # lane 1 could still make it a tie
    run.seek(deep.reached - 1)
    assert "wins" not in said(run)


def test_no_time_is_given_between_measurements_that_the_next_would_take_back():
    run = train("blobs", seed="0,1", target=0.6, epochs=2)
    for moment in (0.5, 0.75):
        run.seek(moment)
        lanes = standings(run)
        assert [(lane.holds, lane.timed) for lane in lanes] == [(True, False)] * 2
        assert lead(run, lanes).kind == "leads"
        assert said(run).startswith(f"At epoch {moment}, lanes 1 (seed 0) and 2 (seed 1) meet 60%.")
    for moment in (1, 1.5):
        run.seek(moment)
        assert said(run).endswith("reached 60% at epoch 1.")


def test_a_lane_that_reached_the_target_first_and_collapsed_does_not_win():
    run = train("moons", lr=[0.03, 0.3], lr_changes=[(80, 20)], epochs=100)
    steady, collapsed = standings(run)
    assert collapsed.reached < steady.reached and collapsed.accuracy < 0.9 and collapsed.status != "converged"
    assert said(run).startswith("Lane 1 (rate 0.03) wins")
    assert f"reached 95% at epoch {collapsed.reached:g}, but has fallen back to {collapsed.accuracy:.0%}" in said(run)


@pytest.mark.parametrize(
    ("epochs", "words"),
    [
        ([1, 1, 1, 1, 1, 1], "A tie: all 6 lanes reached 95% at epoch 1."),
        ([4, 9, 4, 5, 4, 4], "A tie: lanes 1, 3, 4, 5 and 6 reached 95% at epochs 4 to 5."),
        ([99, 55, 50, 56, 99, 99], "A tie: lanes 2 (seed 1) and 3 (seed 2) reached 95% at epochs 50 to 55."),
        ([9, 7, 5, 9, 9, 9], "Lane 3 (seed 2) wins: 95% at epoch 5, against 7 for lane 2."),
        ([0.25, 1, 1, 1, 1, 1], "Lane 1 (seed 0) wins: 95% at epoch 0.25, against 1 for lane 2."),
    ],
)
def test_a_close_finish_is_a_tie_that_names_every_lane_in_it(epochs, words):
    run = train("blobs", seed=range(6), epochs=5)
    lanes = [
        replace(lane, reached=epoch, timed=True, accuracy=1) for lane, epoch in zip(standings(run), epochs, strict=True)
    ]
    assert verdict(run, lanes) == words


def test_a_lane_that_arrived_with_a_tie_and_is_not_in_it_is_accounted_for():
    run = train("blobs", seed=range(3), epochs=5)
    first, second, third = (replace(lane, reached=2, accuracy=1) for lane in standings(run))
    lanes = [replace(first, reached=1), second, replace(third, holds=False, accuracy=0.8)]
    assert verdict(run, lanes).endswith("1 to 2. Lane 3 (seed 2) reached 95% at epoch 2, but has fallen back to 80%.")


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        ("moons", {"l2": 0.3}, "the L2 penalty of 0.3 holds"),
        ("moons", {"l2": 0.02}, "the L2 penalty of 0.02 holds"),
        ("moons", {"l1": 0.1, "l2": 1e-6}, "the L1 penalty of 0.1 holds"),
        ("moons", {"l2": 1, "hidden": 0}, "the L2 penalty of 1 holds"),
        ("moons", {"weight_decay": 0.04}, "the weight decay of 0.04 holds"),
        ("spiral", {"weight_decay": 1, "optimizer": "adamw", "lr": 0.01, "l2": 1e-6}, "the weight decay of 1 holds"),
        ("moons", {"weight_decay": 1e-4, "optimizer": "adamw", "lr": 0.01, "l2": 0.3}, "the L2 penalty of 0.3 holds"),
        ("spiral", {"clip": 1e-4}, "the clip of 0.0001 cuts its steps"),
        ("spiral", {"dropout": 0.9}, "perhaps from 90% dropout"),
        ("sine", {"typed_weights": "5:1:3:1:1:1000"}, "right after a weight was typed"),
        ("spiral", {"l2": 1e-5, "init_scale": 0.02}, "too small to carry"),
        ("spiral", {"activation": "relu", "init": "zeros"}, "all zero"),
        ("circles", {"activation": "sigmoid", "init": "zeros"}, "stay alike"),
        ("circles", {"hidden": 0}, "straight boundaries"),
        ("xor", {"hidden": 0, "features": "squares"}, "weigh and add"),
        ("hills", {"hidden": 0}, "flat surface"),
        ("blobs", {"hidden": 0, "lr": 1e-5}, "steps too small"),
        ("circles", {"hidden": "1/16"}, "needs more units"),
        ("moons", {"lr": [0.3, 30]}, "steps are too large"),
        ("spiral", {"lr_changes": "5:1e-4"}, "rate is down to 0.01%"),
    ],
)
def test_the_cause_that_is_named_is_the_one_that_was_planted(data, settings, words):
    assert words in said(train(data, epochs=60, **settings))


@pytest.mark.parametrize(("data", "points"), [("circles", 300), ("xor", 100), ("moons", 100)])
def test_two_units_whose_test_loss_rises_are_not_said_to_overfit(data, points):
    run = Run(Experiment(data, points=points, classes=2, hidden=2, activation="relu", lr=1, seed=(0, 1)))
    for epoch in range(20, 101, 10):
        run.seek(epoch)
        assert "overfitting" not in {lane.status for lane in standings(run)}


def table(column, wild=None):
    """Standardised as a file's columns are. The first column decides the class."""
    x = np.column_stack([column, np.random.default_rng(1).normal(size=len(column))])
    y = (x[:, 0] > np.median(x[:, 0])).astype(int)
    x[7, 0] = x[7, 0] if wild is None else wild
    mean, scale = x[:300].mean(axis=0), x[:300].std(axis=0)
    x = ((x - mean) / scale).astype(np.float32)
    axes = tuple(Axis(name, index, mean[index], scale[index]) for index, name in enumerate(("dose", "age")))
    return Dataset("trial", x[:300], y[:300], x[300:], y[300:], ("ill", "well"), ("dose", "age"), axes)


@pytest.mark.parametrize(("wild", "shown"), [(99999999, "100,000,000"), (-9999, "-10,000"), (1e30, "1e+30")])
def test_a_wild_cell_that_squashes_its_column_is_named(wild, shown):
    run = train(table(np.random.default_rng(0).normal(size=400), wild), epochs=15)
    assert standings(run)[0].accuracy < 0.7
    assert f'Column "dose" has a value near {shown}, ' in said(run) and "steps" not in said(run)


def test_skewed_and_sparse_columns_are_not_taken_for_squashed_ones():
    rng = np.random.default_rng(0)
    for column in (rng.lognormal(size=400), rng.pareto(2, 400), np.arange(400) == 5, np.arange(400) % 90 == 0):
        assert not squashed_column(Run(Experiment(table=table(column))))


@pytest.mark.parametrize(("data", "epoch", "words"), [("spiral", 0, "Step 0"), ("blank", 20, "no points yet")])
def test_before_any_learning_the_verdict_says_so(data, epoch, words):
    run = Run(Experiment(data, seed=(0, 1)))
    run.seek(epoch)
    assert words in said(run) and not lead(run, standings(run)).lanes


def test_a_target_met_before_the_latest_painting_does_not_count():
    run = train("blank", classes=2, edits="0:1:1:0,20:-1:-1:1", epochs=19)
    assert standings(run)[0].reached is None and "one colour" in said(run)
    run.seek(60)
    assert standings(run)[0].reached >= 20
