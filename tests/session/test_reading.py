import io

import numpy as np
import pytest

from mlpviz.handwriting import EXAMPLES, STEP_HELP
from mlpviz.session import File, Session
from mlpviz.stage.boards.digit_race import SHOWN_OWN
from tests.session.viewer import Viewer, parts

SEVEN = [[[100, 60], [220, 60], [140, 250]]]


@pytest.fixture(scope="module")
def pictures():
    files = []
    for name in ("Red marker", "Chalk"):
        EXAMPLES[name]().resize((400, 250)).save(content := io.BytesIO(), "JPEG")
        files.append(File(f"{name}.jpg", content.getvalue()))
    return [*files, File("cut.jpg", files[0].content[:100])]


def reading(viewer):
    return parts(viewer.session.answer("pad"))[0]["reading"]


def test_each_source_keeps_its_own_while_the_viewer_looks_at_the_others(pictures):
    viewer = Viewer("digits")
    viewer.session.answer("pad", {"id": "1", "strokes": SEVEN})
    viewer.set("source", "upload").set("pictures", pictures).set("picture", 1)
    viewer.set("steps", True).set("step_slant", False)
    viewer.set("source", "camera").set("photo", pictures[:1]).set("source", "examples").set("example", "Two rows")
    viewer.set("page", "race").move(-1).replace_session(files_survive=True)
    seen = [reading(viewer.set("source", source)) for source in ("draw", "upload", "camera", "examples")]
    assert seen == ["7", "365", "5", "01234\n56789"]
    assert viewer.control("step_slant").value is False


def test_a_bad_picture_is_named_and_only_the_viewer_removes_any(pictures):
    viewer = Viewer("digits").set("source", "upload").set("pictures", pictures[:1]).set("pictures", pictures[1:])
    assert [row["text"] for row in viewer.control("picture").rows] == ["5", "365", ""]
    assert viewer.texts("text") == ["2 read; cut.jpg could not be read."]
    assert viewer.set("picture", 2).texts("error")[0].startswith("cut.jpg: ")
    assert len(viewer.set("remove_picture").control("picture").rows) == 2
    assert not viewer.set("remove_pictures").control("picture")


def test_after_a_restart_the_drawing_is_back_and_the_pictures_are_named(pictures):
    viewer = Viewer("digits")
    viewer.session.answer("pad", {"id": "1", "strokes": SEVEN})
    viewer.set("source", "upload").set("pictures", pictures[:2]).replace_session()
    assert '"Red marker.jpg", "Chalk.jpg"' in viewer.texts("warning")[0]
    assert "Red marker" not in viewer.set("pictures", pictures[:1]).texts("warning")[0]
    assert reading(viewer.set("source", "draw")) == "7"


def test_the_lanes_read_the_latest_writing_whatever_steps_are_off():
    viewer = Viewer("digits").set("steps", True).set("step_separate", False)
    viewer.set("source", "examples").set("example", "Chalk")
    viewer.open("digits?data=digits&hidden=4")
    assert viewer.look()[0]["details"]["own"]["answer"] == "365"
    viewer.session.answer("pad", {"id": "1", "strokes": SEVEN})
    assert viewer.look()[0]["details"]["own"]["answer"] == "7"


def ask(viewer, **message):
    return parts(viewer.session.answer("pad", {"id": "1", **message}))[0]


def array(reply, reference):
    return np.frombuffer(reply["blobs"][reference["at"] :][: reference["size"]], reference["$"])


def test_only_the_steps_that_apply_are_offered_and_none_stays_off_out_of_sight():
    viewer = Viewer("digits")
    assert not viewer.control("step_slant")
    assert viewer.set("steps", True).control("step_slant") and not viewer.control("step_lighting")
    right = reading(viewer.set("source", "examples").set("example", STEP_HELP["polarity"].example))
    viewer.set("example", "Two rows").set("rescued", "polarity")
    assert viewer.control("rescued").value == "polarity"
    assert reading(viewer) != right and ask(viewer)["steps"]
    assert reading(viewer.set("steps", False)) == right and not ask(viewer)["steps"]


