"""Marks on a form -> glyphs. A cell says which marks belong together, and what is printed around it is no answer."""

from collections import Counter, defaultdict

import numpy as np

from mlpviz.handwriting.arrays import Cell, Pixels
from mlpviz.handwriting.glyphs import Glyph, check_count, find_glyphs, judged, usual_height
from mlpviz.handwriting.marks import Mark, enclosing, joined, trimmed
from mlpviz.handwriting.raster import padded

LOWEST = 0.25  # of a cell's height: lower ink is no digit
FRAME = 200  # pixels: a larger box may be a frame around small writing
FEW = 3  # cells: boxes that stand apart may still be joined by the writing in them
STAMP = 2.5  # times as high as the boxes of a code: a lone box of that size holds a picture
BY_WALL = 0.1  # of a cell's height


def sorted_into(cells: list[Cell], marks: list[Mark]) -> tuple[dict[Cell, list[Mark]], list[Mark]]:
    """The marks in each cell that has any, and those in none. What remains of the walls is in neither."""
    cells = sorted(cells, key=lambda cell: cell.height)  # a box within a frame comes first
    corners = np.array([cell.corners for cell in cells])
    centres, reaches = corners.mean(axis=1), np.abs(corners[:, 2] - corners[:, 0])
    inside, outside = defaultdict(list), []
    for mark in marks:
        close = [cells[i] for i in np.flatnonzero(np.abs(centres - mark.points.mean()) < 0.7 * reaches + mark.size / 2)]
        depths = {cell: _depth(cell, mark.points) for cell in close}
        if any(_is_scrap(mark, cell, depth) or _is_inner_wall(mark, cell, depth) for cell, depth in depths.items()):
            continue
        shares = {cell: np.mean(depth > 0) for cell, depth in depths.items() if not _is_frame(cell, mark)}
        homes = [cell for cell, share in shares.items() if share > 0.15]
        if len(homes) > 1 and (mark.width > 1.1 * homes[0].width or mark.height > 1.4 * homes[0].height):
            places = np.add.outer(1j * (mark.top + np.arange(mark.height)), mark.left + np.arange(mark.width))
            owners = np.argmax([_depth(cell, places) for cell in homes], axis=0)
            for index, cell in enumerate(homes):  # neighbours that meet across the wall
                if part := trimmed(mark.ink * (owners == index), mark.left, mark.top):
                    inside[cell].append(part)
        elif sum(shares.values()) > 0.35:
            inside[max(shares, key=shares.__getitem__)].append(mark)
        else:
            outside.append(mark)
    return dict(inside), outside


def form_glyphs(
    cells: list[Cell], inside: dict[Cell, list[Mark]], outside: list[Mark]
) -> tuple[list[list[Glyph]], list[Glyph]]:
    """The glyphs in each cell, and those around them if they are more writing like it."""
    check_count([max(marks, key=lambda mark: mark.mass) for marks in inside.values()])
    field_of, fields = _fields(cells, inside), defaultdict(list)
    for cell, marks in inside.items():
        _, top, _, bottom = enclosing([mark.box for mark in marks])
        if bottom - top > LOWEST * cell.height:
            fields[field_of[cell.grid]].append((_in_cell(cell, marks), marks))
    # Among crosses and ticks, or in a stamp, some shapes resemble digits by chance.
    clear = {key: float(np.mean([_clarity(*filling) for filling in field])) for key, field in fields.items()}
    if fields and len(fields[fullest := max(fields, key=lambda key: len(fields[key]))]) > FEW:
        usual = np.median([cell.height for cell in inside if field_of[cell.grid] == fullest])
        frames = {field_of[cell.grid] for cell in inside if cell.height > STAMP * usual}
        clear |= {key: 0 for key in frames if len(fields.get(key, [])) == 1}
    least = 0.6 * max(clear.values(), default=0)
    boxed = [
        glyphs
        for key, field in fields.items()
        if clear[key] >= least and 2 * sum(_explain(*filling, 0.6) for filling in field) >= len(field)
        for glyphs, _ in field
        if glyphs
    ]
    around = find_glyphs(outside) if boxed else []
    if around:
        is_as_tall = usual_height(around) > 0.7 * usual_height([glyph for glyphs in boxed for glyph in glyphs])
        around = around if is_as_tall and _explain(around, outside, 0.85) else []
    return boxed, around


def out_of_step(boxed: list[list[Glyph]]) -> set[Mark]:
    """Where most cells hold one digit, one with more may hold a wall that was missed."""
    crowded = [glyphs for glyphs in boxed if len(glyphs) > 1]
    return {glyph.mark for glyphs in crowded for glyph in glyphs} if 2 * len(crowded) <= len(boxed) else set()


