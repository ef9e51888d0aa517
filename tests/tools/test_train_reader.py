"""The training command, in miniature, and the file that it ships."""

import gzip
import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.handwriting.model import OUTPUTS, WEIGHTS, classify, load_network, save_network
from mlpviz.handwriting.pen import glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from tools.reader import train, wear
from tools.reader.corpus import framed


def handwritten(count, seed):
    rng = np.random.default_rng(seed)
    return [(shape(DIGIT_FORMS[index % 10][0], rng), index % 10) for index in range(count)]


def inputs_of(digits):
    return framed((glyph_ink(strokes, 0.08), label) for strokes, label in digits)


def test_the_command_trains_a_network_that_reads_new_digits(tmp_path, monkeypatch):
    x, y = inputs_of(handwritten(300, seed=0))
    monkeypatch.setattr(train, "load_digit_set", lambda name: SimpleNamespace(train_x=x.reshape(-1, 784), train_y=y))
    monkeypatch.setattr(train, "HIDDEN", (96, 48))
    monkeypatch.setattr(train, "RATE", 0.01)
    monkeypatch.setattr(train, "Distorter", partial(train.Distorter, fields=256))
    monkeypatch.setattr(train, "HELD_OUT_SCANS", 50)
    with gzip.open(tmp_path / "strokes.jsonl.gz", "wt") as file:
        for writer, (strokes, label) in enumerate(handwritten(20, seed=1)):
            print(
                json.dumps({"label": label, "writer": str(writer), "strokes": [s.tolist() for s in strokes]}), file=file
            )
    arguments = [str(tmp_path / "strokes.jsonl.gz"), "--epochs", "10", "--validate", "--out", str(tmp_path / "r.npz")]
    result = CliRunner().invoke(train.main, arguments, catch_exceptions=False)
    assert "error on scans" in result.output and "error on strokes" in result.output
    x, y = inputs_of(handwritten(100, seed=2))
    assert np.mean(classify(x, network=load_network(tmp_path / "r.npz")).argmax(axis=1) == y) > 0.9


def test_a_seed_gives_the_same_weights_and_units_see_only_their_fields(tmp_path, monkeypatch):
    monkeypatch.setattr(train, "HIDDEN", (32, 16, 8))
    monkeypatch.setattr(train, "Distorter", partial(train.Distorter, fields=16))
    x, y = inputs_of(handwritten(260, seed=0))
    (first,), (second,) = (train.fit(x, y, epochs=1) for _ in range(2))
    assert np.array_equal(first.parameters, second.parameters)
    for field in first.weights[0][0].T.reshape(-1, 28, 28):
        assert 7 <= np.ptp(np.argwhere(field), axis=0).max() <= 9
    save_network(first, tmp_path / "r.npz")
    assert np.allclose(load_network(tmp_path / "r.npz").parameters, first.parameters, rtol=0.005, atol=1e-6)


def test_the_shipped_network_has_the_fields_that_the_command_draws():
    masks = train.receptive_fields(np.random.default_rng([0, 3]))
    for weights, mask in zip(load_network(WEIGHTS).weights, masks, strict=False):
        assert not weights[0][mask == 0].any() and np.mean(weights[0][mask == 1] != 0) > 0.9


@settings(max_examples=25)
@given(st.lists(st.lists(st.tuples(*[st.integers(0, 99)] * 2), min_size=1, max_size=5), min_size=1), st.integers(0, 99))
def test_wear_leaves_ink_of_any_strokes(strokes, seed):
    rng = np.random.default_rng(seed)
    strokes = wear.rewritten(wear.hasty([np.array(stroke, float) for stroke in strokes], rng), rng)
    ink = wear.photographed(wear.inked(strokes, rng), rng)
    assert np.isfinite(ink).all() and ink.min() >= 0 and ink.max() > 0.5


def test_distortions_move_ink_within_its_own_sample():
    distort = train.Distorter(np.random.default_rng(0), fields=16)
    inputs = np.zeros((3, 28, 28), np.float32)
    inputs[1] = np.random.default_rng(1).random((28, 28))
    assert np.allclose(distort(inputs, strength=0), inputs.reshape(3, -1), atol=1e-4)
    distorted = distort(inputs, strength=1)
    assert not distorted[[0, 2]].any()
    assert not np.allclose(distorted[1], inputs[1].ravel(), atol=0.1)
    assert distorted[1].mean() == pytest.approx(0.5, abs=0.15)


def test_the_shipped_network_is_small_and_needs_no_pickle():
    network = load_network(WEIGHTS)
    assert WEIGHTS.stat().st_size <= 2_700_000
    assert (network.sizes[0], network.sizes[-1]) == (784, OUTPUTS)
    assert np.isfinite(network.parameters).all()
