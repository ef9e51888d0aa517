import sys
from contextlib import suppress
from functools import cache

import numpy as np
import pytest

from mlpviz.experiment.experiment import Experiment
from mlpviz.training import checkpoints
from mlpviz.training.run import Run

RACE = Experiment("hills", points=20, hidden=2, optimizer=("sgd", "adam"), lr=(0.1, 1000), batch_size=8, l2=0.01)
JOURNEY = (2.5, 0.5, 4)
TRIED = 40  # of its few thousand lines


def travel(run, stop_at=None, again_after=0):
    """Presses Ctrl-C at the given line of ours, and perhaps again some calls later. Returns the lines that ran."""
    lines = calls = 0

    def second(frame, event, argument):
        nonlocal calls
        calls += event == "call" and frame.f_globals["__name__"].endswith(("training.run", "core.trainer"))
        if calls == again_after:
            raise KeyboardInterrupt

    def first(frame, event, argument):
        nonlocal lines
        if not frame.f_globals["__name__"].startswith("mlpviz"):
            return None
        lines += 1
        if lines == stop_at:
            sys.setprofile(second if again_after else None)
            raise KeyboardInterrupt
        return first

    tracer = sys.gettrace()
    with suppress(KeyboardInterrupt), np.errstate():
        sys.settrace(first)
        try:
            for epoch in JOURNEY:
                run.seek(epoch)
        finally:
            sys.setprofile(None)
            sys.settrace(tracer)
    return lines


@cache
def undisturbed(epoch):
    run = Run(RACE)
    run.seek(epoch)
    return run


def assert_as_if_undisturbed(run):
    fresh = undisturbed(run.epoch)
    for ours, theirs in zip(run.stacks, fresh.stacks, strict=True):
        assert ours.trainer.updates == theirs.trainer.updates
        np.testing.assert_array_equal(ours.trainer.snapshot(), theirs.trainer.snapshot())
    np.testing.assert_array_equal(run.history.values[:, :-1], fresh.history.values[:, :-1])  # all but the seconds


@pytest.mark.parametrize("again_after", range(5))
def test_after_an_interruption_at_any_line_a_run_equals_an_undisturbed_one(again_after, monkeypatch):
    monkeypatch.setattr(checkpoints, "MOST", 1)  # so that thinning is among the things interrupted
    for line in np.random.default_rng(again_after).permutation(travel(Run(RACE)))[:TRIED]:
        run = Run(RACE)
        travel(run, line + 1, again_after)
        if again_after:
            run.checkpoints.remember(run.checkpoint())
        assert_as_if_undisturbed(run)
        for epoch in (5, 1):
            run.seek(epoch)
            assert_as_if_undisturbed(run)
