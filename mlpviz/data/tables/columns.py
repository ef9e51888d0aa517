"""What a column's cells mean: numbers, labels or nothing, however they are spelt."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Literal

import numpy as np

from mlpviz.core.arrays import Flags, Floats, Integers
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
SAMPLE = 2_000


def plain(text: str) -> str:
    """One printable line, with accents composed."""
    return " ".join(unicodedata.normalize("NFC", printable(text)).split())


def spelling_key(text: str, keep_case: bool = False) -> str:
    """Equal for spellings that differ only in case, spaces, letter width or a final period."""
    normal = unicodedata.normalize("NFKC", plain(text))
    key = "".join((normal if keep_case else normal.casefold()).split())
    return key.removesuffix(".") or key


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
    keeps_case: bool = False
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

    @cached_property
    def _keys(self) -> list[str]:
        """What each spelling stands for as a label: 1.0 and 1 are one, and a missing cell is empty."""
        return [
            ""
            if blank
            else spelling_key(text, self.keeps_case)
            if math.isnan(value)
            else repr(value).removesuffix(".0")
            for text, value, blank in zip(self.spellings.tolist(), self._values.tolist(), self._blank, strict=True)
        ]

    @cached_property
    def case_variants(self) -> list[dict[str, int]]:
        """For each label that is written in more than one case: those spellings, commonest first, and their rows."""
        if self.is_numeric or len(set(self._keys)) == len(self._keys):
            return []
        alike: defaultdict[str, Counter[str]] = defaultdict(Counter)
        spelt: dict[str, str] = {}
        counts = np.bincount(self.codes).tolist()
        for text, key, rows, value in zip(self.spellings.tolist(), self._keys, counts, self._values, strict=True):
            if key and math.isnan(value):
                alike[key][spelt.setdefault(spelling_key(text, keep_case=True), plain(text))] += rows
        return [dict(group.most_common()) for group in alike.values() if len(group) > 1]

    def rows_spelt(self, words: Container[str]) -> Flags:
        """The rows that hold one of these lower-case words."""
        found = self._words.copy()
        found[found] = [text.lower().removesuffix(":") in words for text in self.spellings[found].tolist()]
        return found[self.codes]

    def places_among(self, keys: list[str]) -> Integers:
        """Where each row's label is in `keys`, or -1."""
        place = {key: index for index, key in enumerate(keys)}
        return np.array([place.get(key, -1) for key in self._keys], dtype=int)[self.codes]

    @cached_property
    def labels(self) -> tuple[list[str], Integers]:
        """The distinct labels' keys, in an order that spelling does not affect, and each row's: -1 if missing."""
        numbers = (repr(value).removesuffix(".0") for value in map(float, self.distinct_numbers))
        numbered = self.is_numeric or (self.declared.kind and not (np.isnan(self._values) & ~self._blank).any())
        keys = list(numbers) if numbered else sorted(set(self._keys) - {""}, key=lambda key: (key.casefold(), key))
        return keys, self.places_among(keys)

    def label_names(self) -> dict[str, str]:
        """For each key, its commonest spelling."""
        spelt, counts = self.spellings.tolist(), np.bincount(self.codes)
        rarest_first = sorted(range(len(spelt)), key=lambda index: (counts[index], spelt[index]))
        return {self._keys[i]: self._keys[i] if self.is_numeric else plain(spelt[i]) for i in rarest_first}

    @property
    def distinct(self) -> int:
        return len(self.distinct_numbers) if self.is_numeric else len(self.labels[0])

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
