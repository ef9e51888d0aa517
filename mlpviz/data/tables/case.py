"""Whether labels that differ only in case are slips, like Yes and YES, or codes, like Aa and aa.

Leading zeros, as in 01 and 1, raise the same question and take the same answer.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from mlpviz.data.tables.columns import PADDED, Column, Declaration, spelling_key
from mlpviz.data.tables.options import CASE, Question, ReadOption, narrowed
from mlpviz.data.tables.texts import texts
from mlpviz.errors import quoted

SHORT_WORDS = {"no", "ok", "on", "up", "si", "sí", "sì", "ja", "ne", "да", "mr", "ms", "dr"}
INITIALS = ({"y", "n"}, {"m", "f"}, {"t", "f"})
RARE = 0.05  # other spellings that fill no more than this share of a label's rows are slips


def settle_case(columns: list[Column], given: str, options: list[ReadOption]) -> list[Column]:
    """A column in doubt keeps its labels apart, and carries the question to ask if it is used."""
    varied = [column for column in columns if column.case_variants]
    slips = [column for column in varied if _only_slips(column)]
    answers = narrowed(CASE, "merge", "codes", "keep") if slips else narrowed(CASE, "merge", "keep")
    if varied or given != CASE.value:
        options.append(replace(CASE, value=given))

    def settled(column: Column) -> Column:
        if column not in varied or given == "merge" or (column in slips and given != "keep"):
            return column
        # Nobody records a column that never varies, and a file that lists a column's values means each one.
        if given != CASE.value or column.distinct == 1 or column.declared.values:
            return replace(column, keeps_case=True)
        first, second, *_ = group = next(group for group in column.case_variants if not _is_slip(group))
        message = (
            f"In column {quoted(column.name)}, {quoted(first)} and {quoted(second)} differ only in "
            f"{difference(group)}. Say whether to merge them into one label or to keep them apart."
        )
        return replace(column, keeps_case=True, question=column.question or Question(message, answers))

    return [settled(column) for column in columns]


def difference(spellings: Iterable[str]) -> str:
    return "leading zeros" if any(map(PADDED.fullmatch, spellings)) else "case"


def _only_slips(column: Column) -> bool:
    if column.declared.values:
        return not Column.of(Declaration("", "categories"), texts(list(column.declared.values))).case_variants
    if column.distinct == 1:  # a rare genotype is no slip
        return _is_word(column.case_variants[0])
    return set(column.labels[0]) in INITIALS or all(map(_is_slip, column.case_variants))


def _is_slip(spellings: dict[str, int]) -> bool:
    counts = spellings.values()
    return _is_word(spellings) or sum(counts) - max(counts) <= RARE * sum(counts)


def _is_word(spellings: dict[str, int]) -> bool:
    """Whether these are one word or phrase, written in the usual ways: yes, Yes and YES."""
    key = spelling_key(next(iter(spellings)))
    words = [word for spelling in spellings for word in re.findall(r"[^\W\d_]+", spelling)]
    usual = all(word in (word.lower(), word.upper(), word.capitalize()) for word in words)
    return usual and (key in SHORT_WORDS or any(len(word) > 2 and len(set(word.lower())) > 1 for word in words))
