"""Marks -> glyphs in rows. Geometry proposes which marks belong together, and the network judges each proposal."""

from dataclasses import dataclass
from itertools import combinations
from math import exp

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.framing import frame
from mlpviz.handwriting.marks import Mark, enclosing, joined, trimmed
from mlpviz.handwriting.model import SEVERAL_DIGITS, classify

SHORTEST = 7  # pixels
SPECK, FRAGMENT = 0.18, 0.55  # of the size, and of the height, of the whole that a mark might be part of
FARTHEST = 0.4  # gap between two parts of a digit, as a share of the larger
MOST_PARTS = 24


@dataclass(frozen=True, eq=False)
class Glyph:
    mark: Mark
    probabilities: Floats

    @property
    def likeness(self) -> float:
        """The probability that it is one digit, whichever that may be."""
        return float(self.probabilities[:10].sum())

    @property
    def confidence(self) -> float:
        return float(self.probabilities[:10].max())


def find_glyphs(marks: list[Mark]) -> list[Glyph]:
    if not marks:
        return []
    glyphs = [part for glyph in _grouped(marks) for part in _split(glyph)]
    # Dust, full stops and dashes are far lower than the writing.
    writing = [glyph for glyph in glyphs if glyph.likeness > 0.5] or glyphs
    usual = _usual_height([glyph.mark for glyph in writing])
    return [glyph for glyph in glyphs if glyph.mark.height >= max(SHORTEST, 0.4 * usual)]


def in_rows(marks: list[Mark]) -> list[list[int]]:
    """Indices in reading order. Each mark continues the row that ends level with it, so rows may slope."""
    rows: list[list[int]] = []
    for index in sorted(range(len(marks)), key=lambda i: marks[i].left + marks[i].width / 2):
        levels = [max(_level(marks[index], marks[last]) for last in row[-2:]) for row in rows]
        if max(levels, default=0) > 0.3:
            rows[int(np.argmax(levels))].append(index)
        else:
            rows.append([index])
    centres = np.array([(mark.left + mark.width / 2, mark.top + mark.height / 2) for mark in marks])
    runs = [centres[row[-1]] - centres[row[0]] for row in rows if len(row) > 2]
    slope = np.median([down / max(along, 1) for along, down in runs]) if runs else 0
    return sorted(rows, key=lambda row: np.mean(centres[row, 1] - slope * centres[row, 0]))


def _judged(marks: list[Mark]) -> list[Glyph]:
    probabilities = classify(np.array([frame(mark.ink) for mark in marks]), average=False)
    return [Glyph(mark, row) for mark, row in zip(marks, probabilities, strict=True)]


def _usual_height(marks: list[Mark]) -> float:
    heights, weights = [mark.height for mark in marks], [mark.mass for mark in marks]
    return float(np.quantile(heights, 0.5, weights=weights, method="inverted_cdf"))


def _level(a: Mark, b: Mark) -> float:
    """The share of the lower mark's height that lies beside the other."""
    return (min(a.box[3], b.box[3]) - max(a.top, b.top)) / min(a.height, b.height)


def _stacked(a: Mark, b: Mark) -> float:
    """The share of the narrower mark's width that lies above or below the other."""
    return (min(a.box[2], b.box[2]) - max(a.left, b.left)) / min(a.width, b.width)


def _gap(a: Mark, b: Mark) -> float:
    return float(np.abs(a.points[:, None] - b.points).min())


def _neighbours(marks: list[Mark]) -> list[tuple[float, int, int]]:
    """Pairs that may be parts of one digit, with their gaps, the likeliest first."""
    boxes, sizes = np.array([mark.box for mark in marks]), np.array([mark.size for mark in marks])
    apart = (boxes[:, None, :2] - boxes[None, :, 2:]).max(axis=2)
    reach = FARTHEST * np.maximum.outer(sizes, sizes) + 0.03 * np.ptp(boxes.reshape(-1, 2), axis=0).max()
    pairs = []
    for i, j in np.argwhere(np.triu(np.maximum(apart, apart.T) < reach, 1)).tolist():
        a, b = sorted((marks[i], marks[j]), key=lambda mark: mark.height)
        gap = _gap(a, b)
        if gap < reach[i, j]:
            # A loose top trails to the right of its 5, often nearer to the next digit.
            trailing = a.height < FRAGMENT * b.height and a.left > b.left
            pairs.append((gap * (0.4 if trailing or _stacked(a, b) > 0.5 else 1), gap, i, j))
    return [(gap, i, j) for _, gap, i, j in sorted(pairs)]


