import numpy as np
import pytest

from mlpviz.analysis.diagnostics.scoring import score_text
from mlpviz.analysis.results import results
from mlpviz.data.dataset import Dataset
from mlpviz.experiment import experiment
from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import DigitBoard
from mlpviz.training.run import Run


@pytest.fixture
def run(monkeypatch):
    """On a stand-in for MNIST whose test pictures get easier along the file, as the real ones do."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 6200)
    x = np.zeros((len(y), 784), np.float32)
    x[:, 0] = np.where((np.arange(len(y)) < 3200) & (rng.random(len(y)) < 0.2), 1 - y, y)
    pictures = Dataset("mnist", x[:1200], y[:1200], x[1200:], y[1200:], ("0", "1"), image_side=28)
    monkeypatch.setattr(experiment, "load_digit_set", lambda name: pictures)
    return Run(Experiment("mnist", hidden=0, batch_size=100, lr=1, epochs=3))


def test_a_score_reads_the_same_in_a_lessons_table_as_in_the_verdict():
    """The one has a mean, which is a NumPy number, and the other a plain one."""
    assert score_text(Experiment(), np.mean([37 / 40])) == score_text(Experiment(), 37 / 40) == "93%"


def test_a_playing_race_scores_a_random_sample_and_says_so(run):
    run.seek(2)
    board = DigitBoard()
    assert board.frame(run, View())["accuracy"][0] == pytest.approx(results(run)[0]["test_accuracy"], abs=0.015)
    assert board.details(run, View())["scoring"].startswith("Scored on a random 2,040 of the 5,000 test rows.")
    assert Run(run.experiment.updated({"seed": 5})).test_sample() is run.test_sample()


@pytest.mark.parametrize(("epoch", "paused"), [(2, True), (1.1, True), (3, False)])
def test_a_paused_or_finished_race_scores_every_row_as_the_command_does(run, epoch, paused):
    board, view = DigitBoard(), View(sharp=paused)
    board.frame(run, View(sharp=True))
    run.seek(epoch)
    (record,), details = results(run), board.details(run, view)
    assert board.frame(run, view)["scores"] == [f"{record['test_accuracy']:.1%}"]
    assert (details["status"], details["reached"]) == ([record["status"]], [record["epochs_to_target"]])
    assert details["confusion"].sum() == 5000 and "all 5,000 test rows" in details["scoring"]
