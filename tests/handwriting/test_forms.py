"""Digits in boxes. The scenes come from the generator that the benchmark uses."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlpviz.handwriting import read_digits
from mlpviz.handwriting.framing import trim
from mlpviz.handwriting.grids import Grid, find_grid
from mlpviz.handwriting.pen import glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from mlpviz.handwriting.twins import find_twins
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
        (
            "8",
            "8,0; 47,0; 55,8; 55,42; 47,50; 55,58; 55,92; 47,100; 8,100; 0,92; 0,58; 8,50; 0,42; 0,8; 8,0 | 8,50 47,50",
        ),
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


def boxes_apart(text, shifts, colour):
    form = Form(60 + 46 * len(text), 130, 48, np.random.default_rng(3), plain_hand)
    form.weight, form.colour = 1.5, colour
    for index, digit in enumerate(text):
        form.box(30 + 46 * index, 40, 35, 48)
        right, down = shifts.get(index, (0, 0))
        ink = glyph_ink(shape(DIGIT_FORMS[int(digit)][0]), 0.1)
        form.write(ink, (47.5 + 46 * index + right, 64 + down), 36, 25, (20, 30, 90))
    return form.photographed(1)


@pytest.mark.parametrize("shifts", [{1: (3, -7)}, {0: (0, 6)}], ids=["the bar of a 7", "the foot of a 2"])
def test_a_stroke_along_a_wall_is_kept_or_else_doubted(shifts):
    assert read_digits(boxes_apart("2735", shifts, (110, 110, 110))).text == "2735"
    reading = read_digits(boxes_apart("2735", shifts, (20, 30, 90)))
    assert reading.text == "2735" or not reading.sure


def test_boxes_that_a_blot_joins_are_known_by_their_neighbours():
    def boxes(count):
        mask = np.zeros((60, 10 + 42 * count), np.uint8)
        for index in range(count):
            cv2.rectangle(mask, (6 + 42 * index, 6), (40 + 42 * index, 53), 1, 2)
        return mask.view(bool)

    blotted = boxes(2)
    blotted[8:50, 32:56] = True
    twins = find_twins(blotted, Grid(), [find_grid(boxes(1))] * 2)
    assert np.allclose([cell[[0, 2]] for cell in twins.cells], [[6 + 6j, 40 + 53j], [48 + 6j, 82 + 53j]], atol=2.1)
    assert find_twins(blotted[:, :36], Grid(), [find_grid(boxes(1))] * 2) is None


def test_a_one_in_a_box_of_its_own_belongs_to_the_row_beside_it():
    form = comb(5, margin=90)
    form.box(90 - 1.25 * form.wide, 90, form.wide, form.cell)
    for place, digit in zip((-1.25, 0, 1, 2, 3, 4), "123574", strict=True):
        form.write(plain_hand(int(digit), None), (90 + (place + 0.5) * form.wide, 118), 38, 30, form.pen)
    form.print("Number", 90, 30, 30, form.colour)
    assert read_digits(form.photographed(1)).text == "123574"
