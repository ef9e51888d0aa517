"""The answer's form, its explanations, and sharing one reader between threads."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mlpviz import handwriting
from mlpviz.core.network import Signals, with_ones
from mlpviz.handwriting import Steps, draw_boxes, evidence, read_strokes
from mlpviz.handwriting.examples import write
from mlpviz.handwriting.model import shipped_network


@pytest.fixture(scope="module")
def reading():
    return read_strokes(write("38", 100, 50, 160))


def test_json_has_plain_types(reading):
    answer = reading.as_json()
    assert json.loads(json.dumps(answer)) == answer
    assert answer["text"] == "38"
    assert {key: type(value) for key, value in answer["digits"][0].items()} == {
        "digit": int,
        "confidence": float,
        "sure": bool,
        "box": list,
    }


def test_the_input_is_framed_as_in_mnist(reading):
    pixels = reading.digits[0].pixels
    assert (pixels.shape, pixels.dtype, pixels.min()) == ((28, 28), np.float32, 0)
    assert 0.9 < pixels.max() <= 1
    assert np.count_nonzero(pixels.any(axis=1)) == 20
    assert np.allclose((np.indices((28, 28)) * pixels).sum(axis=(1, 2)) / pixels.sum(), 13.5, atol=0.51)


def test_confidence_is_the_answers_probability(reading):
    digit = reading.digits[1]
    assert digit.probabilities.shape == (10,)
    assert digit.confidence == digit.probabilities[8] == digit.probabilities.max()
    assert 0.9 < digit.probabilities.sum() <= 1


def test_stages_lead_from_the_crop_to_the_input_and_omit_what_is_off(reading):
    digit = reading.digits[0]
    assert [label for label, _ in digit.stages] == ["Crop", "Ink", "Even pen", "Straightened", "28×28 input"]
    assert np.allclose(np.asarray(digit.stages[-1][1]) / 255, digit.pixels, atol=0.005)
    assert "Straightened" not in dict(read_strokes(write("3", 9, 9, 99), Steps(slant=False)).digits[0].stages)


def test_evidence_matches_finite_differences(reading):
    digit, network = reading.digits[0], shipped_network().single(0, np.float64)

    def lead(pixels):
        signals = Signals(network, 1)
        network.forward(with_ones(pixels.reshape(1, -1), np.float64), signals)
        return signals.z[0, 0, 3] - np.delete(signals.z[0, 0], 3).mean()

    heat = evidence(digit)
    for place in (heat.argmax(), heat.argmin()):
        nudged = digit.pixels.astype(np.float64)
        nudged.flat[place] *= 1 + 1e-6
        assert (lead(nudged) - lead(digit.pixels)) / 1e-6 == pytest.approx(heat.flat[place], rel=0.01)
    assert heat.sum() > 0 and not heat[digit.pixels == 0].any()


def test_boxes_are_drawn_at_the_digits_on_a_copy(reading):
    changed = (np.asarray(draw_boxes(reading)) != np.asarray(reading.picture)).any(axis=2)
    columns = np.flatnonzero(changed.any(axis=0))
    assert np.allclose([columns[0], columns[-1]], [reading.digits[0].box[0], reading.digits[1].box[2]], atol=6)


def test_threads_do_not_disturb_each_other():
    def answer(number):
        reading = read_strokes(write(str(number), 30, 50, 150))
        return reading.as_json(), evidence(reading.digits[0]).round(4).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, range(20, 44))) == [answer(number) for number in range(20, 44)]


WITH_NUMPY_ALONE = """
import json, sys
sys.modules.update(dict.fromkeys(["PIL", "pillow_heif", "cv2", "scipy", "pandas", "sklearn", "streamlit"]))
from mlpviz.handwriting import STEP_HELP, Steps, evidence, read_strokes
from mlpviz.stage import wire
from mlpviz.stage.boards.readings import explanation, summary

strokes = json.load(sys.stdin)
for step in STEP_HELP:
    wire.part(explanation(read_strokes(strokes, Steps(**{step: False})), 0), compress=False)
reading = read_strokes(strokes)
shapes = [picture.pixels.shape for _, picture in explanation(reading, 0)["steps"]]
print(json.dumps([summary(reading), shapes[1:], evidence(reading.digits[0]).shape]))
"""


def test_a_drawing_is_read_and_explained_with_no_picture_library():
    strokes = write("2", 40, 60, 150)
    strokes += write("07", np.vstack(strokes)[:, 0].max() - 3, 60, 150)  # the 0 touches the 2
    sent = json.dumps([stroke.tolist() for stroke in strokes])
    answer = subprocess.check_output([sys.executable, "-c", WITH_NUMPY_ALONE], input=sent, text=True)
    assert json.loads(answer) == ["207", [[84, 84]] * 3 + [[28, 28], [28, 28, 3]], [28, 28]]


def test_every_public_name_is_there():
    assert all(getattr(handwriting, name) for name in handwriting.__all__)
    assert not hasattr(handwriting, "read_letters")


def test_the_crop_and_the_picture_are_rgb_images_of_the_ink(reading):
    crop = reading.digits[0].stages[0][1]
    assert (crop.mode, reading.picture.mode) == ("RGB", "RGB")
    assert crop.getextrema() == reading.picture.getextrema() == ((0, 255),) * 3
