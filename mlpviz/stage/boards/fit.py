"""The board of a race on one input: each lane's curve over the points, and its hidden units' parts of it."""

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.core.network import Signals
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.line import Line, unit_parts
from mlpviz.stage.boards.plane import Plane
from mlpviz.stage.boards.race import MapBoard
from mlpviz.training.run import Run

SHARP_PLACES, PLAYING_PLACES = 240, 80
LANE_PARTS, FRAME_PARTS = 32, 200


def parts_shown(run: Run) -> int:
    """The most for one lane. A probability is no sum of parts."""
    return min(LANE_PARTS, FRAME_PARTS // len(run.feeds)) if run.experiment.regression else 0


def parts_note(run: Run) -> str:
    hidden, most = [lane.hidden for lane in run.experiment.lanes if lane.hidden], parts_shown(run)
    if not (hidden and most):
        return ""
    whose = "each unit of the last hidden layer" if max(map(len, hidden)) > 1 else "each hidden unit"
    rest = f" The {most} largest are drawn." if max(units[-1] for units in hidden) > most else ""
    return f"Thin lines: what {whose} adds. With a constant, they sum to the curve.{rest}"


def _largest(parts: Floats, most: int) -> Floats:
    return parts[np.sort(np.argsort(-np.ptp(parts, axis=1))[:most])]


class FitBoard(MapBoard):
    name = "fit"

    def _new_plane(self, run: Run, view: View) -> Plane:
        return Line(run.feed)

    def scene(self, run: Run) -> Payload:
        return super().scene(run) | {"partsNote": parts_note(run)}

    def drawn(self, run: Run, view: View) -> Payload:
        """For each lane, the depths of its curves and of its parts, each (lines, places)."""
        line, places = self.plane(run, view), SHARP_PLACES if view.sharp else PLAYING_PLACES
        assert isinstance(line, Line)
        most, fits = parts_shown(run) * view.option("parts", True), {}
        for stack in run.stacks:
            network, signals = stack.network, Signals(stack.network, places, keep=False)
            with np.errstate(all="ignore"):  # on the way to diverging, values can overflow
                curves = line.curves(network.forward(line.grid(places, stack.feed), signals))
                parts = unit_parts(network, signals) if most else curves[:, :0]
                for lane, own, units in zip(stack.numbers, curves, parts, strict=True):
                    fits[lane] = {"curves": own, "parts": line.depths(_largest(units, most))}
        return {"fits": [fits[lane] for lane in sorted(fits)], "places": places}

    def shared_as(self, view: View) -> object:
        return self.name, view.option("parts", True)
