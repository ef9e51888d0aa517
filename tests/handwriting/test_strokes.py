"""The drawing pad's path."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.errors import InputError
from mlpviz.handwriting import STEP_HELP, Steps, draw_boxes, read_strokes
from mlpviz.handwriting.examples import write
from mlpviz.handwriting.shapes import DIGIT_FORMS

FIVE_WITH_A_LOOSE_TOP = [
    [(100, 70), (96, 130), (135, 122), (160, 150), (155, 190), (120, 210), (85, 195)],
    [(118, 58), (185, 50)],
]


def moved(strokes, right=0, down=0):
    return [(np.array(stroke) + np.array([right, down])).tolist() for stroke in strokes]


@pytest.mark.parametrize("digit", DIGIT_FORMS)
def test_every_form_of_a_digit(digit):
    texts = [read_strokes(write(str(digit), 200, 40, 180, form=form)).text for form in range(len(DIGIT_FORMS[digit]))]
    assert set(texts) == {str(digit)}


@pytest.mark.parametrize("text", ["11", "10", "41", "17", "2025", "90817"])
def test_digits_side_by_side_are_a_number_whatever_the_stroke_order(text):
    assert read_strokes(write(text, 30, 70, 120)[::-1]).text == text


def test_a_loose_top_belongs_to_its_five_even_when_the_next_digit_is_nearer():
    assert read_strokes(FIVE_WITH_A_LOOSE_TOP).text == "5"
    reading = read_strokes(FIVE_WITH_A_LOOSE_TOP + moved(write("7", 198, 55, 150)))
    assert reading.text == "57"
    assert reading.digits[0].box[2] >= 185


def test_a_four_in_two_pieces_is_one_digit():
    assert read_strokes([[(120, 50), (90, 150), (165, 150)], [(178, 70), (176, 230)]]).text == "4"


@pytest.mark.parametrize("text", ["20", "38", "238"])
def test_digits_that_touch_are_cut_apart(text):
    strokes, left = [], 40
    for digit in text:
        strokes += write(digit, left, 60, 150)
        left = np.vstack(strokes)[:, 0].max() - 3
    assert read_strokes(strokes).text == text


@pytest.mark.parametrize("strokes", [[], [[]], [[(50, 50)]], [[(50, 100), (300, 104)]]])
def test_nothing_a_tap_and_a_dash_are_no_digit(strokes):
    reading = read_strokes(strokes)
    assert (reading.text, reading.size, reading.picture.size) == ("", (640, 280), (640, 280))


def test_a_stroke_that_leaves_the_pad_is_read_whole():
    reading = read_strokes(moved(write("3", 100, 0, 200), down=-60))
    assert (reading.text, reading.digits[0].box[1], reading.picture.size) == ("3", 0, reading.size)


@pytest.mark.parametrize(
    "strokes", [None, [3], ["ab"], [[(1, 2, 3)]], [[(1, 2), (3,)]], [[(float("nan"), 1)]], [[(1e9, 1)]], [[{}]]]
)
def test_a_malformed_drawing_gets_a_message(strokes):
    with pytest.raises(InputError, match="list of strokes"):
        read_strokes(strokes)


def test_a_drawing_that_would_take_seconds_to_ink_gets_a_message():
    with pytest.raises(InputError, match="too much ink"):
        read_strokes([[(0, 0), (640, 280)] * 1000])


points = st.tuples(st.floats(-50, 700), st.floats(-50, 330)) | st.tuples(st.floats(-1e5, 1e5), st.floats(-1e5, 1e5))


@given(st.lists(st.lists(points, max_size=6), max_size=5), st.builds(Steps, **dict.fromkeys(STEP_HELP, st.booleans())))
def test_any_drawing_with_any_steps_gives_a_well_formed_reading(strokes, steps):
    reading = read_strokes(strokes, steps)
    assert draw_boxes(reading).mode == "RGB"
    for digit in reading.digits:
        left, top, right, bottom = digit.box
        assert 0 <= left <= right <= reading.size[0] and 0 <= top <= bottom <= reading.size[1]
        assert digit.pixels.shape == (28, 28) and 0 <= digit.confidence <= 1
        assert digit.stages[-1][1].size == (28, 28)
