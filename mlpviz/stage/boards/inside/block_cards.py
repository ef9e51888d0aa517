"""The extra terms that normalisation, dropout and skips add to one sample's way forward and back."""

from mlpviz.analysis.one_step import Step
from mlpviz.core.arrays import Floats
from mlpviz.core.hidden import Block
from mlpviz.core.normalisation import EPSILON, Norm
from mlpviz.stage.boards.inside.arithmetic import Show, Term, products, shown, total
from mlpviz.stage.boards.inside.cards import Card, Line, line, symbol


def _count(values: Floats) -> Term:
    return shown(len(values), len(str(len(values))))


def _mean(values: Floats, show: Show) -> Term:
    return total(values, lambda index: show(values[index]), show) / _count(values)


def _root_of_depth(step: Step) -> Term:
    return shown(len(step.z) - 1).sqrt()


def _fellows(step: Step, block: Block, unit: int, values: Floats) -> Floats:
    """Of (rows, units), those that are normalised together with one unit's for this sample."""
    return values[:, unit] if block.norm and block.norm.over_batch else values[step.place]


def _statistic(step: Step, norm: Norm, unit: int, values: Floats) -> float:
    return float(values[0, 0, unit] if norm.over_batch else values[0, step.place, 0])


def normalise(step: Step, layer: int, unit: int) -> list[Card]:
    block = step.block(layer)
    if not block or not (norm := block.norm):
        return []
    sums, own = _fellows(step, block, unit, block.sum[0]), block.sum[0, step.place, unit]
    mean, variance, spread = (_statistic(step, norm, unit, each) for each in (norm.mean, norm.variance, norm.spread))
    gain, shift, standard = norm.gain[0, 0, unit], norm.shift[0, 0, unit], norm.standard[0, step.place, unit]
    running = "" if norm.measured else "running "

    def deviation(show: Show) -> Term:
        return (show(variance).labelled(f"{running}variance") + show(EPSILON)).sqrt()

    def scatter(show: Show) -> Term:
        return total((sums - mean) ** 2, lambda index: (show(sums[index]) - show(mean)) ** 2, show) / _count(sums)

    def standardised(show: Show) -> Term:
        return (show(own) - show(mean).labelled(f"{running}mean")) / show(spread)

    def stretched(show: Show) -> Term:
        return show(gain).labelled("gain") * show(standard) + show(shift).labelled("shift")

    lines = [
        line("σ", r"\sqrt{v +~ε}", deviation, spread),
        line("û", f"({symbol('u', layer, unit)} -~μ) /~σ", standardised, standard),
        line(symbol("z", layer, unit), "γ~û +~β", stretched, step.z[layer][unit]),
    ]
    if norm.measured:
        over = "the batch's samples, for this unit" if norm.over_batch else "this layer's units, for this sample"
        note = f"The mean and the variance are over {over}."
        lines[:0] = [line("μ", "", lambda show: _mean(sums, show), mean), line("v", "", scatter, variance)]
    else:
        note = "A sample on its own has no spread, so it uses this unit's running mean and variance, as a test does."
    return [Card("Normalise", lines, f"{note} The gain $γ$ and the shift $β$ are learned.")]


def _mask(mask: float, step: Step, show: Show) -> Term:
    if not mask:
        return show(0).labelled("dropped")
    return (show(1) / (show(1) - show(step.network.architecture.dropout))).labelled("kept")


def drop(step: Step, layer: int, unit: int) -> list[Card]:
    if (masks := step.masks(layer)) is None:
        return []
    plan, response, mask = step.network.architecture, step.responses[layer][unit], masks[step.place, unit]
    name = "d" if plan.skips(layer) else symbol("a", layer, unit)
    worked = line(name, "f(z)~·~m", lambda show: show(response) * _mask(mask, step, show), response * mask)
    note = f"In each update a unit is dropped with chance {plan.dropout:g}, and else scaled up to keep its mean."
    return [Card("Drop out", [worked], note)]


def skip(step: Step, layer: int, unit: int) -> list[Card]:
    if not step.network.architecture.skips(layer):
        return []
    earlier, branch, name = step.a[layer][unit], step.responses[layer][unit], "f(z)"
    if (masks := step.masks(layer)) is not None:
        branch, name = branch * masks[step.place, unit], "d"
    worked = line(
        symbol("a", layer, unit),
        rf"{symbol('a', layer - 1, unit)} +~{name} /~\sqrt{{\text{{depth}}}}",
        lambda show: show(earlier).labelled("skip") + show(branch) / _root_of_depth(step),
        step.a[layer + 1][unit],
    )
    return [Card("Add the skip", [worked], "The layer only has to learn a change to what it is given.")]


def error_lines(step: Step, block: Block, unit: int, back: float, slope: float) -> tuple[list[Line], str]:
    """From the error that arrives and the curve's slope to the unit's delta, and words for the note."""
    name, truth, norm = symbol("δ", block.depth, unit), step.delta[block.depth][unit], block.norm
    f, masks = step.network.activations[0], step.masks(block.depth)
    rule = "s~·~f'(z)" + "~·~m" * (masks is not None) + r" /~\sqrt{\text{depth}}" * bool(block.skip)
    note = " Here $a$ stands for $f(z)$." if (block.skip or masks is not None) and f.in_place else ""

    def sloped(show: Show) -> Term:
        term = show(back) * show(slope)
        term = term if masks is None else term * _mask(masks[step.place, unit], step, show)
        return term / _root_of_depth(step) if block.skip else term

    if not norm:
        return [line(name, rule, sloped, truth)], note
    gains, spread = norm.gain[0, 0], _statistic(step, norm, unit, norm.spread)
    errors = block.error[0] * f.curve(block.z[0])[1] * gains * (block.skip.scale if block.skip else 1)
    errors = errors if masks is None else errors * masks
    e, standard = errors[step.place, unit], norm.standard[0, step.place, unit]
    lines = [line("e", f"{rule}~·~γ", lambda show: sloped(show) * show(gains[unit]), e)]
    note += " With normalisation, $δ$ is the error of the sum $u$."
    if not norm.measured:
        return [*lines, line(name, "e /~σ", lambda show: show(e) / show(spread), truth)], note
    all_e, standards = (_fellows(step, block, unit, values) for values in (errors, norm.standard[0]))
    common, aligned = all_e.mean(), (all_e * standards).mean()

    def through(show: Show) -> Term:
        return (show(e) - show(common) - show(standard) * show(aligned)) / show(spread)

    lines += [
        line("p", r"\text{mean of }e", lambda show: _mean(all_e, show), common),
        line("q", r"\text{mean of }e~û", lambda show: products(all_e, standards, show) / _count(all_e), aligned),
        line(name, "(e -~p -~û~q) /~σ", through, truth),
    ]
    whose = "batch" if norm.over_batch else "layer"
    return lines, f"{note} That sum also moves the {whose}'s mean and variance, which $p$ and $q$ account for."
