"""A file's bytes as rows of text cells, within limits."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mlpviz.data.limits import MAX_BYTES, MAX_ROWS
from mlpviz.data.tables.options import ENCODING, SHEET, ReadOption
from mlpviz.errors import InputError, quoted

TABLE_EXTENSIONS = ("csv", "tsv", "txt", "data", "xlsx")
MAX_COLUMNS = 2_000
MAX_CELLS = 25_000_000
MAX_SHEET_CELLS = 10_000_000
MAX_UNPACKED_BYTES = 250 * 2**20
TOP_ROWS = 200  # titles and the header are looked for among these
TOO_MANY_ROWS = f"The table has more than {MAX_ROWS:,} rows. Save a sample of its rows."

# Tables hold little prose, so each further candidate makes wrong guesses likelier.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932")
SEPARATORS = [",", ";", "\t", "|", " "]


@dataclass(frozen=True)
class Rows:
    cells: pa.ChunkedArray  # a list of strings for each row, empty rows included; lengths may differ
    commas_may_be_decimal: bool
    notes: tuple[str, ...]
    options: tuple[ReadOption, ...] = ()


def read_rows(content: bytes, encoding: str | None, sheet: str | None) -> Rows:
    """The content decides the format, because exports are often misnamed."""
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES >> 20} MB. Save fewer rows or columns.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old or password-protected Office file. Save it as CSV or as a plain xlsx.")
    if not content.startswith(b"PK\x03\x04"):
        return _text_rows(content, encoding)
    try:
        return _workbook_rows(content, sheet)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # damaged archives raise many types, and a Rust panic is not an Exception
        raise InputError("The file is damaged or is not an xlsx workbook. Save it again as xlsx or CSV.") from error


def _text_rows(content: bytes, named: str | None) -> Rows:
    guess = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding="cp932")
    encoding = named or guess["encoding"] or "utf-8"
    try:
        text = content.decode(encoding).replace("\0", "").lstrip("\ufeff")
    except (UnicodeError, LookupError):
        raise InputError("The file is not text in a known encoding. Save it as CSV UTF-8 or as xlsx.") from None
    # CleverCSV tries every combination of the quotes and escapes it sees, so keep its sample small.
    sample = "\n".join(line for line in text[:10_000].splitlines()[:50] if line.strip())
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS) if sample else None
    separator = (dialect and dialect.delimiter) or ","
    if separator != " ":
        text = re.sub(rf'" +(?=[{separator}\r\n]|\Z)', '"', text)  # strict parsing refuses padding after a quote
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = _collect(reader)
    except csv.Error:
        raise InputError(
            f"A quotation mark on or before line {reader.line_num:,} is not closed properly, or a cell is far too "
            "long. Correct it, or save the table as xlsx."
        ) from None
    note = f"The text was read as {encoding}. If letters look wrong, save the file as CSV UTF-8."
    if not named and encoding.lower().startswith(("ascii", "utf")):
        return Rows(cells, separator != ",", ())
    option = replace(ENCODING, value=encoding, choices={encoding: encoding, **ENCODING.choices})
    return Rows(cells, separator != ",", (note,), (option,))


def _workbook_rows(content: bytes, named: str | None) -> Rows:
    """The fullest visible sheet: the others tend to be notes and summaries."""
    _check_workbook_size(zipfile.ZipFile(io.BytesIO(content)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in ([named] if named else names))
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    rows = sheet.iter_rows() if sheet.height else iter(())
    cells = _collect([_number_text(cell) if type(cell) is float else str(cell) for cell in row] for row in rows)
    note = f"Sheet {quoted(sheet.name)} was read: it is the largest of {len(names)}."
    option = replace(SHEET, value=sheet.name, choices={name: name for name in names})
    return Rows(cells, True, (note,), (option,)) if len(names) > 1 else Rows(cells, True, ())


def _number_text(value: float) -> str:
    """A stored 1.234 gains a zero, so that unlike the text 1.234 it cannot be taken for thousands."""
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text


def _check_workbook_size(archive: zipfile.ZipFile) -> None:
    """Calamine fills the whole rectangle up to a sheet's farthest cell, so measure before it does."""
    archive.getinfo("xl/workbook.xml")  # other zipped formats, which calamine would open, escape these bounds
    too_large = InputError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save its table as CSV.")
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise too_large
    shared = b"".join(archive.read(name) for name in archive.namelist() if name.lower().endswith("sharedstrings.xml"))
    text_sizes = np.diff([0, *(end.end() for end in re.finditer(rb"</si>|<si/>", shared))])
    cells = 0
    for xml in map(archive.read, archive.infolist()):
        if b"sheetData" not in xml:
            continue
        height, width = _extent(xml)
        cells += height * width
        if cells > MAX_SHEET_CELLS:
            raise InputError(
                f"The workbook spans more than {MAX_SHEET_CELLS:,} cells: a sheet reaches row {height:,} and column "
                f"{width:,}. Delete stray cells far from the table, or save the table as CSV."
            )
        # A text is stored once, but is copied into every cell that uses it.
        if text_sizes.max(initial=0) * height * width > MAX_UNPACKED_BYTES:
            uses = np.fromiter((int(use[1]) for use in re.finditer(rb't="s"[^<>]*>\s*<v>(\d+)', xml)), dtype=int)
            if text_sizes[uses].sum() > MAX_UNPACKED_BYTES:
                raise too_large


def _extent(xml: bytes) -> tuple[int, int]:
    """The last row and column with a value; cells that are only formatted close at once, with "/>"."""
    height = width = 0
    for start in range(0, len(xml), 2**22):
        cells = re.findall(rb""" r=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>""", xml[start : start + 2**22 + 200])
        height = max([height, *map(int, {row for _, row in cells})])
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))
    return height, width


def _collect(rows: Iterable[list[str]]) -> pa.ChunkedArray:
    """Moves rows into Arrow a batch at a time: as Python strings they would take ten times the memory."""
    checked = _within_limits(rows)
    batches = iter(lambda: list(islice(checked, 500)), [])
    kind = pa.list_(pa.large_string())
    return pa.chunked_array([pa.array(batch, kind) for batch in batches], kind)


def _within_limits(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    filled = width = 0
    for count, row in enumerate(rows, 1):
        filled += any(row)
        if len(row) > width:
            width = len(row)
        if width > MAX_COLUMNS:
            raise InputError(f"The table has more than {MAX_COLUMNS:,} columns. Save only the columns you need.")
        if filled > MAX_ROWS + TOP_ROWS or count > 4 * MAX_ROWS:
            raise InputError(TOO_MANY_ROWS)
        if count * width > MAX_CELLS:
            raise InputError(f"The table has more than {MAX_CELLS:,} cells. Save fewer rows or columns.")
        yield row