def test_the_opening_example_is_read_but_is_not_the_viewers_drawing():
    viewer = Viewer("digits")
    assert ask(viewer, strokes=ask(viewer)["example"], passing=True)["reading"] == "38"
    assert "own" not in viewer.open("digits?data=digits&hidden=4").look()[0]["details"]
    assert reading(viewer.replace_session().set("digits_view", "read")) == ""


def test_the_network_shows_the_ink_under_the_pen_even_where_it_is_no_digit():
    viewer = Viewer("digits")
    reply = ask(viewer, strokes=[[[400, 60], [400, 250]], *SEVEN], moving=True)
    assert (reply["reading"], reply["chosen"]) == ("71", 0)
    assert array(reply, reply["activity"]["outputs"]).argmax() == 7
    assert [layer["size"] for layer in reply["activity"]["layers"]] == [784, 1024, 512, 256]
    reply = ask(viewer, strokes=[[[100 + 20 * step, 100 + 80 * (step % 2)] for step in range(7)]], moving=True)
    assert (reply["reading"], reply["chosen"]) == ("", -1)
    assert array(reply, reply["activity"]["outputs"]).argmax() == 10


@pytest.mark.parametrize("strokes", [[], SEVEN, [[[5, 5]]]])
def test_any_unit_or_answer_can_be_pointed_at(strokes):
    viewer = Viewer("digits")
    for layer, unit in ((1, 1023), (2, 0), (3, 255), (4, 7), (4, 10)):
        reply = ask(viewer, strokes=strokes, pointed={"layer": layer, "unit": unit})
        assert (np.abs(array(reply, reply["activity"]["lens"]["values"])) <= 1).all()
    for layer, unit in ((1, 1024), (4, 11), (5, 0)):
        assert ask(viewer, strokes=strokes, pointed={"layer": layer, "unit": unit})["activity"]["lens"] is None


def test_fooling_waits_for_the_pen_and_its_wrong_answer_outlasts_a_restart():
    viewer = Viewer("digits?view=fool")
    assert "fooling" not in ask(viewer, strokes=SEVEN, moving=True)
    assert ask(viewer, strokes=SEVEN, wanted=7)["fooling"]["wanted"] != 7
    ask(viewer, strokes=SEVEN, wanted=3)
    reply = ask(viewer.replace_session())
    change, noise = (array(reply, way["answers"]) for way in reply["fooling"]["ways"])
    assert (change[0], change[-1], set(noise)) == (7, 3, {7})
    assert "sure of a 3" in reply["fooling"]["words"]


def test_the_lanes_say_when_they_read_only_the_first_digits():
    viewer = Viewer("digits?data=digits&hidden=4")
    corners = [(20 + 50 * (n % 12), 20 + 130 * (n // 12)) for n in range(36)]
    sevens = [[[x, y], [x + 30, y], [x + 10, y + 55]] for x, y in corners]
    ask(viewer, strokes=sevens[:12])
    header, frame = viewer.look()
    assert (header["details"]["own"]["limit"], frame["own"]["answers"]["size"]) == ("", 12 * 4)
    ask(viewer, strokes=sevens)
    assert f"first {SHOWN_OWN} of your 36" in viewer.look()[0]["details"]["own"]["limit"]


def test_the_races_pad_leaves_the_sidebar_on_a_narrow_screen():
    viewer = Viewer("digits?data=digits&hidden=4")
    for narrow in (True, False):
        ask(viewer, narrow=narrow)
        page = viewer.session.controls()
        assert [each.kind for each in page.walk()].count("pad") == 1
        assert any(each.kind == "pad" for each in page.sidebar) != narrow


def test_an_embedded_digit_race_is_the_stage_alone():
    session = Session(embedded=True)
    session.open("digits?data=digits&hidden=4")
    assert [each.kind for each in session.controls().walk()] == ["group", "stage"]


def test_a_picture_that_a_missing_step_spoils_still_shows_the_network_its_input():
    viewer = Viewer("digits").set("source", "examples").set("steps", True).set("rescued", "lighting")
    reply = ask(viewer)
    assert array(reply, reply["activity"]["layers"][0]).any()
