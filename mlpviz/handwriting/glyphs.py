"""Marks -> glyphs. Geometry proposes which marks belong together, and the network judges each proposal."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import exp, inf

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.errors import InputError
from mlpviz.handwriting.framing import stroke_width
from mlpviz.handwriting.marks import MOST_DIGITS, Mark, enclosing, joined, trimmed
from mlpviz.handwriting.model import SEVERAL_DIGITS, classify

SHORTEST = 7  # pixels
SPECK, FRAGMENT = 0.18, 0.55  # of the size, and of the height, of the whole that a mark might be part of
FARTHEST = 0.4  # gap between two parts of a digit, as a share of the larger
LOW = 0.4  # of the usual height: what is lower is seldom a digit
MOST_PARTS = 24
SAMPLE, MOST_CUT = 40, 12  # limits that keep a crowded picture quick
HOPELESS = 0.01  # marks that are no better together than this stay apart, however bad they are alone


@dataclass(frozen=True, eq=False)
class Glyph:
    mark: Mark
    probabilities: Floats
    doubted: bool = False  # whether its ink reads about as well in another way

    @property
    def likeness(self) -> float:
        """The probability that it is one digit, whichever that may be."""
        return float(self.probabilities[:10].sum())

    @property
    def digit(self) -> int:
        return int(self.probabilities[:10].argmax())

    @property
    def confidence(self) -> float:
        return float(self.probabilities[:10].max())

    @property
    def several(self) -> float:
        return float(self.probabilities[SEVERAL_DIGITS])

    @property
    def is_distinct(self) -> bool:
        """Clearly a whole digit. A 1 never is, since any piece of a broken stroke looks like one."""
        is_upright = self.mark.height > max(0.7 * self.mark.width, 2 * SHORTEST)
        return is_upright and self.confidence > 0.85 and self.digit != 1


def find_glyphs(marks: list[Mark]) -> list[Glyph]:
    if not marks:
        return []
    marks = sorted(marks, key=lambda mark: -mark.mass)
    if len(marks) > SAMPLE and not _read_well(marks):
        marks = marks[:MOST_PARTS]  # a photo or a page of words, with perhaps one large digit on it
    check_count(marks)
    pieces = judged(marks)
    to_cut = set([piece for piece in pieces if _is_several(piece)][: max(MOST_CUT, len(marks) // 2)])
    glyphs = _grouped([part for piece in pieces for part in (_split(piece) if piece in to_cut else [piece])])
    # Dust, full stops and dashes are far lower than the writing; a margin line or a fold is far taller.
    writing = [glyph for glyph in glyphs if glyph.likeness > 0.5] or glyphs
    usual = usual_height([glyph for glyph in writing if glyph.is_distinct] or writing)
    longest_line = 3 * usual if any(glyph.is_distinct for glyph in writing) else inf
    glyphs = [glyph for glyph in glyphs if SHORTEST <= glyph.mark.height < max(longest_line, 7 * glyph.mark.width)]
    tall = [glyph.mark for glyph in glyphs if glyph.mark.height >= LOW * usual]
    return [glyph for glyph in glyphs if glyph.mark.height >= LOW * usual or _is_small_digit(glyph, tall)]


def check_count(marks: list[Mark]) -> None:
    if len(marks) > MOST_DIGITS:
        usual = np.median([mark.height for mark in marks[:MOST_DIGITS]])
        if sum(mark.height > FRAGMENT * usual for mark in marks) > MOST_DIGITS:
            raise InputError(f"There are more than {MOST_DIGITS:,} digits. Read a part of them at a time.")


def judged(marks: list[Mark]) -> list[Glyph]:
    probabilities = classify(np.array([mark.stages[-1][1] for mark in marks]), average=False)
    return [Glyph(mark, row) for mark, row in zip(marks, probabilities, strict=True)]


def usual_height(glyphs: list[Glyph]) -> float:
    heights, weights = [glyph.mark.height for glyph in glyphs], [glyph.mark.mass for glyph in glyphs]
    return float(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf"))


def _read_well(marks: list[Mark]) -> bool:
    """Whether a fair sample of the ink is mostly digits. The heaviest marks alone would be the digits that touch."""
    masses = np.cumsum([mark.mass for mark in marks])
    picks = np.searchsorted(masses, (np.arange(SAMPLE) + 0.5) / SAMPLE * masses[-1])
    sample = judged([marks[index] for index in picks])
    return 2 * sum(g.mark.height >= SHORTEST and max(g.confidence, g.several) > 0.85 for g in sample) > SAMPLE


def _is_small_digit(glyph: Glyph, tall: list[Mark]) -> bool:
    """Many people write a small 0. Unlike dust it is a clear loop of pen, and stands in the row."""
    mark = glyph.mark
    if glyph.confidence < 0.6 or glyph.digit != 0 or not mark.is_stroke:
        return False
    return any(
        mark.height > 0.15 * other.height and _level(mark, other) > 0.5 and mark.gap(other) < other.height
        for other in tall
    )


def _level(a: Mark, b: Mark) -> float:
    """The share of the lower mark's height that lies beside the other."""
    return (min(a.box[3], b.box[3]) - max(a.top, b.top)) / min(a.height, b.height)


