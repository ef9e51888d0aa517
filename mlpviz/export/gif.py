"""A race as an animated GIF: a tile for each lane, the loss curves, and a legend."""

import io
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from PIL import Image, ImageDraw

from mlpviz.analysis.diagnostics.scoring import accuracy_now, score_phrase
from mlpviz.data.download import Progress
from mlpviz.export.gif_chart import LossChart
from mlpviz.export.gif_tiles import ANSWER, FULL_TILE, RIGHT, WRONG, fit_tiles, legend, map_tiles, sheet_tiles
from mlpviz.export.lettering import INK, MUTED, legible, lettering, write
from mlpviz.export.moments import film_epochs, frame_ms, visit
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.digit_race import SHEET, board_for
from mlpviz.stage.boards.fit import FitBoard
from mlpviz.stage.boards.race import MapBoard
from mlpviz.stage.palette import LANE_COLOURS, class_colours, lane_colour, rgb
from mlpviz.training.run import Run

GAP, HEADER, AXIS, LEGEND_LINE = 12, 34, 20, 22
ROOM, CHART = (1180, 860), (380, 440)  # the most that the lanes, and the chart, may take
FILM_PIXELS = 150_000_000  # in all frames: Pillow holds them until it writes, at a byte each
LAST_FRAME_MS = 2000


