"""Pages with many digits: small, turned, and too full."""

from difflib import SequenceMatcher

import numpy as np
import pytest
from PIL import Image

from mlpviz.errors import InputError
from mlpviz.handwriting import glyphs, read_digits
from mlpviz.handwriting.marks import MOST_DIGITS
from tools.reader.scenes import page, scenes
from tools.reader.sheets import generated_hand


def share_in_order(scene, reading):
    return SequenceMatcher(None, scene.text, reading.text, autojunk=False).ratio()


def tiled(cover, columns, rows):
    tile = cover("3", (24, 30), (4, 5), height=19, pen=2)
    return Image.fromarray((250 - 230 * np.tile(tile, (rows, columns))).astype(np.uint8))


@pytest.mark.parametrize("kind", ["a small page, 20 digits a row", "a small page on its side"])
def test_a_page_is_read_in_order(kind):
    (scene,) = scenes(kind, 1)
    reading = read_digits(scene.picture)
    assert len(reading.rows) == scene.text.count("\n") + 1
    assert share_in_order(scene, reading) > 0.97


@pytest.mark.parametrize("turns", range(4))
def test_the_boxes_of_a_turned_page_lie_on_the_picture_as_it_was_given(turns):
    scene = page(np.random.default_rng(1), generated_hand, columns=12, rows=3, turns=turns)
    reading = read_digits(scene.picture)
    assert share_in_order(scene, reading) > 0.95
    assert reading.picture.size == reading.size == scene.picture.size
    grey = np.asarray(scene.picture.convert("L"), float)
    contrasts = [np.ptp(grey[top:bottom, left:right]) for left, top, right, bottom in (d.box for d in reading.digits)]
    assert min(contrasts) > 40
    first, last = (complex(*digit.box[:2]) for digit in (reading.rows[0][0], reading.rows[0][-1]))
    assert (last - first) / abs(last - first) == pytest.approx((-1j) ** turns, abs=0.15)


def test_digits_up_to_the_margin_are_all_read_as_far_as_the_limit(cover, monkeypatch):
    monkeypatch.setattr(glyphs, "MOST_DIGITS", 120)
    assert read_digits(tiled(cover, 12, 10)).text == "\n".join(["3" * 12] * 10)
    with pytest.raises(InputError, match="more than 120 digits"):
        read_digits(tiled(cover, 11, 11))


def test_660_digits_come_back_in_their_rows(cover):
    assert read_digits(tiled(cover, 22, 30)).text == "\n".join(["3" * 22] * 30)


def test_a_sheet_beyond_the_limit_is_refused(cover):
    with pytest.raises(InputError, match=f"more than {MOST_DIGITS:,} digits"):
        read_digits(tiled(cover, 45, 36))


def test_close_set_rows_on_their_side_are_no_ones():
    scene = page(np.random.default_rng(0), generated_hand, columns=24, rows=2, turns=1)
    assert share_in_order(scene, read_digits(scene.picture)) > 0.9
