import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mlpviz.data.symbols import MOST_DRAWINGS, MOST_SYMBOLS
from mlpviz.session import File
from tests.session.viewer import Viewer

BAR, SLASH, CORNER = ([[[100, 100], *rest]] for rest in ([[300, 100]], [[300, 300]], [[100, 300], [300, 300]]))


def add(symbol, strokes, wobble=0):
    (first, *rest), *others = strokes
    return {"kind": "add", "symbol": symbol, "strokes": [[[first[0], first[1] + 6 * wobble], *rest], *others]}


@pytest.fixture
def drafting():
    viewer = Viewer("digits?view=teach")
    viewer.teach(*(add(symbol, strokes, wobble) for symbol, strokes in enumerate((BAR, SLASH)) for wobble in range(2)))
    return viewer


@pytest.fixture
def racing(drafting):
    drafting.teach({"kind": "race"})
    return drafting


def counts(viewer):
    return [(len(symbol["train"]), len(symbol["test"])) for symbol in viewer.teach()["symbols"]]


def lanes_say(viewer, strokes):
    viewer.teach(strokes=strokes)
    frame = viewer.stage(epoch=2)[1]
    return set(np.frombuffer(frame["blobs"], np.uint8, 4, frame["own"]["answers"]["at"]))


def test_a_race_waits_for_a_test_drawing_of_two_symbols():
    viewer = Viewer("digits?view=teach")
    reply = viewer.teach(add(0, BAR), add(1, SLASH), add(1, SLASH, 1), {"kind": "race"})
    assert not reply["racing"] and "two drawings each" in reply["problem"]
    assert viewer.teach(add(0, BAR, 1), {"kind": "race"})["racing"]


def test_one_correction_teaches_every_lane_and_keeps_the_settings(racing):
    assert lanes_say(racing.set("rate", 0.1), SLASH) == {1}
    assert 2 not in lanes_say(racing, CORNER)
    racing.teach(add(2, CORNER), add(0, BAR, 2), add(0, BAR, 3), add(0, BAR, 4))
    assert counts(racing) == [(4, 1), (1, 1), (1, 0)]
    assert lanes_say(racing, CORNER) == {2}
    assert racing.experiment.lr == (0.1,)


def test_a_change_that_is_sent_twice_is_made_once(drafting):
    for _ in range(2):
        reply = drafting.teach(changes=[{"kind": "new", "number": 99}])
    assert (len(reply["symbols"]), reply["acknowledged"]) == (4, 99)


def test_a_drawing_that_is_still_on_its_way_when_the_view_changes_arrives(drafting):
    drafting.set("digits_view", "read").teach(add(2, CORNER), teaching=False)
    assert counts(drafting.set("digits_view", "teach"))[2] == (1, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"kind": "rename", "text": " Triangle "}, "already"),
        ({"kind": "rename", "text": " "}, "1 to 20"),
        ({"kind": "rename", "text": "x" * 21}, "1 to 20"),
        ({"kind": "drop"}, ""),
        ({"kind": "add", "symbol": 7, "strokes": BAR}, ""),
    ],
)
def test_a_refused_change_loses_nothing(racing, change, cause):
    before = racing.experiment.key
    assert cause in racing.teach(change)["problem"]
    assert racing.experiment.key == before


def test_symbols_and_drawings_stop_at_their_limits(drafting):
    assert len(drafting.teach(*[{"kind": "new"}] * 12)["symbols"]) == MOST_SYMBOLS
    assert "holds up to" in drafting.teach(*(add(2, CORNER, n - 20) for n in range(MOST_DRAWINGS + 1)))["problem"]
    assert sum(counts(drafting.replace_session())[2]) == MOST_DRAWINGS


def test_back_never_takes_a_correction_away_and_a_restart_gives_the_same_race(racing):
    racing.set("preset", "seed").teach(add(2, CORNER), strokes=BAR)
    assert counts(racing.move(-2))[2] == (1, 0)
    racing.stage(epoch=1.5)
    before = racing.experiment.key, racing.moment
    racing.set("digits_view", "fool").set("page", "race").replace_session().set("page", "digits")
    racing.set("digits_view", "teach")
    assert (racing.experiment.key, racing.moment, racing.teach()["strokes"]) == (*before, BAR)


def test_the_drawings_come_back_from_a_saved_run_beside_a_viewers_own(racing):
    racing.teach({"kind": "rename", "text": "<b>猫</b>"})
    racing.stage([{"kind": "share"}], epoch=1)
    file = File("shapes.mlpviz", racing.control("save").act())
    other = Viewer("digits?view=teach")
    other.teach(add(2, CORNER))
    other.set("page", "race").open(file)
    assert other.session.link().startswith("digits?view=teach")
    assert (other.teach()["symbols"], other.experiment.key) == (racing.teach()["symbols"], racing.experiment.key)
    other.teach(add(2, CORNER), {"kind": "leave"})
    assert counts(other.replace_session()) == [(0, 0), (0, 0), (1, 0)]
    assert not other.texts("warning")
    (aside,) = other.session.desk.shelf.aside
    assert counts(other.set(f"bring_{aside.name}")) == [(1, 1), (1, 1), (1, 0)]


def test_someone_elses_link_opens_the_empty_pad(racing):
    other = Viewer(racing.session.link())
    assert (other.session.link(), other.texts("error")) == ("digits?view=teach", [])


def test_the_race_is_an_ordinary_one_for_inside_and_for_a_gif(racing):
    racing.stage([{"kind": "share"}], epoch=0.2)
    assert Image.open(io.BytesIO(racing.set("make_gif").control("gif").act())).n_frames > 1
    assert racing.set("page", "inside").look()[0]["scene"]["board"] == "inside"


def test_the_three_demos_need_no_library_that_a_browser_lacks():
    program = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["PIL", "cv2", "scipy", "pandas", "sklearn", "streamlit"]))
        from mlpviz.session import Session
        session = Session()
        for view in ("read", "fool", "teach"):
            session.open(f"digits?view={view}")
            session.set("steps", True)
            message = {"id": "1", "teaching": view == "teach", "changes": [{"kind": "examples", "number": 1}]}
            assert session.answer("pad", message | {"strokes": [[[9, 9], [9, 99]]], "pointed": {"layer": 4, "unit": 1}})
            session.controls()
        assert session.answer("stage")
    """
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[2])
