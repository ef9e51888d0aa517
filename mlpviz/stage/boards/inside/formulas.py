"""The formulas of one step as LaTeX, with the step's own numbers in them. On screen, layers and units count from 1."""

from dataclasses import dataclass, field
from math import isfinite

import numpy as np

from mlpviz.analysis.one_step import NUDGE, Step, Update, Weight
from mlpviz.core.arrays import Floats
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.core.optimizers import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON
from mlpviz.core.trainer import Trainer

MOST_TERMS = 6  # a longer sum shows its largest terms and adds up the rest; its table has them all
_VELOCITY = r"The velocity $v$ keeps a share $\mu$ of the steps before."
MEMORIES = {"momentum": _VELOCITY, "nesterov": _VELOCITY, "adam": "$m$ and $v$ are running means of $g$ and $g^2$."}


@dataclass(frozen=True)
class Card:
    title: str
    latex: str
    note: str  # Markdown, with none of a person's own text
    terms: dict[str, Floats] = field(default_factory=dict)  # the columns of a sum that was cut short


def number(value: float, digits: int = 4) -> str:
    if not isfinite(value):
        return r"\text{overflow}"
    mantissa, _, exponent = f"{value + 0:.{digits}g}".partition("e")
    return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if exponent else mantissa


def factor(value: float, digits: int = 4) -> str:
    text = number(value, digits)
    return f"({text})" if text.startswith("-") or "times" in text else text


def forward_cards(step: Step, weight: Weight) -> list[Card]:
    layer, unit, f = weight.layer, weight.unit, step.network.activations[0]
    inputs, weights = step.inputs(layer), step.network.layers[layer][0, :, unit]
    z, a = _symbol("z", layer, unit), _symbol("a", layer, unit)
    rule = rf"\textstyle\sum_i {_symbol('a', layer - 1, 'i')}\, W^{{[{layer + 1}]}}_{{i,{unit + 1}}}"
    bias = rf"\underbrace{{{factor(weights[-1])}}}_{{\text{{bias}}}}"
    total = _sum(inputs[:-1], weights[:-1], bias)
    summed = Card(
        "Weigh and add",
        _lines(f"{z} &= {rule} + {_symbol('b', layer, unit)}", f"&= {total}", f"&= {_result(step.z[layer][unit])}"),
        "Each input times its weight, plus the bias.",
        _terms("input", inputs, weights),
    )
    value, result = step.z[layer][unit], _result(step.a[layer + 1][unit])
    if layer < len(step.z) - 1:
        lines = _lines(f"f(z) &= {f.formula}", f"{a} &= f({number(value)})", f"&= {result}")
        return [summed, Card(f"Apply {f.label}", lines, "This activation is what the next layer receives.")]
    if step.network.loss is not CROSS_ENTROPY:
        lines = _lines(f"{a} &= {z} = {result}")
        return [summed, Card("Read off the output", lines, "With squared error, the output layer applies no curve.")]
    # Shifting every z by the largest changes nothing, and is only worth showing when the powers would be unwieldy.
    shift = float(step.z[-1].max()) if np.abs(step.z[-1]).max() > 30 else 0
    shifted = step.z[-1] - shift
    powers = [rf"e^{{{number(each)}}}" for each in shifted]
    below = " + ".join(powers) if len(powers) <= 4 else rf"{powers[0]} + \dots + {powers[-1]}"
    lines = _lines(
        rf"{a} &= e^{{z_{{{unit + 1}}}}} \big/ \textstyle\sum_k e^{{z_k}}",
        rf"&= \frac{{{powers[unit]}}}{{{below}}}",
        rf"&= \frac{{{number(np.exp(shifted[unit]))}}}{{{number(np.exp(shifted).sum())}}} = {result}",
    )
    note = "Softmax turns the sums into probabilities that add up to 1."
    return [summed, Card("Apply softmax", lines, note + " The largest z is first taken from each." * bool(shift))]


def loss_cards(step: Step) -> list[Card]:
    last, misses = len(step.z) - 1, step.delta[-1]
    a = _symbol("a", last, "k")
    if step.network.loss is not CROSS_ENTROPY:
        squares = [
            f"({number(output)} - {factor(target)})^2" for output, target in zip(step.a[-1], step.targets, strict=True)
        ]
        total = _wrap(_shorten(squares, misses**2))
        lines = _lines(
            rf"L &= \tfrac12 \textstyle\sum_k ({a} - t_k)^2",
            rf"&= \tfrac12 \big[{total}\big]",
            f"&= {_result(step.loss)}",
        )
        terms = {"output": step.a[-1], "target": step.targets, "squared miss": misses**2}
        note = "Half the squared distance from the outputs to the targets t."
        return [Card("Squared error", lines, note, terms if len(misses) > MOST_TERMS else {})]
    right = int(step.targets.argmax())
    lines = _lines(
        rf"L &= -\textstyle\sum_k t_k \ln {a} = -\ln {_symbol('a', last, right)}",
        rf"&= -\ln {number(step.a[-1][right])}" if step.a[-1][right] else rf"&= -\ln e^{{{number(-step.loss)}}}",
        f"&= {_result(step.loss)}",
    )
    note = "The target t is 1 for the right class and 0 for the others, so only the right class's probability counts."
    return [Card("Cross-entropy", lines, note)]


