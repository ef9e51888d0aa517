"""Lessons and sweeps, and all of it with NumPy alone."""

import subprocess
import sys

from mlpviz.experiment.experiment import Experiment
from mlpviz.session.bench import single_network
from tests.session.viewer import Viewer, parts

SWEEP = "sweep?data=moons&points=40&epochs=2"


def ask(viewer, kind=None, **fields):
    viewer.asked += 1
    shown = viewer.session.desk.bench.sliced.sweep.key
    action = kind and {"number": viewer.asked, "kind": kind, **fields}
    return parts(viewer.session.answer("sweep", {"id": "1", "client": "tab", "sweep": shown, "action": action}))[0]


def finish(viewer):
    while (shown := ask(viewer))["running"]:
        pass
    return shown


def test_it_opens_on_the_init_scale_sweep_with_points_already_drawn():
    shown = parts(Viewer(SWEEP).session.answer("sweep"))[0]
    lines = {trace["name"]: len(trace["x"]) for trace in shown["figure"]["data"] if "name" in trace}
    assert lines == {"tanh": 13, "sigmoid": 13} and "of 130 runs" in shown["status"]


def test_cancel_holds_however_often_it_is_sent_and_resume_goes_on():
    viewer = Viewer("sweep?epochs=300")
    ask(viewer)
    stopped = ask(viewer, "cancel")["progress"]
    assert [ask(viewer, "cancel")["progress"], ask(viewer.move(0))["progress"]] == [stopped] * 2 and stopped > 0
    assert ask(viewer, "resume")["progress"] > stopped


def test_a_click_opens_that_race_and_the_sweep_is_still_there_afterwards():
    viewer = Viewer(SWEEP)
    finish(viewer)
    before = viewer.session.desk.bench.sliced
    ask(viewer, "watch", arm=999)
    assert viewer.session.page == "sweep"
    ask(viewer, "watch", arm=21)
    race = viewer.experiment
    assert (race.data, race.activation, race.init_scale, race.seed) == ("moons", ("sigmoid",), (4,), (0, 1, 2, 3, 4))
    assert viewer.set("page", "sweep").session.desk.bench.sliced is before
    assert len(viewer.control("sweep_table").children[0].rows) == 26


def test_a_link_and_a_restart_give_the_same_sweep():
    viewer = Viewer("?data=moons&points=40").set("page", "sweep").set("vary", "lr").set("values", "0.1, 1")
    viewer.set("against", "hidden").set("against_values", "2 / 3,3").set("seeds", 2).set("sweep_epochs", 3)
    viewer.set("activations", ["relu"]).set("show", "epochs")
    shown = finish(viewer)
    assert [trace["type"] for trace in shown["figure"]["data"]] == ["heatmap"]
    assert (
        finish(Viewer(viewer.session.link()))["figure"] == finish(viewer.replace_session())["figure"] == shown["figure"]
    )


def test_a_sweep_that_is_not_on_screen_outlives_the_session():
    viewer = Viewer("?data=moons").set("page", "sweep").set("vary", "lr").set("seeds", 2)
    link = viewer.session.link()
    assert viewer.set("page", "race").replace_session().set("page", "sweep").session.link() == link


def test_a_slip_or_too_much_work_is_explained_and_can_be_put_right():
    viewer = Viewer(SWEEP)
    assert 'not "x"' in viewer.set("values", "1, x").texts("warning")[0]
    assert "minutes of computing" in viewer.set("values", "1, 2").set("sweep_epochs", 1_000_000).texts("warning")[0]
    assert not viewer.set("sweep_epochs", 3).texts("warning")


def test_a_race_is_reduced_to_its_usual_network():
    base = single_network(Experiment(init_scale=(0.02, 1, 20), lr=(0.5, 2), epochs=0, lr_changes=((5, 0.1),)))
    assert (base.init_scale, base.lr, base.epochs, base.lr_changes) == ((1,), (0.5,), 300, ())


def test_a_prediction_and_its_explanation_outlive_the_session():
    viewer = Viewer("lessons?lesson=hidden-layer&part=2").set("lesson_choice_0")
    assert viewer.moment[:2] == (0, True) and not viewer.control("lesson_explanation")
    viewer.stage(epoch=viewer.session.desk.course.part.experiment.epochs)
    before = viewer.session.controls()
    assert before.find("lesson_explanation")
    assert viewer.set("page", "race").replace_session().set("page", "lessons").session.controls() == before


WITH_NUMPY_ALONE = """
import sys
sys.modules.update(dict.fromkeys(["PIL", "pandas", "pyarrow", "scipy", "sklearn", "cv2", "streamlit", "plotly"]))
from tests.session.viewer import Viewer
viewer = Viewer("")
header, *frames = viewer.stage(seek=False, playing=True, count=3)
assert frames[-1]["epoch"] > 0 and frames[-1]["maps"]["$"] == "pixels" and header["details"]["verdict"]
viewer.paint((0, 0, 1))
viewer.stage([{"kind": "share"}], epoch=2)
assert viewer.control("save").act()[:2] == b"PK" and viewer.control("metrics").act()
viewer.set("page", "inside")
for section in ("network", "signals", "step", "surface"):
    assert viewer.stage(options={"section": section})[1]["section"] == section
viewer.set("page", "lessons").set("lesson", "hidden-layer").set("lesson_choice_0").set("skip")
print(viewer.control("lesson_explanation").children[0].label)
"""


def test_a_race_inside_and_a_lesson_need_numpy_alone(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-c", WITH_NUMPY_ALONE], capture_output=True, text=True, cwd=pytestconfig.rootpath
    )
    assert "%" in done.stdout, done.stderr
