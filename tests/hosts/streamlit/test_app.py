"""The real app, without a browser."""

import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from streamlit.testing.v1 import AppTest

from mlpviz.errors import InputError
from mlpviz.hosts.streamlit.tabs import Tabs
from mlpviz.hosts.streamlit.text import plain
from mlpviz.session import Pool
from tests.session.viewer import Viewer, table


def test_a_widget_sets_its_control_and_goes_back_when_that_is_refused(pytestconfig, monkeypatch):
    # AppTest leaves the app as the main module, which a process started by a later test would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    app = AppTest.from_file(pytestconfig.rootpath / "app.py", default_timeout=60).run()
    app.text_input[0].set_value("5").run()
    assert "hidden=5&" in app.session_state["connection"].session.link()
    app.text_input[0].set_value("10x4096").run()
    assert "weights in all" in app.error[0].value and app.text_input[0].value == "5" and not app.exception


@given(st.text(alphabet="ab*_`[]()!<>#$:/\\&;-.1 ", max_size=30))
def test_peoples_text_stays_text_in_markdown(text):
    inline = [child for token in MarkdownIt().parse(plain(text)) for child in token.children or ()]
    assert {token.type for token in inline} <= {"text"}
    assert "".join(token.content for token in inline).replace("\u2060", "") == " ".join(text.split())


def test_streamlits_internals_are_used_in_one_folder(pytestconfig):
    private = re.compile(
        r"streamlit\.(runtime|components\.v1|proto)|testid=.st[A-Z]|\.stApp|st-key-\w+ ?[{,]|static/js"
    )
    package = pytestconfig.rootpath / "mlpviz"
    sources = (path for path in package.rglob("*") if path.suffix in (".py", ".js", ".css"))
    assert {path.parent.name for path in sources if private.search(path.read_text("utf-8"))} == {"internals"}


def test_the_files_of_a_viewer_who_has_left_make_room_before_anyone_is_refused():
    tabs = Tabs(Pool())
    for name in ("left", "here"):
        tabs.attach(name, Viewer(pool=tabs.pool).open(table()).session, connection=name)
    tabs.leave("left", last=False)
    tabs.find("here").rest()
    with pytest.raises(InputError):
        tabs.pool.admit(tabs.pool.limit, "")
    assert tabs.find("left")
    tabs.pool.admit(tabs.pool.limit - tabs.pool.taken + 1, "")
    assert tabs.find("here") and not tabs.find("left")


UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from streamlit.testing.v1 import AppTest
for link in json.loads(sys.argv[1]):
    app = AppTest.from_file(sys.argv[2], default_timeout=60)
    app.query_params.update(link)
    print(len(app.run().exception), len(app.error) > 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_links_past_the_budget_are_refused_under_a_cap_on_memory_and_time(pytestconfig):
    hundred = ",".join(map(str, range(1, 101)))
    links = [
        {"hidden": "10x4096"},
        {"points": "1000000000"},
        {"seed": hundred, "lr": hundred, "batch_size": hundred},
        {"hidden": "4096", "points": "5000", "batch_size": "full"},
        {"edits": "0:0:0:0," * 3000},
    ]
    command = [sys.executable, "-c", UNDER_A_CAP, json.dumps(links), str(pytestconfig.rootpath / "app.py")]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert done.stdout.splitlines() == ["0 True"] * len(links), done.stderr
