"""A lesson's board: for each pixel, the ink that it gets, beside how far the weights that leave it have moved."""

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.race import RaceBoard
from mlpviz.training.run import Run


def _shades(amounts: Floats, full: float) -> list[int]:
    """From 1 to 255, by the square root so that a little shows. Only exactly nothing is 0."""
    return [int(shade) for shade in np.ceil(255 * np.sqrt(np.fmin(amounts / full, 1)))]


class PixelBoard(RaceBoard):
    name = "pixels"

    def scene(self, run: Run) -> Payload:
        ink = _shades(run.dataset.train_x.mean(axis=0), 1)
        return super().scene(run) | {"side": run.dataset.image_side, "ink": ink}

    def frame(self, run: Run, view: View) -> Payload:
        moved = []
        for stack, place in map(run.locate, range(len(run.experiment.lanes))):
            start, now = run.starting_weights(stack)[0][place], stack.network.weights[0][place]
            moved.append(_shades(np.abs(now - start).mean(axis=1), 2 * float(np.abs(start).mean()) or 0.1))
        return super().frame(run, view) | {"moved": moved}

    def shared_as(self, view: View) -> object:
        return self.name
