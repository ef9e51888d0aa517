r"""A small part of LaTeX as a tree that any host can paint, with no fonts or scripts to fetch.

A node is text, or a list of a kind and its children. The kinds are HTML's i, b, sup and sub, and four that
inside.css lays out: scripts (a sup over a sub), root, labelled (a row over its label) and row, which stays on one line.
Spaces are kept as written, and a command that is not known here, such as \tanh, is set as an upright word.
"""

import re
from collections import deque
from typing import Any

Node = str | list[Any]

_TOKENS = re.compile(r"\\text\{[^}]*\}|\\[a-zA-Z]+|.", re.DOTALL)
_SIGNS = {"-": "−", "'": "′", "~": "\N{NO-BREAK SPACE}"}
_SCRIPTS = {"^": "sup", "_": "sub"}


def typeset(latex: str) -> list[Node]:
    """A person's own formula may be malformed: its braces are then closed, or passed over."""
    tokens = deque(_TOKENS.findall(latex))
    nodes = _row(tokens)
    while tokens:
        tokens.popleft()
        nodes += _row(tokens)
    return nodes


def prose(text: str) -> list[Node]:
    """Words, with formulas between dollar signs."""
    parts = enumerate(text.split("$"))
    return [["row", *typeset(part)] if index % 2 else part for index, part in parts]


def _row(tokens: deque[str]) -> list[Node]:
    nodes: list[Node] = []
    while tokens and tokens[0] != "}":
        node = _next(tokens)
        if nodes and isinstance(node, str) and isinstance(nodes[-1], str):
            nodes[-1] += node
        else:
            nodes.append(node)
    return nodes


def _argument(tokens: deque[str]) -> list[Node]:
    if not tokens or tokens[0] != "{":
        return [_next(tokens)] if tokens else []
    tokens.popleft()
    nodes = _row(tokens)
    if tokens:
        tokens.popleft()
    return nodes


def _next(tokens: deque[str]) -> Node:
    if tokens[0] == "{":
        return ["row", *_argument(tokens)]
    token = tokens.popleft()
    if token in _SCRIPTS:
        script = [_SCRIPTS[token], *_argument(tokens)]
        stacked = token == "^" and tokens and tokens[0] == "_"
        return ["scripts", script, _next(tokens)] if stacked else script
    if token in (r"\mathbf", r"\sqrt"):
        return ["b" if token == r"\mathbf" else "root", *_argument(tokens)]
    if token in (r"\frac", r"\tfrac"):
        return ["row", "(", *_argument(tokens), "/", *_argument(tokens), ")"]
    if token == r"\underbrace":
        return ["labelled", ["row", *_argument(tokens)], _next(tokens) if tokens else ""]
    if token.startswith(r"\text{"):
        return token[len(r"\text{") : -1]
    if token.isalpha() and token != "Σ":
        return ["i", token]
    return _SIGNS.get(token, token.removeprefix("\\"))
