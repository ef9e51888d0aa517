"""Small digits on a form are read again, enlarged: a wall is erased more cleanly the more pixels it has.

The first reading stays the frame, as only the whole picture shows which boxes count and what ink is left out.
"""

from dataclasses import replace

import numpy as np

from mlpviz.handwriting.arrays import LARGEST_SIDE, Box
from mlpviz.handwriting.marks import enclosing
from mlpviz.handwriting.reader import SURE
from mlpviz.handwriting.reading import Digit, Reading

SMALL, ENLARGED = 30, 48  # sizes of a digit in working pixels
LEAST_GAIN = 1.25
SAME_PLACE = 0.4  # of the box around two boxes, the share that lies in both


def form_region(reading: Reading, scale: float) -> tuple[Box, int] | None:
    """The digits with room for their boxes, and the length to give that. `scale` is the first reading's."""
    if not (boxes := [digit.box for digit in reading.digits]):
        return None
    usual = float(np.median([max(right - left, bottom - top) for left, top, right, bottom in boxes]))
    margins = round(1.5 * usual) * np.array([-1, -1, 1, 1])
    left, top, right, bottom = np.clip(enclosing(boxes) + margins, 0, reading.size * 2).tolist()
    length = max(right - left, bottom - top)
    closer = min(ENLARGED / usual, LARGEST_SIDE / length)
    if usual * scale >= SMALL or closer < LEAST_GAIN * scale:
        return None
    return (left, top, right, bottom), round(length * closer)


def seconded(first: Reading, second: Reading) -> Reading:
    if not (others := second.digits):
        return first
    boxes = np.array([other.box for other in others])

    def judged(digit: Digit) -> Digit:
        """Where the two disagree, the more confident wins. It is sure only if both are, and agree."""
        starts, ends = digit.box[:2], digit.box[2:]
        inner = np.minimum(boxes[:, 2:], ends) - np.maximum(boxes[:, :2], starts)
        outer = np.maximum(boxes[:, 2:], ends) - np.minimum(boxes[:, :2], starts)
        shares = inner.clip(0).prod(axis=1) / outer.prod(axis=1)
        if shares.max() < SAME_PLACE:
            return digit
        other = others[shares.argmax()]
        agree = digit.digit == other.digit
        better = other if agree or other.confidence > digit.confidence else digit
        return replace(better, sure=digit.sure and agree and other.confidence >= SURE)

    return replace(first, rows=[[judged(digit) for digit in row] for row in first.rows])
