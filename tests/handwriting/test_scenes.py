"""Paper, pens and light that must not change the reading."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mlpviz.handwriting import read_digits
from mlpviz.handwriting.framing import trim
from mlpviz.handwriting.pen import draw_strokes, fit_strokes
from mlpviz.handwriting.shapes import scribble

DIGITS = "0123456789"


def picture(cover, ink=(20, 20, 20), paper=(245, 245, 245), light=1.0, grain=0):
    rgb = (paper + cover[..., None] * np.subtract(ink, paper)) * np.asarray(light)[..., None]
    rgb += np.random.default_rng(0).normal(0, grain, cover.shape)[..., None]
    return Image.fromarray(rgb.clip(0, 255).astype(np.uint8))


def ruling(squared, tilt):
    lines = [np.array([[0, y], [400, y + 400 * tilt]]) for y in range(-16, 280, 36)]
    lines += [np.array([[x, 0], [x - 240 * tilt, 240]]) for x in range(10, 420, 36) if squared]
    return draw_strokes(lines, (400, 240), 1) / 255


def shadow(profile):
    y, x = np.indices((240, 400))
    return 1 - 0.55 * profile(x + 0.5 * y - 230)


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        ((255, 255, 255), (0, 0, 0)),
        ((235, 235, 225), (40, 70, 55)),
        ((30, 50, 170), (250, 250, 250)),
        ((250, 225, 30), (255, 255, 255)),
        ((200, 30, 30), (255, 235, 120)),
        ((220, 60, 60), (40, 150, 60)),  # equally bright
        ((190, 190, 190), (230, 230, 230)),
        ((15, 15, 15), (70, 70, 70)),
    ],
)
def test_ink_and_paper_of_any_colour(cover, ink, paper):
    assert read_digits(picture(cover(), ink, paper, grain=2)).text == "427"


@pytest.mark.parametrize(
    "profile",
    [lambda u: u / 500 + 0.5, lambda u: (1 + np.tanh(u / 5)) / 2, lambda u: np.exp(-((u / 50) ** 4))],
    ids=["gradient", "sharp edge", "band"],
)
def test_shadows(cover, profile):
    assert read_digits(picture(cover(pen=4), (90, 90, 90), light=shadow(profile), grain=3)).text == "427"


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("tilt", [0, 0.05])
@pytest.mark.parametrize("strength", [0.4, 1])
def test_ruled_and_squared_paper(cover, squared, tilt, strength):
    assert read_digits(picture(np.maximum(cover(), strength * ruling(squared, tilt)))).text == "427"


def test_empty_squared_paper_holds_no_digit():
    assert read_digits(picture(0.5 * ruling(True, 0.03), grain=2)).text == ""


@pytest.mark.parametrize(
    "lines",
    [
        [[(1, 1), (398, 1), (398, 238), (1, 238), (1, 1)]],
        [[(397, 0), (397, 239)], [(0, 237), (399, 237)]],
        [[(397, 20), (396, 130)]],
        [[(30, 40), (350, 48), (346, 200), (26, 192), (30, 40)]],
        [[(20, 171), (380, 173)]],
    ],
    ids=["frame", "two sides", "scrap", "tilted box", "underline"],
)
def test_box_borders(cover, lines):
    border = draw_strokes([np.array(line, float) for line in lines], (400, 240), 2) / 255
    assert read_digits(picture(np.maximum(cover(), border))).text == "427"


def test_a_form_with_a_cell_for_each_digit(cover):
    sheet = np.zeros((240, 400), np.float32)
    for left, digit in zip((40, 130, 220), "906", strict=True):
        sheet = np.maximum(sheet, cover(digit, at=(left + 20, 85), height=70, pen=4))
        cv2.rectangle(sheet, (left, 65), (left + 90, 175), 1, 2)
    assert read_digits(picture(sheet)).text == "906"


def test_a_sheet_on_a_dark_desk(cover):
    desk = Image.new("RGB", (560, 400), (80, 55, 35))
    desk.paste(picture(cover(pen=4)), (80, 80))
    assert read_digits(desk.rotate(4, Image.Resampling.BICUBIC, fillcolor=(80, 55, 35))).text == "427"


@pytest.mark.parametrize("pen", [1, 36])
def test_hairline_and_marker(cover, pen):
    assert [read_digits(picture(cover(d, (300, 300), (70, 40), 220, pen))).text for d in DIGITS] == list(DIGITS)


@pytest.mark.parametrize("pen", [3.5, 15])
def test_digits_cropped_with_no_margin(cover, pen):
    assert [read_digits(picture(trim(cover(d, pen=pen, form=1)))).text for d in DIGITS] == list(DIGITS)


def test_sixteen_pixels(cover):
    tiny = [picture(cover(d, (128, 128), (30, 12), pen=10)).resize((16, 16), Image.Resampling.BOX) for d in DIGITS]
    assert [read_digits(image).text for image in tiny] == list(DIGITS)


@pytest.mark.parametrize("at", [(8, 8), (865, 655)])
def test_a_small_digit_in_a_corner(cover, at):
    assert read_digits(picture(cover("6", (900, 700), at, height=36, pen=2), grain=3)).text == "6"


@pytest.mark.parametrize("digit", "23568")
def test_a_pen_that_skips(cover, digit):
    ink = cover(digit, pen=5)
    ink[98:102] = ink[140:144] = 0
    assert read_digits(picture(ink)).text == digit


def test_dust_is_ignored(cover):
    ink = cover()
    for centre in [(20, 20), (200, 215), (370, 60), (150, 30)]:
        cv2.circle(ink, centre, 2, 1, -1)
    assert read_digits(picture(ink)).text == "427"


@pytest.mark.parametrize("degrees", [0, 6, -6])
def test_rows_are_read_in_order_even_when_they_slope(cover, degrees):
    text = "3141592\n6535897\n9323846"
    page = picture(cover(text, (600, 400), (70, 70), height=60, pen=3))
    assert read_digits(page.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=(245,) * 3)).text == text


@settings(max_examples=15)
@given(st.text(DIGITS, min_size=1, max_size=4), st.integers(30, 80), st.integers(2, 5), st.booleans())
def test_any_number_is_read_with_boxes_around_its_ink(cover, text, height, pen, dark):
    ink = cover(text, height=height, pen=pen)
    reading = read_digits(picture(1 - ink if dark else ink))
    assert reading.text == text
    for left, top, right, bottom in (digit.box for digit in reading.digits):
        assert bottom - top == pytest.approx(height + pen, rel=0.2)
        ink[top:bottom, left:right] = 0
    assert ink.max() < 0.5


@pytest.mark.parametrize(("paper", "grain"), [(0, 0), (255, 0), (200, 3), (128, 25)])
def test_a_blank_page_holds_no_digit(paper, grain):
    blank = picture(np.zeros((240, 400)), paper=(paper,) * 3, light=shadow(lambda u: u / 900), grain=grain)
    assert read_digits(blank).as_json() == {"text": "", "sure": False, "digits": [], "left_out": []}


def test_scribbles_and_textures_are_seldom_sure():
    rng = np.random.default_rng(5)
    scribbles = [
        draw_strokes([s + 20 for s in fit_strokes(scribble(rng), 120)], (160, 160), 3) / 255 for _ in range(30)
    ]
    textures = [cv2.resize(rng.random((n, n)), (160, 160), interpolation=cv2.INTER_CUBIC) for n in range(3, 23, 2)]
    fooled = [any(digit.sure for digit in read_digits(picture(ink)).digits) for ink in scribbles + textures]
    assert np.mean(fooled) <= 0.05


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("digit", "149")
def test_the_long_stem_of_a_large_digit_is_not_ruling(cover, digit, squared):
    ink = cover(digit, at=(147, 35), height=165, pen=3)
    assert read_digits(picture(np.maximum(ink, 0.5 * ruling(squared, 0)))).text == digit
