"""Markdown with LaTeX as a tree of elements, so that the browser never parses a lesson's text as HTML."""

from functools import lru_cache
from html import unescape
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

Node = str | list[Any]  # text, or [tag, attributes, *children]
# The parser refuses the addresses that could run code. MathML's href and style would get round that.
_MATH_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "depth", "display", "displaystyle", "fence", "form", "height"),
    *("largeop", "linethickness", "lspace", "mathcolor", "mathsize", "mathvariant", "maxsize", "minsize"),
    *("movablelimits", "rspace", "scriptlevel", "separator", "stretchy", "width"),
}
_PARSER = MarkdownIt("js-default").use(dollarmath_plugin, allow_labels=False, double_inline=True)


@lru_cache(maxsize=64)
def tree(text: str) -> list[Node]:
    return _children(SyntaxTreeNode(_PARSER.parse(text)))


def _children(parent: SyntaxTreeNode) -> list[Node]:
    return [each for child in parent.children for each in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[Node]:
    match node.type:
        case "text" | "text_special":
            return [node.content]
        case "softbreak":
            return [" "]
        case "code_inline":
            return [["code", {}, node.content]]
        case "fence" | "code_block":
            return [["pre", {}, node.content]]
        case "math_inline" | "math_inline_double" | "math_block":
            return [_formula(node.content, "inline" if node.type == "math_inline" else "block")]
        case "image":
            return [["img", {**node.attrs, "alt": node.content}]]
    if node.type == "inline" or node.hidden:
        return _children(node)
    return [[node.tag, dict(node.attrs), *_children(node)]]


def _formula(latex: str, display: str) -> Node:
    try:
        return _math(convert_to_element(latex.strip(), display=display))
    except Exception:  # the converter has a dozen unrelated errors; the author sees the formula as they wrote it
        return ["code", {}, latex]


def _math(element: Element) -> Node:
    attributes = {name: value for name, value in element.attrib.items() if name in _MATH_ATTRIBUTES}
    if _text(element) in ("|", "‖") and not attributes:  # TeX stretches a bar only when it is told to
        attributes = {"stretchy": "false"}
    # Browsers know less than TeX: they would space a sign as a subtraction, and raise a prime a second time.
    for before, each in pairwise(element):
        if _text(each) in ("−", "+") and _text(before) in ("(", "[", ",", "=", "≈", "<", ">"):
            each.set("form", "prefix")
    tag = "mrow" if element.tag == "msup" and _text(element[-1]) in ("′", "″") else element.tag
    return [tag, attributes, *filter(None, [_text(element)]), *map(_math, element)]


def _text(element: Element) -> str:
    return unescape(element.text or "")
