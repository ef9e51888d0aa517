"""Why a lane is in trouble. A cause is named only where a measurement, or another lane, bears it out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mlpviz.analysis.diagnostics.scoring import epoch_text, score_phrase
from mlpviz.analysis.diagnostics.statuses import SATURATED_SHARE, Standing
from mlpviz.analysis.signal_flow import Flow
from mlpviz.analysis.signal_history import flow_now
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import init_limits
from mlpviz.errors import quoted
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.training.run import Run
from mlpviz.training.scores import chance_loss

VANISHED = 50  # times by which the errors shrink, from the last hidden layer to the first
CLIPPED = 10  # times by which the gradient is longer than the clip
FEW_UPDATES = 500


def cause(run: Run, lanes: Sequence[Standing], number: int) -> str:
    """The rest of a sentence that starts with the lane's name."""
    experiment, standing = run.experiment, lanes[number]
    lane = experiment.lanes[number]
    match standing.status:
        case "diverged" if typed_just_before(run, number, standing.diverged_at):
            return f"diverged at epoch {epoch_text(standing.diverged_at)}, right after a weight was typed"
        case "diverged":
            return f"diverged at epoch {epoch_text(standing.diverged_at)}: its steps overshot"
        case "unstable" if lane.hidden and lane.norm == "batch":
            return "is unstable: its loss jumps up and down, as its steps overshoot or its running statistics lag"
        case "unstable":
            return "is unstable: its steps overshoot, so its loss jumps up and down"
        case "overfitting":
            train, held_out = (score_phrase(experiment, each) for each in (standing.train_accuracy, standing.accuracy))
            return f"is overfitting: it scores {train} on the rows it trains on, but {held_out} on the others"
    typed = any(epoch <= run.epoch and owner == number + 1 for epoch, owner, *_ in experiment.typed_weights)
    if lane.hidden and lane.init == "zeros" and not (typed or lane.bias_scale or lane.dropout):
        if not any(weights.any() for weights in run.network(number).weights):
            return "is stuck: its weights are all zero, so no gradient reaches them"
        return "is stuck: its units all started at zero, so they stay alike and do the work of one"
    flow = flow_now(run, number)
    if standing.status == "stalled":
        return next((f"has stalled: {reason}" for reason in _reasons(run, lanes, number, flow)), _guess(run, number))
    share = f"has {standing.stuck_share:.0%} of a layer"
    started_well = run.history["stuck_share"][0, number] <= SATURATED_SHARE
    calmer = next(
        (index for index in _controls(run, lanes, number, "lr") if experiment.lanes[index].lr < lane.lr), None
    )
    driven = _rate_reason("large", calmer) if started_well and calmer is not None else ""
    losses = run.history["train_loss"][:, number]
    if started_well and not driven and losses.max() < 1.1 * losses[0]:  # after a wild step, decay is the effect
        driven = _penalty(run, number, flow)
    if ACTIVATIONS[lane.activation].rectifier:
        return f"{share} dead: {driven or 'those units are always off'}"
    # Not "little gradient passes": large weights and large mistakes can make up for the slope, as Signal flow shows.
    return f"{share} saturated: {driven or 'on the flat of the curve, a step changes little'}"


def typed_just_before(run: Run, number: int, epoch: float) -> bool:
    return any(owner == number + 1 and epoch - 1 <= at <= epoch for at, owner, *_ in run.experiment.typed_weights)


def _reasons(run: Run, lanes: Sequence[Standing], number: int, flow: Flow) -> Iterator[str]:
    """The surest first."""
    experiment, standing = run.experiment, lanes[number]
    lane, trainer = experiment.lanes[number], run.locate(number)[0].trainer
    if standing.train_accuracy >= experiment.target:
        yield f"it fits the rows it trains on ({score_phrase(experiment, standing.train_accuracy)}), but not the others"
    feed = run.feeds[number]
    if off := [
        name for name, each in zip(feed.input_names, feed.input_numbers, strict=True) if each in lane.inputs_off
    ]:
        yield (
            f"it cannot see {quoted(off[0]) if experiment.table else off[0]}"
            if len(off) == 1
            else f"{len(off)} of its inputs are switched off"
        )
    if lane.label_noise and _controls(run, lanes, number, "label_noise"):
        yield f"about {100 * lane.label_noise:.3g}% of the labels that it learns from are wrong"
    straight = (not lane.hidden or (lane.activation == "linear" and lane.norm != "layer")) and not standing.creeping
    flat = "straight line" if run.dataset.one_input else "flat surface"
    shapes = f"fit a {flat}" if experiment.regression else "draw straight boundaries"
    limit = f"it can only {'weigh and add its inputs' if lane.features else shapes}"
    if penalty := _penalty(run, number, flow):
        yield f"{penalty}, and {limit}" if straight else penalty
    left = run.locate(number)[0].rate_left(run.epoch)
    if straight:
        yield limit
    length = np.sqrt(sum(np.square(gradient, dtype=float).sum() for gradient in flow.gradients))
    if 0 < CLIPPED * lane.clip < length and lane.optimizer in ("sgd", "momentum", "nesterov"):  # others undo a scale
        yield f"the clip of {lane.clip:g} cuts its steps to under {100 / CLIPPED:g}% of their length"
    deltas = flow.spreads().deltas
    if len(deltas) > 2 and deltas[-1] > VANISHED * deltas[0]:
        shrunk = deltas[-1] / max(deltas[0], 1e-300)
        fold = f"{float(f'{shrunk:.1g}'):,.0f}-fold" if shrunk < 1e6 else "over a millionfold"
        yield f"its gradient vanishes, as errors shrink {fold} on the way back to the first layer"
    if lane.hidden and lane.norm == "none" and not lane.skip and (spread := _tiny_weights(run, number)):
        yield f"its weights, near {spread:.1g}, are too small to carry much signal"
    yield from _against_other_lanes(run, lanes, number)
    if standing.creeping and trainer.updates < FEW_UPDATES:
        yield f"{trainer.updates:,} updates of this size are too few to get far"
    if run.epoch < lane.warmup and left < 0.5:
        yield f"it is still warming up, at {100 * left:.2g}% of its rate"
    elif left <= 0.05:
        yield f"its rate is down to {100 * left:.2g}% of what it was"
    if standing.creeping:
        yield "it creeps downhill, in steps too small for so gentle a slope"


