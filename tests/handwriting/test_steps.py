"""Each step earns its switch: an example needs it, and the reading without it shows why."""

from dataclasses import fields
from functools import cache

import pytest

from mlpviz.handwriting import EXAMPLES, STEP_HELP, Steps, read_digits, read_strokes
from mlpviz.handwriting.examples import write
from mlpviz.stage.boards.readings import explanation

TEXTS = dict(zip(EXAMPLES, ["2718", "365", "01234\n56789", "1797", "5", "40726", "237", "2746", "4"], strict=True))


@cache
def example(name):
    return EXAMPLES[name]()


def test_every_step_has_help_that_unpacks_as_its_words():
    assert list(STEP_HELP) == [field.name for field in fields(Steps)]
    assert all(tuple(step) == (step.label, step.text) for step in STEP_HELP.values())


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_are_read_and_all_but_the_close_call_are_sure(name):
    reading = read_digits(example(name))
    assert (reading.text, reading.sure) == (TEXTS[name], name != "A close call")


@pytest.mark.parametrize("step", STEP_HELP)
def test_a_step_rescues_its_example_and_the_reading_without_it_has_pictures(step):
    name = STEP_HELP[step].example
    reading = read_digits(example(name), Steps(**{step: False}))
    assert reading.text != TEXTS[name]
    pictures = dict(explanation(reading, 0)["steps"])
    assert pictures["Taken for ink"].pixels.max() > 100
    assert pictures["28×28 input"].pixels.shape == (28, 28)


@pytest.mark.parametrize("step", STEP_HELP)
def test_a_step_changes_a_drawing_only_if_it_says_so(step):
    tipped = [stroke @ [[0.58, 0.81], [-0.81, 0.58]] + (500, 30) for stroke in write("4", 0, 0, 180)]  # so it is nudged
    strokes = write("47", 60, 50, 160) + tipped
    complete, without = (read_strokes(strokes, steps) for steps in (Steps(), Steps(**{step: False})))
    assert (complete.as_json() != without.as_json()) == ("drawing" in STEP_HELP[step].sources)
    assert "picture" in STEP_HELP[step].sources
