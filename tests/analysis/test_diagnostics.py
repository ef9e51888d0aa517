import pytest

from mlpviz.analysis.diagnostics import STATUS_HELP, standings, verdict
from mlpviz.analysis.results import train
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run

NOISY = {"points": 60, "noise": 0.3, "test_share": 0.5, "optimizer": "adam", "lr": 0.01}
CASES = {
    "learning": ("spiral", {"epochs": 3}, "has not reached 95% yet"),
    "converged": ("blobs", {"epochs": 15}, "reached 95% at epoch"),
    "stalled": ("spiral", {"activation": "sigmoid", "init_scale": 0.02, "epochs": 40}, "almost linear"),
    "saturated": ("spiral", {"init_scale": 20, "epochs": 5}, "of a layer saturated"),
    "overfitting": ("moons", NOISY | {"activation": "relu", "epochs": 150}, "test loss rises"),
    "diverged": ("hills", {"activation": "linear", "lr": 10, "epochs": 3}, "Every lane has diverged"),
}


@pytest.mark.parametrize("status", STATUS_HELP)
def test_each_status_is_given_to_a_run_that_earns_it(status):
    data, settings, words = CASES[status]
    run = train(data, **settings)
    assert [lane.status for lane in standings(run)] == [status]
    assert words in verdict(run, standings(run))


def test_the_verdict_names_the_first_lane_to_reach_the_target_and_forgets_it_on_rewinding():
    run = train("circles", hidden="0/16,16", epochs=60)
    flat, deep = standings(run)
    accuracy = run.history["test_accuracy"][:, 1]
    assert flat.reached is None and accuracy[int(deep.reached)] >= 0.95 > accuracy[: int(deep.reached)].max()
    assert verdict(run, [flat, deep]).startswith(f"Lane 2 (hidden 16-16) wins: 95% at epoch {deep.reached:g}.")
    assert "straight boundaries" in verdict(run, [flat, deep])
    run.seek(deep.reached - 1)
    assert "wins" not in verdict(run, standings(run))


@pytest.mark.parametrize(("data", "epoch", "words"), [("spiral", 0, "Step 0"), ("blank", 20, "no points yet")])
def test_before_any_learning_the_verdict_says_so(data, epoch, words):
    run = Run(Experiment(data))
    run.seek(epoch)
    assert words in verdict(run, standings(run))


def test_a_target_met_before_the_latest_painting_does_not_count():
    run = train("blank", classes=2, edits="0:1:1:0,20:-1:-1:1", epochs=19)
    assert standings(run)[0].reached is None
    run.seek(60)
    assert standings(run)[0].reached >= 20
