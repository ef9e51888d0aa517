"""Every built-in lesson is true over several seeds, and the verdict and statuses beside it tell the same story."""

import re
from pathlib import Path

import pytest

from mlpviz.analysis.diagnostics import standings, verdict
from mlpviz.lessons.lesson import load_lessons
from mlpviz.stage.playback import default_speed
from mlpviz.stage.requests import SPEEDS
from mlpviz.sweep.sliced import SlicedSweep
from mlpviz.training import budget
from mlpviz.training.run import Run

LESSONS, PROBLEMS = load_lessons()
PARTS = {f"{name}-{number}": part for name, lesson in LESSONS.items() for number, part in enumerate(lesson.parts, 1)}
# What the verdict has to say, and the statuses of the lanes that the text dwells on.
STORIES = {
    "hidden-layer-1": (r"Lane 2 \(hidden 8\) wins.*straight boundaries", {1: "stalled", 2: "converged"}),
    "hidden-layer-2": (r"^A tie: lanes 1 .* and 2 ", {1: "converged", 2: "converged"}),
    "tanh-and-sigmoid-1": (r"\(tanh\) wins.*against", {2: "converged"}),
    "tanh-and-sigmoid-2": (r"^A tie: .*\(tanh.*\(sigmoid", {}),
    "start-small-1": (r"\(1× range\) wins.*20×.*saturated.*0.02×.*carry much signal", {1: "stalled", 3: "saturated"}),
    "glorot-range-1": (r"\(tanh, 1× range\) wins.* for lane 7\.", {2: "converged", 7: "converged"}),
    "glorot-range-2": (r"^A tie|\(4× range\) wins", {1: "converged", 2: "converged"}),
    "local-minima-1": (r"7 \(seed 6\).*trapped", {5: "stalled", 12: "stalled"}),
    "stochastic-descent-1": (r"\(batch 10\) wins", {2: "learning"}),
    "stochastic-descent-2": (r"^[^.]*\(batch 2.*\. Lane \d+ \(full batch", {7: "saturated"}),
    "stochastic-descent-3": (r"\(one sample\) wins.*only 50 updates", {1: "converged"}),
    "input-times-error-1": (r"reached 90%", {1: "converged"}),
    "all-zeros-1": (r"\(recommended\) wins.*all zero", {1: "stalled"}),
    "vanishing-gradients-1": (r"\(tanh, 6 layers of 8\) wins.*sigmoid, 6 .*gradient vanishes", {2: "stalled"}),
    "learning-rate-1": (r"\(rate 0.3\) wins: R².*rate 1.5\) diverged", {3: "diverged"}),
    "weights-follow-inputs-1": (r"^A tie", {1: "converged", 2: "converged"}),
    "weights-follow-inputs-2": (r"\(linear decay\) wins.*fallen back", {2: "converged"}),
    "weights-follow-inputs-3": (r"^A tie", {1: "converged"}),
    "bumps-1": (r"\(hidden 16\) wins", {3: "converged", 4: "converged"}),
    "bumps-2": (r"has not reached", {}),
    "normalisation-1": (r"\(batch norm.*wins.*no norm, 20×.*saturated", {1: "stalled", 4: "converged", 6: "converged"}),
    "normalisation-2": (r"\(100× range\) has stalled: its weights started too large", {1: "converged", 2: "converged"}),
    "skips-1": (r"\(30 layers of 16, skips\) wins.*gets there with skips", {3: "stalled"}),
    "skips-2": (r"\(1× range\) wins.*saturated.*started too small", {1: "stalled", 3: "saturated"}),
    "overfitting-1": (r"is overfitting", {1: "overfitting"}),
    "overfitting-2": (r"\(ten times the data\) wins", {1: "overfitting"}),
    "grokking-1": (r"\(usual start\) wins.*for lane 1", {1: "converged"}),
    "edge-of-stability-1": (r"80%", {1: "converged", 2: "converged"}),
    "edge-of-stability-2": (r"\(batch 10\) wins", {}),
}


def assert_borne_out(part, result, where=""):
    findings = part.findings(result)
    assert part.claims and not findings.failed, where
    assert not re.search(r"\{\{|no value", findings.explanation)


@pytest.mark.parametrize("name", [name for name, part in PARTS.items() if part.races])
def test_a_race_bears_its_lesson_out_over_several_seeds(name):
    part, (words, statuses) = PARTS[name], STORIES[name]
    for shift in (200, 100, 0):
        run = Run(part.experiment.mapped("seed", shift.__add__), budget.PAGE)
        run.seek(run.experiment.epochs)
        assert_borne_out(part, run, f"with the seeds raised by {shift}")
    lanes = standings(run)
    assert re.search(words, verdict(run, lanes))
    assert {number: lanes[number - 1].status for number in statuses} == statuses
    speed = SPEEDS[part.setup.speed or default_speed(run)] or run.update_length() / 0.3
    assert run.experiment.epochs / speed <= 30, "seconds of playing"


@pytest.mark.parametrize("name", [name for name, part in PARTS.items() if part.setup.seeds])
def test_a_sweep_bears_its_lesson_out_over_its_seeds(name):
    sliced = SlicedSweep(PARTS[name].setup.sweep, statuses=False)
    sliced.advance(float("inf"))
    assert len(sliced.sweep.seeds) >= 3
    assert_borne_out(PARTS[name], sliced.evidence)


def test_the_course_is_three_lectures_and_the_guide_names_every_lesson():
    guide = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text("utf-8")
    lectures = dict.fromkeys(lesson.lecture for lesson in LESSONS.values())
    assert not PROBLEMS and len(lectures) == 3 and all(lecture in guide for lecture in lectures)
    assert re.findall(r"^\| \d\.\d \| `([\w-]+)`", guide, re.MULTILINE) == list(LESSONS)
