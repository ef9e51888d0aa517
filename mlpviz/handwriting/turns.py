"""Which way up a page is."""

import numpy as np

from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.glyphs import SHORTEST, judged
from mlpviz.handwriting.marks import Mark

FEWEST, SAMPLE = 3, 40  # marks; a lone 6 is as good a 9
LEGIBLE = 0.7


def quarter_turns(marks: list[Mark]) -> int:
    """How often to turn the picture anticlockwise. It stays as it is unless another way reads clearly better."""
    marks = [mark for mark in marks if mark.size >= SHORTEST]
    usual = np.quantile([mark.size for mark in marks], 0.7) if marks else 0
    marks = [mark for mark in marks if 0.6 * usual < mark.size < 1.6 * usual]
    if len(marks) < FEWEST:
        return 0
    sample = marks[:: 1 + len(marks) // SAMPLE]
    upright = _legibility(sample, 0)
    if upright.mean() > 0.92:
        return 0
    scores = {turns: _legibility(sample, turns) for turns in (1, 2, 3)}
    best = max(scores, key=lambda turns: scores[turns].mean())
    # The fewer the marks, the likelier that they read well in some direction by chance.
    lead = (scores[best] - upright).mean()
    return best if scores[best].mean() > LEGIBLE + 0.4 / len(sample) and lead > 0.02 + 1 / len(sample) else 0


def _legibility(marks: list[Mark], turns: int) -> Pixels:
    glyphs = judged([Mark(0, 0, np.rot90(mark.ink, turns)) for mark in marks] if turns else marks)
    worth = [0.85 if glyph.probabilities.argmax() == 1 else 1 for glyph in glyphs]
    return np.multiply([max(glyph.confidence, 0.7 * glyph.several) for glyph in glyphs], worth)