def _fields(cells: list[Cell], inside: dict[Cell, list[Mark]]) -> dict[int, int]:
    """A number for each grid. Boxes of a like height share one if they are neighbours in a row, or lone and filled."""
    sizes, grids = Counter(cell.grid for cell in cells), np.array([cell.grid for cell in cells])
    centres, heights = np.array([cell.corners.mean() for cell in cells]), np.array([cell.height for cell in cells])
    lone, fields = np.array([sizes[cell.grid] <= FEW and cell in inside for cell in cells]), grids.copy()
    for index, cell in enumerate(cells):
        ways, unlike = centres - centres[index], np.abs(np.log(heights / cell.height))
        beside = (np.abs(ways) < 1.8 * min(cell.width, cell.height)) & (np.abs(ways.imag) < 0.4 * cell.height)
        linked = (beside & (unlike < 0.25)) | (lone & lone[index] & (unlike < 0.15)) | (grids == cell.grid)
        fields[np.isin(fields, fields[linked])] = fields[index]
    return dict(zip(grids.tolist(), fields.tolist(), strict=True))


def _in_cell(cell: Cell, marks: list[Mark]) -> list[Glyph]:
    glyphs = find_glyphs(marks)
    parts = [mark for mark in marks if mark.size > BY_WALL * cell.height]
    if cell.width > 1.4 * cell.height or not parts or (len(glyphs) == 1 and len(parts) == 1):
        return glyphs
    # Such a cell is meant for one digit, so it takes two clear ones to outweigh that.
    (whole,) = judged([joined(parts)])
    if len(glyphs) == 1:
        return [whole] if whole.confidence > min(0.8, glyphs[0].confidence) else glyphs
    tall = all(glyph.mark.height > 0.7 * whole.mark.height for glyph in glyphs)
    apart = np.prod([glyph.confidence for glyph in glyphs]) if glyphs and tall else 0
    best = max([whole, *(glyph for glyph in glyphs if tall)], key=lambda glyph: glyph.confidence * glyph.mark.mass)
    return glyphs if 0.3 * apart > whole.confidence and cell.width > 0.9 * cell.height else [best]


def _clarity(glyphs: list[Glyph], marks: list[Mark]) -> float:
    """Whether a cell plainly holds digits. A 1 counts for half, as any stray line is one."""
    clear = [glyph for glyph in glyphs if glyph.confidence > 0.85]
    return _explain(clear, marks, 0.8) * (1 if any(glyph.digit != 1 for glyph in clear) else 0.5)


def _explain(glyphs: list[Glyph], marks: list[Mark], share: float) -> bool:
    return sum(glyph.mark.mass for glyph in glyphs if glyph.likeness > 0.5) > share * sum(mark.mass for mark in marks)


def _depth(cell: Cell, points: Pixels) -> Pixels:
    """How far inside the cell each point is; negative outside."""
    sides = np.roll(cell.corners, -1) - cell.corners
    return np.asarray(((points[..., None] - cell.corners) * np.conj(sides / np.abs(sides))).imag.min(axis=-1))


def _is_scrap(mark: Mark, cell: Cell, depth: Pixels) -> bool:
    """A crumb on a wall, or a stretch of wall. A 1 that stands close to one is shorter than it, and further in."""
    away = np.abs(depth) / min(cell.height, FRAME)
    if mark.size < 0.35 * cell.height or mark.size > 0.88 * cell.height:
        return bool(away.max() < BY_WALL)
    return bool(away.max() < BY_WALL and away.mean() < BY_WALL / 2)


def _is_inner_wall(mark: Mark, cell: Cell, depth: Pixels) -> bool:
    """Long, level or upright throughout, and nowhere near the middle: a second rule, or part of one."""
    if mark.size < 0.5 * cell.height or np.quantile(depth, 0.95) > 0.22 * min(cell.width, cell.height):
        return False
    if np.quantile(depth, 0.05) < -0.22 * cell.height or (mark.width < 0.3 * mark.height < 0.3 * 0.7 * cell.height):
        return False  # something else altogether, or a 1 that stands to one side
    ink = padded(mark.ink, 1)
    slopes = ink[1:-1, 2:] - ink[1:-1, :-2] + 1j * (ink[2:, 1:-1] - ink[:-2, 1:-1])
    # The fourth power makes one direction of all four that a rectangle's edges face.
    squared = (slopes / (cell.corners[1] - cell.corners[0])) ** 4
    return bool(squared.real.sum() > 0.6 * np.abs(squared).sum())


def _is_frame(cell: Cell, mark: Mark) -> bool:
    return cell.height > FRAME and mark.size < LOWEST * cell.height
