import errno
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.errors import InputError
from mlpviz.hosts.site import publishing
from mlpviz.hosts.site.publishing import WRITTEN, publish

OLD = {"index.html": b"old", "web-1/a.js": b"1", "same.js": b"s"}
NEW = {"index.html": b"new", "web-2/a.js": b"2", "same.js": b"s"}
sites = st.dictionaries(st.sampled_from(["index.html", "a/b.js", "a/c/d.js", "e.js"]), st.binary(max_size=2))


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != WRITTEN)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(sites, min_size=1, max_size=3))
def test_the_folder_holds_the_last_site_and_whatever_else_was_there(tmp_path_factory, releases):
    out = tmp_path_factory.mktemp("out")
    (out / "a").mkdir()
    (out / "a/notes.txt").write_bytes(b"mine")
    for files in releases:
        publish(out, files, ["index.html"])
    assert held(out) == releases[-1] | {"a/notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "web-2"])
def test_a_file_that_is_in_the_way_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=f"{name}.* is in the way"):
        publish(tmp_path, NEW, ["index.html"])
    assert [*tmp_path.iterdir()] == [tmp_path / name]


@pytest.mark.parametrize("before", [OLD, {}])
@pytest.mark.parametrize("writes", range(3))
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_build_that_fails_leaves_what_was_there(tmp_path, monkeypatch, before, writes, fault):
    out, write, left = tmp_path / "out", publishing.write_whole, iter(range(writes, -9, -1))
    if before:
        publish(out, before, ["index.html"])

    def failing(path, content):
        if not next(left):
            raise fault
        write(path, content)

    monkeypatch.setattr(publishing, "write_whole", failing)
    with pytest.raises(type(fault)):
        publish(out, NEW, ["index.html"])
    assert (held(out), out.exists()) == (before, bool(before))


def test_the_page_changes_only_once_all_that_it_needs_is_there(tmp_path, monkeypatch):
    publish(tmp_path, OLD, ["index.html"])
    write, moments = publishing.write_whole, []
    monkeypatch.setattr(publishing, "write_whole", lambda *given: (write(*given), moments.append(held(tmp_path))))
    publish(tmp_path, NEW, ["index.html"])
    assert all(OLD.items() <= files.items() or NEW.items() <= files.items() for files in moments)
    assert not (tmp_path / "web-1").exists()


@pytest.mark.parametrize("listed", [json.dumps(["../mine"]), "{", "[1]"])
def test_a_list_of_written_files_cannot_reach_outside_the_folder(tmp_path, listed):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / WRITTEN).write_text(listed)
    with suppress(InputError):
        publish(tmp_path / "out", NEW, [])
    assert (tmp_path / "mine").exists()