def _grouped(marks: list[Mark]) -> list[Glyph]:
    """Joins the nearest clusters step by step. Each keeps its best reading: as one glyph, or as what it was."""
    cluster_of = list(range(len(marks)))
    members = {index: [index] for index in cluster_of}
    best = {index: [glyph] for index, glyph in enumerate(_judged(marks))}
    for gap, i, j in _neighbours(marks):
        first, second = cluster_of[i], cluster_of[j]
        if first == second:
            continue
        if not _could_be_one([marks[index] for index in members[first] + members[second]]):
            continue
        for index in members[second]:
            cluster_of[index] = first
        members[first] += members.pop(second)
        best[first] = _better(best[first] + best.pop(second), gap)
    return [glyph for glyphs in best.values() for glyph in glyphs]


def _could_be_one(marks: list[Mark]) -> bool:
    left, top, right, bottom = enclosing([mark.box for mark in marks])
    widest = max(mark.width for mark in marks)
    return len(marks) <= MOST_PARTS and right - left < max(1.7 * (bottom - top), 1.3 * widest, 30)


def _better(parts: list[Glyph], gap: float) -> list[Glyph]:
    left, top, right, bottom = enclosing([part.mark.box for part in parts])
    height, size = bottom - top, max(right - left, bottom - top)
    large = [part for part in parts if part.mark.size > SPECK * size]
    if len(large) == 1 and gap > 0.08 * size:
        return parts  # a speck that is not in line to touch stays dust
    (whole,) = _judged([joined([part.mark for part in parts])])
    tall = [part for part in large if part.mark.height > FRAGMENT * height]
    apart = float(np.prod([max(part.confidence, 0.02) for part in tall]))
    for part in large:
        if part not in tall:
            # Two digits, one above the other, are each under half the height, and so are the halves of an 8.
            is_whole_digit = part.mark.height > 0.33 * height and part.mark.height > 0.8 * part.mark.width
            apart *= max(part.confidence * (0.6 if is_whole_digit else 0), 0.05)
    together = whole.confidence * exp(-((gap / (0.17 * size)) ** 2))
    if any(_stacked(a.mark, b.mark) > 0.6 for a, b in combinations(tall, 2)):
        together *= 3
    elif len(tall) > 1:
        together *= 1.2
    if len(large) == 1:
        together *= 1.2
    return [whole] if together > apart else parts


def _split(glyph: Glyph, depth: int = 4) -> list[Glyph]:
    """Cuts digits that touch, where both sides then read best."""
    mark = glyph.mark
    is_row = mark.width > 1.6 * mark.height and glyph.likeness < 0.5
    if not depth or mark.height < 2 * SHORTEST or not (is_row or glyph.probabilities[SEVERAL_DIGITS] > 0.5):
        return [glyph]
    y, x = np.indices(mark.ink.shape)
    halves = []
    for column in np.linspace(0.15 * mark.height, min(mark.width - 0.12 * mark.height, 1.1 * mark.height), 8):
        for lean in (0, 0.25):
            is_left = x + lean * (y - mark.height / 2) < column
            left, right = (trimmed(mark.ink * side, mark.left, mark.top) for side in (is_left, ~is_left))
            if left and right and min(left.height, right.height) > FRAGMENT * mark.height:
                severed = float(mark.ink[:, 1:][is_left[:, :-1] != is_left[:, 1:]].sum()) / mark.ink.max()
                halves.append((left, right, exp(-severed / mark.height)))
    if not halves:
        return [glyph]
    lefts, rights = _judged([half[0] for half in halves]), _judged([half[1] for half in halves])
    scores = [
        left.confidence * cleanness * _promise(right)
        for left, right, (_, _, cleanness) in zip(lefts, rights, halves, strict=True)
    ]
    cut = int(np.argmax(scores))
    if scores[cut] < 0.45:
        return [glyph]
    parts = [lefts[cut], *_split(rights[cut], depth - 1)]
    return parts if min(part.confidence for part in parts) > 0.6 else [glyph]


def _promise(rest: Glyph) -> float:
    """How likely what remains after a cut is to be one or more digits."""
    is_row = rest.mark.width > 1.6 * rest.mark.height
    return max(rest.confidence, 0.9 * float(rest.probabilities[SEVERAL_DIGITS]), 0.7 * is_row)