def _stacked(a: Mark, b: Mark) -> float:
    """The share of the narrower mark's width that lies above or below the other."""
    return (min(a.box[2], b.box[2]) - max(a.left, b.left)) / min(a.width, b.width)


def _neighbours(marks: list[Mark]) -> list[tuple[float, int, int]]:
    """Pairs that may be parts of one digit, with their gaps, the likeliest first."""
    boxes, sizes = np.array([mark.box for mark in marks], np.int16), np.array([mark.size for mark in marks], np.float32)
    apart = np.maximum(boxes[:, None, 0] - boxes[:, 2], boxes[:, None, 1] - boxes[:, 3])
    extent = float(np.ptp(boxes.reshape(-1, 2), axis=0).max())
    # Crumbs of a faint stroke reach further than their own size, but on a full page not as far as the next digit.
    reach = FARTHEST * np.maximum.outer(sizes, sizes) + min(0.03 * extent, 0.2 * extent / len(marks) ** 0.5)
    pairs = []
    for i, j in np.argwhere(np.triu(np.maximum(apart, apart.T) < reach, 1)).tolist():
        a, b = sorted((marks[i], marks[j]), key=lambda mark: mark.height)
        gap = a.gap(b)
        if gap < reach[i, j]:
            # A loose top trails to the right of its 5, often nearer to the next digit.
            trailing = a.height < FRAGMENT * b.height and a.left > b.left
            pairs.append((gap * (0.4 if trailing or _stacked(a, b) > 0.5 else 1), gap, i, j))
    return [(gap, i, j) for _, gap, i, j in sorted(pairs)]


def _grouped(pieces: list[Glyph]) -> list[Glyph]:
    """Joins the nearest clusters step by step. Each keeps its best reading: as one glyph, or as what it was."""
    marks = [piece.mark for piece in pieces]
    cluster_of = list(range(len(marks)))
    members = {index: [index] for index in cluster_of}
    best = {index: [glyph] for index, glyph in enumerate(pieces)}
    distinct = [piece for piece in pieces if piece.is_distinct]
    tallest = 1.6 * usual_height(distinct) if len(distinct) > 2 else inf
    for gap, i, j in _neighbours(marks):
        first, second = cluster_of[i], cluster_of[j]
        if first == second:
            continue
        if not _could_be_one([marks[index] for index in members[first] + members[second]], tallest):
            continue
        for index in members[second]:
            cluster_of[index] = first
        members[first] += members.pop(second)
        best[first] = _better(best[first] + best.pop(second), gap)
    return [glyph for glyphs in best.values() for glyph in glyphs]


def _could_be_one(marks: list[Mark], tallest: float) -> bool:
    left, top, right, bottom = enclosing([mark.box for mark in marks])
    widest = max(mark.width for mark in marks)
    if len(marks) > MOST_PARTS or bottom - top > max(tallest, 1.3 * max(mark.height for mark in marks)):
        return False
    return right - left < max(1.7 * (bottom - top), 1.3 * widest, 30)


