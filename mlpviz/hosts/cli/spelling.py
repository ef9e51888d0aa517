"""Output that survives any encoding."""

import codecs
import io
import sys
import unicodedata

_PLAIN_SIGNS = str.maketrans({"×": "x", "−": "-", "–": "-", "±": "+-", "·": "*", "→": "->", "≥": ">=", "≤": "<="})


def spell_out_what_cannot_be_encoded() -> None:
    """Redirected output has the system's own encoding on Windows, which lacks many signs and most alphabets."""
    codecs.register_error("mlpviz", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="mlpviz")


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    plain = unicodedata.normalize("NFKC", character).translate(_PLAIN_SIGNS)
    return plain if plain.isascii() else character.encode("ascii", "backslashreplace").decode(), error.start + 1
