import io

import pytest

from mlpviz.handwriting import EXAMPLES
from mlpviz.session import File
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
    viewer.set("source", "upload").set("pictures", pictures).set("picture", 1).set("step_slant", False)
    viewer.set("source", "camera").set("photo", pictures[:1]).set("source", "examples").set("example", "Two rows")
    viewer.set("page", "race").move(-1).replace_session(files_survive=True)
    seen = [reading(viewer.set("source", source)) for source in ("draw", "upload", "camera", "examples")]
    assert seen == ["7", "365", "5", "01234\n56789"]
    assert viewer.control("step_slant").value is False


def test_a_bad_picture_is_named_and_only_the_viewer_removes_any(pictures):
    viewer = Viewer("digits").set("source", "upload").set("pictures", pictures[:1]).set("pictures", pictures[1:])
    assert [row["text"] for row in viewer.control("picture").rows] == ["5", "365", ""]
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
    viewer = Viewer("digits").set("step_separate", False).set("source", "examples").set("example", "Chalk")
    viewer.open("digits?data=digits&hidden=4")
    assert viewer.look()[0]["details"]["own"]["answer"] == "365"
    viewer.session.answer("pad", {"id": "1", "strokes": SEVEN})
    assert viewer.look()[0]["details"]["own"]["answer"] == "7"
