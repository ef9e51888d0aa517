"""Numbers, however they are spelt."""

import math
import re
import unicodedata
from contextlib import suppress

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.data.tables.texts import Texts

LARGEST = 1e100  # squares of larger numbers could overflow
CURRENCY = "$¢-¥֏؋৳฿៛\u20a0-\u20cf"
UNIT = re.compile(rf"^([+-]?)[{CURRENCY}] ?| ?[%{CURRENCY}]$")
IN_ACCOUNTS = re.compile(r"^\((\d[\d.,]*)\)$|^(\d[\d.,]*)-$")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
DIGIT = re.compile(r"\d")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(\d++|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+)"
    return re.compile(rf"[+-]?({whole}([{decimal}]\d*+)?|[{decimal}]\d++)([eE][+-]?\d{{1,3}})?")


WITH_POINT = _pattern(".", ","), str.maketrans("", "", ", '’")
WITH_COMMA = _pattern(",", "."), str.maketrans(",", ".", ". '’")


def readings(cells: Texts) -> tuple[Floats, Floats]:
    """Each cell as a number with a decimal point, and as one with a decimal comma; NaN where it is none."""
    # Bare numbers with one kind of mark are the usual case, and many times quicker to read.
    with suppress(ValueError):
        return _bare_readings(cells)
    with suppress(ValueError):
        if not (np.strings.find(cells, ".") >= 0).any():
            return _bare_readings(np.strings.replace(cells, ",", "."))[::-1]
    bare = [_undressed(cell) if DIGIT.search(cell) else "" for cell in cells.tolist()]
    point, comma = (
        _usable(np.array([float(cell.translate(marks)) if pattern.fullmatch(cell) else math.nan for cell in bare]))
        for pattern, marks in (WITH_POINT, WITH_COMMA)
    )
    return point, comma


def _bare_readings(cells: Texts) -> tuple[Floats, Floats]:
    """The values if the point marks decimals, and if it marks thousands, as it can only in the likes of 1.234."""
    with np.errstate(all="ignore"):  # 1e999
        values = _usable(cells.astype(float))
    if (np.strings.find(cells, "_") >= 0).any():
        raise ValueError("Python takes 1_2 for 12")
    point = np.strings.find(cells, ".")
    grouped = (point > 0) & (np.strings.str_len(cells) - point == 4)
    grouped[grouped] = [bool(GROUPED.fullmatch(cell)) for cell in cells[grouped].tolist()]
    return values, np.where(grouped, np.round(values * 1000), np.where(point < 0, values, np.nan))


def _undressed(cell: str) -> str:
    """Without its currency or percent sign, and with a plain minus."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if cell[0].isdigit() and cell[-1].isdigit():
        return cell
    cell = UNIT.sub(lambda unit: unit[1] or "", cell)
    return f"-{owed[1] or owed[2]}" if (owed := IN_ACCOUNTS.match(cell)) else cell


def _usable(values: Floats) -> Floats:
    return np.where(np.abs(values) < LARGEST, values + 0.0, np.nan)  # adding zero turns -0 into 0
