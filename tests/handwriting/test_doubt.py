"""An answer is sure only where nothing was left out of it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlpviz.handwriting import draw_boxes, read_digits, read_strokes
from mlpviz.handwriting.boxes import LEFT_OUT_COLOUR
from mlpviz.handwriting.doubt import is_safe_together
from mlpviz.handwriting.examples import write
from mlpviz.handwriting.pen import draw_strokes, fit_strokes
from mlpviz.handwriting.shapes import OUTLINES, shape
from mlpviz.stage.boards.readings import explanation, record, summary
from tools.reader.scenes import drawn_number

EXTRAS = {
    "a point": [[(147, 168), (149, 170), (147, 171)]],
    "a minus": [[(10, 120), (48, 120)]],
    "a cross": [[(450, 80), (520, 160)], [(520, 80), (450, 160)]],
}


def photo(ink):
    return Image.fromarray((245 - 220 * ink).astype(np.uint8))


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize("read", [read_strokes, lambda s: read_digits(photo(draw_strokes(s, (640, 280), 6) / 255))])
def test_ink_that_is_left_out_is_shown_and_the_answer_is_not_sure(read, extra):
    strokes = write("3", 60, 70, 100) + write("14", 165, 70, 100)
    assert read(strokes).sure
    reading = read(strokes + [np.array(stroke, float) for stroke in EXTRAS[extra]])
    assert (reading.text, reading.sure, len(reading.left_out)) == ("314", False, 1)
    (left, top, right, bottom), (x, y) = reading.left_out[0], EXTRAS[extra][0][0]
    assert left <= x <= right and top <= y <= bottom
    assert (np.asarray(draw_boxes(reading)) == list(bytes.fromhex(LEFT_OUT_COLOUR[1:]))).all(axis=2).any()
    assert all(
        "left out" in words
        for words in (summary(reading), record("a", reading)["note"], explanation(reading, 0)["remark"])
    )


def test_a_digit_too_faint_to_read_is_reported(cover):
    reading = read_digits(photo(np.maximum(cover("42"), 0.33 * cover("7", at=(290, 70)))))
    assert (reading.text, reading.sure, len(reading.left_out)) == ("42", False, 1)


def test_a_stroke_at_the_rim_that_may_be_a_one_is_not_dropped_in_silence(cover):
    ink = cover("23", at=(60, 70))
    ink[70:170, 9:14] = 1
    reading = read_digits(photo(ink))
    assert reading.text == "123" or (reading.left_out and not reading.sure)


def test_only_the_row_that_lost_ink_is_in_doubt():
    reading = read_strokes([*write("25\n36", 60, 20, 80), [(260, 190), (320, 190)]])
    assert [[digit.sure for digit in row] for row in reading.rows] == [[True, True], [False, False]]


@settings(max_examples=15)
@given(st.lists(st.lists(st.tuples(st.integers(0, 640), st.integers(0, 280)), min_size=1, max_size=3), max_size=2))
def test_a_sure_drawing_has_no_stroke_outside_its_digits(extra):
    reading = read_strokes(write("58", 200, 70, 120) + extra)
    boxes = [digit.box for digit in reading.digits] + ([] if reading.sure else reading.left_out)
    for x, y in (stroke[0] for stroke in extra):
        assert any(left - 8 <= x <= right + 8 and top - 8 <= y <= bottom + 8 for left, top, right, bottom in boxes)


@pytest.mark.parametrize("name", OUTLINES)
def test_an_outline_is_no_sure_zero(name):
    assert not any(read_strokes(fit_strokes(shape(form), 200)).sure for form in OUTLINES[name])


@pytest.mark.parametrize("zero", [0.25, 0.35, 0.5])
def test_a_small_zero_is_read(zero):
    assert read_strokes(drawn_number("2027", np.random.default_rng(0), zero=zero)).text == "2027"


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("degrees", [25, 40, -35])
def test_a_steep_row_is_one_row(degrees, turned):
    assert read_strokes(drawn_number("2027", np.random.default_rng(0), degrees, turned)).text == "2027"


@pytest.mark.parametrize("text", ["1\n23", "12\n3", "2\n5\n8"])
def test_short_rows_are_not_taken_for_a_steep_one(text):
    assert read_strokes(write(text, 100, 10, 60)).text == text


def sign(form, left, top=70):
    return [stroke + np.array([left, top]) for stroke in shape(form)]


SIGNS = {
    "a slash": write("3", 60, 70, 100) + sign("50,-15 0,115", 150) + write("4", 215, 70, 100),
    "brackets": sign("30,-15 8,20 8,80 30,115", 40) + write("25", 90, 70, 100) + sign("0,-15 22,20 22,80 0,115", 270),
    "a long comma": write("3", 60, 70, 100) + sign("14,75 8,105 0,125", 145) + write("24", 175, 70, 100),
    "an exponent": write("2", 60, 90, 120) + write("3", 165, 50, 55),
    "a subscript": write("2", 60, 50, 120) + write("3", 165, 140, 55),
    "an exclamation mark": write("25", 60, 70, 100) + sign("5,0 4,70 | 4,98 5,99", 250),
}


@pytest.mark.parametrize("name", SIGNS)
def test_a_sign_that_resembles_a_digit_is_not_sure(name):
    for reading in read_strokes(SIGNS[name]), read_digits(photo(draw_strokes(SIGNS[name], (640, 280), 6) / 255)):
        assert reading.digits and not reading.sure


def test_a_ring_around_a_digit_is_no_sure_zero():
    ring = [1.6 * stroke + (70, 50) for stroke in shape("50,0 14,14 0,50 14,86 50,100 86,86 100,50 86,14 50,0")]
    assert not read_strokes(write("5", 120, 90, 80) + ring).sure


def test_a_row_that_runs_out_of_the_picture_is_not_sure():
    assert not read_digits(photo(draw_strokes(write("823", -35, 70, 100), (640, 280), 6) / 255)).sure


def test_digits_that_are_each_sure_may_be_too_many_to_be_sure_of(cover):
    tile = cover("3", (48, 60), (8, 10), height=38, pen=4)
    few, many = (read_digits(photo(np.pad(np.tile(tile, (rows, 8)), 30))) for rows in (1, 4))
    assert few.sure and not many.sure
    assert len(many.digits) == 32 and all(digit.sure for digit in many.digits)


@given(st.lists(st.floats(0.85, 1), min_size=2, max_size=40), st.floats(0.85, 1))
def test_one_more_digit_never_makes_an_answer_safer(confidences, more):
    assert is_safe_together(confidences) >= is_safe_together([*confidences, more])
    assert not is_safe_together([0.9, more])


def test_a_digit_that_depends_on_how_a_steep_row_is_read_is_not_sure():
    for seed in range(12):
        for turned in (False, True):
            reading = read_strokes(drawn_number("1071", np.random.default_rng(seed), 36, turned))
            assert reading.text == "1071" or not reading.sure


def test_an_open_four_is_one_digit_and_two_ones_are_no_sure_four():
    assert read_strokes(sign("20,0 8,50 8,76 26,82 | 44,50 42,130", 200)).text == "4"
    for seed in range(20):
        reading = read_strokes([s * (0.75, 1) for s in drawn_number("11", np.random.default_rng(seed), -25)])
        assert reading.text != "4" or not reading.sure
