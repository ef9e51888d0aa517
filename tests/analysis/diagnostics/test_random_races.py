"""Whatever the race, the words agree with the numbers that are shown beside them."""

import re
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.analysis.diagnostics import standings
from mlpviz.analysis.diagnostics.scoring import score_text
from mlpviz.analysis.results import results
from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.board import View
from mlpviz.stage.boards.race import MapBoard, RaceBoard
from mlpviz.training.run import Run


def some(*values, most=2):
    return st.lists(st.sampled_from(values), min_size=1, max_size=most, unique=True)


RACES = st.builds(
    Experiment,
    data=st.sampled_from(["blobs", "moons", "xor", "circles", "spiral", "hills"]),
    points=st.sampled_from([60, 100]),
    noise=st.sampled_from([0.025, 0.2]),
    activation=some("tanh", "sigmoid", "relu", "linear"),
    hidden=st.sampled_from(["0", "2", "8", "0/6,6", "4x4"]),
    optimizer=st.sampled_from(["sgd", "momentum", "adam"]),
    init_scale=st.sampled_from([1, 1, 0.02, 20]),
    lr=some(0.3, 0.03, 3, 0.001, 30, most=3),
    batch_size=st.sampled_from([15, "full"]),
    l2=st.sampled_from([0, 0, 0.1]),
    seed=st.integers(0, 99),
    target=st.sampled_from([0.95, 0.8, 0.875, 1]),
    lr_changes=st.sampled_from(["none", "none", "20:100"]),
    arrival=st.sampled_from([0, 0, 10]),
    epochs=st.just(40),
)
MOMENTS = st.lists(st.integers(1, 80).map(lambda halves: halves / 2), min_size=1, max_size=3)


def number(text):
    return float(text.replace("−", "-").replace("–", "nan").strip("<% ")) / (100 if "%" in text else 1)


def check(run):
    race, view = run.experiment, View(sharp=True)
    shown = np.array([number(text) for text in RaceBoard().frame(run, view)["scores"]])
    details, records = MapBoard().details(run, view), results(run)
    text, marks = details["verdict"], details["marks"]
    reached = np.array([np.inf if epoch is None else epoch for epoch in details["reached"]])
    assert details["status"] == [record["status"] for record in records]
    assert text.endswith(".") and not re.search(r"\b(nan|inf|None)\b|  ", text)
    assert not (race.regression and re.search("accura|boundar|class", text))
    assert "penalty" not in text or race.l2
    assert np.isfinite(reached[shown >= race.target - 1e-9]).all()
    if re.search("No lane has reached|has not reached", text):
        assert np.isinf(reached).all()

    ahead = [lane for lane, mark in enumerate(marks) if mark]
    holding = np.isfinite(reached) & (shown >= race.target - 0.0251)  # the slack, and rounding
    won = [lane for lane in ahead if marks[lane] in ("wins", "tie")]
    assert holding[won].all() and ("wins" in text) == ("wins" in marks) and ("A tie" in text) == (len(won) > 1)
    at_target = np.flatnonzero(shown >= race.target - 1e-9)
    for rival in set(at_target) - set(won) if won else ():
        first = reached[won].min()
        assert not details["timed"][rival] or reached[rival] > max(1.1 * first, first + min(first, 1))
    if won and "all " not in text:
        opening = re.sub(r"\(.*?\)", "", re.split("wins|reached", text)[0])
        assert [int(each) - 1 for each in re.findall(r"\d+", opening)] == won
    if ahead and text.startswith("No lane"):
        assert (shown[ahead] >= np.nanmax(shown) - 0.005).all()

    loss = run.history["train_loss"]
    for lane, (status, record) in enumerate(zip(details["status"], records, strict=True)):
        assert (status == "diverged") == np.isnan(shown[lane]) or race.regression
        assert status != "converged" or holding[lane]
        if status == "learning" and len(loss) > 10:
            quarter = len(loss) // 4
            assert loss[-quarter:, lane].mean() < loss[-2 * quarter : -quarter, lane].mean()
        if status in ("stalled", "saturated", "overfitting"):
            assert shown[lane] < race.target
        if status == "saturated":
            assert record["hidden"] and record["activation"] != "linear"
        if status == "overfitting":
            assert run.history["train_accuracy"][-1, lane] > shown[lane]
    for lane, word in re.findall(r"Lane (\d+) \([^)]*\) (?:has|is) (stalled|unstable|overfitting)", text):
        assert details["status"][int(lane) - 1] == word


@settings(max_examples=120)
@given(RACES, MOMENTS)
def test_statuses_marks_and_the_verdict_agree_with_the_scores(race, moments):
    run = Run(race)
    for epoch in moments:
        run.seek(epoch)
        check(run)


@given(RACES)
def test_a_lanes_status_does_not_depend_on_its_rivals(race):
    race = replace(race, lr=(0.3, 0.01), lr_changes=(), optimizer="sgd", init_scale=1)
    runs = [Run(race), Run(race.alone(race.lanes[-1]))]
    for run in runs:
        run.seek(20)
    together, alone = (standings(run)[-1] for run in runs)
    assert (together.status, together.reached) == (alone.status, alone.reached)


@settings(max_examples=300)
@given(st.sampled_from(["moons", "hills", "digits"]), st.integers(10, 1000), st.integers(-600, 600))
def test_a_score_is_never_rounded_across_the_target(data, thousandths, offset):
    race = Experiment(data, target=thousandths / 1000)
    score = min(race.target + offset * 1e-5, 1)
    shown = number(score_text(race, score))
    assert (shown >= race.target - 1e-9) == (offset >= 0) and abs(shown - score) <= 0.00501
