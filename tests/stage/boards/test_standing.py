import re

import numpy as np
import pytest

from mlpviz.analysis.results import train
from mlpviz.analysis.signal_history import flow_now
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside.sections import InsideBoard
from mlpviz.stage.boards.inside.signals import SignalsBoard
from mlpviz.stage.boards.race import MapBoard


@pytest.fixture
def run():
    """Lane 1 saturates, lane 2 stalls and lane 3 wins."""
    return train("spiral", init_scale=[20, 0.02, 1], epochs=90)


def compared(board, run, **view):
    return [side["lane"] for side in board.frame(run, View(**view))["sides"]]


def test_inside_shows_each_lanes_standing_as_the_race_does(run):
    view = View(sharp=True)
    race = MapBoard().details(run, view) | MapBoard().frame(run, view)
    chips = [(chip["status"], chip["score"], chip["mark"]) for chip in InsideBoard().details(run, view)["standings"]]
    assert chips == list(zip(race["status"], race["scores"], race["marks"], strict=True))
    assert race["marks"] == ["", "", "wins"]


def test_a_lane_is_compared_with_the_leader_unless_another_is_chosen_and_rewinding_keeps_the_pair(run):
    board = SignalsBoard()
    assert compared(board, run, lane=0) == [0, 2]
    assert compared(board, run, lane=2) == [2, 1]
    assert compared(board, run, lane=0, options={"rival": 1}) == [0, 1]
    run.seek(1)
    assert compared(board, run, lane=0, head=90, sharp=True) == [0, 2]


def test_signal_flow_says_how_a_saturated_lane_can_have_larger_errors_than_the_winner(run):
    saturated, winner = SignalsBoard().details(run, View(0))["sides"]
    layer, share, carried = map(int, re.findall(r"\d+", saturated["note"])[:3])
    flow = flow_now(run, 0)
    flat, sizes = 1 - flow.activations[layer - 1] ** 2 < 0.1, np.abs(flow.deltas[layer - 1])
    assert (share, carried) == (round(100 * flat.mean()), round(100 * sizes[~flat].sum() / sizes.sum()))
    assert not winner["note"]
