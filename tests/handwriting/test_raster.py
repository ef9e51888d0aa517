"""Our NumPy picture operations, against OpenCV's, with which the shipped network's training pictures were made."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.handwriting import pen, raster
from mlpviz.handwriting.model import NUDGES
from mlpviz.handwriting.pieces import connected_pieces

sides, seeds = st.integers(1, 40), st.integers(0, 999)
pictures = st.builds(lambda seed, *shape: np.random.default_rng(seed).random(shape, np.float32), seeds, sides, sides)
WARP_ERROR = 0.04  # OpenCV 4 rounds places to 1/32 of a pixel


@given(pictures, sides, sides)
def test_resizing_takes_the_mean_of_each_area(pixels, width, height):
    areas = np.kron(pixels, np.ones((height, width))).reshape(height, len(pixels), width, -1)
    assert np.allclose(raster.resized(pixels, width, height), areas.mean(axis=(1, 3)), atol=1e-5)


@given(pictures, sides, sides)
def test_interpolated_resizing(pixels, width, height):
    expected = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)
    assert np.allclose(raster.resized(pixels, width, height, interpolate=True), expected, atol=1e-4)


@given(pictures, st.floats(-1, 1), st.floats(-50, 50), sides)
def test_shifted_rows_make_a_shear(pixels, shear, shift, width):
    expected = cv2.warpAffine(pixels, np.array([[1, shear, shift], [0, 1, 0]]), (width, len(pixels)))
    sheared = raster.shifted_rows(pixels, shift + shear * np.arange(len(pixels)), width)
    assert np.allclose(sheared, expected, atol=WARP_ERROR)


def test_turned_copies():
    squares = np.random.default_rng(0).random((3, 28, 28), np.float32)
    matrices = [cv2.getRotationMatrix2D((13.5, 13.5), *nudge) for nudge in NUDGES]
    expected = [[cv2.warpAffine(square, matrix, (28, 28)) for square in squares] for matrix in matrices]
    assert np.allclose(raster.turned(squares, NUDGES), expected, atol=WARP_ERROR)


@given(pictures)
def test_edge_length(pixels):
    slopes = (cv2.Sobel(np.pad(pixels, 2), cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    assert raster.edge_length(pixels) == pytest.approx(np.hypot(*slopes).sum() / 8, rel=1e-4)


@given(pictures, st.integers(1, 8), st.booleans())
def test_thickening_and_thinning(pixels, size, is_round):
    brush = raster.disc(size) if is_round else raster.square(size)
    kernel = (np.hypot(*np.indices((size, size)) - (size - 1) / 2) <= (size / 2 if is_round else size)).view(np.uint8)
    assert np.array_equal(raster.thickened(pixels, brush), cv2.dilate(pixels, kernel))
    assert np.array_equal(raster.thinned(pixels, brush), cv2.erode(pixels, kernel))
    assert np.array_equal(raster.thickened(pixels > 0.9, brush), cv2.dilate(pixels, kernel) > 0.9)


@pytest.mark.parametrize("share", [0, 0.1, 0.4, 0.6, 1])
@given(pictures)
def test_connected_pieces_and_their_boxes(share, pixels):
    mask = pixels < share
    labels, boxes = connected_pieces(mask)
    count, expected = cv2.connectedComponents(mask.view(np.uint8))
    assert len(boxes) == count - 1 and np.array_equal(labels > 0, mask)
    for label, (left, top, right, bottom) in enumerate(boxes, 1):
        own = labels == label
        assert np.array_equal(own, expected == expected[own][0])
        assert cv2.boundingRect(own.view(np.uint8)) == (left, top, right - left, bottom - top)
        assert raster.extent(own) == np.s_[top:bottom, left:right]


points = st.tuples(st.floats(-30, 70), st.floats(-30, 60))


@given(st.lists(st.lists(points, min_size=1, max_size=4), max_size=3), st.floats(1, 15))
def test_a_pen_inks_what_is_within_half_its_width_and_fades_over_a_pixel(strokes, width):
    y, x = np.indices((30, 40))
    distance = np.full(x.shape, np.inf)
    for stroke in strokes:
        places = [complex(*point) for point in stroke]
        for start, end in zip(places, places[1:] or places, strict=False):
            nearest = np.abs((x + 1j * y)[..., None] - np.linspace(start, end, 700)).min(axis=2)
            distance = np.minimum(distance, nearest)
    ink = pen.draw_strokes([np.array(stroke) for stroke in strokes], (40, 30), width)
    assert np.allclose(ink / 255, np.clip(width / 2 + 0.5 - distance, 0, 1), atol=0.1)


def test_a_long_drawing_is_inked_alike_in_batches(monkeypatch):
    strokes = [np.random.default_rng(0).uniform(0, 100, (20, 2))]
    whole = pen.draw_strokes(strokes, (100, 100), 3)
    monkeypatch.setattr(pen, "BATCH_PIXELS", 1000)
    assert whole.any() and np.array_equal(pen.draw_strokes(strokes, (100, 100), 3), whole)