def _guess(run: Run, number: int) -> str:
    lane = run.experiment.lanes[number]
    chosen = [("label_noise", lane.label_noise), ("dropout", lane.dropout if lane.hidden else 0)]
    suspects = [COMPARABLE[name].describe(share) for name, share in chosen if share]
    suspects += ["a plateau", "too few units", "noisy data" if lane.hidden else "small steps"]
    return "has stalled, perhaps from {}, {} or {}".format(*suspects)


def _penalty(run: Run, number: int, flow: Flow) -> str:
    """Names the penalty if it has shrunk the weights away, or stops them growing where the loss wants them to."""
    lane, (stack, place) = run.experiment.lanes[number], run.locate(number)
    if not (lane.l1 or lane.l2 or lane.weight_decay):
        return ""
    weights = [layer[place].astype(float) for layer in stack.network.weights]
    squares = sum(np.square(layer).sum() for layer in weights)
    # How fast the penalty would rise, and the loss fall, if all the weights grew in proportion.
    decoupled = stack.trainer.optimizer.decoupled  # such decay is not in the gradient's units: only shrinking shows it
    pulls = {"l2": 2 * lane.l2 * squares, "l1": lane.l1 * sum(np.abs(layer).sum() for layer in weights)}
    pulls["weight_decay"] = 0 if decoupled else lane.weight_decay * squares
    push = -sum((layer * gradient).sum() for layer, gradient in zip(weights, flow.gradients, strict=True))
    guessing = chance_loss(lane.loss, run.train_sample(number))
    gained, pull = guessing - run.history["train_loss"][-1, number], sum(pulls.values())
    started = sum(np.square(layer[place], dtype=float).sum() for layer in run.starting_weights(stack))
    limits = init_limits(stack.network.sizes, stack.network.activations[place])
    recommended = sum(layer.size * limit**2 / 3 for layer, limit in zip(weights, limits, strict=True))
    shrunk = squares < min(0.6 * started, 0.25 * recommended) and gained < 0.5 * guessing
    if not shrunk and not (pull > 0.15 * max(gained, 0.01 * guessing) and push > 0.5 * pull):
        return ""
    name = max((each for each in pulls if getattr(lane, each)), key=pulls.__getitem__)
    if name == "weight_decay" or (decoupled and lane.weight_decay and push > 2 * pull):
        return f"the weight decay of {lane.weight_decay:g} holds its weights down"
    return f"the {name.upper()} penalty of {getattr(lane, name):g} holds its weights down"


def _tiny_weights(run: Run, number: int) -> float:
    """The spread of the last hidden layer's weights, if that is well under what keeps a signal's size."""
    network = run.network(number)
    spread = float(np.sqrt(np.square(network.weights[-2], dtype=float).mean()))
    recommended = init_limits(network.sizes, network.activations[0])[-2] / np.sqrt(3)
    return spread if spread < 0.4 * recommended else 0


def _controls(run: Run, lanes: Sequence[Standing], number: int, setting: str) -> list[int]:
    """The lanes that hold the target and differ from this one in that setting alone: controlled experiments."""
    lane, by_hand = run.experiment.lanes[number], {typed[1] - 1 for typed in run.experiment.typed_weights}
    return [
        index
        for index, other in enumerate(run.experiment.lanes)
        if lanes[index].holds
        and getattr(other, setting) != getattr(lane, setting)
        and replace(other, name=lane.name, **{setting: getattr(lane, setting)}) == lane
        and not by_hand & {index, number}
    ]


def _rate_reason(size: str, control: int) -> str:
    rate = "lower" if size == "large" else "higher"
    return f"its steps are too {size}, as lane {control + 1} gets there at a {rate} rate"


def _against_other_lanes(run: Run, lanes: Sequence[Standing], number: int) -> Iterator[str]:
    settings, lane = run.experiment.lanes, run.experiment.lanes[number]
    for index in _controls(run, lanes, number, "seed"):
        yield f"it is trapped for now, while the same network gets there from another start (lane {index + 1})"
    for index in _controls(run, lanes, number, "lr"):
        yield _rate_reason("small" if settings[index].lr > lane.lr else "large", index)
    for index in _controls(run, lanes, number, "init_scale"):
        size, other = ("small", "wider") if settings[index].init_scale > lane.init_scale else ("large", "narrower")
        yield f"its weights started too {size}, as lane {index + 1} gets there from a {other} range"
    for index in _controls(run, lanes, number, "batch_size"):
        own, more = (run.locate(each)[0].trainer.updates for each in (number, index))
        if own < more:
            yield f"it has made only {own:,} updates, to lane {index + 1}'s {more:,}"
    for setting in ("norm", "skip", "dropout", "clip", "weight_decay"):
        for index in _controls(run, lanes, number, setting):
            yield f"lane {index + 1} gets there with {COMPARABLE[setting].describe(getattr(settings[index], setting))}"
    for index in _controls(run, lanes, number, "hidden"):
        if sum(settings[index].hidden) > sum(lane.hidden):
            yield f"it needs more units, as lane {index + 1} gets there with them"
