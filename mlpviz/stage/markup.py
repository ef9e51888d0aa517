"""People's own text, where a library would read markup in it."""

import re


def for_plotly(text: str) -> str:
    """Plotly draws some HTML, and fills in %{...} in a hover template. It shows numeric entities as their letters."""
    return re.sub("[<>&$]|%(?={)", lambda sign: f"&#{ord(sign[0])};", text)
