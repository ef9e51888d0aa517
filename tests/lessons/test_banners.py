"""The verdict and the statuses that stand beside each lesson tell the lesson's own story."""

import re

import pytest

from mlpviz.analysis.diagnostics import standings, verdict
from mlpviz.analysis.results import train
from mlpviz.lessons.lesson import load_lessons

PARTS = {
    f"{name}-{number}": part
    for name, lesson in load_lessons()[0].items()
    for number, part in enumerate(lesson.parts, 1)
}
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
    "learning-rate-1": (r"\(rate 0.1\) wins: R².*rate 3\) diverged.*steps are too small", {3: "diverged"}),
}


@pytest.mark.parametrize("name", PARTS)
def test_the_banner_and_the_statuses_bear_the_lesson_out(name):
    words, statuses = STORIES[name]
    run = train(PARTS[name].experiment)
    lanes = standings(run)
    assert re.search(words, verdict(run, lanes))
    assert {number: lanes[number - 1].status for number in statuses} == statuses
