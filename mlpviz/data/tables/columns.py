"""What a column's cells mean: numbers, labels or nothing, however they are spelt."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np

from mlpviz.core.arrays import Flags, Floats, Integers
from mlpviz.data.limits import MAX_CLASSES
from mlpviz.data.tables import numerals
from mlpviz.data.tables.options import Question
from mlpviz.data.tables.texts import Texts, texts
from mlpviz.errors import printable

Kind = Literal["numbers", "categories", "text", "dates"]
Role = Literal["target", "aside", "row names"]

MISSING = {"", "?", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "NaT", "\\N"}
MISSING |= {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
# Among numbers these mark a gap, but among words they can be labels.
NO_NUMBER = re.compile(r"(?i)[-–—.]+|n\.?/?a\.?|none|null|missing|unknown|[+-]?inf(inity)?")
MEASUREMENT = re.compile(r"[+-]?\d*[.,]\d+([eE][+-]?\d+)?|[+-]?\d+")
PADDED = re.compile(r"0\d+")
WHOLE = re.compile(r"([+-]?\d+)(\.0*)?")
EXACT_UP_TO = 2**53  # beyond it, neighbouring whole numbers are one float
SAMPLE = 2_000


def plain(text: str) -> str:
    """One printable line, with accents composed."""
    return " ".join(unicodedata.normalize("NFC", printable(text)).split())


def spelling_key(text: str, keep_case: bool = False) -> str:
    """Equal for spellings that differ only in case, spaces, letter width or a final period."""
    normal = unicodedata.normalize("NFKC", plain(text))
    key = "".join((normal if keep_case else normal.casefold()).split())
    return key.removesuffix(".") or key


def _number_key(value: float, text: str = "") -> str:
    """A long ID keeps the digits that its float has lost."""
    whole = abs(value) >= EXACT_UP_TO and WHOLE.fullmatch(text)
    return str(Decimal(whole[1])) if whole else repr(value).removesuffix(".0")


def _label_key(text: str, value: float, keep_case: bool) -> str:
    if math.isnan(value) or (keep_case and PADDED.fullmatch(text)):
        return spelling_key(text, keep_case)
    return _number_key(value, text)


@dataclass(frozen=True)
class Declaration:
    """What a file says about a column, besides its cells."""

    name: str
    kind: Kind | None = None
    role: Role | None = None
    values: tuple[str, ...] = ()  # the categories, where they are listed


@dataclass(frozen=True, eq=False)
class Column:
    """Each spelling is interpreted once; `codes` says which one each row has."""

    declared: Declaration
    spellings: Texts
    codes: Integers
    decimal: str = "."  # settles the cells that read both ways, such as 1,234
    keeps_case: bool = False  # as labels, A is not a, and 01 is not 1
    question: Question | None = None  # to be answered before the column is used

    @classmethod
    def of(cls, declared: Declaration, cells: Texts, decimal: str = ".", keeps_case: bool = False) -> "Column":
        sample = set(cells[:SAMPLE].tolist())
        if len(cells) > SAMPLE and len(sample) > 0.9 * SAMPLE and all(map(MEASUREMENT.fullmatch, sample - MISSING)):
            # Measurements seldom repeat, so looking for their repeats would cost more than it saves.
            return cls(declared, cells, np.arange(len(cells), dtype=np.int32), decimal, keeps_case)
        code_of: defaultdict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(code_of.__getitem__, cells.tolist()), np.int32, len(cells))
        return cls(declared, texts(list(code_of)), codes, decimal, keeps_case)

    @property
    def name(self) -> str:
        return self.declared.name

    @cached_property
    def _blank(self) -> Flags:
        blank: Flags = np.strings.str_len(self.spellings) <= max(map(len, MISSING))
        blank[blank] = list(map(MISSING.__contains__, self.spellings[blank].tolist()))
        return blank

    @cached_property
    def readings(self) -> tuple[Floats, Floats]:
        """Each spelling as a number with a decimal point, and as one with a decimal comma."""
        cells = self.spellings.copy()
        cells[self._blank] = "nan"
        return numerals.readings(cells)

    @cached_property
    def _values(self) -> Floats:
        preferred, other = self.readings if self.decimal == "." else self.readings[::-1]
        return np.where(np.isnan(preferred), other, preferred)

    @cached_property
    def _words(self) -> Flags:
        words = np.isnan(self._values) & ~self._blank
        words[words] = [not NO_NUMBER.fullmatch(text) for text in self.spellings[words].tolist()]
        return words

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
        if self.declared.kind in ("numbers", "categories"):
            return bool(numbers) and self.declared.kind == "numbers"
        return bool(numbers and (not words or (words <= max(1, numbers / 10) and len(self.distinct_numbers) > 5)))

    @property
    def _are_quantities(self) -> bool:
        """Too many different numbers to be labels, so that how each is spelt need not be looked at."""
        return self.is_numeric and len(self.distinct_numbers) > MAX_CLASSES

    @cached_property
    def _keys(self) -> list[str]:
        """What each spelling stands for as a label: 1.0 and 1 are one, and a missing cell is empty."""
        cells = zip(self.spellings.tolist(), self._values.tolist(), self._blank, strict=True)
        return ["" if blank else _label_key(text, value, self.keeps_case) for text, value, blank in cells]

    @cached_property
    def case_variants(self) -> list[dict[str, int]]:
        """For each label that varies in case or in leading zeros: its spellings, commonest first, and their rows."""
        if self.keeps_case:
            return replace(self, keeps_case=False).case_variants
        if self._are_quantities or len(set(self._keys)) == len(self._keys):
            return []
        alike: defaultdict[str, Counter[str]] = defaultdict(Counter)
        spelt: dict[str, str] = {}
        counts, values = np.bincount(self.codes).tolist(), self._values.tolist()
        for text, key, rows, value in zip(self.spellings.tolist(), self._keys, counts, values, strict=True):
            if key and not (self.is_numeric and math.isnan(value)):
                alike[key][spelt.setdefault(_label_key(text, value, keep_case=True), plain(text))] += rows
        return [dict(group.most_common()) for group in alike.values() if len(group) > 1]

    def rows_spelt(self, words: Container[str]) -> Flags:
        """The rows that hold one of these lower-case words."""
        found = self._words.copy()
        found[found] = [text.lower().removesuffix(":") in words for text in self.spellings[found].tolist()]
        return found[self.codes]

    def places_among(self, keys: list[str]) -> Integers:
        """Where each row's label is in `keys`, or -1."""
        place = {key: index for index, key in enumerate(keys)}
        found = np.array([place.get(key, -1) for key in self._keys], dtype=int)
        for index in np.flatnonzero((found < 0) & (np.abs(self._values) >= EXACT_UP_TO)):
            found[index] = place.get(_number_key(float(self._values[index])), -1)  # older saved runs round it
        return found[self.codes]

    @cached_property
    def _distinct_keys(self) -> list[str]:
        if self.is_numeric or (self.declared.kind and not (np.isnan(self._values) & ~self._blank).any()):
            pairs = zip(self._values.tolist(), self._keys, strict=True)
            return [key for _, key in sorted({pair for pair in pairs if not math.isnan(pair[0])})]
        return sorted(set(self._keys) - {""}, key=lambda key: (key.casefold(), key))

    @cached_property
    def labels(self) -> tuple[list[str], Integers]:
        """The distinct labels' keys, in an order that spelling does not affect, and each row's: -1 if missing."""
        return self._distinct_keys, self.places_among(self._distinct_keys)

    def label_names(self, as_written: bool = False) -> dict[str, str]:
        """For each key, its commonest spelling. Numbers take their usual one, unless `as_written`."""
        usual = self.is_numeric and not as_written
        spelt, counts = self.spellings.tolist(), np.bincount(self.codes)
        rarest_first = sorted(range(len(spelt)), key=lambda index: (counts[index], spelt[index]))
        return {self._keys[i]: self._keys[i] if usual else plain(spelt[i]) for i in rarest_first}

    @property
    def distinct(self) -> int:
        return len(self.distinct_numbers if self._are_quantities else self._distinct_keys)

    @property
    def present(self) -> Flags:
        return np.isfinite(self.numbers) if self.is_numeric else self.labels[1] >= 0

    @property
    def is_dates(self) -> bool:
        pattern = re.compile(r"(?i)\d{1,4}[-/.](\d{1,2}|[a-z]{3})[-/.]\d{2,4}|\d{4}[-/]\d{1,2}[-/]\d")
        return self.declared.kind == "dates" or (
            not self.is_numeric and not self.declared.kind and all(pattern.match(key) for key in self.labels[0])
        )

    def first(self, rows: Flags) -> str:
        """The first of these rows' cells, as an example for a message."""
        return str(self.spellings[self.codes[rows.argmax()]])
