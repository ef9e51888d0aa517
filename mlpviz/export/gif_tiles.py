"""Each lane's picture in a GIF, from the same maps and answers as the stage's frames, and the legend for them."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from mlpviz.export.lettering import INK, legible, lettering
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import NO_ANSWER, DigitBoard
from mlpviz.stage.boards.fit import FitBoard, parts_note
from mlpviz.stage.boards.race import MapBoard, point_sets
from mlpviz.stage.palette import CLASS_COLOURS, PAPER, class_colours, lane_colour
from mlpviz.training.run import Run

FULL_TILE = 240
RIGHT, WRONG, ANSWER = "#dcefe6", "#f3b08a", "#8a2500"
PLAIN_POINT = "#9aa0b0"

Key = tuple[str | None, str | None, str]  # a dot's fill and outline, if it has a dot, and its words


@lru_cache(maxsize=16)
def _points_layer(places: bytes, kinds: bytes, filled: int, side: int, plain: bool) -> Image.Image:
    """Drawn at twice the full size and reduced, for smooth edges."""
    layer, labels = Image.new("RGBA", (2 * FULL_TILE, 2 * FULL_TILE)), list(kinds)
    draw, colours = ImageDraw.Draw(layer), [PLAIN_POINT] * 2 if plain else class_colours(max(labels, default=0) + 1)
    radius = 5.5 if len(labels) < 700 else 3.5
    for index, (x, y) in enumerate(2 * FULL_TILE * np.frombuffer(places).reshape(-1, 2)):
        fill, outline = (colours[labels[index]], "white") if index < filled else ("white", colours[labels[index]])
        draw.circle((x, y), radius, fill, outline, 1 if index < filled else 3)
    return layer.resize((side, side), Image.Resampling.BOX)


def _point_layers(run: Run, board: MapBoard, view: View, side: int) -> list[Image.Image]:
    """For each lane."""
    layers, plain = [], run.dataset.one_input and not run.dataset.classes
    for train, test in map(dict.values, board.points(run, view)):
        y = np.concatenate([train["y"], test["y"]])
        kinds = (y if run.dataset.classes else y > 0).astype(np.uint8)
        places = np.vstack([train["places"], test["places"]]).astype(float)
        layers.append(_points_layer(places.tobytes(), kinds.tobytes(), len(train["y"]), side, plain))
    return [layers[own] for own in point_sets(run)]


def map_tiles(run: Run, board: MapBoard, view: View, side: int) -> list[Image.Image]:
    tiles, layers = [], _point_layers(run, board, view, side)
    for pixels, points in zip(np.split(board.maps(run, view), len(run.feeds)), layers, strict=True):
        tiles.append(Image.fromarray(pixels).resize((side, side), Image.Resampling.BILINEAR))
        tiles[-1].paste(points, mask=points)
    return tiles


def fit_tiles(run: Run, board: FitBoard, view: View, side: int) -> list[Image.Image]:
    """Drawn at twice the size and reduced, for smooth lines."""
    drawn, tiles = board.drawn(run, view), []
    across = np.linspace(0, 1, drawn["places"])
    for lane, (fit, points) in enumerate(zip(drawn["fits"], _point_layers(run, board, view, 2 * side), strict=True)):
        tile, count = Image.new("RGB", points.size, PAPER[False]), len(fit["curves"])
        tile.paste(points, mask=points)
        draw, inks = ImageDraw.Draw(tile), class_colours(count) if count > 1 else [INK]
        lines = [(depths, lane_colour(lane), 1) for depths in fit["parts"]]
        lines += [(depths, ink, max(2, side // 48)) for depths, ink in zip(fit["curves"], inks, strict=True)]
        for depths, colour, width in lines:
            if np.isfinite(depths).all():
                draw.line((2 * side * np.column_stack([across, depths.clip(-9, 9)])).ravel().tolist(), colour, width)
        tiles.append(tile.reduce(2))
    return tiles


def sheet_tiles(run: Run, board: DigitBoard, width: int) -> list[Image.Image]:
    (across, down), (pictures, labels), side = board.grid(run), board.sheet(run), run.dataset.image_side
    cell = width // across
    pictures = np.pad(pictures, ((0, across * down * side - len(pictures)), (0, 0), (0, 0)))
    sheet = pictures[..., 1].reshape(down, across, side, side).swapaxes(1, 2).reshape(down * side, -1)
    ink, tiles = Image.fromarray(sheet).resize((across * cell, down * cell), Image.Resampling.BILINEAR), []
    for answers in board.answers(run):
        tiles.append(tile := Image.new("RGB", ink.size, RIGHT))
        for index in np.flatnonzero(answers != labels):
            x, y = int(index % across * cell), int(index // across * cell)
            tile.paste(WRONG, (x, y, x + cell, y + cell))
            if answers[index] != NO_ANSWER and cell >= 16:
                tile.paste(ANSWER, (x + cell - 8, y), lettering(str(answers[index]), 11))
        tile.paste(INK, mask=ink)
    return tiles


def legend(run: Run, view: View) -> list[Key]:
    dataset = run.dataset
    if dataset.image_side:
        return [(RIGHT, INK, "read correctly"), (WRONG, INK, "read wrongly, with the answer's number in the corner")]
    if dataset.classes:
        names = [legible(name, f"class {number}") for number, name in enumerate(dataset.classes, 1)]
        meanings = [", ".join(names[first :: len(CLASS_COLOURS)]) for first in range(len(names))]
    elif dataset.one_input:
        meanings = []
    else:
        target = legible(dataset.preprocessing.get("target", "value"), "value")
        meanings = [f"low {target}", f"high {target}"]
    keys: list[Key] = [(colour, colour, words) for colour, words in zip(CLASS_COLOURS, meanings, strict=False)]
    keys += [(INK, INK, "training"), ("white", INK, "validation" if run.experiment.validation else "test")]
    if dataset.one_input and view.option("parts", True) and (note := parts_note(run)):
        keys += [(None, None, sentence) for sentence in note.replace(". ", ".\n").splitlines()]
    return [*keys, (None, None, "Other columns are held at their means.")] if dataset.train_x.shape[1] > 2 else keys
