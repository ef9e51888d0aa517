"""A race as an animated GIF, composed from the same maps and answers as the stage's frames."""

import io
from collections.abc import Iterable
from functools import lru_cache
from math import ceil

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mlpviz.analysis.diagnostics.scoring import accuracy_now
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import NO_ANSWER, SHEET, DigitBoard, board_for
from mlpviz.stage.boards.race import MapBoard
from mlpviz.stage.palette import class_colours, lane_colour, rgb
from mlpviz.training.run import Run

TILE, GAP, CAPTION, HEADER = 240, 12, 24, 34
FRAME_MS, LAST_FRAME_MS = 50, 2000
INK, RIGHT, WRONG = "#1f2430", "#dcefe6", "#f3b08a"


@lru_cache(maxsize=512)
def _text(text: str, size: int) -> Image.Image:
    """As a mask. Pillow's built-in font has no multiplication sign or superscript."""
    font, text = ImageFont.load_default(size), text.replace("×", "x")
    mask = Image.new("L", (ceil(font.getlength(text)) + 1, size + 6))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask


@lru_cache(maxsize=4)
def _points_layer(places: bytes, kinds: bytes, filled: int) -> Image.Image:
    """Drawn at twice the size and reduced, for smooth edges."""
    layer, labels = Image.new("RGBA", (2 * TILE, 2 * TILE)), list(kinds)
    draw, colours = ImageDraw.Draw(layer), class_colours(max(labels, default=0) + 1)
    radius = 5.5 if len(labels) < 700 else 3.5
    for index, (x, y) in enumerate(2 * TILE * np.frombuffer(places).reshape(-1, 2)):
        fill, outline = (colours[labels[index]], "white") if index < filled else ("white", colours[labels[index]])
        draw.circle((x, y), radius, fill, outline, 1 if index < filled else 3)
    return layer.reduce(2)


def _map_tiles(run: Run, board: MapBoard, view: View) -> list[Image.Image]:
    train, test = board.points(run, view).values()
    y = np.concatenate([train["y"], test["y"]])
    kinds = (y if run.dataset.classes else y > 0).astype(np.uint8)
    points = _points_layer(
        np.vstack([train["places"], test["places"]]).astype(float).tobytes(), kinds.tobytes(), len(train["y"])
    )
    tiles = []
    for pixels in np.split(board.maps(run, view), len(run.experiment.lanes)):
        tiles.append(Image.fromarray(pixels).resize((TILE, TILE), Image.Resampling.BILINEAR))
        tiles[-1].paste(points, mask=points)
    return tiles


def _sheet_tiles(run: Run, board: DigitBoard) -> list[Image.Image]:
    (across, down), (pictures, labels), side = SHEET, board.sheet(run), run.dataset.image_side
    cell = TILE // across
    sheet = pictures[..., 1].reshape(down, across, side, side).swapaxes(1, 2).reshape(down * side, -1)
    ink, tiles = Image.fromarray(sheet).resize((across * cell, down * cell), Image.Resampling.BILINEAR), []
    for answers in board.answers(run):
        tiles.append(tile := Image.new("RGB", ink.size, RIGHT))
        for index in np.flatnonzero(answers != labels):
            x, y = int(index % across * cell), int(index // across * cell)
            tile.paste(WRONG, (x, y, x + cell, y + cell))
            if answers[index] != NO_ANSWER:
                tile.paste("#8a2500", (x + cell - 8, y), _text(str(answers[index]), 11))
        tile.paste(INK, mask=ink)
    return tiles


def _compose(run: Run, view: View) -> Image.Image:
    experiment, board = run.experiment, board_for(run)
    tiles = _map_tiles(run, board, view) if isinstance(board, MapBoard) else _sheet_tiles(run, board)
    columns = board.columns(run) if board.columns(run) <= 4 else ceil(len(tiles) / ceil(len(tiles) / 4))
    width, height = TILE + GAP, tiles[0].height + CAPTION + GAP
    picture = Image.new("RGB", (GAP + columns * width, HEADER + ceil(len(tiles) / columns) * height), "white")
    picture.paste(INK, (GAP, 8), _text(f"epoch {run.epoch:,.{0 if run.epoch > 20 else 1}f}", 18))
    for number, accuracy in enumerate(accuracy_now(run)):
        x, y = GAP + number % columns * width, HEADER + number // columns * height
        shown = "-" if np.isnan(accuracy) else f"R2 {accuracy:.2f}" if experiment.regression else f"{accuracy:.0%}"
        score, label = _text(shown, 15), _text(experiment.label(experiment.lanes[number]), 15)
        picture.paste(lane_colour(number), (x, y + 4, x + 5, y + CAPTION - 4))
        picture.paste(INK, (x + 10, y + 2), label.crop((0, 0, TILE - score.width - 16, label.height)))
        picture.paste(INK, (x + TILE - score.width, y + 2), score)
        picture.paste(tiles[number], (x, y + CAPTION))
    return picture


def _palette(run: Run) -> Image.Image:
    """One palette for all frames: far quicker than fitting each, and colours cannot flicker."""
    classes = [rgb(colour) for colour in class_colours(min(max(run.dataset.outputs, 2), 8))]
    ramps = [(rgb(end), rgb(INK)) for end in (RIGHT, WRONG)] if run.dataset.image_side else [(255, c) for c in classes]
    colours = [rgb(lane_colour(number)) for number in range(12)] + [rgb("#8a2500")]
    for start, end in [(255, rgb(INK)), *ramps]:
        colours += list(np.linspace(start, end, min(40, 180 // (len(ramps) + 1))))
    if not run.dataset.image_side:  # where two classes meet
        pairs = [(a + b) / 2 for index, a in enumerate(classes) for b in classes[:index]]
        colours += [
            255 + share * (pair - 255) for pair in pairs for share in np.linspace(0.2, 0.5, 60 // len(pairs))[:8]
        ]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.array(colours).round().astype(np.uint8).tobytes())
    return palette


def race_gif(moments: Iterable[Run], view: View) -> bytes:
    frames, palette = [], None
    for run in moments:
        palette = palette or _palette(run)
        frames.append(_compose(run, view).quantize(palette=palette, dither=Image.Dither.NONE))
    file = io.BytesIO()
    durations = [FRAME_MS] * (len(frames) - 1) + [LAST_FRAME_MS]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0, optimize=False)
    return file.getvalue()
