"""Hands a file's bytes to the reader for their format. The content decides, because exports are often misnamed."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import chardet

from mlpviz.data.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROW_LETTERS
from mlpviz.data.tables.arff import arff_rows, is_arff
from mlpviz.data.tables.delimited import delimited_rows
from mlpviz.data.tables.options import ENCODING, Question
from mlpviz.data.tables.rows import Rows
from mlpviz.errors import InputError, quoted

TABLE_EXTENSIONS = ("csv", "tsv", "txt", "data", "dat", "tab", "arff", "xlsx", "xlsm", "xlsb", "xls", "ods")
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# Tables hold little prose, so each further candidate makes wrong guesses likelier: these are what Excel writes.
GUESSED_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)


def read_rows(content: bytes, encoding: str | None, sheet: str | None) -> Rows:
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES >> 20} MB. Save fewer rows or columns.")
    if not content.startswith(WORKBOOK_STARTS):
        if sheet is not None:
            raise InputError("The file is not a workbook, so it has no sheets. Leave out the sheet option.")
        return _text_rows(content, encoding)
    if encoding is not None:
        raise InputError("The file is a workbook, which knows its own encoding. Leave out the encoding option.")
    from mlpviz.data.tables.workbook import workbook_rows  # text files do without what starts and watches a process

    return workbook_rows(content, sheet)


def _text_rows(content: bytes, named: str | None) -> Rows:
    encoding = called = _guess_encoding(content) if named is None else named
    try:
        encoding = io.TextIOWrapper(io.BytesIO(), codecs.lookup(encoding).name).encoding  # refuses the likes of "hex"
    except (LookupError, ValueError):
        known = ", ".join(ENCODING.choices)
        raise Question(f"There is no encoding {quoted(encoding)}. Choose one such as {known}.", ENCODING) from None
    lines = partial(_lines, content, encoding)
    try:
        rows = arff_rows(lines()) if is_arff(lines()) else delimited_rows(lines)
    except UnicodeError:
        raise Question(
            f"The file is not text in the encoding {encoding}. Choose its encoding, or save it as CSV UTF-8.", ENCODING
        ) from None
    if named is None and encoding.startswith(("ascii", "utf")):
        return rows
    choices = {**ENCODING.choices, encoding: ENCODING.choices.get(encoding, encoding)}
    note = f"The text was read as {called}. If letters look wrong, save the file as CSV UTF-8."
    notes = (note, *rows.notes) if named is None else rows.notes
    return replace(rows, notes=notes, options=(replace(ENCODING, value=encoding, choices=choices),))


def _guess_encoding(content: bytes) -> str:
    sample = content if b"\0" in content else _foreign_cells(content)  # UTF-16 shows in its zeros
    guess = chardet.detect(sample, max_bytes=MAX_BYTES, include_encodings=GUESSED_ENCODINGS, no_match_encoding="cp1252")
    if not guess["encoding"]:
        raise InputError("The file is not text and not a workbook. Save the table as CSV UTF-8 or as xlsx.")
    return guess["encoding"]


def _foreign_cells(content: bytes) -> bytes:
    """The cells beyond ASCII, once each: digits and a label repeated in every row mislead a detector made for prose."""
    if content.isascii():
        return b""
    start = max(0, next(re.finditer(rb"[\x80-\xff]", content)).start() - 100)
    cells = re.split(rb"[\x00-\x1f,;]", content[start : start + 2**20] + b"\n" * (len(content) <= start + 2**20))
    whole = cells[:-1] or cells  # the last may end in half a letter
    return b" ".join(dict.fromkeys(cell for cell in whole if not cell.isascii()))


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(content), encoding)
    for number, line in enumerate(iter(partial(stream.readline, MAX_ROW_LETTERS + 1), ""), 1):
        if len(line) > MAX_ROW_LETTERS:
            raise InputError(
                f"Line {number:,} is longer than {MAX_ROW_LETTERS:,} characters. Give each example a line of its own, "
                f"with at most {MAX_COLUMNS:,} columns."
            )
        yield line.replace("\0", "").lstrip("\ufeff")
