"""The cards of one sample's way forward and back, with its own numbers in them."""

import re

import numpy as np

from mlpviz.analysis.one_step import NUDGE, Step, Weight
from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.stage.boards.inside import block_cards
from mlpviz.stage.boards.inside.arithmetic import DIGITS, Show, Term, applied, products, shown, total
from mlpviz.stage.boards.inside.cards import Card, Terms, is_bias, line, product_terms, symbol, weight_symbol

FINE = 6  # digits of a gradient, so that its check means something
UNWIELDY = 30  # a power of e past which softmax is shown with the largest z taken off
NOISE = 1e-15  # of float64 arithmetic, for each 1 in the numbers that it adds


def forward_cards(step: Step, weight: Weight) -> list[Card]:
    layer, unit = weight.layer, weight.unit
    inputs, weights = step.a[layer], step.network.weights[layer][0, :, unit]
    bias = step.network.biases[layer][0, unit]
    z, a, value = symbol("z", layer, unit), symbol("a", layer, unit), step.z[layer][unit]
    block = step.block(layer)
    if block and block.norm:
        z, value = symbol("u", layer, unit), block.sum[0, step.place, unit]
    rule = f"Σ_i~{symbol('a', layer - 1, 'i')}~{symbol('W', layer, f'i,{unit + 1}')} +~{symbol('b', layer, unit)}"
    summed = Card(
        "Weigh and add",
        [line(z, rule, lambda show: products(inputs, weights, show) + show(bias).labelled("bias"), value)],
        "Each input times its weight, plus the bias.",
        product_terms(("input", "input · weight"), inputs, weights),
    )
    if layer < len(step.z) - 1:
        normalised, skipped = block_cards.normalise(step, layer, unit), block_cards.skip(step, layer, unit)
        dropped = block_cards.drop(step, layer, unit)
        return [summed, *normalised, _activation_card(step, layer, unit), *dropped, *skipped]
    if step.network.loss is CROSS_ENTROPY:
        return [summed, _softmax_card(step, unit)]
    note = "With squared error, the output layer applies no curve."
    return [summed, Card("Read off the output", [(a, z, rf"\mathbf{{{shown(value).latex}}}")], note)]


def _activation_card(step: Step, layer: int, unit: int) -> Card:
    f, truth = step.network.activations[0], step.responses[layer][unit]

    def working(show: Show) -> Term:
        z = show(step.z[layer][unit])
        return applied(f.formula, "z", z, f.curve(np.array([float(z.value)]))[0][0])

    plan, digits = step.network.architecture, _sure_digits(f, step.z[layer][unit], truth)
    if step.masks(layer) is not None:
        name, note = "f(z)", "Dropout decides whether this goes on."
    elif plan.skips(layer):
        name, note = "f(z)", "The skip adds this to the layer's input."
    else:
        name, note = symbol("a", layer, unit), "This activation is what the next layer receives."
    return Card(f"Apply {f.label}", [line(name, f.formula, working, truth, digits)], note)


def _sure_digits(f: Activation, z: float, truth: float) -> int:
    """The core gets the tail of a sigmoid or a gate by taking almost a half from a half: few digits are right."""
    noise = NOISE * (abs(f.curve(np.zeros(1))[0][0]) if f.in_place else 10 * abs(z) * max(z * z, 1) * f.rectifier)
    return int(np.clip(np.log10(abs(truth) / noise), 1, DIGITS)) if noise and truth else DIGITS


def _powers(z: Floats, show: Show) -> Term:
    return total(np.exp(z), lambda index: show(z[index]).exp(), show)


def _softmax_card(step: Step, unit: int) -> Card:
    shifted = np.abs(step.z[-1]).max() > UNWIELDY
    z = step.z[-1] - step.z[-1].max() if shifted else step.z[-1]
    name, rule = symbol("a", len(step.z) - 1, unit), f"e^{{z_{{{unit + 1}}}}} /~Σ_k~e^{{z_k}}"
    return Card(
        "Apply softmax",
        [line(name, rule, lambda show: show(z[unit]).exp() / _powers(z, show), step.a[-1][unit])],
        "Softmax turns the sums into probabilities that add up to 1."
        + (" The largest $z$ is first taken from each, which changes nothing." if shifted else ""),
        Terms(("output", "power", "value"), np.exp(z), lambda index, show: show(z[index]).exp()),
    )


def loss_card(step: Step) -> Card:
    return _cross_entropy_card(step) if step.network.loss is CROSS_ENTROPY else _squared_error_card(step)


def _squared_error_card(step: Step) -> Card:
    squares = step.delta[-1] ** 2

    def square(index: int, show: Show) -> Term:
        return (show(step.a[-1][index]) - show(step.targets[index])) ** 2

    rule = f"½~Σ_k~({symbol('a', len(step.z) - 1, 'k')} -~t_k)^2"
    return Card(
        "Squared error",
        [line("L", rule, lambda show: show(0.5) * total(squares, lambda k: square(k, show), show), step.loss)],
        "Half the squared distance from the outputs to the targets $t$.",
        Terms(("output", "(output − target)²", "value"), squares, square),
    )


