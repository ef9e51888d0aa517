"""Who is ahead."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal

from mlpviz.analysis.diagnostics.scoring import score_phrase
from mlpviz.analysis.diagnostics.statuses import Standing, task_start
from mlpviz.training.run import Run

TIE_SHARE = 0.1


@dataclass(frozen=True)
class Lead:
    """`first` is a win that another lane could still turn into a tie. With `leads`, no holder has a time yet."""

    kind: Literal["wins", "tie", "first", "leads"]
    lanes: tuple[int, ...]  # the soonest first; empty where no lane stands out
    chasers: tuple[int, ...] = ()  # the other lanes that hold the target, the soonest first
    alone: bool = False  # a run of one lane is no race

    def mark(self, lane: int) -> str:
        """The word on a lane's card."""
        return "" if lane not in self.lanes or self.alone else "leads" if self.kind == "first" else self.kind


def lead(run: Run, lanes: Sequence[Standing]) -> Lead:
    """The lanes that were soonest at the target, of those that still hold it; failing that, the best scores."""
    if not run.epoch:
        return Lead("leads", ())
    holders = sorted(
        (lane.reached or 0, -lane.accuracy, number) for number, lane in enumerate(lanes) if lane.holds and lane.timed
    )
    if not holders:
        return Lead("leads", _best_scores(run, lanes))
    soonest = holders[0][0]
    close_until = soonest + _tie_margin(soonest - task_start(run))
    tied = tuple(number for reached, _, number in holders if reached <= close_until + 1e-9)
    chasers = tuple(number for *_, number in holders[len(tied) :])
    out = sum(lane.status == "diverged" and not lane.holds for lane in lanes)
    over = 0 < run.experiment.epochs <= run.epoch or len(holders) + out == len(lanes)
    if len(tied) > 1:
        return Lead("tie", tied, chasers)
    return Lead("wins" if over or run.epoch >= close_until else "first", tied, chasers, alone=len(lanes) == 1)


def _tie_margin(epochs: float) -> float:
    """A smaller lead comes and goes with the seed. On a set learnt within one epoch, a whole one is a long time."""
    return max(TIE_SHARE * epochs, min(epochs, 1) or 1)


def _best_scores(run: Run, lanes: Sequence[Standing]) -> tuple[int, ...]:
    """Scores that read the same on screen are level."""
    scores = {number: lane.accuracy for number, lane in enumerate(lanes) if not isnan(lane.accuracy)}
    if not scores:
        return ()
    best = score_phrase(run.experiment, max(scores.values()))
    level = tuple(number for number, score in scores.items() if score_phrase(run.experiment, score) == best)
    return level if len(level) < len(lanes) else ()
