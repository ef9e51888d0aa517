import csv
import io
import json
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlpviz.analysis.results import results
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import MAX_LANES, Experiment
from mlpviz.export import gif, gif_chart, moments
from mlpviz.export.exports import copy_at, film, metrics_csv
from mlpviz.export.gif_tiles import legend
from mlpviz.export.lettering import legible, lettering
from mlpviz.export.replay import recording
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.palette import lane_colour, rgb
from mlpviz.training.run import Run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def unheard(share):
    assert 0 < share <= 1


def flowers(names=("length", "width", "age"), classes=("rose", "iris")):
    x = np.random.default_rng(0).normal(size=(60, 3)).astype(np.float32)
    y, axes = (x[:, 0] > 0).astype(int), tuple(Axis(name, column) for column, name in enumerate(names))
    return Dataset("flowers.csv", x[::2], y[::2], x[1::2], y[1::2], classes, names, axes)


def trained(epoch, table=None, **texts):
    run = Run(Experiment("table" if table else "spiral", table=table).updated({"hidden": "4"} | texts))
    run.seek(epoch)
    return run


def parts(message):
    """(JSON, bytes) for each part."""
    while message:
        text, blobs = struct.unpack_from("<II", message)
        yield json.loads(message[8 : 8 + text]), message[8 + text : 8 + text + blobs]
        message = message[8 + text + blobs :]


@settings(max_examples=15)
@given(st.sampled_from([0, 0.3, 2, 2.5]), st.sampled_from([0, 2.5, 4]), st.sampled_from(["0.1,0.2", "0.1,1000"]))
def test_the_csv_ends_at_the_moment_asked_for_wherever_the_run_is(epoch, elsewhere, rates):
    run = trained(elsewhere, lr=rates, batch_size="10,full", loss="squared-error")
    rows = list(csv.DictReader(io.StringIO(metrics_csv(run, epoch).decode("utf-8-sig"))))
    assert run.epoch == elsewhere
    run.seek(epoch)
    for lane, expected in enumerate(results(run), 1):
        own = [row for row in rows if row["lane"] == str(lane)]
        assert [float(row["epoch"]) for row in own] == sorted({*range(int(epoch) + 1), epoch})
        for name in ("train_loss", "test_loss", "train_accuracy", "test_accuracy", "updates"):
            assert (float(own[-1][name]) if own[-1][name] else None) == expected[name]


def test_a_film_of_step_0_is_refused():
    with pytest.raises(InputError, match="step 0"):
        film("gif", trained(0), 0, unheard)


def test_a_replay_has_each_lanes_own_confusion_at_each_moment(monkeypatch):
    monkeypatch.setattr(moments, "MOST_FRAMES", 12)
    run = trained(3, flowers(), lr="0.00001,1")
    _, *recorded = parts(recording(copy_at(run, 3), View(), unheard))
    assert recorded[-1][0]["frame"]["epoch"] == 3
    for moment, blobs in recorded:
        run.seek(moment["frame"]["epoch"])
        live = [board_for(run).details(run, View(lane)) for lane in (0, 1)]
        assert moment["details"]["verdict"] == live[0]["verdict"]
        for own, expected in zip(moment["lanes"], live, strict=True):
            counts = np.frombuffer(blobs, "<i4", 4, own["confusion"]["at"])
            np.testing.assert_array_equal(counts, expected["confusion"])
    assert live[0]["confusion"].tolist() != live[1]["confusion"].tolist()


@pytest.mark.parametrize("epoch", [0.5, 8])
def test_a_gif_uncovers_each_lanes_loss_curve(epoch, monkeypatch):
    monkeypatch.setattr(moments, "MOST_FRAMES", 10)
    with Image.open(io.BytesIO(film("gif", trained(epoch, init_scale="1,20"), epoch, unheard))) as picture:
        inked = []
        for frame in (0, 5, 9):
            picture.seek(frame)
            chart = np.asarray(picture.convert("RGB"))[:, -gif.CHART[0] :]
            inked.append([(chart == rgb(lane_colour(lane))).all(axis=-1).sum() for lane in (0, 1)])
        assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    assert not any(inked[0]) and (np.diff(inked, axis=0) > 0).all()


def test_the_curve_ends_at_the_height_of_the_loss():
    run = trained(8.5)
    chart = gif_chart.LossChart(run, View(options={"log": False}), 380, 400)
    rows = np.flatnonzero(np.asarray(chart.lines)[:, -1, 3])
    heights = chart.high * (1 - (rows + 0.5) / chart.size[1])
    for name in ("train_loss", "test_loss"):
        assert np.abs(heights - results(run)[0][name]).min() < 0.01


def test_a_tables_gif_names_the_chosen_axes_and_the_classes():
    def poster(*names, **options):
        return gif.Poster(trained(1, flowers(*names)), View(options=options)).picture.tobytes()

    renamed = ("length", "width", "height")
    assert poster() == poster(renamed) and poster(up=2) != poster(renamed, up=2)
    assert poster() != poster(("length", "width", "age"), ("rose", "lily"))
    assert [words for *_, words in legend(trained(0, flowers(classes=("菖蒲", "붓꽃"))), View())][:2] == [
        "菖蒲",
        "class 2",
    ]


def test_japanese_is_drawn_letter_for_letter():
    drawn = [lettering(text, 15).tobytes() for text in ("かん", "がん", "学習", "過剰", "\U0010ffff" * 2)]
    assert len(set(drawn)) == len(drawn)


@given(st.text(max_size=300), st.integers(20, 200))
def test_any_name_fits_its_room(name, room):
    assert lettering(legible(name, "column"), 13, room).width <= room + 1


@given(st.integers(1, MAX_LANES), st.integers(1, 100), st.sampled_from([1, 0.75]))
def test_any_number_of_lanes_fits_a_gif(lanes, columns, aspect):
    grid = gif.fitted_grid(lanes, columns, aspect)
    assert grid.size[0] <= gif.ROOM[0] and grid.size[1] <= gif.ROOM[1] and grid.width >= 24


def test_a_hundred_lanes_get_fewer_frames():
    run = trained(2, seed=",".join(map(str, range(100))), points="40")
    epochs = moments.film_epochs(run)
    assert (len(epochs) * 100, epochs[0], epochs[-1]) == (moments.LANE_FRAMES, 0, 2)


@pytest.mark.parametrize("epoch", [0.4, 7.3, 20])
def test_a_costly_race_is_filmed_at_moments_that_need_no_scoring_and_to_its_end(epoch, monkeypatch):
    monkeypatch.setattr(moments, "COSTLY_PRODUCTS", 0)
    epochs = moments.film_epochs(trained(epoch))
    assert epochs == sorted(set(epochs)) and (epochs[0], epochs[-1]) == (0, epoch) and len(epochs) > 20
    assert all(each.is_integer() for each in epochs[:-1] if each > 3)


def test_a_lanes_name_reaches_the_csv_as_it_was_typed():
    run = Run(Experiment("moons", lanes={"2× wide": {}}, init_scale=(1, 3)))
    assert "2× wide, 3x range" in metrics_csv(run, 0).decode("utf-8-sig")
