"""Glyphs -> rows in reading order, however steeply they run."""

from dataclasses import replace
from math import atan, sin, tan

import numpy as np

from mlpviz.handwriting.arrays import Cell, Pixels
from mlpviz.handwriting.glyphs import Glyph, judged
from mlpviz.handwriting.marks import Mark
from mlpviz.handwriting.raster import shifted_rows

STEEPEST = 1.2  # slope; beyond it, digits stand in a column
STEEP = 0.2  # the network reads a digit that is turned by less as well as an upright one
CLEAR_LEAD = 0.5  # in the sum of the digits' confidences


def in_rows(marks: list[Mark], cells: list[Cell]) -> list[list[int]]:
    """Indices in reading order. On a form, the cells show which way the rows run."""
    tops = np.array([cell.corners[1] - cell.corners[0] for cell in cells])
    return _rows(marks, float(np.median(tops.imag / tops.real)) if len(cells) > 1 else row_slope(marks))


def row_slope(marks: list[Mark]) -> float:
    """The usual slope from a mark to the next, unless level rows explain the marks better."""
    if len(marks) < 3:
        return 0
    centres = _centres(marks)
    ways = centres - centres[:, None]
    distances = np.where(np.abs(ways.imag) < STEEPEST * ways.real, np.abs(ways), np.inf)
    onward = ways[np.arange(len(marks)), distances.argmin(axis=1)]
    onward = onward[distances.min(axis=1) < 2.5 * np.median([mark.size for mark in marks])]
    if 2 * len(onward) < len(marks):
        return 0
    slope = float(np.median(onward.imag / onward.real))
    return slope if abs(slope) < STEEP / 2 or len(_rows(marks, slope)) <= len(_rows(marks, 0)) else 0


def levelled(glyphs: list[Glyph]) -> list[Glyph]:
    """In a steep row, some people turn each digit with the row and some do not. The network tells which."""
    slope = row_slope([glyph.mark for glyph in glyphs])
    if abs(slope) < STEEP:
        return glyphs
    turned = judged([Mark(g.mark.left, g.mark.top, g.mark.ink, _turned(g.mark.ink, atan(slope))) for g in glyphs])
    lead = sum(a.confidence - b.confidence for a, b in zip(turned, glyphs, strict=True))
    best = turned if lead > CLEAR_LEAD / 10 else glyphs  # what reads well as it stands was most likely written so
    return [
        replace(glyph, doubted=b.doubted or (a.digit != b.digit and abs(lead) < CLEAR_LEAD))
        for glyph, a, b in zip(best, turned, glyphs, strict=True)
    ]


def _centres(marks: list[Mark]) -> Pixels:
    return np.array([complex(mark.left + mark.width / 2, mark.top + mark.height / 2) for mark in marks], np.complex64)


def _rows(marks: list[Mark], slope: float) -> list[list[int]]:
    """Each mark continues the row that ends level with it, so rows may also bend."""
    centres = _centres(marks)
    levels, heights = (centres.imag - slope * centres.real).tolist(), [mark.height for mark in marks]

    def beside(a: int, b: int) -> float:
        """The share of the lower mark's height that lies beside the other."""
        return float(((heights[a] + heights[b]) / 2 - abs(levels[a] - levels[b])) / min(heights[a], heights[b]))

    rows: list[list[int]] = []
    for index in np.argsort(centres.real, kind="stable").tolist():
        shares = [max(beside(index, last) for last in row[-2:]) for row in rows]
        if max(shares, default=0) > 0.3:
            rows[shares.index(max(shares))].append(index)
        else:
            rows.append([index])
    runs = [centres[row[-1]] - centres[row[0]] for row in rows if len(row) > 2]
    overall = np.median([run.imag / max(run.real, 1) for run in runs]) if runs else slope
    return sorted(rows, key=lambda row: np.mean(centres[row].imag - overall * centres[row].real))


def _turned(ink: Pixels, angle: float) -> Pixels:
    """Anticlockwise, as three shears."""
    for shear in (tan(angle / 2), -sin(angle), tan(angle / 2)):
        shifts = shear * np.arange(len(ink))
        ink = shifted_rows(ink, shifts - shifts.min(), ink.shape[1] + int(np.ptp(shifts)) + 2).T
    return np.ascontiguousarray(ink.T)
