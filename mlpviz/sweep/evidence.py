"""The runs of a sweep that have finished, what is left to do, and what the runs say."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import inf
from statistics import median
from typing import Any, NamedTuple

from mlpviz.experiment.experiment import Experiment, Lane
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.sweep.bundles import Bundle, Outcome, pack
from mlpviz.sweep.plan import Sweep

Finished = tuple[Bundle, list[Outcome]]
Workers = Callable[[Experiment, Sequence[Bundle]], Iterable[Finished]]  # yields bundles as they finish, in any order


class Spread(NamedTuple):
    low: float
    median: float
    high: float


def _spread(values: Sequence[float]) -> Spread:
    return Spread(min(values), median(values), max(values))


def _accuracy(outcome: Outcome) -> float:
    accuracy = outcome.train_accuracy if outcome.test_accuracy is None else outcome.test_accuracy
    return -inf if accuracy is None or outcome.status == "diverged" else accuracy


def _loss(outcome: Outcome) -> float:
    loss = outcome.train_loss if outcome.test_loss is None else outcome.test_loss
    return inf if loss is None or outcome.status == "diverged" else loss


def _epochs(outcome: Outcome) -> float:
    return inf if outcome.epochs_to_target is None or outcome.status == "diverged" else outcome.epochs_to_target


@dataclass(frozen=True)
class Point:
    """One arm over its seeds. A failed run ranks last, at an infinite value, so it pulls the median its way."""

    arm: int
    lane: Lane  # with the rate that it ran at
    outcomes: tuple[Outcome, ...]
    provisional: bool = False  # from runs that are still going, or from tuning runs

    @property
    def accuracy(self) -> Spread:
        return _spread([_accuracy(outcome) for outcome in self.outcomes])

    @property
    def loss(self) -> Spread:
        return _spread([_loss(outcome) for outcome in self.outcomes])

    @property
    def epochs(self) -> Spread:
        return _spread([_epochs(outcome) for outcome in self.outcomes])

    @property
    def reached(self) -> int:
        return sum(_epochs(outcome) < inf for outcome in self.outcomes)

    @property
    def diverged(self) -> int:
        return sum(outcome.status == "diverged" for outcome in self.outcomes)

    @property
    def missed(self) -> int:
        """Runs that went the distance without reaching the target."""
        return len(self.outcomes) - self.reached - self.diverged

    @property
    def rank(self) -> tuple[float, ...]:
        """Lowest for the best: the soonest at the target, then the most accurate, then the least loss."""
        loss = median(inf if outcome.test_loss is None else outcome.test_loss for outcome in self.outcomes)
        return self.epochs.median, -self.accuracy.median, loss


class Evidence:
    """Tuning runs, if any, come first; they never see the test rows. Then each arm trains on all training rows."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.tuning: dict[Lane, Outcome] = {}
        self.final: dict[Lane, Outcome] = {}

    @property
    def done(self) -> int:
        return len(self.tuning) + len(self.final)

    @property
    def complete(self) -> bool:
        return self.done == self.sweep.runs

    def add(self, bundle: Bundle, outcomes: Sequence[Outcome]) -> None:
        (self.tuning if bundle.validation else self.final).update(zip(bundle.lanes, outcomes, strict=True))

    def pending(self) -> list[Bundle]:
        """What can run now. Ask again when these are done, until nothing comes back."""
        sweep = self.sweep
        trials = (replace(arm, lr=lr, seed=seed) for seed in sweep.seeds for lr in sweep.rates for arm in sweep.arms)
        if left := [each for each in pack(sweep, trials, sweep.tuning_share) if each.lanes[0] not in self.tuning]:
            return left
        arms = [tuned.lane if (tuned := self._tuned(number)) else arm for number, arm in enumerate(sweep.arms)]
        runs = (replace(arm, seed=seed) for seed in sweep.seeds for arm in arms)
        return [each for each in pack(sweep, runs) if each.lanes[0] not in self.final]

    def gather(self, workers: Workers) -> Iterator[Finished]:
        """Train what is left. Each bundle is added once the caller has seen it, and so has had time to store it."""
        while bundles := self.pending():
            for finished in workers(self.sweep.experiment, bundles):
                yield finished
                self.add(*finished)

    def points(self, running: Mapping[Lane, Outcome] | None = None) -> list[Point]:
        """One for each arm that has anything to show. `running` stands in for arms with no finished run."""
        points = []
        for number, arm in enumerate(self.sweep.arms):
            tuned = self._tuned(number)
            stand_in = tuned or self._tuned(number, running or {}) or self._point(number, arm, running or {})
            if point := self._point(number, tuned.lane if tuned else arm, self.final):
                points.append(point)
            elif stand_in:
                points.append(replace(stand_in, provisional=True))
        return points

    def _point(self, number: int, arm: Lane, known: Mapping[Lane, Outcome]) -> Point | None:
        lanes = (replace(arm, seed=seed) for seed in self.sweep.seeds) if known else ()
        found = tuple(known[lane] for lane in lanes if lane in known)
        return Point(number, arm, found) if found else None

    def _tuned(self, number: int, known: Mapping[Lane, Outcome] | None = None) -> Point | None:
        """The arm's tuning runs at the rate that has done best."""
        arm, known = self.sweep.arms[number], self.tuning if known is None else known
        candidates = (self._point(number, replace(arm, lr=rate), known) for rate in self.sweep.rates)
        return min(filter(None, candidates), key=lambda point: point.rank, default=None)

    def records(self, tuning: bool = False) -> list[dict[str, Any]]:
        """A row for each finished run, by arm, rate and seed."""
        sweep, experiment = self.sweep, self.sweep.experiment
        known, records = self.tuning if tuning else self.final, []
        held_out = "validation" if tuning or experiment.validation else "test"
        measure = "r2" if experiment.regression else "accuracy"
        arms = (replace(arm, lr=rate) for arm in sweep.arms for rate in sweep.rates or [arm.lr])
        for lane in (replace(arm, seed=seed) for arm in arms for seed in sweep.seeds):
            if outcome := known.get(lane):
                settings = {  # a cell of a table cannot hold a list
                    name: COMPARABLE[name].item.write(value) if isinstance(value, list) else value
                    for name, value in experiment.record(lane).items()
                } | {"epochs": experiment.epochs}
                scores = {
                    name.replace("test", held_out).replace("accuracy", measure): value
                    for name, value in asdict(outcome).items()
                }
                records.append(settings | scores)
        return records
