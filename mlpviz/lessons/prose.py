"""Markdown's rules assume spaces between words. This makes Japanese and Chinese text come out as its author meant."""

import re
from unicodedata import category, east_asian_width

JOINER = "\u2060"  # invisible, and neither a space nor punctuation
_VERBATIM = r"\\.|(?P<ticks>`+).*?(?P=ticks)|\$\$.*?\$\$|\$[^$\n]*\$"
_MARKS = re.compile(rf"{_VERBATIM}|(?<=[^\s*])(?P<stars>\*+)(?=[^\s*])|(?<=\S)(?P<wrap>\n *)(?=\S)", re.DOTALL)


def _wide(letter: str) -> bool:
    return east_asian_width(letter) in "WFH"


def _punctuation(letter: str) -> bool:
    return category(letter)[0] in "PS"


def readable(text: str) -> str:
    """Stars between punctuation and a letter, as in **「過学習」**です, make bold. A wrapped line gains no space."""

    def mended(found: re.Match[str]) -> str:
        before, after = text[found.start() - 1 : found.start()], text[found.end() : found.end() + 1]
        if found["stars"] and (_wide(before) or _wide(after)) and _punctuation(before) != _punctuation(after):
            return JOINER + found[0] if _punctuation(before) else found[0] + JOINER
        if found["wrap"] and _unspaced(before) and _unspaced(after):
            line = text[: found.start()].rpartition("\n")[2]
            return found[0] if line.startswith(("#", "    ")) or "|" in line else ""
        return found[0]

    return text if text.isascii() else _MARKS.sub(mended, text)


def _unspaced(letter: str) -> bool:
    """Korean is wide too, but has spaces between its words."""
    return _wide(letter) and not "가" <= letter <= "힣"
