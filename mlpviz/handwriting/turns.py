"""Which way up a page is."""

import numpy as np

from mlpviz.handwriting.glyphs import SHORTEST, judged
from mlpviz.handwriting.marks import Mark

FEWEST, SAMPLE = 3, 40  # marks; a lone 6 is as good a 9
LEGIBLE, PLAIN = 0.5, 0.81  # legibility: enough to turn a page for, and enough to try no other way
# Any dash is a 1 some way up, while a 2, 3, 4 or 7 is seldom another digit upside down.
WORTH = (0.85, 0.5, 1, 1, 1, 0.85, 0.85, 1, 0.85, 0.85)


def quarter_turns(marks: list[Mark]) -> list[int]:
    """How often to turn the picture anticlockwise: the best way, then any that reads nearly as well.

    It stays as it is unless another way reads clearly better.
    """
    marks = [mark for mark in marks if mark.size >= SHORTEST]
    usual = np.quantile([mark.size for mark in marks], 0.7) if marks else 0
    marks = [mark for mark in marks if 0.6 * usual < mark.size < 1.6 * usual]
    sample = marks[:: 1 + len(marks) // SAMPLE]
    if len(marks) < FEWEST or (upright := _legibility(sample, 0)) > PLAIN:
        return [0]
    # The fewer the marks, the likelier that they read well in some direction by chance.
    chance = 1 / len(sample)
    scores = {turns: _legibility(sample, turns) for turns in (1, 2, 3)}
    scores = {turns: score for turns, score in scores.items() if score > LEGIBLE + chance / 2}
    scores[0] = upright + 0.02 + chance
    ways = sorted(scores, key=lambda turns: -scores[turns])
    return [turns for turns in ways if scores[turns] > scores[ways[0]] - chance / 2]


def _legibility(marks: list[Mark], turns: int) -> float:
    """Cubed, since a digit that is upside down is often a passable one but seldom a clear one."""
    glyphs = judged([Mark(0, 0, np.rot90(mark.ink, turns)) for mark in marks] if turns else marks)
    return float(np.mean([max((g.probabilities[:10] ** 3 * WORTH).max(), 0.5 * g.several) for g in glyphs]))