def error_card(step: Step, weight: Weight) -> Card:
    layer, unit = weight.layer, weight.unit
    delta, result = _symbol(r"\delta", layer, unit), _result(step.delta[layer][unit])
    if layer == len(step.z) - 1:
        lines = _lines(
            f"{delta} &= {_symbol('a', layer, unit)} - t_{{{unit + 1}}}",
            f"&= {number(step.a[-1][unit])} - {factor(step.targets[unit])}",
            f"&= {result}",
        )
        return Card("The output's error", lines, "The error δ is how fast the loss grows with the unit's sum z.")
    errors, weights = step.delta[layer + 1], step.network.weights[layer + 1][0, unit]
    slope, later = step.slope(layer, unit), _symbol(r"\delta", layer + 1, "k")
    lines = _lines(
        rf"{delta} &= \big[\textstyle\sum_k {later}\, W^{{[{layer + 2}]}}_{{{unit + 1},k}}\big]\, f'(z)",
        rf"&= \big[{_sum(errors, weights)}\big]\, f'(z)",
        rf"&= {number(errors @ weights)} \cdot {factor(slope)} = {result}",
        rf"f'(z) &= {step.network.activations[0].slope_formula} = {number(slope)}",
    )
    note = (
        "The next layer's errors come back along the same weights, and are scaled by the curve's slope "
        f"at this unit's activation, $a = {number(step.a[layer + 1][unit])}$."
    )
    return Card("Pass the error back", lines, note, _terms("error", errors, weights))


def gradient_card(step: Step, weight: Weight) -> Card:
    name, given = _weight_symbol(step, weight), step.inputs(weight.layer)[weight.source]
    source = "1" if _is_bias(step, weight) else _symbol("a", weight.layer - 1, weight.source)
    delta = _symbol(r"\delta", weight.layer, weight.unit)
    lines = _lines(
        rf"\frac{{\partial L}}{{\partial {name}}} &= {source} \cdot {delta}",
        rf"&= \underbrace{{{number(given, 6)}}}_{{\text{{input}}}} \cdot "
        rf"\underbrace{{{factor(step.delta[weight.layer][weight.unit], 6)}}}_{{\text{{error}}}}",
        f"&= {_result(step.gradient(weight), 6)}",
    )
    note = "A bias is a weight whose input is always 1." if source == "1" else "The same rule holds in every layer."
    return Card("Gradient = input × error", lines, note)


def check_card(step: Step, weight: Weight) -> Card:
    raised, lowered = step.nudged_losses(weight)
    estimate, gradient = step.finite_difference(weight), step.gradient(weight)
    lines = _lines(
        rf"L(w + h) &= {number(raised, 13)}",
        rf"L(w - h) &= {number(lowered, 13)}",
        rf"\frac{{\text{{difference}}}}{{2h}} &= {_result(estimate, 6)}",
    )
    note = f"Nudge the weight by $h = {number(NUDGE)}$ each way and run forward again. "
    if np.isclose(estimate, gradient, rtol=1e-4, atol=1e-9 * max(1, step.loss)):
        note += f"✓ This agrees with back-propagation to within ${number(abs(estimate - gradient), 1)}$."
    else:
        note += "The two differ here, because within the nudge the loss has a corner or bends sharply."
    return Card("Check it without calculus", lines, note)


def update_card(step: Step, weight: Weight, trainer: Trainer) -> Card:
    """`trainer` is the lane's own, for its settings."""
    update, w, g = step.update(), weight.of(step.network.layers), step.gradient(weight)
    lines = []
    if (trainer.l1 or trainer.l2) and not _is_bias(step, weight):
        penalties = [rf"2 \cdot {factor(trainer.l2)} \cdot {factor(w)}"] * bool(trainer.l2)
        penalties += [rf"{factor(trainer.l1)} \cdot {factor(np.sign(w))}"] * bool(trainer.l1)
        lines.append(rf"g &= {number(g)} + \underbrace{{{' + '.join(penalties)}}}_{{\text{{penalty}}}}")
        g += 2 * trainer.l2 * w + trainer.l1 * float(np.sign(w))
        lines[0] += f" = {number(g)}"
    change = w - weight.of(update.after)
    working, rule = _optimizer_lines(trainer, update, weight, g)
    name = _weight_symbol(step, weight)
    lines += [*working, rf"{name} &\leftarrow {name} - {rule}"]
    lines += [f"&= {number(w, 6)} - {factor(change)}", f"&= {_result(weight.of(update.after), 6)}"]
    note = (
        f"$g$ is the gradient and $\\eta$ the learning rate. {MEMORIES.get(trainer.optimizer.name, '')} "
        "With every weight moved like this, the sample's loss goes "
        f"from ${number(step.loss)}$ to ${number(update.loss_after)}$. A batch uses the mean $g$ of its samples."
    )
    return Card(f"Step downhill ({trainer.optimizer.label})", _lines(*lines), note)


