"""A card of One step by hand, its symbols, and the form in which it goes to the browser."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlpviz.analysis.one_step import Step, Weight
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Payload
from mlpviz.stage.boards.inside.arithmetic import DIGITS, MOST_TERMS, Show, Term, Working, largest, shown, solve
from mlpviz.stage.boards.inside.typeset import prose, typeset

LISTED_TERMS = 1000  # room for every pixel of MNIST

Line = tuple[str, ...]  # LaTeX: things that are equal. A name comes first; the last two are the working and its result


@dataclass(frozen=True)
class Terms:
    """Every term of a sum that a line cuts short."""

    headings: tuple[str, str, str]
    values: Floats
    term: Callable[[int, Show], Term]
    numbers: Sequence[int] | None = None  # of the terms, from 0, unless they simply count up

    def table(self) -> Payload:
        listed = largest(self.values, LISTED_TERMS)
        rows = [self._row(index) for index in listed]
        if rest := len(self.values) - len(listed):
            rows.append([[""], [f"{rest:,} smaller terms"], typeset(shown(np.delete(self.values, listed).sum()).latex)])
        return {"headings": self.headings, "rows": rows}

    def _row(self, index: int) -> list[object]:
        number = index if self.numbers is None else self.numbers[index]
        return [[f"{number + 1:,}"], *map(typeset, solve(lambda show: self.term(index, show), self.values[index]))]


def product_terms(headings: tuple[str, str], first: Floats, second: Floats, numbers: list[int] | None = None) -> Terms:
    return Terms(
        (*headings, "product"), first * second, lambda index, show: show(first[index]) * show(second[index]), numbers
    )


@dataclass(frozen=True)
class Card:
    title: str
    lines: list[Line]
    note: str  # words, with formulas between dollar signs, and none of a person's own text
    terms: Terms | None = None

    def payload(self, all_terms: bool) -> Payload:
        card: Payload = {
            "title": self.title,
            "lines": [[typeset(part) for part in parts] for parts in self.lines],
            "note": prose(self.note),
        }
        if self.terms and len(self.terms.values) > MOST_TERMS:
            card["terms"] = self.terms.table() if all_terms else {}
        return card


def line(name: str, rule: str, working: Working, truth: float, digits: int = DIGITS) -> Line:
    return (name, *([rule] if rule not in ("", name) else []), *solve(working, truth, digits))


def symbol(letter: str, layer: int, unit: int | str) -> str:
    """On screen, layers and units count from 1."""
    index = unit if isinstance(unit, str) else unit + 1
    return f"x_{{{index}}}" if layer < 0 else f"{letter}^{{[{layer + 1}]}}_{{{index}}}"


def is_bias(step: Step, weight: Weight) -> bool:
    return weight.source == step.network.sizes[weight.layer]


def weight_symbol(step: Step, weight: Weight) -> str:
    if is_bias(step, weight):
        return symbol("b", weight.layer, weight.unit)
    return symbol("W", weight.layer, f"{weight.source + 1},{weight.unit + 1}")
