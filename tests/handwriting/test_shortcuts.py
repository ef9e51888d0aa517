"""The quick ways through a photo give what the plain ways give."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.handwriting import ink, lines
from mlpviz.handwriting.pen import draw_strokes


@given(st.integers(0, 999), st.integers(1, 80), st.integers(1, 80))
def test_the_peak_and_the_medians(seed, height, width):
    values = np.random.default_rng(seed).integers(0, 300, (height, width)).astype(np.float32)
    assert ink._peak(values) == np.sort(values, axis=None)[-ink.EXTREMES :][0]
    assert np.array_equal(lines._row_medians(values), np.median(values, axis=1))


@settings(max_examples=150)
@given(st.integers(0, 120), st.floats(-0.25, 0.25), st.integers(0, 100), st.integers(20, 300))
def test_no_line_is_lost_where_the_search_is_skipped(top, tilt, left, length):
    stroke = np.array([[left, top], [left + length, top + tilt * length]])
    marked = draw_strokes([stroke], (200, 120), 2) > 100
    found = lines._find_lines(marked, 0.5)
    with patch.object(lines, "_is_too_broken", return_value=False):
        assert [line.share for line in lines._find_lines(marked, 0.5)] == [line.share for line in found]
