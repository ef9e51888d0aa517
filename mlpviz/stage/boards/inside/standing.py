"""How the lanes are doing, for the Inside page: a line beside each lane picker, and the lane to compare with."""

import numpy as np

from mlpviz.analysis.diagnostics import STATUS_HELP, lead, standings
from mlpviz.analysis.diagnostics.scoring import score_phrase, scored_on
from mlpviz.stage.board import Payload, View
from mlpviz.training.run import Run

CLEAR_LEAD = 0.1  # of accuracy


def standing_chips(run: Run, view: View) -> list[Payload]:
    lanes, scored = standings(run, view.sharp), f"Scored on {scored_on(run, view.sharp)}."
    ahead = lead(run, lanes)
    return [
        {
            "status": lane.status,
            "score": "" if np.isnan(lane.accuracy) else score_phrase(run.experiment, lane.accuracy),
            "mark": ahead.mark(number),
            "help": f"{STATUS_HELP[lane.status]} {scored}",
        }
        for number, lane in enumerate(lanes)
    ]


class Leader:
    """The race's leader as one viewer follows it. It stays put on rewinding and while the lead goes to and fro."""

    def __init__(self) -> None:
        self._origin, self._lane = "", -1
        self._moment: object = None

    def lane(self, run: Run, view: View) -> int | None:
        if self._origin != run.experiment.origin:
            self._origin, self._lane = run.experiment.origin, -1
        # While playing, once for each measurement and not for each frame.
        moment = run.experiment.key, view.sharp, run.epoch if view.sharp else len(run.history)
        if moment != self._moment and (self._lane < 0 or run.epoch >= view.head):
            self._moment, lanes = moment, standings(run, view.sharp)
            ahead = lead(run, lanes)
            if ahead.lanes and self._lane not in ahead.lanes:
                close = self._lane >= 0 and lanes[self._lane].accuracy > lanes[ahead.lanes[0]].accuracy - CLEAR_LEAD
                if view.sharp or ahead.kind != "leads" or not close:
                    self._lane = ahead.lanes[0]
        return self._lane if self._lane >= 0 else None
