"""The notebook as it is handed out, with right and wrong answers put in its exercise cells."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from mlpviz import InputError
from mlpviz.core.activations import ACTIVATIONS

ROOT = Path(__file__).parents[2]
BACKWARD = """
def backward(layers, x, targets, f=TANH):
    z, a = forward(layers, x, f)
    deltas = [a[-1] - targets]
    for n in range(len(layers) - 1, 0, -1):
        deltas.insert(0, deltas[0] @ layers[n][0].T * f.slope(z[n - 1], a[n]))
    return [(inputs.T @ delta / len(x), delta.mean(axis=0)) for inputs, delta in zip(a, deltas)]
"""
EPOCH = """
def epoch(layers, x, targets, rate, batch):
    for start in range(0, len(x), batch):
        gradients = backward(layers, x[start : start + batch], targets[start : start + batch])
        layers = [(W - rate * dW, b - rate * db) for (W, b), (dW, db) in zip(layers, gradients)]
    return layers
"""
ACTIVATION = "apply, slope = lambda z: {}, lambda z, a: {}"
RIGHT = {"backward": BACKWARD, "epoch": EPOCH, "activation": ACTIVATION.format("np.arcsinh(z)", "1 / np.cosh(a)")}


def answered(answers):
    notebook = nbformat.read(ROOT / "notebooks/backpropagation.ipynb", 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    return notebook


def test_the_handout_has_a_gap_for_each_exercise_and_no_outputs():
    code = [cell for cell in answered({}).cells if cell.cell_type == "code"]
    assert [cell.id for cell in code if "raise NotImplementedError" in cell.source] == list(RIGHT)
    assert not any(cell.outputs for cell in code)


def test_right_answers_run_to_the_end_in_a_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = NotebookClient(answered(RIGHT), timeout=120).execute()
    shown = {cell.id: cell.outputs[-1].get("data", {}) for cell in notebook.cells if cell.get("outputs")}
    assert "Every gradient is right" in shown["check-activation"]["text/plain"]
    assert shown["race"]["text/html"].count("mine") == 3
    assert len(shown["check-race"]["application/vnd.plotly.v1+json"]["layout"]["images"]) == 9
    assert "application/vnd.jupyter.widget-view+json" in shown["show"]


@pytest.mark.parametrize(
    ("wrong", "check", "said"),
    [
        ({"backward": "def backward(*given): raise NotImplementedError"}, "check-backward", "NotImplementedError"),
        ({"backward": BACKWARD.replace(" * f.slope(z[n - 1], a[n])", "")}, "check-backward", "Layer 2 of 3"),
        ({"backward": BACKWARD.replace("f.slope", "TANH.slope")}, "check-activation", "Layer 2 of 3"),
        ({"epoch": EPOCH.replace("len(x), batch", "1, batch")}, "check-epoch", "should reach"),
        ({"activation": ACTIVATION.format("np.arcsinh(z)", "1 / np.cosh(z)")}, "check-activation", "slope"),
        ({"activation": ACTIVATION.format("2 * np.tanh(z)", "2 - a * a / 2")}, "check-activation", "is tanh"),
        ({"activation": ACTIVATION.format("np.sin(z) / 1e3", "np.cos(z) / 1e3")}, "check-race", "at best"),
    ],
)
def test_a_wrong_answer_stops_at_its_check(wrong, check, said):
    names = {}
    try:
        with pytest.raises((InputError, AssertionError), match=said):
            for cell in answered(RIGHT | wrong).cells:
                if cell.cell_type == "code":
                    exec(cell.source, names)
        assert cell.id == check
    finally:
        ACTIVATIONS.pop("mine", None)
