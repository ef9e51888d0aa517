"""The loss curves beside a GIF's lanes. They are drawn once, and each frame uncovers more of them."""

from math import ceil, floor

import numpy as np
from PIL import Image, ImageDraw

from mlpviz.export.lettering import MUTED, lettering, write
from mlpviz.export.moments import history_to_now
from mlpviz.stage.board import View
from mlpviz.stage.boards.curves import curves_figure
from mlpviz.stage.palette import lane_colour
from mlpviz.stage.rounding import round_up
from mlpviz.training.run import Run

LEFT, TOP, RIGHT, BOTTOM = 52, 24, 14, 38
FINE = 2  # lines are drawn this much larger and reduced, for smooth edges
GRID = "#e4e6ec"


class LossChart:
    """Made from a run at the film's last moment. Its loss axis is the page's."""

    def __init__(self, run: Run, view: View, width: int, height: int) -> None:
        self.end, self.size = run.epoch, (width - LEFT - RIGHT, height - TOP - BOTTOM)
        axis = curves_figure(run, View(options={"log": view.option("log", True)}))["layout"]["yaxis"]
        self.log, (self.low, self.high) = axis.get("type") == "log", axis["range"]
        self.axes = Image.new("RGB", (width, height), "white")
        held_out = "validation" if run.experiment.validation else "test"
        title = f"Loss: {held_out} (thick), training (thin)" if len(run.test_sample()) else "Training loss"
        write(self.axes, lettering(title, 14), LEFT, 2)
        self._draw_axes()
        self.lines = self._lines(run)

    def at(self, epoch: float) -> Image.Image:
        picture = self.axes.copy()
        uncovered = self.lines.crop((0, 0, round(self.size[0] * epoch / self.end), self.size[1]))
        picture.paste(uncovered, (LEFT, TOP), uncovered)
        return picture

    def _draw_axes(self) -> None:
        (width, height), draw = self.size, ImageDraw.Draw(self.axes)
        gap = 1 if self.log else round_up(self.high / 6)
        for tick in gap * np.arange(ceil(self.low / gap), floor(self.high / gap) + 1):
            y = TOP + height * (self.high - tick) / (self.high - self.low)
            draw.line([(LEFT, y), (LEFT + width, y)], GRID)
            write(self.axes, lettering(f"{10.0**tick if self.log else tick:g}", 12), LEFT - 5, y - 8, 1, MUTED)
        gap = round_up(self.end / 6)
        for tick in gap * np.arange(floor(self.end / gap + 1e-9) + 1):
            x = LEFT + width * tick / self.end
            draw.line([(x, TOP), (x, TOP + height)], GRID)
            write(self.axes, lettering(f"{tick:g}", 12), x, TOP + height + 3, 0.5, MUTED)
        draw.line([(LEFT, TOP), (LEFT, TOP + height), (LEFT + width, TOP + height)], MUTED)
        write(self.axes, lettering("epochs", 12), LEFT + width / 2, TOP + height + 19, 0.5, MUTED)

    def _lines(self, run: Run) -> Image.Image:
        history, layer = history_to_now(run), Image.new("RGBA", (FINE * self.size[0], FINE * self.size[1]))
        draw, x = ImageDraw.Draw(layer), layer.width * history.epochs / self.end
        for metric, thickness in (("train_loss", 2), ("test_loss", 4)):
            for lane, losses in enumerate(history[metric].T):
                heights = np.log10(np.maximum(losses, 1e-30)) if self.log else losses
                # A diverged lane's loss leaves through the top, as on the page.
                shares = np.nan_to_num((heights - self.low) / (self.high - self.low), nan=2).clip(-1, 2)
                if np.isfinite(losses).any():
                    points = np.column_stack([x, layer.height * (1 - shares)])
                    draw.line(points.ravel().tolist(), lane_colour(lane), thickness)
        return layer.reduce(FINE)
