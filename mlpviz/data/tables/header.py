"""Tells the header from the titles above it and the data below it."""

import numpy as np

from mlpviz.core.arrays import Flags, Floats, Integers
from mlpviz.data.tables.columns import Column, Declaration
from mlpviz.data.tables.texts import Texts


def find_header(top: list[Texts], filled: Flags) -> tuple[int | None, int]:
    """Among a file's first rows, given by column: the header, if there is one, and the first row of data."""
    sizes = filled.sum(axis=1)
    usual = np.median(sizes[len(sizes) // 2 :])
    wide = (sizes >= 2) & (sizes > usual / 2)  # narrower rows are titles
    wide[0] |= filled[0].tolist() == [False, True]  # but row names have no title
    together = Column.of(Declaration(""), np.concatenate(top))
    grid = np.arange(filled.size).reshape(len(top), -1).T  # (rows, columns)
    words, codes = together.words[grid], together.codes[grid]
    heading = _headings(together.numbers[grid], words, codes, first_full=int((wide & (sizes >= usual)).argmax()))

    start = int(np.append(wide & ~heading, True).argmax())
    candidates = np.flatnonzero((wide & heading)[:start])
    if not len(candidates):
        return None, int(wide.argmax())
    # Group names above the header repeat or leave gaps, and units below it come in brackets.
    texts = together.spellings[codes[:start]].tolist()
    names = [len({text for text in row if text and text[0] not in "(["}) for row in texts]
    return int(max(candidates, key=lambda row: (names[row], row))), int(candidates[-1]) + 1


def _headings(numbers: Floats, words: Flags, codes: Integers, first_full: int) -> Flags:
    """The rows that differ from the data. Every argument but the last is (rows, columns)."""
    is_number = np.isfinite(numbers)
    numeric = is_number[first_full + 1 :].sum(axis=0) > words[first_full + 1 :].sum(axis=0)
    misplaced, fitting = words[:, numeric].sum(axis=1), is_number[:, numeric].sum(axis=1)
    labels = words & ~numeric
    plain_rows = np.flatnonzero(misplaced == 0)
    # A label is familiar if another row of data has it too, which is rarely true of a column's name.
    familiar = np.array(
        [
            (labels[row] & (codes[plain_rows[plain_rows != row]] == codes[row]).any(axis=0)).sum()
            for row in range(len(codes))
        ]
    )
    early = np.arange(len(codes)) <= first_full

    # One word among numbers is a slip, if the row's labels are familiar or the header has gone by.
    slip = (misplaced == 1) & ((familiar > 0) | (~early & (fitting > 0)))
    words_above_numbers = (misplaced >= np.maximum(1, fitting)) & ~slip
    words_above_labels = early & (fitting == 0) & (familiar * 2 < labels.sum(axis=1))
    # Columns named 0, 1, 2 or by years.
    counts_up = (np.diff(numbers[:, numeric], axis=1) == 1).all(axis=1) & (numbers[:, numeric] % 1 == 0).all(axis=1)
    numbered = early & counts_up & (counts_up.sum() == 1) & (familiar == 0) & (fitting >= 3 - labels.any(axis=1))
    return np.asarray(words_above_numbers | words_above_labels | numbered)
