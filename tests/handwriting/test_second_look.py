from dataclasses import replace

import pytest

from mlpviz.handwriting import read_strokes
from mlpviz.handwriting.examples import write
from mlpviz.handwriting.second_look import ENLARGED, form_region, seconded


@pytest.fixture(scope="module")
def first():
    reading = read_strokes(write("27", 100, 60, 120))
    assert reading.text == "27" and reading.sure
    return replace(reading, left_out=[(0, 0, 5, 5)])


def with_last(reading, **changes):
    return replace(reading, rows=[[reading.digits[0], replace(reading.digits[1], **changes)]], left_out=[])


@pytest.mark.parametrize(
    ("changes", "text", "sure"),
    [
        ({}, "27", True),
        ({"confidence": 0.6}, "27", False),
        ({"digit": 1, "confidence": 1.0}, "21", False),
        ({"digit": 1, "confidence": 0.6}, "27", False),
        ({"digit": 1, "confidence": 1.0, "box": (500, 0, 600, 100)}, "27", True),
    ],
)
def test_the_more_confident_look_wins_and_only_agreement_is_sure(first, changes, text, sure):
    both = seconded(first, with_last(first, **changes))
    assert (both.text, [digit.sure for digit in both.digits]) == (text, [True, sure])
    assert both.left_out == first.left_out


def test_a_second_look_cannot_lift_the_whole_pictures_doubt(first):
    assert not seconded(with_last(first, sure=False), first).sure


def test_only_small_digits_are_enlarged(first):
    assert form_region(first, scale=1) is None
    (left, top, right, bottom), length = form_region(first, scale=0.15)
    boxes = [digit.box for digit in first.digits]
    assert all(left <= x0 and top <= y0 and x1 <= right and y1 <= bottom for x0, y0, x1, y1 in boxes)
    assert (boxes[0][3] - boxes[0][1]) * length / (right - left) == pytest.approx(ENLARGED, rel=0.15)
