import pytest

from mlpviz.experiment.settings import COMPARABLE
from mlpviz.session.bench import VARIABLE
from tests.session.viewer import SMALL, Viewer, table

NAME = "<b>*mine*</b> 100%|a:b=c&d#e"


def labels(viewer):
    return [lane["label"] for lane in viewer.look()[0]["scene"]["lanes"]]


def test_a_lane_is_copied_changed_named_linked_to_and_removed():
    viewer = Viewer()
    viewer.stage(lane=1)
    viewer.set("add_lane")
    assert (labels(viewer), viewer.moment[2]) == (["tanh", "ReLU", "ReLU (2)"], 2)
    assert not viewer.control("activation") and "activation" not in viewer.control("rows").options
    viewer.set("lane_3_add", "l2").set("lane_3_l2", 0.01)
    assert labels(viewer)[2] == "ReLU, L2 0.01"
    viewer.stage(epoch=2, lane=2)
    viewer.set("lane_3_name", NAME)
    assert viewer.moment == (2, False, 2)
    viewer.set("lane_3_share_activation")
    for each in (viewer, Viewer(viewer.session.link()), viewer.replace_session()):
        assert [(lane.name, lane.activation, lane.l2) for lane in each.experiment.lanes][2] == (NAME, "tanh", 0.01)
    viewer.set("edited_lane", 0).set("lane_1_remove")
    assert (labels(viewer), viewer.texts("error")) == (["ReLU", NAME], [])


def test_a_name_that_is_taken_or_empty_is_refused_and_changes_nothing():
    viewer = Viewer().set("add_lane")
    before = labels(viewer)
    for name in ("ReLU", " "):
        assert viewer.set("lane_3_name", name).texts("error") and labels(viewer) == before


def test_the_editor_follows_the_lane_that_is_clicked():
    viewer = Viewer().set("add_lane")
    before = viewer.session.revision
    viewer.stage(lane=0)
    assert viewer.session.revision != before and viewer.control("lane_1_name") and not viewer.control("lane_3_name")


def test_a_name_that_tells_a_value_stays_true():
    viewer = Viewer(f"?{SMALL}&activation=tanh&seed=0,1&lr=0.1,1").set("add_lane").set("rate", 3)
    viewer.stage([{"kind": "reseed"}])
    assert labels(viewer)[-2:] == ["rate 3, seed 3", "rate 0.3, seed 2 (2)"]
    assert (viewer.experiment.lanes[-1].lr, viewer.experiment.lanes[-1].seed) == (0.3, 2)


@pytest.mark.parametrize("name", COMPARABLE)
def test_any_setting_can_be_an_axis_or_a_lanes_own(name):
    data = "moons" if COMPARABLE[name].fits(Viewer().experiment) else "digits"
    link = f"?{SMALL}&activation=tanh&hidden=3,3&data={data}"
    viewer = Viewer(link).set("columns", name)
    assert (viewer.experiment.varied, viewer.texts("error")) == ((name,), [])
    assert not viewer.set("columns", "").experiment.varied
    viewer = Viewer(link).set("add_lane").set("lane_2_add", name)
    assert viewer.control(f"lane_2_{name}") and not viewer.texts("error")


@pytest.mark.parametrize("name", VARIABLE)
def test_any_setting_can_be_swept_and_the_link_carries_it(name):
    data = "moons" if COMPARABLE[name].fits(Viewer().experiment) else "digits"
    viewer = Viewer(f"sweep?{SMALL}&data={data}&seeds=1&epochs=2").set("vary", name)
    sweep = viewer.session.desk.bench.sliced.sweep
    assert sweep.axes == (name,)
    assert Viewer(viewer.session.link()).session.desk.bench.sliced.sweep.key == sweep.key


def test_each_map_gets_its_own_points_and_lanes_with_the_same_points_share_them():
    header = Viewer("?hidden=3&activation=tanh&init_scale=1&points=20,400&inputs_off=none/1").look()[0]
    assert header["scene"]["pointSets"] == [0, 0, 1, 1]


def test_comparing_points_keeps_those_on_screen_and_a_link_of_named_lanes_has_no_others():
    assert Viewer().set("points", 100).set("rows", "points").experiment.points_from == 100
    assert labels(Viewer("?lanes=a:lr=1/2|b")) == ["a", "b"]


def test_a_typed_weight_keeps_the_moment_follows_its_lane_and_goes_with_its_shape():
    viewer = Viewer()
    viewer.stage(epoch=1.5)
    for text in ("1", "1/4"):
        viewer.stage([{"kind": "type", "lane": 1, "layer": 1, "source": 0, "unit": 3, "text": text}])
    assert viewer.moment[0] == 1.5
    assert Viewer(viewer.session.link()).experiment.typed_weights == ((1.5, 2, 1, 0, 3, 0.25),)
    assert viewer.set("activation_values", ["relu", "sigmoid"]).experiment.typed_weights == ((0, 1, 1, 0, 3, 0.25),)
    viewer.stage(lane=0)
    assert [typed[1] for typed in viewer.set("add_lane").experiment.typed_weights] == [1, 3]
    assert [typed[1] for typed in viewer.set("edited_lane", 0).set("lane_1_remove").experiment.typed_weights] == [2]
    assert not viewer.set("hidden", "2").experiment.typed_weights and not viewer.texts("error")


def test_a_tables_inputs_are_switched_off_by_name():
    viewer = Viewer().open(table())
    assert viewer.control("inputs_off").options == {1: "w", 2: "h"}
    assert viewer.set("inputs_off", [2]).experiment.inputs_off == ((2,),)
