"""Changing a lane on Inside's diagram."""

import numpy as np
import pytest

from mlpviz.experiment.settings import MAX_TYPED
from tests.session.viewer import SMALL, Viewer, table


def inside(settings=""):
    return Viewer(f"inside?{SMALL}&{settings}")


def do(viewer, *kinds, **fields):
    viewer.stage([{"kind": kind, **fields} for kind in kinds])
    return viewer.experiment


def type_in(viewer, text="2.5", **place):
    return do(viewer, "type", **{"lane": 1, "layer": 1, "source": 2, "unit": 3, "text": text} | place)


def weight(viewer, epoch):
    """The one that `type_in` sets, in the frame that the diagram is sent."""
    frame = viewer.stage(epoch=epoch, lane=1)[-1]
    return np.frombuffer(frame["blobs"], "<f4", 9, frame["weights"][0]["at"]).reshape(3, 3)[1, 2]


def test_a_shared_shape_changes_in_every_lane_and_each_press_counts():
    viewer = inside()
    assert do(viewer, "add_unit", "add_unit", "add_layer", layer=1, lane=1).hidden == ((5, 5),)
    assert viewer.moment == (0, False, 1)
    assert do(viewer, *["remove_unit"] * 9, layer=2).hidden == ((5, 1),)
    assert do(viewer, *["remove_layer"] * 3).hidden == ((),)
    assert do(viewer, "add_layer").hidden == ((4,),)
    assert viewer.move(-1).experiment.hidden == ((),)


def test_a_compared_shape_changes_in_its_own_lanes_and_none_is_lost_when_two_become_equal():
    viewer = inside("hidden=2/4&activation=tanh")
    assert do(viewer, "add_unit", layer=1).hidden == ((3,), (4,))
    assert [lane.hidden for lane in do(viewer, "add_unit", layer=1).lanes] == [(4,), (4,)]
    assert [lane.hidden for lane in do(viewer, "add_unit", layer=1, lane=1).lanes] == [(4,), (5,)]


def test_inputs_are_switched_one_by_one_and_an_extra_one_comes_without_its_twin():
    viewer = inside()
    assert do(viewer, "switch", source=2).inputs_off == ((2,),)
    lane = do(viewer, "switch", source=7).lanes[0]
    assert (lane.features, lane.inputs_off) == (("sines",), (2, 6))
    wiring = viewer.look()[0]["scene"]["wiring"][0]
    assert (wiring["numbers"], wiring["off"]) == ([1, 2, 6, 7], [False, True, True, False])
    assert [name for _, name in wiring["absent"]] == ["x₁²", "x₂²", "x₁x₂"]
    assert do(viewer, "switch", source=2).inputs_off == ((6,),)


def test_a_typed_weight_arrives_at_its_epoch_and_survives_a_link_and_a_restart_of_the_server():
    viewer = inside()
    before = [weight(viewer, epoch) for epoch in (0.5, 3, 1.5)]
    type_in(viewer)
    for each in (viewer, Viewer(viewer.session.link()), viewer.replace_session()):
        assert [weight(each, 0.5), weight(each, 1.5)] == [before[0], 2.5]
        assert weight(each, 3) not in (before[1], 2.5)
    do(viewer, "untype", lane=1)
    assert weight(viewer, 3) == before[1]


def test_one_weight_is_taken_back_without_the_others():
    viewer = inside()
    type_in(viewer), type_in(viewer, source=0), type_in(viewer, lane=0)
    assert len(viewer.look()[0]["scene"]["wiring"][1]["typed"]) == 2
    left = do(viewer, "untype", lane=1, layer=1, source=2, unit=3).typed_weights
    assert [typed[1:4] for typed in left] == [(2, 1, 0), (1, 1, 2)]


def test_back_keeps_a_typed_weight_and_brings_back_one_whose_unit_was_removed():
    viewer = inside()
    do(viewer, "reseed")
    typed = type_in(viewer).typed_weights
    assert (viewer.move(-1).experiment.seed, viewer.experiment.typed_weights) == ((0,), typed)
    assert do(viewer, "add_unit", "add_layer", "switch", layer=1, source=3).typed_weights == typed
    assert not do(viewer, "remove_unit", "remove_unit", layer=1).typed_weights
    assert viewer.move(-1).experiment.typed_weights == typed


def test_a_weight_into_the_output_does_not_land_on_a_new_layer():
    viewer = inside()
    type_in(viewer, layer=2, unit=1)
    assert not do(viewer, "add_layer").typed_weights


@pytest.mark.parametrize("leave", [lambda viewer: viewer.set("toy", "xor"), lambda viewer: viewer.open(table())])
def test_other_data_puts_typed_weights_aside(leave):
    viewer = inside()
    typed = type_in(viewer).typed_weights
    assert not leave(viewer.set("page", "race")).experiment.typed_weights
    (race,) = viewer.session.desk.shelf.aside
    assert race.title == "Spiral with 1 typed weight"
    assert viewer.set(f"bring_{race.name}").experiment.typed_weights == typed


@pytest.mark.parametrize(
    ("settings", "action", "words"),
    [
        ("", {"kind": "type", "text": "0,5"}, "takes a number from -1000 to 1000"),
        ("", {"kind": "type", "text": "1", "unit": 9}, "does not have"),
        ("", {"kind": "add_unit", "lane": 5}, "no lane 6"),
        ("hidden=100x1", {"kind": "add_layer"}, "up to 100"),
        ("hidden=2&norm=layer", {"kind": "remove_unit"}, "layer of 1 unit"),
        ("data=sine", {"kind": "switch", "source": 3}, "inputs 1 to 1"),
        (
            "typed_weights=" + ",".join(f"{epoch + 1}:1:1:1:1:0" for epoch in range(MAX_TYPED)),
            {"kind": "type", "text": "1"},
            "Undo some",
        ),
    ],
    ids=["comma", "unit", "lane", "depth", "norm", "input", "full"],
)
def test_what_cannot_be_done_is_refused_in_a_line_and_changes_nothing(settings, action, words):
    viewer = inside(settings)
    before = viewer.experiment
    viewer.stage([{"layer": 1, "unit": 1} | action])
    assert words in viewer.texts("error")[0]
    assert viewer.experiment == before
