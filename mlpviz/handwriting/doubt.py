"""Reasons not to be sure of digits that each look clear: their places in a row, and how many of them there are."""

import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.framing import trim
from mlpviz.handwriting.glyphs import LOW
from mlpviz.handwriting.marks import Mark

SHORT, TALL = 0.58, 1.22  # of the other digits' height
WITHIN = 0.85  # share of a box that lies in another
# On held-out scans, a digit is wrong about this often: at the confidence of a clear one, and more for each lost point.
CLEAR, LEAST_RISK, RISK_A_POINT = 0.978, 0.0004, 0.003
MOST_RISK = 0.012  # of a sure answer; most have far less, which keeps their mean under 0.5%


def is_safe_together(confidences: list[float]) -> bool:
    """Whether digits that are each sure are also likely to be all right. A long text never is."""
    risks = [LEAST_RISK + RISK_A_POINT * 100 * max(CLEAR - confidence, 0) for confidence in confidences]
    return len(risks) == 1 or sum(risks) <= MOST_RISK


def out_of_line(row: list[Mark], digits: list[int], in_cells: bool) -> Pixels:
    """Which may be signs: a comma, a slash or a bracket for a 1, degrees or a ring for a 0, or an exponent."""
    heights, is_one = np.array([len(trim(mark.upright)) for mark in row]), np.equal(digits, 1)
    if in_cells or len(row) < 2:
        return np.asarray(heights < LOW * np.median(heights))
    least = np.where(np.equal(digits, 0), LOW, SHORT)  # many people write a small 0, but at the end it may be degrees
    least[-1] = SHORT
    is_short = heights < least * np.quantile(heights, 0.6, method="higher")
    is_tall = is_one & (heights > TALL * heights[~is_one].max(initial=0)) & (~is_one).any()
    return np.asarray(is_short | is_tall | _surrounds(row))


def _surrounds(row: list[Mark]) -> Pixels:
    boxes = np.array([mark.box for mark in row])
    shared = (np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])).clip(0)
    return np.asarray((shared.prod(axis=2) > WITHIN * (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)).sum(axis=1) > 1)
