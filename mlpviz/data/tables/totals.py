"""Rows that sum up other rows, and so are not examples."""

from itertools import takewhile

import numpy as np

from mlpviz.core.arrays import Flags
from mlpviz.data.tables.columns import Column, spelling_key

SUBTOTALS = {
    *("subtotal", "sub-total", "sub total", "sous-total", "zwischensumme", "subtotale", "subtotaal"),
    *("小計", "小计", "소계"),
}
TOTALS = {
    *("total", "totals", "grandtotal", "grandtotals", "sum", "summe", "gesamt", "insgesamt", "gesamtergebnis", "somme"),
    *("totalgénéral", "totalgeneral", "totalgeral", "totale", "totaal", "suma", "soma", "summa", "razem", "celkem"),
    *("összesen", "yhteensä", "toplam", "jumlah", "итого", "итог", "всего", "сумма", "разом", "всього", "σύνολο"),
    *("合計", "総計", "計", "合计", "总计", "總計", "총계", "합계", "계", "รวม", "المجموع"),
}
MEANS = {
    *("mean", "average", "avg", "mittelwert", "durchschnitt", "moyenne", "promedio", "среднее"),
    *("平均", "平均値", "平均值", "평균"),
}
# Alone these may name a person, a state or a trade, so they count only beside another summary.
STATISTICS = {"median", "min", "max", "minimum", "maximum", "sd", "std", "stdev", "count", "media", "média"}
FEWEST_ADDENDS = 4


def total_rows(columns: list[Column], filled: Flags) -> Flags:
    """`filled` is (rows, columns)."""
    totals = np.zeros(len(filled), dtype=bool)
    for column in columns[:2]:
        totals |= column.rows_spelt(SUBTOTALS | TOTALS if column.is_numeric else SUBTOTALS)
    footer = list(
        takewhile(lambda row: totals[row] or _summary_word(columns, filled, row), reversed(range(len(filled))))
    )
    if len(footer) > 1 or (footer and _summary_word(columns, filled, footer[0]) not in STATISTICS):
        totals[footer] = True
    rest = np.flatnonzero(~totals)
    if len(rest) > FEWEST_ADDENDS:
        totals[rest[[0, -1]]] = [_adds_up(columns, row, ~totals) for row in rest[[0, -1]]]
    return totals


def _summary_word(columns: list[Column], filled: Flags, row: int) -> str:
    """The row's first cell, if it announces a summary. One that other rows have too is a category: an average wine."""
    column = columns[filled[row].argmax()]
    word = spelling_key(column.spellings[column.codes[row]]).removesuffix(":")
    return word if word in TOTALS | MEANS | STATISTICS and (column.codes == column.codes[row]).sum() == 1 else ""


def _adds_up(columns: list[Column], row: int, among: Flags) -> bool:
    """In any language, and with no label at all, a total's numbers are the sums of their columns."""
    sums = numbers = 0
    for column in columns:
        if not column.is_numeric or np.isnan(value := (values := column.numbers)[row]):
            continue
        others = np.nan_to_num(values[among & (np.arange(len(among)) != row)])
        numbers += 1
        if np.count_nonzero(others) >= FEWEST_ADDENDS and abs(value) > np.abs(others).max():
            sums += abs(others.sum() - value) <= 1e-3 * abs(value)
    # One sum can be chance, unless the row also has a label of its own.
    odd = any(not column.is_numeric and (column.codes == column.codes[row]).sum() == 1 for column in columns)
    return sums >= max(1 if odd and len(among) > 10 else 2, numbers / 2)
