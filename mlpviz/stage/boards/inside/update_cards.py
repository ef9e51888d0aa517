"""The cards of a lane's next update: one sample's share, the batch's mean, the penalty, the optimizer."""

from functools import reduce
from math import isclose, prod, sqrt
from operator import mul

import numpy as np

from mlpviz.analysis.one_step import Step, Update, Weight
from mlpviz.core.optimizers import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON, RMSPROP_BETA
from mlpviz.stage.boards.inside.arithmetic import Show, Term, shown
from mlpviz.stage.boards.inside.cards import Card, Line, is_bias, line, product_terms, weight_symbol

WEIGHT_DIGITS = 6  # float32 holds about seven
STEP = r"\text{step}"
_VELOCITY = "The velocity $v$ keeps a share $μ$ of the steps before. "
_MEANS = "$m$ and $v$ are running means of $g$ and $g^2$. "
MEMORIES = {
    "momentum": _VELOCITY,
    "nesterov": _VELOCITY,
    "adam": _MEANS,
    "adamw": _MEANS,
    "rmsprop": "$v$ is a running mean of $g^2$. ",
}


def batch_card(step: Step, update: Update, weight: Weight, sample: int) -> Card:
    """`sample` is the place in the batch of the row that `step` follows."""
    inputs, errors = update.shares(weight)
    shares, size = inputs * errors, len(inputs)
    own, rest = shares[sample], np.delete(shares, sample).sum()

    def product(show: Show) -> Term:
        return show(inputs[sample]).labelled("input") * show(errors[sample]).labelled("error")

    def mean(show: Show) -> Term:
        others = show(rest).labelled("the other one" if size == 2 else f"the other {size - 1:,}")
        return (show(own).labelled("this sample") + others) / shown(size, len(str(size)))

    if size == 1:
        title, lines = "The sample's gradient", [line("g", "", product, own)]
        note = "The batch is this one sample, so its gradient $g$ is the whole batch's."
    else:
        title = "From the sample to the batch"
        lines = [line(r"\text{share}", "", product, own), line("g", "", mean, weight.of(update.gradient))]
        note = f"The gradient $g$ is the mean of the shares of the batch's {size:,} samples."
    if not isclose(own, step.gradient(weight), rel_tol=1e-3):
        note += f" The race rounds to float32; with more digits the share is ${shown(step.gradient(weight)).latex}$."
    return Card(title, lines, note, product_terms(("row", "input · error"), inputs, errors, update.batch.tolist()))


def descent_card(step: Step, update: Update, weight: Weight) -> Card:
    trainer, w, g, lines = update.trainer, weight.of(update.before), weight.of(update.gradient), []
    if (trainer.l1 or trainer.l2) and not is_bias(step, weight):
        penalised = g + 2 * trainer.l2 * w + trainer.l1 * float(np.sign(w))
        lines.append(_penalty_line(trainer.l1, trainer.l2, w, g, penalised))
        g = penalised
    if trainer.clip and (norm := float(trainer.norms[0])) > trainer.clip:
        lines.append(_clip_line(g, trainer.clip, norm))
        g *= trainer.clip / norm
    decay = 0 if is_bias(step, weight) else trainer.weight_decay
    if decay and not trainer.optimizer.decoupled:
        lines.append(_decay_line(r"\text{new}~g", g, [decay, w], "weight decay · weight"))
        g += decay * w
    if update.rate != update.starting_rate:
        start, factor = update.starting_rate, update.rate / update.starting_rate
        lines.append(
            line(
                "η",
                "",
                lambda show: show(start).labelled("starting rate") * show(factor).labelled("factor by now"),
                update.rate,
            )
        )
    name, change = weight_symbol(step, weight), weight.of(update.change)
    shrinking = update.rate * decay * w if trainer.optimizer.decoupled else 0
    lines += _optimizer_lines(update, weight, g, change - shrinking)
    if shrinking:
        lines.append(
            _decay_line(
                rf"\text{{new}}~{STEP}", change - shrinking, [update.rate, decay, w], "η · weight decay · weight"
            )
        )
    after = weight.of(update.after)
    lines.append(line(rf"\text{{new}}~{name}", "", lambda show: show(w) - show(change), after, WEIGHT_DIGITS))
    before, after = update.loss_before, update.loss_after
    digits = next((count for count in range(4, 7) if shown(before, count) != shown(after, count)), 4)
    note = (
        f"$η$ is the learning rate. {MEMORIES.get(trainer.optimizer.name, '')}With every weight moved like this, "
        f"the batch's loss goes from ${shown(before, digits).latex}$ to ${shown(after, digits).latex}$."
    )
    return Card(f"Step downhill ({trainer.optimizer.label})", lines, note)


