"""The extra terms that normalisation and skips add to one sample's way forward and back."""

import numpy as np

from mlpviz.analysis.one_step import Step
from mlpviz.core.arrays import Floats
from mlpviz.core.hidden import Block
from mlpviz.core.normalisation import EPSILON
from mlpviz.stage.boards.inside.arithmetic import Show, Term, products, shown, total
from mlpviz.stage.boards.inside.cards import Card, Line, line, symbol


def _count(values: Floats) -> Term:
    return shown(len(values), len(str(len(values))))


def _mean(values: Floats, show: Show) -> Term:
    return total(values, lambda index: show(values[index]), show) / _count(values)


def _root_of_depth(step: Step) -> Term:
    return shown(len(step.z) - 1).sqrt()


def normalise(step: Step, layer: int, unit: int) -> list[Card]:
    block = step.block(layer)
    if not block or not (norm := block.norm):
        return []
    sums, place = block.sum[0, 0], unit if norm.over_batch else 0
    mean, variance, spread = (each[0, 0, place] for each in (norm.mean, norm.variance, norm.spread))
    gain, shift, standard = (each[0, 0, unit] for each in (norm.gain, norm.shift, norm.standard))

    def deviation(show: Show) -> Term:
        return (show(variance).labelled("running variance" if norm.over_batch else "variance") + show(EPSILON)).sqrt()

    def scatter(show: Show) -> Term:
        return total((sums - mean) ** 2, lambda index: (show(sums[index]) - show(mean)) ** 2, show) / _count(sums)

    def standardised(show: Show) -> Term:
        return (show(sums[unit]) - show(mean).labelled("running mean" if norm.over_batch else "mean")) / show(spread)

    def stretched(show: Show) -> Term:
        return show(gain).labelled("gain") * show(standard) + show(shift).labelled("shift")

    lines = [
        line("σ", r"\sqrt{v +~ε}", deviation, spread),
        line("û", f"({symbol('u', layer, unit)} -~μ) /~σ", standardised, standard),
        line(symbol("z", layer, unit), "γ~û +~β", stretched, step.z[layer][unit]),
    ]
    if norm.over_batch:
        note = "A sample on its own uses this unit's running mean and variance. An update uses its batch's own."
    else:
        note = "The mean and the variance are over this layer's units, for this sample."
        lines[:0] = [line("μ", "", lambda show: _mean(sums, show), mean), line("v", "", scatter, variance)]
    return [Card("Normalise", lines, f"{note} The gain $γ$ and the shift $β$ are learned.")]


def skip(step: Step, layer: int, unit: int) -> list[Card]:
    if not step.network.architecture.skips(layer):
        return []
    earlier, response = step.a[layer][unit], step.flow.responses[layer][0, unit]
    worked = line(
        symbol("a", layer, unit),
        rf"{symbol('a', layer - 1, unit)} +~f(z) /~\sqrt{{\text{{depth}}}}",
        lambda show: show(earlier).labelled("skip") + show(response) / _root_of_depth(step),
        step.a[layer + 1][unit],
    )
    return [Card("Add the skip", [worked], "The layer only has to learn a change to what it is given.")]


def error_lines(step: Step, block: Block, unit: int, back: float, slope: float) -> tuple[list[Line], str]:
    """From the error that arrives and the curve's slope to the unit's delta, and words for the note."""
    name, truth, norm = symbol("δ", block.depth, unit), step.delta[block.depth][unit], block.norm
    rule = "s~·~f'(z)" + (r" /~\sqrt{\text{depth}}" if block.skip else "")
    note = " Here $a$ stands for $f(z)$." if block.skip and step.network.activations[0].in_place else ""

    def sloped(show: Show) -> Term:
        term = show(back) * show(slope)
        return term / _root_of_depth(step) if block.skip else term

    if not norm:
        return [line(name, rule, sloped, truth)], note
    slopes = step.network.activations[0].curve(step.z[block.depth])[1]
    gains, standard = norm.gain[0, 0], norm.standard[0, 0]
    e = np.asarray(block.error[0, 0] * slopes * gains * (block.skip.scale if block.skip else 1))
    spread = norm.spread[0, 0, unit if norm.over_batch else 0]
    lines = [line("e", f"{rule}~·~γ", lambda show: sloped(show) * show(gains[unit]), e[unit])]
    note += " With normalisation, $δ$ is the error of the sum $u$."
    if norm.over_batch:
        return [*lines, line(name, "e /~σ", lambda show: show(e[unit]) / show(spread), truth)], note
    common, aligned = e.mean(), (e * standard).mean()

    def through(show: Show) -> Term:
        return (show(e[unit]) - show(common) - show(standard[unit]) * show(aligned)) / show(spread)

    lines += [
        line("p", r"\text{mean of }e", lambda show: _mean(e, show), common),
        line("q", r"\text{mean of }e~û", lambda show: products(e, standard, show) / _count(e), aligned),
        line(name, "(e -~p -~û~q) /~σ", through, truth),
    ]
    return lines, f"{note} That sum also moves the layer's mean and variance, which $p$ and $q$ account for."
