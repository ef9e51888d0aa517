import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mlpviz.lessons.prose import JOINER, readable


def html(text):
    return MarkdownIt().render(readable(text)).replace(JOINER, "").strip()


@given(
    st.sampled_from(["", "これは", "はい。", "a "]),
    st.sampled_from(["「過学習」", "95%", "重要。", "（注）あ", "過学習", "−0.5"]),
    st.sampled_from(["", "です", "。", " b"]),
    st.sampled_from([("**", "strong"), ("*", "em")]),
)
def test_emphasis_holds_beside_any_punctuation(before, inside, after, kind):
    stars, tag = kind
    assert html(f"{before}{stars}{inside}{stars}{after}") == f"<p>{before}<{tag}>{inside}</{tag}>{after}</p>"


@pytest.mark.parametrize(
    "text",
    [
        "`あ**「b」`",
        "$あ*(b)$",
        r"あ\*「い」",
        "**95%** × 2*(3)",
        "### 見出し\n本文",
        "あ\n\nい",
        "한국\n어",
        "あ\n- い",
    ],
)
def test_code_formulas_blocks_and_spaced_languages_are_left_alone(text):
    assert readable(text) == text


def test_a_wrapped_japanese_line_gains_no_space():
    assert html("学習は\n続く。\nそして") == "<p>学習は続く。そして</p>"


@given(st.text("あ「」*`$\\\n a。", max_size=30))
def test_no_letter_is_lost(text):
    assert "".join(readable(text).replace(JOINER, "").split()) == "".join(text.split())