def _penalty_line(l1: float, l2: float, w: float, g: float, penalised: float) -> Line:
    def working(show: Show) -> Term:
        term = show(g)
        if l2:
            term += (show(2) * show(l2) * show(w)).labelled("2 · l2 · weight")
        if l1:
            term += (show(l1) * show(np.sign(w))).labelled("l1 · its sign")
        return term

    return line(r"\text{new}~g", "", working, penalised)


def _clip_line(g: float, clip: float, norm: float) -> Line:
    def working(show: Show) -> Term:
        return show(g) * show(clip).labelled("clip") / show(norm).labelled("the whole gradient's norm")

    return line(r"\text{new}~g", "", working, g * clip / norm)


def _decay_line(name: str, value: float, factors: list[float], label: str) -> Line:
    return line(
        name, "", lambda show: show(value) + reduce(mul, map(show, factors)).labelled(label), value + prod(factors)
    )


def _optimizer_lines(update: Update, weight: Weight, g: float, change: float) -> list[Line]:
    """They end with the step that is subtracted. `core.optimizers` says how each one stores its memory."""
    before, after = ([weight.of(slot) for slot in slots] for slots in (update.memory_before, update.memory_after))
    rate, mu = update.rate, update.trainer.momentum

    def pushed(name: str, velocity: float, truth: float) -> Line:
        return line(name, "μv +~ηg", lambda show: show(mu) * show(velocity) + show(rate) * show(g), truth)

    match update.trainer.optimizer.name:
        case "sgd":
            return [line(STEP, "ηg", lambda show: show(rate) * show(g), change)]
        case "momentum":
            return [pushed(rf"{STEP} =~\text{{new}}~v", before[0], change)]
        case "nesterov":
            velocity = before[0] + rate * g
            return [pushed(r"\text{new}~v", before[0] / mu if mu else 0, velocity), pushed(STEP, velocity, change)]
        case "adam" | "adamw":
            return _adam_lines(update, g, before, after, change)
        case "rmsprop":
            return _rmsprop_lines(rate, g, before[0], after[0], change)
    return [_own_rule_line(update, g, before, change)]


def _own_rule_line(update: Update, g: float, memory: list[float], change: float) -> Line:
    """A person's own code cannot be spelt out, but what it was given for this weight can."""
    given = [("g", g), *(("memory", each) for each in memory), ("η", update.rate), ("count", update.trainer.updates)]
    arguments = ", ".join(shown(value, WEIGHT_DIGITS).labelled(name).latex for name, value in given)
    return (
        STEP,
        rf"\text{{{update.trainer.optimizer.name}}}({arguments})",
        rf"\mathbf{{{shown(change, WEIGHT_DIGITS).latex}}}",
    )


def _rmsprop_lines(rate: float, g: float, before: float, v: float, change: float) -> list[Line]:
    return [
        line(
            r"\text{new}~v",
            "",
            lambda show: show(RMSPROP_BETA) * show(before) + show(1 - RMSPROP_BETA) * show(g) ** 2,
            v,
        ),
        line(
            STEP,
            r"η~g /~(\sqrt{v} +~ε)",
            lambda show: show(rate) * show(g) / (show(v).sqrt() + show(ADAM_EPSILON)),
            change,
        ),
    ]


def _adam_lines(update: Update, g: float, before: list[float], after: list[float], change: float) -> list[Line]:
    one, two, count = 1 - ADAM_BETA1, 1 - ADAM_BETA2, update.trainer.updates
    m, v = one * after[0], two * after[1]
    rate = update.rate * sqrt(1 - ADAM_BETA2**count) / (1 - ADAM_BETA1**count)

    def corrected(show: Show) -> Term:
        return show(update.rate) * (show(1) - show(ADAM_BETA2) ** count).sqrt() / (show(1) - show(ADAM_BETA1) ** count)

    return [
        line(r"\text{new}~m", "", lambda show: show(ADAM_BETA1) * show(one * before[0]) + show(one) * show(g), m),
        line(r"\text{new}~v", "", lambda show: show(ADAM_BETA2) * show(two * before[1]) + show(two) * show(g) ** 2, v),
        line("η_t", "", corrected, rate),
        line(
            STEP,
            r"η_t~m /~(\sqrt{v} +~ε)",
            lambda show: show(rate) * show(m) / (show(v).sqrt() + show(ADAM_EPSILON)),
            change,
        ),
    ]
