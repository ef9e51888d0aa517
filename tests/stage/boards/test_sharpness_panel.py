import gc
import weakref

import numpy as np
import pytest

import mlpviz
from mlpviz.analysis import sharpness_history
from mlpviz.analysis.sharpness import sharpness
from mlpviz.stage.board import View
from mlpviz.stage.boards import curves
from mlpviz.stage.boards.race import MapBoard

SHOWN = View(sharp=True, options={"sharpness": True})


def panel(run, view=SHOWN):
    while MapBoard().details(run, view)["pending"]:
        pass
    return [trace for trace in MapBoard().ahead(run, view)["curves"]["data"] if trace["yaxis"] == "y3"]


def test_nothing_is_measured_unless_it_is_shown(monkeypatch):
    monkeypatch.delattr(sharpness_history, "estimates")
    assert panel(mlpviz.train("moons", epochs=2), View(sharp=True)) == []


def test_the_curve_comes_in_short_turns_and_is_the_lanes_own(monkeypatch):
    monkeypatch.setattr(curves, "SHARPNESS_SECONDS", (0, 0))
    run = mlpviz.train("moons", points=40, optimizer="sgd,momentum,adam", lr=0.05, epochs=3)
    assert MapBoard().details(run, SHOWN)["pending"]
    plain, limit, _, wider, adam = panel(run)
    rows = run.train_rows(0)
    assert plain["x"].tolist() == [0, 1, 2, 3] and run.epoch == 3
    for trace, lane in ((plain, 0), (adam, 2)):
        assert trace["y"][-1] == sharpness(run.network(lane), rows.x, rows.targets)
    assert limit["y"] == pytest.approx(40) and wider["y"] == pytest.approx(76)


def test_full_batch_descent_settles_at_two_over_the_rate():
    run = mlpviz.train(
        "spiral", points=80, init="classic", loss="squared-error", batch_size="full", lr=0.4, epochs=2000
    )
    values = panel(run)[0]["y"]
    assert values[0] < 4 and np.median(values[-20:]) == pytest.approx(5, rel=0.05)


def test_a_half_made_measurement_does_not_keep_its_run_alive():
    run = mlpviz.train("moons", epochs=2)
    assert not sharpness_history.sharpness_history(run).measure(run, 2, 2, deadline=0)
    alive, run = weakref.ref(run), None
    gc.collect()
    assert alive() is None
