"""The one error that reaches people."""


class InputError(ValueError):
    """Something a person gave us cannot be used. The message is one plain-text line: the cause and the way out."""


def quoted(text: object, longest: int = 40) -> str:
    """A person's text, shortened to fit in a one-line message."""
    line = "".join(c if c.isprintable() else " " for c in str(text)[: longest + 1])
    return f'"{line[:longest]}…"' if len(line) > longest else f'"{line}"'
