import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.data.digits import _load, load_digit_set
from mlpviz.errors import InputError
from mlpviz.hosts.site.browser.packs import Later, packed, unpacked
from mlpviz.hosts.site.browser.visit import Pace
from mlpviz.hosts.site.python_files import LARGE_BYTES, LATER, PACKAGES, authors_files, packs
from mlpviz.session import Session
from mlpviz.stage import wire
from tests.session.viewer import SMALL


@settings(max_examples=40, derandomize=True)
@given(st.dictionaries(st.text(), st.binary()))
def test_a_pack_gives_back_its_files(files):
    assert unpacked(packed(files)) == files


def test_each_file_is_in_one_pack_and_only_what_a_race_read_is_in_the_first():
    names = [f"{PACKAGES}/mlpviz/{name}" for name in ("race.py", "new.py", "a/w.npz", "b/a/w.npz")]
    files = {name: bytes(LARGE_BYTES) for name in names}
    start, made, large = packs(files, {f"{names[0]}c": b"code"}, names[:1])
    held = {name: unpacked(gzip.decompress(content)) for name, content in made.items()}
    later = json.loads(held[start].pop(LATER))
    assert held.pop(start) == {f"{names[0]}c": b"code"}
    assert later == {name: [*inside] for name, inside in held.items()}
    assert sorted(path for paths in later.values() for path in paths) == sorted(names[1:])
    assert {path for name in large for path in later[name]} == set(names[2:])


def test_a_later_pack_comes_once_and_is_tried_again_after_a_failure(tmp_path):
    files = {str(tmp_path / name): name.encode() for name in ("a.py", "b.so")}
    answers = [gzip.compress(packed(files)), b"<html>Sign in", b""]
    hook = Later({"one": [*files]}, lambda name: answers.pop())
    hook("open", (3, "r", 0))
    for _ in range(2):
        with pytest.raises(InputError, match="could not be downloaded"):
            hook("open", (tmp_path / "a.py", "r", 0))
    hook("import", ("b", str(tmp_path / "b.so")))
    hook("open", (str(tmp_path / "a.py"), "r", 0))
    assert {name: Path(name).read_bytes() for name in files} == files


def test_the_sites_digits_are_the_apps(tmp_path, monkeypatch):
    own = load_digit_set("digits")
    for path, content in authors_files(None, []).items():
        (file := tmp_path / path.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    monkeypatch.setenv("MLPVIZ_DATA", str(tmp_path / "site/data"))
    monkeypatch.setattr("mlpviz.data.digits._bundled", None)
    assert _load.__wrapped__("digits").fingerprint == own.fingerprint


def test_a_lesson_that_cannot_be_used_stops_the_build(tmp_path, monkeypatch):
    (tmp_path / "mine.md").write_text("No title")
    monkeypatch.setenv("MLPVIZ_LESSONS", str(tmp_path))
    with pytest.raises(InputError, match=r"mine\.md"):
        authors_files(None, [])


def test_a_stages_message_can_be_read_and_written_again():
    session = Session()
    session.open(f"?{SMALL}")
    message = session.answer("stage")
    assert b"".join(wire.part(each, compress=False) for each in wire.parts(message)) == message
    assert isinstance(wire.parts(message)[1]["accuracy"], np.ndarray)


def test_maps_grow_coarse_on_a_slow_machine_and_do_not_flicker_back():
    pace, seen = Pace(), []
    for share in [0.3, 0.3, 9, 0.3, *[1.2] * 4, *[0.4] * 9, *[0.1] * 5]:
        pace.note(share, 1)
        seen += [pace.slow] * (seen[-1:] != [pace.slow])
        assert pace.slow or share != 0.4
    assert seen == [False, True, False]
