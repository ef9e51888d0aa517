import json
import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.hosts.channel import Channel
from mlpviz.hosts.channel.markdown import tree
from mlpviz.lessons.lesson import load_lessons
from mlpviz.session import PAGES, Session
from mlpviz.session.controls import Kind
from mlpviz.stage.assets import STATIC
from tests.session.viewer import SMALL, TABLE, parts


class Far:
    """The renderer's end of the line."""

    def __init__(self, link=f"?{SMALL}", **options):
        self.heard, self.session = [], Session()
        self.channel = Channel(self.session, lambda *sent: self.heard.append(sent), **options)
        self.ask("open", link=link)

    def ask(self, kind, buffers=(), **fields):
        self.channel.hear({"id": "7", "kind": kind, **fields}, buffers)
        reply, content = self.heard[-1]
        assert json.loads(json.dumps(reply, allow_nan=False))["answers"] == "7"
        self.page, self.content = reply.get("page") or self.page, content
        return reply

    def controls(self):
        left = [*self.page["main"], *self.page["sidebar"], *filter(None, [self.page["dialog"]])]
        while left:
            yield (control := left.pop())
            left += control.get("children", [])


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2:])


def test_the_renderer_draws_every_kind_of_control():
    sources = "".join(path.read_text() for path in (STATIC / "controls").glob("*.js"))
    tables = " ".join(re.findall(r"export const [A-Z]+ = (\{.*?\});\n", sources, re.DOTALL))
    assert not set(get_args(Kind)) - set(re.findall(r"\w+", tables))


@pytest.mark.parametrize("page", PAGES)
def test_every_page_is_plain_json(page):
    far = Far()
    far.ask("set", name="page", value=page)
    assert far.page["name"] == page
    assert len([*far.controls()]) == len([*far.session.controls().walk()])


def test_a_page_is_sent_only_when_it_differs_or_a_control_must_be_put_back():
    far = Far()
    assert "page" not in far.ask("answer", name="stage")
    assert "scene" in parts(far.content[0])[0]
    assert "page" in far.ask("set", name="hidden", value="3")


def test_a_whole_number_from_javascript_is_the_value_that_was_offered():
    far, native = Far(), Session()
    native.open(f"?{SMALL}")
    native.set("rate", 1.0)
    assert far.ask("set", name="rate", value=1)["link"] == native.link()
    assert far.session.desk.race.experiment.key == native.desk.race.experiment.key


def test_a_module_hears_when_its_last_reply_no_longer_holds():
    far = Far()
    before = far.ask("answer", name="stage")["showing"]
    assert far.ask("show")["showing"] == before
    assert far.ask("set", name="hidden", value="4")["showing"] == before | {"stage": before["stage"] + 1}


def test_a_table_goes_up_and_its_saved_run_comes_down():
    far = Far()
    far.ask("upload", [memoryview(TABLE.encode())], name="file", files=["shapes.csv"])
    assert "work" in {control["kind"] for control in far.controls()}
    assert "data=table" in far.ask("work")["link"]
    far.session.desk.sharing = True
    far.ask("download", name="save")
    assert far.content[0].startswith(b"PK")
    assert far.ask("download", name="close")["problem"] == "That file is no longer on offer."


def test_the_memo_is_sent_when_it_changes():
    far = Far(memo=True)
    assert "made" not in far.ask("show")
    assert far.ask("set", name="hidden", value="5")["made"] == far.session.memo()[0]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(["show", "set", "upload", "work", "download", "thumbnails", "answer", "open"]),
    st.sampled_from(["page", "toy", "rate", "hidden", "epochs", "features", "file", "stage", "pad", "nothing"]),
    st.recursive(st.none() | st.booleans() | st.integers() | st.text(max_size=3), st.lists, max_leaves=3),
)
def test_any_message_gets_one_reply(kind, name, value):
    far = Far()
    far.ask(kind, name=name, value=value)
    assert len(far.heard) == 2


def test_every_formula_in_the_lessons_becomes_mathml():
    texts = [text for each in load_lessons()[0].values() for p in each.parts for text in (p.question, p.explanation)]
    found = [element for text in texts for element in elements(tree(text))]
    assert sum(element[0] == "math" for element in found) > 20
    assert not [each for each in found if each[0] != "math" and any("\\" in c for c in each[2:] if isinstance(c, str))]


def test_a_bar_stretches_only_when_told_to():
    bars = [each for each in elements(tree(r"$\frac12 \lVert a \rVert \left\lVert b \right\rVert$")) if each[0] == "mo"]
    assert [bar[1]["stretchy"] for bar in bars] == ["false", "false", "true", "true"]


def test_a_lesson_cannot_bring_html_or_code():
    text = r"<b onclick=x>a</b> [b](javascript:x) $\href{javascript:x}{c} \style{color:red}{d}$ $\frac{$ **e**"
    found = [*elements(tree(text))]
    assert {element[0] for element in found} <= {"p", "math", "mrow", "mi", "mtext", "code", "strong"}
    assert not {name for element in found for name in element[1]} - {"display"}
