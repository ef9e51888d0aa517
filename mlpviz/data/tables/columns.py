"""What a column's cells mean: numbers, labels or nothing, however they are spelt."""

import math
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]
import pyarrow.compute as pc  # type: ignore[import-untyped, unused-ignore]

from mlpviz.core.arrays import Flags, Floats, Integers

MISSING = ["", "?", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "NaT", "\\N"]
MISSING += ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
# Among numbers these mark a gap, but among words they can be labels.
NO_NUMBER = r"(?i)^([-–—.]+|n\.?/?a\.?|none|null|missing|unknown|[+-]?inf(inity)?)$"
LARGEST = 1e100  # squares of larger numbers could overflow


def plain(text: str) -> str:
    """One printable line, with accents composed."""
    printable = text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
    return " ".join(unicodedata.normalize("NFC", printable).split())


def spelling_key(text: str) -> str:
    """Equal for spellings that differ only in case, spaces, letter width or a final period."""
    key = "".join(unicodedata.normalize("NFKC", plain(text)).casefold().split())
    return key.removesuffix(".") or key


def _flags(array: pa.Array) -> Flags:
    return np.asarray(array.to_numpy(zero_copy_only=False), dtype=bool)


def _parse(cells: pa.Array, decimal: str, thousands: str) -> Floats:
    """NaN wherever a cell is not a number with these marks."""
    whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+)"
    pattern = rf"^[+-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d{{1,3}})?$"
    valid = pc.if_else(pc.match_substring_regex(cells, pattern), cells, None)
    digits = pc.replace_substring(pc.replace_substring_regex(valid, f"[{thousands} '’]", ""), decimal, ".")
    return _floats(digits)


def _bare_readings(cells: pa.Array) -> tuple[Floats, Floats]:
    """The values if the point marks decimals, and if it marks thousands, as it can only in the likes of 1.234."""
    values = _floats(cells)
    whole = np.where(_flags(pc.match_substring(cells, ".")), np.nan, values)
    grouped = _flags(pc.match_substring_regex(cells, r"^[+-]?[1-9]\d{0,2}\.\d{3}$"))
    return values, np.where(grouped, np.round(values * 1000), whole)


def _floats(cells: pa.Array) -> Floats:
    values = pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.abs(values) < LARGEST, values + 0.0, np.nan)  # adding zero turns -0 into 0


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct spelling is interpreted once; `codes` says which one each row has."""

    name: str
    spellings: pa.Array
    codes: Integers
    decimal: str = "."  # settles the cells that read both ways, such as 1,234

    @classmethod
    def of(cls, name: str, cells: pa.Array, decimal: str = ".") -> "Column":
        encoded = cells.dictionary_encode()
        return cls(name, encoded.dictionary, encoded.indices.to_numpy(), decimal)

    @cached_property
    def _blank(self) -> Flags:
        return _flags(pc.is_in(self.spellings, pa.array(MISSING, self.spellings.type)))

    @cached_property
    def readings(self) -> tuple[Floats, Floats]:
        """Each spelling as a number with a decimal point, and as one with a decimal comma."""
        cells = pc.if_else(self._blank, None, self.spellings)
        # Bare numbers with one kind of mark are the usual case, and several times quicker to read.
        with suppress(pa.ArrowInvalid):
            return _bare_readings(cells)
        with suppress(pa.ArrowInvalid):
            if not pc.any(pc.match_substring(cells, ".")).as_py():
                return _bare_readings(pc.replace_substring(cells, ",", "."))[::-1]
        cells = pc.replace_substring(pc.utf8_normalize(self.spellings, "NFKC"), "−", "-")
        cells = pc.replace_substring_regex(cells, r"^([+-]?)\p{Sc} ?| ?[%\p{Sc}]$", r"\1")
        cells = pc.replace_substring_regex(cells, r"^\((\d[\d.,]*)\)$|^(\d[\d.,]*)-$", r"-\1\2")  # as in accounts
        return _parse(cells, ".", ","), _parse(cells, ",", ".")

    @cached_property
    def _values(self) -> Floats:
        preferred, other = self.readings if self.decimal == "." else self.readings[::-1]
        return np.where(np.isnan(preferred), other, preferred)

    @cached_property
    def _words(self) -> Flags:
        words = np.isnan(self._values) & ~self._blank
        return words & ~_flags(pc.match_substring_regex(self.spellings, NO_NUMBER)) if words.any() else words

    @property
    def numbers(self) -> Floats:
        """A number for each row, or NaN."""
        return self._values[self.codes]

    @property
    def words(self) -> Flags:
        """The rows that hold neither a number nor a mark for a missing one."""
        return self._words[self.codes]

    @cached_property
    def distinct_numbers(self) -> Floats:
        return np.unique(self._values[~np.isnan(self._values)])

    @cached_property
    def is_numeric(self) -> bool:
        """A few words among many different numbers are slips. Among 0, 1 and 2, "3+" is a category."""
        words, numbers = self.words.sum(), np.isfinite(self.numbers).sum()
        return bool(numbers and (not words or (words <= max(1, numbers / 10) and len(self.distinct_numbers) > 5)))

    @cached_property
    def _keys(self) -> list[str]:
        """What each spelling stands for as a label: 1.0 and 1 are one, and a missing cell is empty."""
        return [
            "" if blank else spelling_key(text) if math.isnan(value) else repr(value).removesuffix(".0")
            for text, value, blank in zip(self.spellings.to_pylist(), self._values.tolist(), self._blank, strict=True)
        ]

    def places_among(self, keys: list[str]) -> Integers:
        """Where each row's label is in `keys`, or -1."""
        place = {key: index for index, key in enumerate(keys)}
        return np.array([place.get(key, -1) for key in self._keys], dtype=int)[self.codes]

    @cached_property
    def labels(self) -> tuple[list[str], Integers]:
        """The distinct labels' keys, in an order that spelling does not affect, and each row's: -1 if missing."""
        numbers = (repr(value).removesuffix(".0") for value in map(float, self.distinct_numbers))
        keys = list(numbers) if self.is_numeric else sorted(set(self._keys) - {""})
        return keys, self.places_among(keys)

    def label_names(self) -> dict[str, str]:
        """For each key, its commonest spelling."""
        texts, counts = self.spellings.to_pylist(), np.bincount(self.codes)
        rarest_first = sorted(range(len(texts)), key=lambda index: (counts[index], texts[index]))
        return {self._keys[i]: self._keys[i] if self.is_numeric else plain(texts[i]) for i in rarest_first}

    @property
    def distinct(self) -> int:
        return len(self.distinct_numbers) if self.is_numeric else len(self.labels[0])

    @property
    def present(self) -> Flags:
        return np.isfinite(self.numbers) if self.is_numeric else self.labels[1] >= 0

    @property
    def is_dates(self) -> bool:
        pattern = re.compile(r"\d{1,4}[-/.](\d{1,2}|[a-z]{3})[-/.]\d{2,4}|\d{4}[-/]\d{1,2}[-/]\d")
        return not self.is_numeric and all(pattern.match(key) for key in self.labels[0])

    def first(self, rows: Flags) -> str:
        """The first of these rows' cells, as an example for a message."""
        return str(self.spellings[self.codes[rows.argmax()]].as_py())
