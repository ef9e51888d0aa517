"""The one error that reaches people."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class InputError(ValueError):
    """Something a person gave us cannot be used. The message is one plain-text line: the cause and the way out."""


class OutOfMemory(InputError):
    """What was asked for is within our limits, but beyond this machine."""


class DownloadError(InputError):
    """A file could not be fetched or kept."""


def printable(text: str) -> str:
    """File and column names may hold line breaks and a terminal's control codes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def quoted(text: object, longest: int = 40) -> str:
    """A person's text, shortened to fit in a one-line message."""
    line = printable(str(text)[: longest + 1])
    return f'"{line[:longest]}…"' if len(line) > longest else f'"{line}"'


def answerable(what: str, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a person's own function. Its error becomes one line, with the original as its cause."""

    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(f"{what} raised {type(error).__name__}: {' '.join(str(error).split())}") from error

    return guarded


def within_memory(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function whose arrays grow with the networks or the data."""

    @wraps(function)
    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except MemoryError:
            del arguments, keywords
        # Raised out here, it holds none of the arrays: a notebook keeps its last error, and all that it refers to.
        raise OutOfMemory(
            "This needs more memory than is free. Use smaller networks, fewer lanes, smaller batches or less data."
        )

    return guarded
