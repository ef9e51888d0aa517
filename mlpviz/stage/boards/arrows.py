"""A lesson's board: over each map, the first layer's units as arrows, with the next sample and the step it causes."""

from math import ceil, log2

import numpy as np

from mlpviz.analysis.one_step import Update
from mlpviz.analysis.units import least_squares, unit_vectors
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.race import MapBoard
from mlpviz.training.run import Run

MOST_SAMPLES = 10  # of a batch; more would hide the arrows


class ArrowBoard(MapBoard):
    name = "arrows"

    def frame(self, run: Run, view: View) -> Payload:
        reach = float(np.abs(self.plane(run, view).extent).min())
        lanes = [_arrows(run, lane, reach) for lane in range(len(run.experiment.lanes))]
        return super().frame(run, view) | {"arrows": lanes}


def _arrows(run: Run, number: int, reach: float) -> Payload | None:
    """`scale` turns weights into lengths on the map. It halves whenever an arrow would leave it."""
    lane, rows = run.experiment.lanes[number], run.train_rows(number)
    if not len(rows):
        return None
    update, best = Update(run, number), least_squares(lane, rows)
    now, after = (unit_vectors(layers[0], lane) for layers in (update.before, update.after))
    goals = np.empty((0, 3)) if best is None else unit_vectors(best[None], lane)
    longest = float(np.abs(np.vstack([now, after, goals])[:, :2]).max())
    if not np.isfinite(longest):
        return None
    usual = max(run.experiment.limits(lane, update.trainer.network.sizes)[0], 1e-6)
    return {
        "now": now.tolist(),
        "after": after.tolist(),
        "goals": goals.tolist(),
        "samples": rows.x[update.batch[:MOST_SAMPLES], :2].tolist(),
        "scale": 0.95 * reach / usual / 2 ** ceil(log2(max(longest / usual, 1))),
    }
