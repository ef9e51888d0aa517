import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.data.atomic import check_writable, write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or permissions")


@given(st.lists(st.tuples(st.sampled_from(["a", "[b]*", "é" * 120]), st.binary(max_size=9), st.booleans()), max_size=6))
def test_a_folder_holds_the_last_whole_writes_and_nothing_else(tmp_path_factory, writes):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    folder, expected = tmp_path_factory.mktemp("folder"), {}
    for name, content, fails in writes:
        check_writable(folder / name)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "fsync", full_disk if fails else lambda descriptor: None)
            try:
                write_whole(folder / name, content)
                expected[name] = content
            except OSError:
                assert fails
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == expected


def test_the_draft_of_a_killed_writer_goes_with_the_next_write(tmp_path):
    path = tmp_path / "run.mlpviz"
    path.write_bytes(b"old")
    code = "import os, pathlib, sys; from mlpviz.data.atomic import write_whole; os.fsync = lambda _: os._exit(9); "
    subprocess.run([sys.executable, "-c", f"{code}write_whole(pathlib.Path(sys.argv[1]), b'lost')", path])
    assert len(list(tmp_path.iterdir())) == 2 and path.read_bytes() == b"old"
    write_whole(path, b"new")
    assert list(tmp_path.iterdir()) == [path]


def test_other_files_drafts_go_once_they_are_old_and_nothing_else_does(tmp_path):
    old, fresh, own = (tmp_path / f".{name}.mlpviz.part" for name in ("0" * 16, "1" * 16, "mine"))
    for path in (old, fresh, own):
        path.touch()
    for path in (old, own):
        os.utime(path, (0, 0))
    write_whole(tmp_path / "a", b"")
    assert set(tmp_path.iterdir()) == {fresh, own, tmp_path / "a"}


def test_two_writers_of_one_file_both_succeed(tmp_path, monkeypatch):
    def interleave(descriptor):
        monkeypatch.undo()
        write_whole(tmp_path / "a", b"quick")

    monkeypatch.setattr(os, "fsync", interleave)
    write_whole(tmp_path / "a", b"slow")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"slow"]


@posix
def test_a_link_and_a_private_file_stay_what_they_are(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_whole(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and real.stat().st_mode & 0o777 == 0o600


@posix
def test_a_pipe_is_written_to():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb"):
        check_writable(Path(f"/dev/fd/{writing}"))
        write_whole(Path(f"/dev/fd/{writing}"), b"rows")
        assert source.read1() == b"rows"
