"""The board of a race on pictures."""

from dataclasses import dataclass, field
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from mlpviz.analysis.diagnostics.scoring import judged_rows
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.fit import FitBoard
from mlpviz.stage.boards.plane import colour_maps
from mlpviz.stage.boards.race import MapBoard, RaceBoard, confusion
from mlpviz.stage.pictures import Picture
from mlpviz.training.feed import Rows
from mlpviz.training.run import Run

SHEET = (8, 6)  # test pictures across and down, in each lane
SHOWN_UNITS, SHOWN_MISTAKES, SHOWN_OWN = 24, 8, 30
NO_ANSWER = 255


@dataclass
class Handwriting:
    """A viewer's latest digits as 28x28 inputs, and what the shipped reader made of them."""

    pixels: list[Floats] = field(default_factory=list)
    answer: str = ""
    unread: int = 0  # digits past those that the lanes are given


def _column(pictures: Floats, side: int) -> NDArray[np.uint8]:
    """Rows of pixels as one tall picture, with the ink as its opacity so that it suits either theme."""
    ink = (255 * pictures).round().clip(0, 255).astype(np.uint8).reshape(-1, side)
    return np.dstack([np.zeros_like(ink), ink])


def _as_input(pixels: Floats, side: int) -> Floats:
    if side == len(pixels):
        return pixels.ravel()
    # The 8x8 set has no margin, and its strokes are bolder than a shrunken MNIST digit's.
    inner = pixels[4:24, 4:24]
    members = np.ceil((np.arange(len(inner)) + 0.5) * side / len(inner)) - 1 == np.arange(side)[:, None]
    averaging = members / members.sum(axis=1, keepdims=True)
    small = (averaging @ inner @ averaging.T).astype(np.float32)
    return np.asarray(np.minimum(1.3 * small / max(float(small.max()), 1e-6), 1).ravel())


def _sheet_rows(run: Run, lane: int = 0) -> Rows:
    return judged_rows(run, every_row=True, lane=lane)[: SHEET[0] * SHEET[1]]


def _answers(outputs: Floats) -> NDArray[np.uint8]:
    return np.where(np.isnan(outputs[..., 0]), NO_ANSWER, outputs.argmax(axis=-1)).astype(np.uint8)


class DigitBoard(RaceBoard):
    name = "digits"

    def __init__(self, own: Handwriting | None = None) -> None:
        self.own = own or Handwriting()

    def _pictures(self, run: Run, encoded: Floats, lane: int = 0) -> NDArray[np.uint8]:
        return _column(encoded[:, :-1] + run.feeds[lane].pixel_mean, run.dataset.image_side)

    def sheet(self, run: Run) -> tuple[NDArray[np.uint8], NDArray[np.integer]]:
        """The pictures that every lane shows, and their classes."""
        rows = _sheet_rows(run)
        return self._pictures(run, rows.x), rows.y

    def grid(self, run: Run) -> tuple[int, int]:
        """Across and down. A few pictures are shown larger."""
        count = len(_sheet_rows(run))
        across = max(3, ceil(sqrt(count * SHEET[0] / SHEET[1])))
        return across, ceil(count / across)

    def answers(self, run: Run) -> NDArray[np.uint8]:
        return _answers(run.outputs(lambda feed: _sheet_rows(run, run.feeds.index(feed)).x))

    def _own_inputs(self, run: Run) -> Floats:
        return np.array([_as_input(pixels, run.dataset.image_side) for pixels in self.own.pixels[:SHOWN_OWN]])

    def scene(self, run: Run) -> Payload:
        pictures, labels = self.sheet(run)
        sheet = {"sheet": self.grid(run), "pictures": Picture(pictures), "labels": labels}
        return super().scene(run) | sheet

    def frame(self, run: Run, view: View) -> Payload:
        frame = super().frame(run, view) | {"answers": self.answers(run)}
        if len(own := self._own_inputs(run)):
            outputs = run.outputs(lambda feed: feed.encode(own))
            frame["own"] = {"answers": _answers(outputs), "confidence": outputs.max(axis=-1).min(axis=-1).clip(0, 1)}
        return frame

    def lane_details(self, run: Run, view: View) -> Payload:
        rows, network = judged_rows(run, view.sharp, view.lane), run.network(view.lane)
        outputs = network.predict(rows.x)[0]
        said = outputs.argmax(axis=-1)
        with np.errstate(all="ignore"):  # on the way to diverging, outputs can overflow
            margin = outputs.max(axis=-1) - outputs[np.arange(len(rows)), rows.y]
        worst = [row for row in np.argsort(-margin)[:SHOWN_MISTAKES] if margin[row] > 0]
        stack, place = run.locate(view.lane)
        start = run.starting_weights(stack)[0][place] if view.option("learned", True) and run.epoch else 0
        units = (network.weights[0][0] - start).T[:SHOWN_UNITS]
        with np.errstate(all="ignore"):
            units = 3.5 * units / np.abs(units).max(axis=1, keepdims=True)
        details: Payload = {
            "confusion": confusion(rows.y, outputs),
            "units": Picture(colour_maps(units[..., None], regression=True, dark=view.dark)),
            "mistakes": [[rows.y[row], said[row]] for row in worst],
            "mistakePictures": Picture(self._pictures(run, rows.x[worst], view.lane)) if worst else None,
        }
        if len(own := self._own_inputs(run)):
            limit = f"The lanes read the first {len(own)} of your {len(own) + self.own.unread} digits."
            pictures = Picture(_column(own, run.dataset.image_side))
            details["own"] = {"pictures": pictures, "answer": self.own.answer, "limit": limit * bool(self.own.unread)}
        return details

    def shared_as(self, view: View) -> object:
        return None if self.own.pixels else self.name


def board_for(run: Run, own: Handwriting | None = None) -> MapBoard | DigitBoard:
    if run.dataset.image_side:
        return DigitBoard(own)
    return FitBoard() if run.dataset.one_input else MapBoard()
