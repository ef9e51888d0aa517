from dataclasses import replace

import numpy as np
import pytest

from mlpviz.analysis.reproductions import REPRODUCTIONS, Training
from mlpviz.analysis.results import train
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run


def test_the_test_error_is_that_of_the_best_validation_epoch():
    experiment = Experiment("digits", hidden=((),), lr=(3,), validation=1 / 6, centre=False, epochs=12)
    errors = {}
    report = Training("", experiment, published=50, tolerance=1).measure(errors.__setitem__)
    assert report["best_epoch"] == min(errors, key=errors.get) < experiment.epochs
    assert report["validation_error"] == min(errors.values())
    run = train(experiment, epochs=report["best_epoch"])
    wrong = run.predict(run.dataset.test_x).astype(int) != run.dataset.test_y
    assert report["measured"] == pytest.approx(100 * wrong.mean())
    assert not report["within_tolerance"]


def test_the_tutorial_network_starts_as_the_tutorial_says():
    run = Run(replace(REPRODUCTIONS["theano-mlp"].experiment, data="mnist-5k"))
    (hidden, hidden_bias), (output, output_bias) = run.weights()
    assert hidden.shape == (784, 500)
    assert np.abs(hidden).max() == pytest.approx(np.sqrt(6 / (784 + 500)), rel=1e-3)
    assert not (hidden_bias.any() or output.any() or output_bias.any())
    assert (run.feed.train(0).x.min(), run.feed.train(0).x.max()) == (0, 1)


def test_glorot_and_bengios_spreads_follow_their_formulas():
    full = REPRODUCTIONS["glorot-init"]
    report = replace(full, experiment=replace(full.experiment, data="mnist-5k", hidden=((400,) * 5,))).measure()
    measured, published = report["measured"], report["published"]
    for name, values in measured["classic"].items():
        assert values == pytest.approx(published["classic"][name], rel=0.2)
        assert measured["glorot"][name] == pytest.approx(report["predicted_with_curve"]["glorot"][name], rel=0.2)
        assert max(measured["glorot"][name]) < 1.5 * min(measured["glorot"][name])
    activations, deltas, gradients = measured["classic"].values()
    assert activations[0] > 7 * activations[-1]
    assert deltas[-1] > 7 * deltas[0]
    assert max(gradients) < 1.3 * min(gradients)


def test_logistic_regression_reaches_the_published_error(real_data, monkeypatch):
    monkeypatch.setenv("MLPVIZ_DATA", str(real_data))
    report = REPRODUCTIONS["logistic-regression"].measure()
    assert report["measured"] == pytest.approx(7.49, abs=0.3)
    assert report["within_tolerance"]


def test_sharpness_rises_to_two_over_the_rate():
    full = REPRODUCTIONS["edge-of-stability"]
    report = replace(full, experiment=full.experiment.updated({"lr": "0.3,0.4", "seed": 0, "epochs": 1600})).measure()
    assert report["measured"] == pytest.approx(2, rel=0.05) and report["within_tolerance"]
    assert all(each["at_start"] < each["limit"] / 2 for each in report["by_rate"])


def test_a_deep_network_trains_best_near_the_critical_variance():
    full = REPRODUCTIONS["edge-of-chaos"]
    small = replace(
        full, experiment=full.experiment.updated({"seed": 0}), depths=(2, 40), variances=(1, 1.8, 4), updates=150
    )
    report = small.measure()
    shallow, deep = report["training_accuracy"].values()
    assert report["measured"] == 1.8 and deep[1] > 2 * max(deep[0], deep[2]) and min(shallow) > 0.8
    assert report["mean_field"] == pytest.approx(report["published"], abs=0.005)
