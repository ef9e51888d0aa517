"""The training command, in miniature, and the file that it ships."""

import gzip
import json
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from mlpviz.handwriting.model import OUTPUTS, WEIGHTS, classify, load_network, save_network
from mlpviz.handwriting.pen import glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from tools.reader import train
from tools.reader.corpus import framed


def handwritten(count, seed):
    rng = np.random.default_rng(seed)
    return [(shape(DIGIT_FORMS[index % 10][0], rng), index % 10) for index in range(count)]


def inputs_of(digits):
    return framed((glyph_ink(strokes, 0.08), label) for strokes, label in digits)


def test_the_command_trains_a_network_that_reads_new_digits(tmp_path, monkeypatch):
    x, y = inputs_of(handwritten(300, seed=0))
    monkeypatch.setattr(train, "load_digit_set", lambda name: SimpleNamespace(train_x=x.reshape(-1, 784), train_y=y))
    monkeypatch.setattr(train, "HIDDEN", (48,))
    monkeypatch.setattr(train, "VALIDATION_SCANS", 50)
    with gzip.open(tmp_path / "strokes.jsonl.gz", "wt") as file:
        for writer, (strokes, label) in enumerate(handwritten(20, seed=1)):
            print(
                json.dumps({"label": label, "writer": str(writer), "strokes": [s.tolist() for s in strokes]}), file=file
            )
    arguments = [str(tmp_path / "strokes.jsonl.gz"), "--epochs", "15", "--validate", "--out", str(tmp_path / "r.npz")]
    result = CliRunner().invoke(train.main, arguments, catch_exceptions=False)
    assert "error on scans" in result.output and "error on strokes" in result.output
    x, y = inputs_of(handwritten(100, seed=2))
    assert np.mean(classify(x, network=load_network(tmp_path / "r.npz")).argmax(axis=1) == y) > 0.9


def test_training_can_go_on_from_saved_weights(tmp_path):
    x, y = inputs_of(handwritten(260, seed=0))
    *_, network = train.fit(x, y, epochs=1, start=load_network(WEIGHTS))
    save_network(network, tmp_path / "r.npz")
    saved = load_network(tmp_path / "r.npz")
    assert np.allclose(saved.parameters, network.parameters, rtol=0.005, atol=1e-6)
    assert not np.array_equal(saved.parameters, load_network(WEIGHTS).parameters)
    assert np.mean(classify(x, network=saved).argmax(axis=1) == y) > 0.95  # one update from nothing would not do that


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
