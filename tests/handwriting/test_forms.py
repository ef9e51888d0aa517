"""Digits in boxes. The scenes come from the generator that the benchmark uses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlpviz.handwriting import read_digits
from mlpviz.handwriting.framing import trim
from mlpviz.handwriting.pen import glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from tools.reader.scenes import FORMS, Form, scenes


def plain_hand(digit, rng):
    return glyph_ink(shape(DIGIT_FORMS[digit][0]), 0.06)


def comb(count, seed=0, side=56, margin=50):
    form = Form(count * side + 2 * margin, side + 2 * margin, side, np.random.default_rng(seed), plain_hand)
    form.grid(margin, margin, count)
    return form


@pytest.mark.parametrize("kind", FORMS)
def test_each_kind_of_form_is_read_and_never_sure_and_wrong(kind):
    outcomes = [(read_digits(scene.picture), scene.text) for scene in scenes(kind, 4, plain_hand)]
    wrong = [reading for reading, text in outcomes if reading.text != text]
    assert len(wrong) <= 1 and not any(reading.sure for reading in wrong)


@settings(max_examples=12)
@given(st.integers(1, 7), st.integers(0, 99), st.floats(-8, 8))
def test_walls_are_no_digits_at_any_tilt(count, seed, tilt):
    form = comb(count, seed)
    assert read_digits(form.photographed(tilt)).text == ""
    text = form.fill(50, 50, count, empty=0)
    assert read_digits(form.photographed(tilt)).text == text


def test_a_form_on_its_side():
    form = comb(8)
    for index, digit in enumerate("23742357"):
        form.write(plain_hand(int(digit), None), (50 + (index + 0.5) * form.wide, 78), 38, 30, form.pen)
    assert read_digits(form.photographed(1).rotate(90, expand=True)).text == "23742357"


def test_print_around_the_boxes_is_left_out_and_the_answer_is_not_sure():
    form = comb(4)
    text = form.fill(50, 50, 4, empty=0)
    assert read_digits(form.photographed(0)).sure
    form.print("Room 12, West", 50, 15, 22, (0, 0, 0))
    reading = read_digits(form.photographed(0))
    assert (reading.text, reading.sure) == (text, False)
    assert reading.left_out and all(bottom < 50 for *_, bottom in reading.left_out)


def test_writing_beside_the_boxes_is_read_too():
    form = comb(3, margin=90)
    text = form.fill(90, 90, 3, empty=0)
    form.write(plain_hand(7, None), (50, 118), 40, 30, form.pen)
    assert read_digits(form.photographed(0)).text == "7" + text


def test_a_dotted_line_under_the_writing_is_erased():
    form = Form(420, 160, 60, np.random.default_rng(0), plain_hand)
    form.rule([(20, 104), (400, 104)], 2.5, (20, 20, 20), dash=0)
    text = form.fill(60, 55, 5, empty=0)
    reading = read_digits(form.photographed(1))
    assert (reading.text, reading.left_out) == (text, [])


@pytest.mark.parametrize(
    ("digit", "form"),
    [
        ("0", "10,0; 45,0; 55,12; 55,88; 45,100; 10,100; 0,88; 0,12; 10,0"),
        ("8", "0,0; 55,0; 55,100; 0,100; 0,0 | 0,50 55,50"),
        ("9", "55,50; 0,50; 0,0; 55,0; 55,100; 0,100"),
        ("4", "0,0; 0,55; 70,55 | 70,0 70,100"),
        ("7", "0,0; 85,0; 35,100"),
        ("2", "0,0; 85,0; 0,100; 85,100"),
    ],
)
@pytest.mark.parametrize("margin", [0, 40])
def test_an_angular_digit_is_no_box(digit, form, margin):
    ink = np.pad(trim(glyph_ink(shape(form), 0.04, side=140)), margin)
    assert read_digits(Image.fromarray((250 - 230 * ink).astype(np.uint8))).text == digit