def _cross_entropy_card(step: Step) -> Card:
    last, right = len(step.z) - 1, int(step.targets.argmax())
    chance, z = step.a[-1][right], step.z[-1] - step.z[-1].max()
    rule = rf"-Σ_k~t_k~\ln~{symbol('a', last, 'k')} =~-\ln~{symbol('a', last, right)}"
    note = "The target $t$ is 1 for the right class and 0 for the others, so only the right class's probability counts."
    if chance > 1e-99:
        return Card("Cross-entropy", [line("L", rule, lambda show: -show(chance).ln(), step.loss)], note)
    note += " That is too small for a calculator, so its logarithm comes from the sums $z$, less the largest."
    return Card(
        "Cross-entropy", [line("L", rule, lambda show: _powers(z, show).ln() - show(z[right]), step.loss)], note
    )


def error_card(step: Step, weight: Weight) -> Card:
    layer, unit, f = weight.layer, weight.unit, step.network.activations[0]
    name, a, truth = symbol("δ", layer, unit), step.a[layer + 1][unit], step.delta[layer][unit]
    if layer == len(step.z) - 1:
        rule = f"{symbol('a', layer, unit)} -~t_{{{unit + 1}}}"
        worked = line(name, rule, lambda show: show(a) - show(step.targets[unit]), truth)
        return Card("The output's error", [worked], "The error $δ$ is how fast the loss grows with the unit's sum $z$.")
    errors, weights = step.delta[layer + 1], step.network.weights[layer + 1][0, unit]
    z, response, slope = step.z[layer][unit], step.responses[layer][unit], step.slope(layer, unit)
    block, back = step.block(layer), float(errors @ weights)
    bypassed = float(block.bypassed[0, step.place, unit]) if block and block.bypassed is not None else None

    def arriving(show: Show) -> Term:
        summed = products(errors, weights, show)
        return summed if bypassed is None else summed + show(bypassed).labelled("through the skip")

    def steepness(show: Show) -> Term:
        if re.search(r"(?<![a-zA-Z])z(?![a-zA-Z])", f.slope_formula):
            a, exact = (each[0] for each in f.curve(np.array([float(show(z).value)])))
            return applied(applied(f.slope_formula, "z", show(z), exact).latex, "a", show(a), exact)
        slopes = f.slopes(np.array([z]), np.array([float(show(response).value)]))
        return applied(f.slope_formula, "a", show(response), slopes[0])

    rule = f"Σ_k~{symbol('δ', layer + 1, 'k')}~{symbol('W', layer + 1, f'{unit + 1},k')}"
    note = "The next layer's errors come back along the weights, times the curve's slope."
    if bypassed is not None:
        rule, back = f"{rule} +~{symbol('s', layer + 1, unit)}", back + bypassed
        note += " That layer's skip also hands back its own $s$, unchanged."
    lines = [
        line("s", rule, arriving, back),
        line("f'(z)", f.slope_formula, steepness, slope, DIGITS if f.in_place else _sure_digits(f, z, slope)),
    ]
    if block and (block.norm or block.skip or block.dropout):
        more, words = block_cards.error_lines(step, block, unit, back, slope)
        lines, note = lines + more, note + words
    else:
        lines.append(line(name, "s~·~f'(z)", lambda show: show(back) * show(slope), truth))
    return Card("Pass the error back", lines, note, product_terms(("unit", "error · weight"), errors, weights))


def gradient_card(step: Step, weight: Weight) -> Card:
    given, error = step.inputs(weight.layer)[weight.source], step.delta[weight.layer][weight.unit]
    source = "1" if is_bias(step, weight) else symbol("a", weight.layer - 1, weight.source)
    worked = line(
        f"∂L/∂{weight_symbol(step, weight)}",
        f"{source}~·~{symbol('δ', weight.layer, weight.unit)}",
        lambda show: show(given).labelled("input") * show(error).labelled("error"),
        step.gradient(weight),
        FINE,
    )
    note = "A bias is a weight whose input is always 1." if source == "1" else "The same rule holds in every layer."
    return Card("Gradient = input × error", [worked], note)


def check_card(step: Step, weight: Weight) -> Card:
    raised, lowered = step.nudged_losses(weight)
    estimate, gradient = step.finite_difference(weight), step.checked_gradient(weight)

    def working(show: Show) -> Term:
        ends = show(raised).labelled("loss at w + h"), show(lowered).labelled("loss at w − h")
        return (ends[0] - ends[1]) / show(2 * NUDGE).labelled("2h")

    note = "Nudge the weight each way and run forward again. "
    if step.coupled:
        mean = shown(gradient, FINE).latex
        note += f"Normalisation ties the samples together, so this is the batch's loss. Its mean gradient is ${mean}$. "
    if np.isclose(estimate, gradient, rtol=1e-4, atol=1e-9 * max(1, raised)):
        note += "✓ This agrees with back-propagation."
    else:
        note += "The two differ here, because within the nudge the loss has a corner or bends sharply."
    return Card("Check it without calculus", [line(r"\text{slope}", "", working, estimate, FINE)], note)