@dataclass(frozen=True)
class Grid:
    """Where the lanes go. Small tiles have their name and score on two lines, and the smallest have neither."""

    lanes: int
    columns: int
    width: int  # of a tile
    height: int

    @property
    def caption(self) -> int:
        return 24 if self.width >= 200 else 28 if self.width >= 56 else 0

    @property
    def cell(self) -> tuple[int, int]:
        gap = min(GAP, self.width // 12)
        return self.width + gap, self.caption + self.height + gap

    @property
    def size(self) -> tuple[int, int]:
        return self.columns * self.cell[0], ceil(self.lanes / self.columns) * self.cell[1]


def fitted_grid(lanes: int, columns: int, aspect: float) -> Grid:
    """The largest tiles that fit the room: in the experiment's own columns if they can, or else in even rows."""
    for width in range(FULL_TILE, 0, -SHEET[0]):
        most = ROOM[0] // Grid(lanes, 1, width, 0).cell[0]
        for across in (min(columns, lanes), ceil(lanes / ceil(lanes / most))):
            grid = Grid(lanes, across, width, round(width * aspect))
            if grid.size[0] <= ROOM[0] and grid.size[1] <= ROOM[1]:
                return grid
    return grid


class Poster:
    """What all frames share. Made from a run at the film's last moment."""

    def __init__(self, run: Run, view: View) -> None:
        self.board, self.view = board_for(run), view
        aspect = SHEET[1] / SHEET[0] if run.dataset.image_side else 1
        self.grid = grid = fitted_grid(len(run.experiment.lanes), self.board.columns(run), aspect)
        axes = AXIS if run.experiment.table and isinstance(self.board, MapBoard) else 0
        self.left, height = GAP + axes, max(grid.size[1] + axes, 260)
        self.chart = LossChart(run, view, CHART[0], min(height, CHART[1]))
        width = self.left + grid.size[0] + CHART[0]
        keys = _legend_strip(run, view, width)
        self.picture = Image.new("RGB", (width, HEADER + height + keys.height), "white")
        self.picture.paste(keys, (0, HEADER + height))
        if axes:
            self._name_axes(run)

    def frame(self, run: Run) -> Image.Image:
        picture, grid, board = self.picture.copy(), self.grid, self.board
        last = run.epoch == self.chart.end  # it stays on screen, and is scored as a paused page is
        digits = 0 if run.epoch.is_integer() or (run.epoch > 20 and not last) else 2
        write(picture, lettering(f"epoch {run.epoch:,.{digits}f}", 18), GAP, 8)
        picture.paste(self.chart.at(run.epoch), (self.left + grid.size[0], HEADER))
        if isinstance(board, FitBoard):
            tiles = fit_tiles(run, board, self.view, grid.width)
        elif isinstance(board, MapBoard):
            tiles = map_tiles(run, board, self.view, grid.width)
        else:
            tiles = sheet_tiles(run, board, grid.width)
        for lane, (tile, accuracy) in enumerate(zip(tiles, accuracy_now(run, last).tolist(), strict=True)):
            x, y = self._corner(lane)
            picture.paste(tile, (x, y + grid.caption))
            if grid.caption:
                self._caption(picture, run, lane, accuracy)
        return picture

    def _corner(self, lane: int) -> tuple[int, int]:
        row, column = divmod(lane, self.grid.columns)
        return self.left + column * self.grid.cell[0], HEADER + row * self.grid.cell[1]

    def _caption(self, picture: Image.Image, run: Run, lane: int, accuracy: float) -> None:
        experiment, width, (x, y) = run.experiment, self.grid.width, self._corner(lane)
        label = experiment.label(experiment.lanes[lane])
        label = legible(label, f"lane {lane + 1}")
        shown = score_phrase(experiment, accuracy)
        if width >= 200:
            picture.paste(lane_colour(lane), (x, y + 4, x + 5, y + 20))
            score = lettering(shown, 15)
            write(picture, lettering(label, 15, width - score.width - 16), x + 10, y + 2)
            write(picture, score, x + width, y + 2, 1)
        else:
            picture.paste(lane_colour(lane), (x, y + 16, x + 4, y + 26))
            write(picture, lettering(f"{lane + 1}", 10), x + 6, y + 15, 0, MUTED)
            write(picture, lettering(label, 12 if width >= 130 else 10, width), x, y)
            write(picture, lettering(shown, 12), x + width, y + 13, 1)

    def _name_axes(self, run: Run) -> None:
        """Under the last tile of each column and beside the first of each row, in the table's own units."""
        grid, axes = self.grid, self.board.ahead(run, self.view)["axes"]
        across, up = (
            _axis_strip(axis, f"column {way}", grid.width) for axis, way in zip(axes, ("across", "up"), strict=True)
        )
        for lane in range(grid.lanes):
            x, y = self._corner(lane)
            if lane + grid.columns >= grid.lanes:
                self.picture.paste(across, (x, y + grid.caption + grid.height))
            if not lane % grid.columns:
                self.picture.paste(up.transpose(Image.Transpose.ROTATE_90), (x - AXIS, y + grid.caption))


def _axis_strip(axis: Payload, otherwise: str, length: int) -> Image.Image:
    strip = Image.new("RGB", (length, AXIS), "white")
    low, high = (lettering(f"{float(f'{end:.3g}'):,g}" if length >= 130 else "", 11) for end in axis["ends"])
    before, after = (max(0, round(share * length) - 3) for share in axis["margins"])
    write(strip, low, before, 3, 0, MUTED)
    write(strip, high, length - after, 3, 1, MUTED)
    room = length - before - after - 2 * max(low.width, high.width) - 8
    write(strip, lettering(legible(axis["name"], otherwise), 13, room), (length + before - after) / 2, 2, 0.5)
    return strip


def _legend_strip(run: Run, view: View, width: int) -> Image.Image:
    keys = legend(run, view)
    strip = Image.new("RGB", (width, LEGEND_LINE * (len(keys) + 1)), "white")
    draw, x, y = ImageDraw.Draw(strip), GAP, 0
    for fill, outline, words in keys:
        text = lettering(words, 14, 400)
        if x + text.width + 16 > width:
            x, y = GAP, y + LEGEND_LINE
        if fill:
            draw.circle((x + 5, y + 9), 5, fill, outline)
        write(strip, text, x + 16, y)
        x += text.width + 34
    return strip.crop((0, 0, width, y + LEGEND_LINE + 6))


def _palette(run: Run) -> Image.Image:
    """One palette for all frames: far quicker than fitting each, and colours cannot flicker."""
    classes = [rgb(colour) for colour in class_colours(min(max(run.dataset.outputs, 2), 8))]
    ramps = [(rgb(end), rgb(INK)) for end in (RIGHT, WRONG)] if run.dataset.image_side else [(255, c) for c in classes]
    lanes = LANE_COLOURS[: len(run.experiment.lanes)]
    colours = [255 + share * (rgb(colour) - 255) for colour in lanes for share in (1, 0.7, 0.4)] + [rgb(ANSWER)]
    for start, end in [(255, rgb(INK)), *ramps]:
        colours += list(np.linspace(start, end, min(40, 156 // (len(ramps) + 1))))
    if not run.dataset.image_side:  # where two classes meet
        pairs = [(a + b) / 2 for index, a in enumerate(classes) for b in classes[:index]]
        colours += [
            255 + share * (pair - 255) for pair in pairs for share in np.linspace(0.2, 0.5, 60 // len(pairs))[:8]
        ]
    # Pillow matches colours coarsely, and would paint the page with any that is nearly white.
    colours = [rgb("#ffffff"), *(colour for colour in colours if colour.min() < 246)]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.array(colours).round().astype(np.uint8).tobytes())
    return palette


def race_gif(run: Run, view: View, progress: Progress) -> bytes:
    """From step 0 to the run's moment. The run is moved, so it must be the caller's own."""
    poster, palette, file = Poster(run, replace(view, dark=False)), _palette(run), io.BytesIO()
    epochs = film_epochs(run, FILM_PIXELS // (poster.picture.width * poster.picture.height))
    frames = (
        poster.frame(run).quantize(palette=palette, dither=Image.Dither.NONE) for _ in visit(run, epochs, progress)
    )
    durations = [frame_ms(len(epochs))] * (len(epochs) - 1) + [LAST_FRAME_MS]
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=False)
    return file.getvalue()
