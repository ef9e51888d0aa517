"""A sweep that advances only when asked, a moment at a time, for a server that many people share."""

from dataclasses import replace
from math import ceil
from time import perf_counter

from mlpviz.analysis.results import finite
from mlpviz.core.network import parameter_count
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Lane
from mlpviz.sweep.bundles import MOST_LANES, Bundle, Outcome, outcomes, pack
from mlpviz.sweep.evidence import Evidence, Point
from mlpviz.sweep.plan import Sweep
from mlpviz.training.budget import PAGE
from mlpviz.training.feed import Feed
from mlpviz.training.footprint import held_bytes, working_bytes
from mlpviz.training.run import Run

PAGE_RUNS, PAGE_SECONDS = 2000, 120
SPARSE_EPOCHS = 32  # between measurements that only feed the points in progress
_BUNDLE_LIMITS = replace(PAGE, lanes=MOST_LANES)
_WAY_OUT = "Use fewer values, seeds or epochs, or run it with mlpviz sweep, which has no such limit."


def estimated_seconds(sweep: Sweep) -> float:
    """Roughly what one core needs. It is a formula and not a timing, so a busy server refuses the same sweeps."""
    seconds = 0.0
    for bundle in pack(sweep, (arm for _ in range(sweep.runs // len(sweep.arms)) for arm in sweep.arms)):
        sizes, rows = sweep.sizes(bundle.lanes[0]), sweep.rows(bundle.lanes[0])
        scored = rows if rows < 1000 else 4 * min(rows, 5000)  # larger sets are measured several times an epoch
        weights, layers = parameter_count(sizes), len(sizes) - 1
        updates = ceil(rows / (bundle.lanes[0].batch_size or rows))
        overhead = 1.3e-5 if sweep.feed.architecture(bundle.lanes[0]).plain else 4e-5
        calls = (updates + 10) * layers * overhead  # Python's overhead, which the stack pays once
        arithmetic = updates * weights * 1.5e-9 + rows * weights * 8e-11 + (rows + scored) * sum(sizes[1:]) * 6e-9
        seconds += sweep.experiment.epochs * (calls + len(bundle.lanes) * arithmetic)
    return seconds


def check_size(sweep: Sweep) -> None:
    if sweep.runs > PAGE_RUNS:
        raise InputError(f"That makes {sweep.runs:,} runs; the limit in the app is {PAGE_RUNS:,}. {_WAY_OUT}")
    if (seconds := estimated_seconds(sweep)) > PAGE_SECONDS:
        raise InputError(
            f"That would take about {ceil(seconds / 60):,} minutes of computing; "
            f"the limit in the app is {PAGE_SECONDS // 60}. {_WAY_OUT}"
        )


class SlicedSweep:
    """Callers take turns: no two threads may use it at once, but any may call `rest`."""

    def __init__(self, sweep: Sweep, statuses: bool = True) -> None:
        """Without `statuses`, which need the whole curve, a stack is seldom measured once all of it has met the target.

        Scores, divergences and epochs to the target are the same. It is much faster where most rows are held out.
        """
        check_size(sweep)
        self._statuses = statuses
        self.working_bytes = 0  # of its largest bundle
        for bundle in pack(sweep, sweep.arms):
            _BUNDLE_LIMITS.check(feed := Feed(bundle.experiment(sweep.experiment)))
            self.working_bytes = max(self.working_bytes, working_bytes(feed))
        self.sweep, self.evidence = sweep, Evidence(sweep)
        self._queue: list[Bundle] = []
        self._run: Run | None = None  # of the first bundle in the queue

    def advance(self, seconds: float) -> None:
        deadline, shared = perf_counter() + seconds, self.sweep.experiment
        while not self.evidence.complete:
            self._queue = self._queue or self.evidence.pending()
            run = self._run = self._run or Run(self._queue[0].experiment(shared))
            if self._train(run, deadline):
                self.evidence.add(self._queue.pop(0), outcomes(run))
                self._run = None
            if perf_counter() > deadline:
                return

    def _train(self, run: Run, deadline: float) -> bool:
        """True at the stop epoch. It looks at fixed moments, so the result does not depend on the slices."""
        stop, target = run.experiment.epochs, run.experiment.target
        moment = min((run.epoch // SPARSE_EPOCHS + 1) * SPARSE_EPOCHS, stop)
        if run.seek(moment, deadline) and not self._statuses and None not in run.history.reached(target):
            run.measures_every = SPARSE_EPOCHS
        return run.epoch == stop

    def rest(self) -> None:
        """Free the networks in training. Finished runs stay, and `advance` starts that bundle again."""
        self._run = None

    @property
    def nbytes(self) -> int:
        return held_bytes(run) if (run := self._run) else 0

    @property
    def progress(self) -> float:
        run = self._run
        under_way = len(run.experiment.lanes) * run.epoch / run.experiment.epochs if run else 0
        return (self.evidence.done + under_way) / self.sweep.runs

    def points(self) -> list[Point]:
        """Arms with no finished run show how far their first runs have got."""
        return self.evidence.points(self._running())

    def _running(self) -> dict[Lane, Outcome]:
        if not (run := self._run):
            return {}
        history, reached = run.history, run.history.reached(run.experiment.target)
        loss, accuracy = history["test_loss" if len(run.test_rows()) else "train_loss"][-1], history.accuracy[-1]
        return {
            lane: Outcome(
                "diverged" if run.diverged_at[number] <= run.epoch else "learning",
                reached[number],
                test_loss=finite(loss[number]),
                test_accuracy=finite(accuracy[number]),
            )
            for number, lane in enumerate(run.experiment.lanes)
        }
