"""Arithmetic that checks on a calculator: each line shows as many digits as its result needs, and no more.

An expression is built once from Terms, which carry both what is printed and what a calculator makes of that.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from functools import partial, reduce
from operator import add

import numpy as np

from mlpviz.core.arrays import Floats

DIGITS, CALCULATOR_DIGITS = 4, 12
MOST_TERMS = 4  # a longer sum shows its largest terms and adds up the rest
SUM, PRODUCT, ATOM = range(3)  # how tightly an expression holds together


@dataclass(frozen=True)
class Term:
    latex: str
    value: Decimal
    binding: int = ATOM

    def within(self, binding: int) -> str:
        """In brackets, if it would come apart beside an operator that binds like this, or starts with a minus."""
        return f"({self.latex})" if self.binding < binding or self.latex.startswith("-") else self.latex

    # A line breaks neither within braces nor at a tilde, so a long one breaks before an operator.
    def __add__(self, other: "Term") -> "Term":
        return Term(f"{self.latex} {{+ {other.within(SUM)}}}", self.value + other.value, SUM)

    def __sub__(self, other: "Term") -> "Term":
        return Term(f"{self.latex} {{- {other.within(PRODUCT)}}}", self.value - other.value, SUM)

    def __mul__(self, other: "Term") -> "Term":
        return Term(f"{self.within(PRODUCT)}~·~{other.within(ATOM)}", self.value * other.value, PRODUCT)

    def __truediv__(self, other: "Term") -> "Term":
        return Term(f"{self.within(PRODUCT)} /~{other.within(ATOM)}", self.value / other.value, PRODUCT)

    def __pow__(self, power: int) -> "Term":
        return Term(f"{self.within(ATOM)}^{{{power}}}", self.value**power)

    def __neg__(self) -> "Term":
        return Term(f"-{self.within(ATOM)}", -self.value, PRODUCT)

    def exp(self) -> "Term":
        return Term(f"e^{{{self.latex}}}", self.value.exp())

    def ln(self) -> "Term":
        return Term(rf"\ln({self.latex})", self.value.ln())

    def sqrt(self) -> "Term":
        return Term(rf"\sqrt{{{self.latex}}}", self.value.sqrt())

    def labelled(self, label: str) -> "Term":
        shown = self.within(SUM)
        return Term(
            rf"\underbrace{{{shown}}}_{{\text{{{label}}}}}", self.value, self.binding if shown == self.latex else ATOM
        )


Show = Callable[[float], Term]  # rounds a number to the digits that its line has room for
Working = Callable[[Show], Term]


def _rounded(value: float | Decimal, digits: int) -> Decimal:
    return Context(digits, ROUND_HALF_UP, traps=[]).plus(value if isinstance(value, Decimal) else Decimal(float(value)))


def _latex(value: Decimal, digits: int = 0) -> str:
    """With `digits`, zeros at the end are kept, since they say how exact a result is."""
    if not value.is_finite():
        return r"\text{overflow}"
    if not value:
        return "0"
    places, power = digits or CALCULATOR_DIGITS // 2, value.adjusted()  # before the point, in plain notation
    digits = digits or len(value.normalize().as_tuple().digits)
    if -4 <= power < places:
        return f"{value:.{max(digits - 1 - power, 0)}f}"
    return f"{value.scaleb(-power):.{digits - 1}f}×10^{{{power}}}"


def shown(value: float, digits: int = DIGITS) -> Term:
    rounded = _rounded(value, digits)
    latex = _latex(rounded)
    return Term(latex, rounded, PRODUCT if "×" in latex else ATOM)


def solve(working: Working, truth: float, digits: int = DIGITS) -> tuple[str, str]:
    """The working, and its result: the true one, rounded, and also what a calculator gives for the printed working.

    Where a calculator's digits are too few for that, as in 1 - a for an a of 1 - 1e-14, the result has fewer digits.
    If even one is too many, it is the calculator's, with the true one beside it.
    """
    with localcontext(Context(60, traps=[])), np.errstate(all="ignore"):
        tried: list[Term] = []
        for kept in range(digits, 0, -1):
            wanted = _rounded(truth, kept)
            for index, room in enumerate(range(digits, CALCULATOR_DIGITS + 1)):
                if index == len(tried):
                    tried.append(working(partial(shown, digits=room)))
                if _rounded(tried[index].value, kept) == wanted:
                    return tried[index].latex, rf"\mathbf{{{_latex(wanted, kept)}}}"
        result = _latex(_rounded(tried[0].value, 2), 2)
        return tried[0].latex, rf"\mathbf{{{result}}} \text{{(the network has }}{shown(truth, 2).latex}\text{{)}}"


def total(values: Floats, term: Callable[[int], Term], show: Show) -> Term:
    """The sum of `values`, of which `term(index)` spells one out."""
    kept = largest(values, MOST_TERMS if len(values) <= MOST_TERMS else MOST_TERMS - 1)
    terms = [term(index) for index in kept]
    if len(kept) < len(values):
        terms.append(show(np.delete(values, kept).sum()).labelled(f"{len(values) - len(kept):,} smaller terms"))
    return reduce(add, terms)


def products(first: Floats, second: Floats, show: Show) -> Term:
    return total(first * second, lambda index: show(first[index]) * show(second[index]), show)


def largest(values: Floats, count: int) -> Sequence[int]:
    """Their places, in order."""
    return sorted(np.argsort(-np.abs(values), kind="stable")[:count].tolist())


def applied(formula: str, letter: str, given: Term, value: float) -> Term:
    """A formula with a number in place of a letter."""

    def number(found: re.Match[str]) -> str:
        before, after = formula[: found.start()].rstrip()[-1:], formula[found.end() :][:1]
        if before + after in ("", "()", ",)", "||"):
            return given.latex
        return f"({given.latex})" if before.isdigit() else given.within(ATOM)

    return Term(re.sub(rf"(?<![a-zA-Z\\]){letter}(?![a-zA-Z])", number, formula), Decimal(value), SUM)
