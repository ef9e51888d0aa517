"""Streamlit renders Markdown in labels, captions and alerts. People's own text has to stay text."""

import re


def plain(text: object) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links, icons and emoji are found after escapes are resolved; a word joiner, which is invisible, hides them.
    return re.sub(r"(?i)(\\:(?=\S)|\\@|www)", "\\1\u2060", escaped)
