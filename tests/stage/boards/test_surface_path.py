import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.analysis import trail
from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside import surface
from mlpviz.stage.boards.inside.surface import SurfaceBoard
from mlpviz.training.run import Run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
EXPLODING = {"activation": "linear", "loss": "squared-error", "hidden": "0", "batch_size": "full", "lr": "2.5"}


def trained(epoch, **texts):
    run = Run(Experiment().updated({"points": "40", "hidden": "3"} | texts))
    run.seek(epoch)
    return run


def picture(run, lane=0, **options):
    board, view = SurfaceBoard(), View(lane, sharp=True, options=options)
    while (details := board.details(run, view)).get("pending"):
        pass
    return details


def dots(details):
    marks = details["curves"]["data"][1]
    return dict(zip(marks["x"], marks["y"], strict=True))


def heights_under(details, trace):
    terrain, path = details["map"]["data"][0], details["map"]["data"][trace]
    places = zip(path["x"], path["y"], strict=True)
    return [10 ** terrain["z"][terrain["y"].index(y)][terrain["x"].index(x)] for x, y in places]


def assert_the_map_reads_the_lanes_losses(run, lane):
    details = picture(run, lane)
    assert heights_under(details, 1) == pytest.approx(list(dots(details).values()), rel=1e-5)
    for epoch, loss in dots(details).items():
        run.seek(epoch)
        assert loss == pytest.approx(run.score(run.train_sample()).loss[lane], rel=1e-4)
    return details


@settings(max_examples=20)
@given(
    st.sampled_from([0, 0.1, 0.6, 3, 12.5, 60]),
    st.sampled_from(["sgd", "adam"]),
    st.sampled_from(["1", "10", "full"]),
    st.sampled_from(["0.001,0.01", "0.1,3"]),
    st.sampled_from(["0", "3", "4,4"]),
    st.sampled_from(["recommended", "zeros"]),
)
def test_the_path_is_the_lanes_own_and_the_map_reads_its_losses(epoch, optimizer, batch, rates, hidden, init):
    run = trained(epoch, optimizer=optimizer, batch_size=batch, lr=rates, hidden=hidden, init=init)
    epochs = list(dots(assert_the_map_reads_the_lanes_losses(run, 1)))
    assert epochs == sorted(epochs) and (epochs[0], epochs[-1]) == (0, epoch)


@pytest.mark.parametrize("norm", ["batch", "layer"])
def test_the_map_reads_the_lanes_losses_with_normalisation_skips_dropout_and_a_typed_weight(norm):
    extras = {"skip": "yes", "dropout": "0.2", "optimizer": "adamw", "lr": "0.01", "typed_weights": "1:2:1:1:1:3"}
    run = trained(2, hidden="3,3", seed="1,2", norm=norm, **extras)
    assert "no unit drops out" in assert_the_map_reads_the_lanes_losses(run, 1)["caption"]


def test_the_curve_beside_the_map_is_the_races_curve():
    run = trained(40, lr="0.1,0.3")
    details = picture(run, 1)
    curve = details["curves"]["data"][0]
    assert curve["x"] == run.history.epochs.tolist() and curve["y"] == run.history["train_loss"][:, 1].tolist()
    assert len(dots(details)) == trail.MOMENTS and "may lie off" not in details["caption"]
    for epoch, loss in dots(details).items():
        assert loss == pytest.approx(curve["y"][int(epoch)], rel=1e-4)


@pytest.mark.parametrize("epoch", [6, 100])
def test_an_exploding_lane_has_its_path_and_a_map_that_starts_at_its_first_loss(epoch):
    run = trained(epoch, **EXPLODING)
    first, diverged = run.history["train_loss"][0, 0], run.diverged_at[0] <= epoch
    details = assert_the_map_reads_the_lanes_losses(run, 0)
    assert (
        max(dots(details).values()) > 100 * first >= 100 * 10 ** details["map"]["data"][0]["contours"]["start"] - 1e-3
    )
    assert ("diverged" in details["caption"]) == diverged == (epoch == 100)


def test_a_lane_that_overflows_within_an_epoch_shows_its_first_updates():
    run = trained(2, **EXPLODING | {"batch_size": "1", "hidden": "3"})
    assert len(dots(assert_the_map_reads_the_lanes_losses(run, 0))) > 2


def test_the_descents_start_at_the_height_that_the_map_has_there():
    details = picture(trained(0.4, **EXPLODING | {"batch_size": "1", "lr": "5"}), cut="path")
    assert heights_under(details, 7) == pytest.approx([details["curves"]["data"][0]["y"][0]], rel=1e-5)


def test_the_caption_says_when_the_curve_had_other_rows():
    assert "may lie off" in picture(trained(5, arrival="4"))["caption"]


def test_a_large_network_gets_fewer_moments_and_a_coarser_map_that_still_holds_its_ends(monkeypatch):
    monkeypatch.setattr(trail, "KEPT_WEIGHTS", 100)
    monkeypatch.setattr(surface, "GRID_PRODUCTS", 1)
    run = trained(20)
    details = picture(run)
    terrain, path = details["map"]["data"]
    assert len(path["x"]) == 4 and np.size(terrain["z"]) <= 16 * 16
    assert {path["x"][0], path["x"][-1]} <= set(terrain["x"])
