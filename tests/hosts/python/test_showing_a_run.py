import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mlpviz
from mlpviz.stage.palette import CLASS_COLOURS, rgb


@pytest.fixture(scope="module")
def run():
    return mlpviz.train("moons", activation=["tanh", "relu"], hidden="4/4,3", epochs=6)


def test_a_run_displays_each_lane_with_its_results(run):
    for record, line in zip(mlpviz.results(run), repr(run).splitlines()[2:], strict=True):
        assert f"{record['test_loss']:.3g}" in line
        assert f"{record['test_accuracy']:.0%}" in line
    assert run._repr_html_().count("<tr>") == 5


def test_peoples_names_stay_text():
    frame = pd.DataFrame({"<b>a": np.arange(40) % 7 / 2, "b": np.arange(40) % 5, "<b>y": ["<b>p", "q"] * 20})
    run = mlpviz.train(frame, lanes={"<b>mine": {}}, epochs=1)
    assert "<b>" not in run._repr_html_()
    for what in ("curves", "maps", "histograms"):
        assert "<b>" not in str(run.plot(what).to_dict())


def test_the_frame_has_a_row_for_each_lane_and_measurement(run):
    frame = run.to_frame()
    losses = frame.pivot(index="epoch", columns="lane", values="test_loss")
    np.testing.assert_allclose(losses, run.history["test_loss"])
    assert list(losses.columns) == [0, 1, 2, 3]
    assert frame.groupby(["activation", "hidden"]).size().tolist() == [7] * 4


def test_curves_hold_the_history(run):
    named = [trace for trace in run.plot().data if trace.showlegend]
    assert [trace.name for trace in named] == [run.experiment.label(lane) for lane in run.experiment.lanes]
    np.testing.assert_allclose(np.transpose([trace.y for trace in named]), run.history["test_loss"])


def test_a_map_lies_under_its_points_in_the_datas_own_units():
    x = np.random.default_rng(0).uniform([0, 100, -1], [1, 200, 1], (200, 3))
    run = mlpviz.train((x, x[:, 1] > 150), hidden=0, lr=0.1, epochs=20)
    figure = run.plot("maps", up="x1", across="x2")
    (image,), (low, high, *_) = figure.layout.images, figure.data
    assert 100 < min(low.y) < max(low.y) < 150 < min(high.y) < max(high.y) < 200
    assert image.y - image.sizey < 101 and image.y > 199
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(image.source.partition(",")[2]))), float)
    nearest = [
        np.argmin([np.abs(pixel - rgb(each)).sum() for each in CLASS_COLOURS[:2]]) for pixel in pixels[[0, -1], 9]
    ]
    assert nearest == [1, 0]


def test_with_one_input_the_map_is_the_fitted_curve():
    x = np.linspace(10, 20, 60)
    run = mlpviz.train((x, 500 + (x - 15) ** 2), hidden=3, epochs=3)
    *parts, curve = [trace for trace in run.plot("maps").data if trace.mode == "lines"]
    assert len(parts) == 3
    np.testing.assert_allclose(curve.y, run.predict(curve.x), atol=1e-3)


def test_histograms_span_each_layers_weights(run):
    bars = [trace for trace in run.plot("histograms").data if trace.type == "bar"]
    largest = [np.abs(weights).max() for lane in range(4) for weights, _ in run.weights(lane)]
    np.testing.assert_allclose([max(trace.x) for trace in bars], largest, rtol=0.05)


def test_a_diverged_run_still_shows():
    run = mlpviz.train("moons", activation="relu", loss="squared-error", lr=[0.01, 100], epochs=3)
    assert "diverged" in repr(run).splitlines()[3]
    assert all(run.plot(what).to_json() for what in ("curves", "maps", "histograms"))
    shares = run.predict_proba([[0, 0], [50, -50], [-50, 50]])
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_the_history_goes_by_the_names_of_the_frames_columns():
    run = mlpviz.train("sine", epochs=2)
    assert run.history["test_r2"][:, 0].tolist() == run.to_frame()["test_r2"].tolist()
    with pytest.raises(mlpviz.InputError, match="Choose from train_loss"):
        run.history["loss"]


def test_one_input_is_predicted_from_a_flat_list_of_finite_numbers():
    run = mlpviz.train("sine", epochs=1)
    assert run.predict([0.5, 1]).tolist() == run.predict([[0.5], [1]]).tolist()
    with pytest.raises(mlpviz.InputError, match="too large"):
        run.predict([1e300])