def _optimizer_lines(trainer: Trainer, update: Update, weight: Weight, g: float) -> tuple[list[str], str]:
    """The working, and what is subtracted. `core.optimizers` says how each one stores its memory."""
    before, after = ([weight.of(slot) for slot in slots] for slots in (update.memory_before, update.memory_after))
    pushed, mu = rf"{number(update.rate)} \cdot {factor(g)}", trainer.momentum
    match trainer.optimizer.name:
        case "momentum":
            return [
                rf"v &\leftarrow \mu v + \eta g = {mu:g} \cdot {factor(before[0])} + {pushed}",
                f"&= {number(after[0])}",
            ], "v"
        case "nesterov":
            velocity = before[0] + update.rate * g
            return [
                rf"v &\leftarrow \mu v + \eta g = {number(before[0])} + {pushed}",
                rf"\mu v + \eta g &= {mu:g} \cdot {factor(velocity)} + {pushed}",
            ], r"(\mu v + \eta g)"
        case "adam":
            one, two, t = 1 - ADAM_BETA1, 1 - ADAM_BETA2, update.number
            rate = update.rate * np.sqrt(1 - ADAM_BETA2**t) / (1 - ADAM_BETA1**t)
            return [
                rf"m &\leftarrow {ADAM_BETA1} \cdot {factor(one * before[0])} + {one:g} \cdot {factor(g)}"
                f" = {number(one * after[0])}",
                rf"v &\leftarrow {ADAM_BETA2} \cdot {factor(two * before[1])} + {two:g} \cdot ({number(g)})^2"
                f" = {number(two * after[1])}",
                rf"\eta_t &= {number(update.rate)} \sqrt{{1 - {ADAM_BETA2}^{{{t}}}}} / (1 - {ADAM_BETA1}^{{{t}}})"
                f" = {number(rate)}",
            ], rf"\eta_t\, m / (\sqrt v + 10^{{{np.log10(ADAM_EPSILON):.0f}}})"
        case "sgd":
            return [rf"\eta g &= {pushed} = {number(update.rate * g)}"], r"\eta g"
    return [], r"\text{step}"


def _is_bias(step: Step, weight: Weight) -> bool:
    return weight.source == step.network.sizes[weight.layer]


def _symbol(letter: str, layer: int, unit: int | str) -> str:
    index = unit if isinstance(unit, str) else unit + 1
    return f"x_{{{index}}}" if layer < 0 else f"{letter}^{{[{layer + 1}]}}_{{{index}}}"


def _weight_symbol(step: Step, weight: Weight) -> str:
    if _is_bias(step, weight):
        return _symbol("b", weight.layer, weight.unit)
    return _symbol("W", weight.layer, f"{weight.source + 1},{weight.unit + 1}")


def _result(value: float, digits: int = 4) -> str:
    return rf"\mathbf{{{number(value, digits)}}}"


def _lines(*lines: str) -> str:
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


def _sum(values: Floats, weights: Floats, *more: str) -> str:
    products = [rf"{factor(value)} \cdot {factor(weight)}" for value, weight in zip(values, weights, strict=True)]
    return _wrap([*_shorten(products, values * weights), *more])


def _shorten(terms: list[str], values: Floats) -> list[str]:
    if len(terms) <= MOST_TERMS:
        return terms
    kept = np.sort(np.argsort(-np.abs(values), kind="stable")[: MOST_TERMS - 2])
    rest = (
        rf"\underbrace{{{factor(np.delete(values, kept).sum())}}}_{{\text{{{len(terms) - len(kept)} smaller terms}}}}"
    )
    return [*(terms[index] for index in kept), rest]


def _wrap(terms: list[str]) -> str:
    return r" \\ &\quad + ".join(" + ".join(terms[first : first + 2]) for first in range(0, len(terms), 2))


def _terms(name: str, values: Floats, weights: Floats) -> dict[str, Floats]:
    return {name: values, "weight": weights, "product": values * weights} if len(values) > MOST_TERMS else {}
