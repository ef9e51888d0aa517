"""Lanes with their own names and rows, on every board and in every export."""

import json

import numpy as np
import pytest

from mlpviz.analysis.results import train
from mlpviz.experiment.experiment import Experiment
from mlpviz.export.exports import metrics_csv
from mlpviz.export.gif_tiles import map_tiles
from mlpviz.lessons.quantities import Quantity
from mlpviz.stage import wire
from mlpviz.stage.board import View
from mlpviz.stage.boards.curves import curves_figure
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.boards.inside.sections import InsideBoard
from mlpviz.stage.boards.race import MapBoard
from mlpviz.stage.boards.sweep_chart import sweep_figure
from mlpviz.stage.playback import frame, scene
from mlpviz.sweep import plan
from mlpviz.sweep.sliced import SlicedSweep

NAME = "=<a href='x'>[a](b)</a> %{y}"
LANES = {"plain": {}, NAME: {"points": 80, "noise": 0.3, "features": "sines", "inputs_off": 1, "label_noise": 0.2}}
RACE = Experiment("moons", points=20, hidden=3, epochs=2, lanes=LANES)
PICTURES = Experiment("digits", hidden=3, batch_size=500, epochs=1, lanes="a|b:centre=no;label_noise=0.2")


def shown(run, lane, section=None):
    board = InsideBoard() if section else board_for(run)
    view = View(lane=lane, sharp=True, options={"section": section or ""})
    scene(run, board)
    return frame(run, board, view) | board.details(run, view)


def test_each_lanes_points_are_its_own_and_all_lie_on_the_map():
    small, large = MapBoard().points(train(RACE), View())
    assert [len(each["train"]["y"]) + len(each["test"]["y"]) for each in (small, large)] == [20, 80]
    places = np.vstack([each[part]["places"] for each in (small, large) for part in each])
    assert 0 < places.min() < places.max() < 1 and len(np.unique(large["train"]["places"][:, 0])) == 60


@pytest.mark.parametrize("race", [RACE, PICTURES])
def test_inside_shows_a_lane_as_it_would_alone(race):
    together, alone = train(race), train(race.alone(race.lanes[1]))
    assert wire.part(shown(together, 1), compress=False)
    for section in InsideBoard().sections:
        assert wire.part(shown(together, 1, section), compress=False)
    np.testing.assert_equal(shown(together, 1, "network")["gradients"], shown(alone, 0, "network")["gradients"])


def test_a_name_is_never_markup():
    run, sliced = train(RACE), SlicedSweep(plan(RACE, seeds=1))
    sliced.advance(60)
    hovers = [trace["hovertemplate"] for trace in curves_figure(run, View())["data"]]
    for text in (hovers[-1], json.dumps(sweep_figure(sliced.sweep, sliced.points()))):
        assert "&#60;a href" in text and "<a" not in text and "%{y}" not in text
    assert Quantity.read("name 2", RACE).text(run).startswith(r"\=\<a href\=\'x\'\>\[a\]\(b\)")
    assert f",'{NAME}," in metrics_csv(run, 2).decode()


def test_a_gif_draws_each_lanes_own_points():
    run = train(RACE, lanes="a|b:points=60|c:lr=1", init="zeros", hidden=0, lr=1e-7)
    run.seek(0)
    first, more, same = (tile.tobytes() for tile in map_tiles(run, MapBoard(), View(), 100))
    assert first == same != more