def _better(parts: list[Glyph], gap: float) -> list[Glyph]:
    left, top, right, bottom = enclosing([part.mark.box for part in parts])
    height, size = bottom - top, max(right - left, bottom - top)
    large = [part for part in parts if part.mark.size > SPECK * size]
    if len(large) == 1 and gap > 0.08 * size:
        return parts  # a speck that is not in line to touch stays dust
    largest = max(part.mark.size for part in parts)
    are_apart = len(large) != 2 or gap > 0.15 * largest or _stacked(large[0].mark, large[1].mark) <= 0
    if sum(part.is_distinct for part in large) > 1 and are_apart:
        return parts
    if any(part.is_distinct and gap > 0.25 * part.mark.size and part.mark.height < FRAGMENT * height for part in large):
        return parts
    if len(parts) == 2 and any(_is_sign(small.mark, digit) for small, digit in (parts, parts[::-1])):
        return parts
    (whole,) = judged([joined([part.mark for part in parts])])
    tall = [part for part in large if part.mark.height > FRAGMENT * height]
    apart = float(np.prod([max(part.confidence, 0.02) for part in tall]))
    for part in large:
        if part not in tall:
            is_upright = part.mark.height > max(0.8 * part.mark.width, 0.25 * height)
            apart *= max(part.confidence * is_upright, 0.05)
    if len(tall) < len(large):
        apart *= 0.4  # the halves of an 8 read as two good 0s, but rows of digits are seldom so close
    # The strokes of an open 4 may stand well apart. Each passes for a 1, but the bent one is a poor one.
    is_open_four = whole.digit == 4 and whole.confidence > 0.93 > apart and not any(p.is_distinct for p in parts)
    reach = (0.3 if is_open_four else 0.17) * (largest if len(large) < 4 else size)
    together = whole.confidence * exp(-((gap / reach) ** 2))
    # Neighbours stand level and apart. The two strokes of a 4 overlap, or are staggered.
    is_staggered = len(tall) > 1 and max(part.mark.height for part in tall) < 0.85 * height
    if is_staggered or any(_stacked(a.mark, b.mark) > 0.6 for a, b in combinations(tall, 2)):
        together *= 3
    elif len(tall) > 1 or len(large) == 1:
        together *= 1.2
    could_be_two = len(tall) > 1 and apart > 0.85 and gap > 0.08 * largest
    return [replace(whole, doubted=could_be_two)] if together > max(apart, HOPELESS) else parts


def _is_sign(mark: Mark, digit: Glyph) -> bool:
    """A minus, a point or a comma, which stands beside a digit that is complete without it."""
    left, top, right, _ = digit.mark.box
    level = (mark.top + mark.height / 2 - top) / digit.mark.height
    if digit.confidence < 0.9 or mark.height > 0.3 * digit.mark.height or _stacked(mark, digit.mark) > 0:
        return False
    is_minus = mark.left < left and mark.width > 2 * mark.height and 0.3 < level < 0.7 and digit.is_distinct
    is_point = mark.left >= right and mark.width < 1.5 * mark.height and level > 0.8
    return (is_minus or is_point) and mark.gap(digit.mark) > 0.06 * digit.mark.height


def _is_several(glyph: Glyph) -> bool:
    is_row = glyph.mark.width > 1.6 * glyph.mark.height and glyph.likeness < 0.5
    return glyph.mark.height >= 2 * SHORTEST and bool(is_row or glyph.several > 0.5)


def _split(glyph: Glyph, depth: int = 4) -> list[Glyph]:
    """Cuts digits that touch, where both sides then read best."""
    mark = glyph.mark
    if not depth or not _is_several(glyph):
        return [glyph]
    y, x = np.indices(mark.ink.shape)
    halves = []
    shared = stroke_width(mark.ink / mark.ink.max()) / 2  # where two strokes merge, both digits need the ink
    for lean, cuts in ((0, 13), (0.25, 5)):
        for column in np.linspace(0.15 * mark.height, min(mark.width - 0.12 * mark.height, mark.height), cuts):
            past = x + lean * (y - mark.height / 2) - column
            left, right = (trimmed(mark.ink * side, mark.left, mark.top) for side in (past < shared, past > -shared))
            if left and right and min(left.height, right.height) > FRAGMENT * mark.height:
                severed = float(mark.ink[np.abs(past) <= 0.5].sum() / mark.ink.max())
                # The right half of an 8 is a fine 3, so the cut should cross little ink and leave no sliver.
                breadth = min(1, right.width / (0.6 * right.height)) ** 0.5
                halves.append((left, right, breadth * exp(-2 * severed / mark.height)))
    if not halves:
        return [glyph]
    lefts, rights = judged([half[0] for half in halves]), judged([half[1] for half in halves])
    scores = [  # a slice off any digit looks like a 1, so a 1 counts for less
        left.confidence * (0.7 if left.probabilities.argmax() == 1 else 1) * cleanness * _promise(right)
        for left, right, (_, _, cleanness) in zip(lefts, rights, halves, strict=True)
    ]
    cut = int(np.argmax(scores))
    least = 0.2 if glyph.several > 0.9 else 0.5  # a doubtful digit beats a missing one
    if lefts[cut].confidence * _promise(rights[cut]) < least:
        return [glyph]
    parts = [lefts[cut], *_split(rights[cut], depth - 1)]
    return parts if min(part.confidence for part in parts) > least else [glyph]


def _promise(rest: Glyph) -> float:
    """How likely what remains after a cut is to be one or more digits."""
    is_row = rest.mark.width > 1.6 * rest.mark.height
    return max(rest.confidence, 0.7 * rest.several, 0.7 * is_row)
