import numpy as np
import pytest

from mlpviz.handwriting import read_strokes
from mlpviz.handwriting.fooling import easiest, fool
from mlpviz.handwriting.model import classify, shipped_network
from mlpviz.handwriting.reader import SURE
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from mlpviz.handwriting.thinking import Thought


def written(digit):
    return read_strokes([2 * stroke + 50 for stroke in shape(DIGIT_FORMS[digit][1])]).digits[0].pixels


def test_a_first_layer_unit_looks_for_its_weights():
    assert np.array_equal(Thought(written(4)).looks_for(1, 17), shipped_network().weights[0][0, :, 17])


@pytest.mark.parametrize("layer", [1, 2, 3])
def test_ink_where_a_unit_looks_for_it_raises_the_unit_by_that_much(layer):
    pixels = written(2).ravel()
    thought = Thought(pixels)
    unit = thought.a[layer].argmax()
    slope = thought.looks_for(layer, unit)
    raised = Thought(pixels + 0.01 * slope / np.linalg.norm(slope)).a[layer][unit] - thought.a[layer][unit]
    assert raised == pytest.approx(0.01 * np.linalg.norm(slope), rel=0.05)


@pytest.mark.parametrize("digit", range(10))
def test_the_change_just_fools_the_network_and_noise_of_its_size_does_not(digit):
    pixels, wanted = written(digit), (3 * digit + 1) % 10
    found = fool(pixels, wanted)
    seen = pixels + np.array([found.change, 0.97 * found.change, found.noise])
    fooled, nearly, noisy = classify(seen, average=False)
    assert nearly[wanted] < SURE <= fooled[wanted] + 1e-4
    assert noisy.argmax() != wanted
    assert np.linalg.norm(found.noise) == pytest.approx(np.linalg.norm(found.change), rel=0.01)
    assert np.linalg.norm(found.change) < 0.7 * np.linalg.norm(written(wanted) - pixels)
    assert seen.min() >= -1e-6 and seen.max() <= 1 + 1e-6


def test_on_the_whole_the_easiest_answer_takes_less_change_than_the_runner_up():
    sizes = []
    for digit in range(0, 10, 2):
        pixels = written(digit)
        runner_up = int(np.argsort(classify(pixels[None])[0, :10])[-2])
        sizes.append([np.linalg.norm(fool(pixels, wanted).change) for wanted in (easiest(pixels, digit), runner_up)])
    ours, theirs = np.sum(sizes, axis=0)
    assert ours < 0.8 * theirs
