"""A lane's score, which is its accuracy or in regression its R²: the rows behind it, and how it is written."""

from functools import lru_cache, partial
from itertools import count
from math import isnan
from weakref import WeakKeyDictionary

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.feed import Rows
from mlpviz.training.history import TOUCH
from mlpviz.training.run import Run

_on_every_row: WeakKeyDictionary[Run, tuple[float, Floats]] = WeakKeyDictionary()  # a paused page asks many times


def judged_rows(run: Run, every_row: bool = False, lane: int = 0) -> Rows:
    """The test rows, or the training rows where there are none. Of a large set a sample, until the race is over."""
    if every_row or 0 < run.experiment.epochs <= run.epoch:
        return run.test_rows(lane) or run.train_rows(lane)
    return run.test_sample(lane) or run.train_sample(lane)


def accuracy_now(run: Run, every_row: bool = False) -> Floats:
    """Each lane's score on `judged_rows`."""
    rows, history = partial(judged_rows, run, every_row), run.history
    lanes = (stack.numbers[0] for stack in run.stacks)
    if any(len(rows(lane)) > len(run.test_sample(lane) or run.train_sample(lane)) for lane in lanes):
        if run not in _on_every_row or _on_every_row[run][0] != run.epoch:
            _on_every_row[run] = run.epoch, run.score(rows).accuracy
        return _on_every_row[run][1]
    if history.epochs[-1] == run.epoch:
        return np.asarray(history.since(run.epoch).accuracy[0])
    return run.score(rows).accuracy


def scored_on(run: Run, every_row: bool = False) -> str:
    """`judged_rows` in words."""
    judged, test = len(judged_rows(run, every_row)), len(run.test_rows())
    total, kind = test or len(run.train_rows()), "validation" if run.experiment.validation else "test"
    if len({len(run.test_rows(stack.numbers[0])) for stack in run.stacks}) > 1:
        return f"each lane's own {kind} rows"
    rows = f"{total:,} {kind if test else 'training'} rows"
    return f"a random {judged:,} of the {rows}" if judged < total else f"all {rows}"


def score_text(experiment: Experiment, score: float) -> str:
    """With as many digits as it takes not to be rounded across the target: 94.7%, where 95% is the target."""
    return _score_text(score, experiment.target, 3 if experiment.on_pictures else 2, experiment.regression)


@lru_cache(1024)  # every frame asks, and most get the same few answers
def _score_text(score: float, target: float, fewest: int, regression: bool) -> str:
    if isnan(score):
        return "–"
    if score < -9:
        return "< −9"
    score = float(score)  # NumPy's own numbers round 0.925 down, and Python's up
    goal = target - TOUCH
    digits = next(n for n in count(fewest) if (float(f"{score:.{n}f}") >= goal) == (score >= goal))
    text = f"{score:z.{digits}f}" if regression else f"{100 * round(score, digits):.{digits - 2}f}%"
    return text.replace("-", "−")


def score_phrase(experiment: Experiment, score: float) -> str:
    """For a sentence, where no heading says that a bare number is an R²."""
    return ("R² " if experiment.regression else "") + score_text(experiment, score)


def goal_text(experiment: Experiment) -> str:
    return f"R² {experiment.target:.12g}" if experiment.regression else f"{100 * experiment.target:.12g}%"


def epoch_text(epoch: float) -> str:
    return f"{round(epoch, 3):,.10g}"
