"""What a student hands in, and the parts of a lesson that are not a plain race."""

import subprocess
import sys

import pytest

from mlpviz.lessons.lesson import portable_files
from mlpviz.lessons.prose import JOINER
from tests.session.viewer import TABLE, Viewer, parts

QUESTION = "Which?\n- [x] 「広い」\n- [ ] narrow\n\nIt scored **{{accuracy 2}}**です。\n"
OWN = f"""# Mine
## Words
Read this.
```ask
What do you expect?
```
## Sweep
```sweep
data = moons
points = 40
hidden = 1/4
epochs = 3
seeds = 2
```
{QUESTION}
## Table
```table
file = shapes.csv
target = kind
```
```race
hidden = 0/4
epochs = 3
show = sharpness
speed = 3
```
{QUESTION}"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.md").write_text(OWN, "utf-8")
    (tmp_path / "shapes.csv").write_text(TABLE)
    monkeypatch.setenv("MLPVIZ_LESSONS", str(tmp_path))
    return tmp_path


def write(viewer, text):
    return viewer.set(next(each.name for each in viewer.session.controls().walk() if each.kind == "paragraph"), text)


def handed_in(viewer):
    return viewer.set("hand_in").control("answers").act().decode("utf-8-sig")


def test_predictions_and_writing_outlive_the_session_and_come_as_one_file():
    viewer = Viewer("lessons?lesson=mine")
    assert not viewer.control("hand_in") and not viewer.texts("stage") and viewer.session.answer("stage") == b""
    write(viewer, "<b>過学習</b>\n== forged ==").set("hand_in").set("student", "Seat 4").set("handed_in").set(
        "part", 2
    ).set("lesson_choice_1")
    assert "narrow (not watched to the end)" in handed_in(viewer) and "広い" not in handed_in(viewer)
    text = handed_in(write(viewer.set("skip"), "Too few units.").replace_session())
    assert "Name: Seat 4\nPredictions: 1 (0 right, of 1 watched to the end)\nWritten answers: 2" in text
    assert "== 4.1 Mine: Words ==\nAsked: What do you expect?\n    <b>過学習</b>\n    == forged ==" in text
    assert "narrow (the answer: 「広い」)" in text and text.endswith("    Too few units.\n")


def test_a_sweep_waits_for_the_prediction_is_shared_and_leads_to_its_races():
    first = Viewer("lessons?lesson=mine&part=2")
    assert first.session.answer("sweep") == b""
    first.set("lesson_choice_0")
    while (shown := parts(first.session.answer("sweep", {"id": "1"}))[0])["running"]:
        pass
    explanation = first.move(0).control("lesson_explanation")
    assert f"%{JOINER}**です" in explanation.children[0].label
    second = Viewer("lessons?lesson=mine&part=2", first.pool)
    assert not second.texts("sweep")
    assert second.set("lesson_choice_1").session.desk.sweeping.sliced is first.session.desk.sweeping.sliced
    assert first.replace_session().control("lesson_explanation") == explanation
    click = {"number": 1, "kind": "watch", "arm": 1}
    first.session.answer("sweep", {"id": "2", "client": "tab", "sweep": shown["sweep"], "action": click})
    assert (first.session.page, first.experiment.hidden, first.experiment.seed) == ("race", ((4,),), (0, 1))


def test_a_lessons_speed_and_chart_stay_in_the_lesson_and_its_table_goes_on_to_the_race():
    viewer = Viewer("lessons?lesson=mine&part=3").set("lesson_choice_0")
    resume = viewer.look()[0]["resume"]
    assert (resume["speed"], resume["options"]) == ("3 epochs/s", {"sharpness": True})
    viewer.stage(epoch=3)
    viewer.set("to_race")
    assert viewer.control("table_target").value == "kind" and not viewer.look()[0]["resume"]["options"]


WITH_NUMPY_ALONE = """
import sys
sys.modules.update(dict.fromkeys(["PIL", "pandas", "pyarrow", "scipy", "sklearn", "cv2", "streamlit", "plotly"]))
from tests.session.viewer import Viewer
viewer = Viewer("lessons?lesson=mine&part=2").set("lesson_choice_0")
assert viewer.session.answer("sweep")
print(ascii(viewer.set("part", 2).set("lesson_choice_0").set("skip").control("lesson_explanation")))
assert viewer.set("to_race").experiment.table and viewer.look()
"""


def test_a_sweep_and_a_table_travel_to_a_python_with_numpy_alone(folder, pytestconfig):
    here = Viewer("lessons?lesson=mine&part=3").set("lesson_choice_0").set("skip").control("lesson_explanation")
    for name, content in portable_files().items():
        (folder / name).write_bytes(content)
    (folder / "shapes.csv").unlink()
    done = subprocess.run(
        [sys.executable, "-c", WITH_NUMPY_ALONE], capture_output=True, text=True, cwd=pytestconfig.rootpath
    )
    assert (done.returncode, done.stdout.strip()) == (0, ascii(here)), done.stderr
