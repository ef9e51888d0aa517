"""One step by hand: a diagram with one sample's numbers on it, and the formulas for the chosen weight."""

import numpy as np

from mlpviz.analysis.one_step import Step, Update, Weight
from mlpviz.core.arrays import Floats
from mlpviz.experiment.settings import MAX_EPOCHS
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside import formulas
from mlpviz.stage.boards.inside.anatomy import anatomy, columns, shown_weights, trouble, whole, window
from mlpviz.stage.boards.inside.cards import Card
from mlpviz.stage.boards.inside.update_cards import batch_card, descent_card
from mlpviz.training.run import Run
from mlpviz.training.stack import ROUNDING, Upcoming

SHOWN = 8  # units a layer: each needs room for a number
WHOLE = 10  # but a layer of up to this many is not cut, so that all ten digits show
FORWARD, LOSS, BACKWARD, UPDATE = range(4)


def chosen(run: Run, view: View) -> tuple[Upcoming, int, Step, Weight]:
    """The lane's next update, a sample's place in its batch, that sample's step, and the weight to work on."""
    stack, place = run.locate(view.lane)
    upcoming = stack.upcoming(run.epoch, place)
    sample = whole(view, "sample", 0, len(upcoming.batch))
    step = Step(run, view.lane, sample, upcoming)
    sizes = step.network.sizes
    layer = whole(view, "layer", 0, len(sizes) - 1)
    # Unless the viewer chose one, the strongest input makes the best example: a blank pixel has no gradient.
    strongest = int(np.abs(step.a[layer]).argmax())
    source = strongest if view.option("source", -1) == -1 else whole(view, "source", strongest, sizes[layer] + 1)
    return upcoming, sample, step, Weight(layer, source, whole(view, "unit", 0, sizes[layer + 1]))


def _cards(run: Run, view: View, sample: int, step: Step, weight: Weight) -> list[Card]:
    phase = whole(view, "phase", FORWARD, 4)
    if phase == FORWARD:
        return formulas.forward_cards(step, weight)
    if phase == LOSS:
        return [formulas.loss_card(step)]
    if phase == BACKWARD:
        return [card(step, weight) for card in (formulas.error_card, formulas.gradient_card, formulas.check_card)]
    update = Update(run, view.lane)
    return [batch_card(step, update, weight, sample), descent_card(step, update, weight)]


def _gradients(step: Step, layer: int, sources: range, units: range) -> Floats:
    """The sample's own, (sources + 1, units), with the biases last."""
    return np.outer(step.inputs(layer)[[*sources, -1]], step.delta[layer][units]).astype(np.float32)


def _timing(run: Run, done_at: float) -> Payload:
    """Where the race has to go for the update to be made, and what to say if One update does not go there."""
    if done_at > (run.experiment.epochs or MAX_EPOCHS):
        return {"remark": "The race ends here. This is the update that would come next."}
    later = done_at > run.after_updates(1) + ROUNDING * run.update_length()
    remark = f"Other lanes update more often. This one next does at epoch {done_at:.6g}." if later else ""
    return {"doneAt": done_at, "remark": remark}


class StepBoard(Board):
    name = "step"

    def scene(self, run: Run) -> Payload:
        centred = run.dataset.image_side and all(run.experiment.values("centre"))
        return anatomy(run) | {"inputsAre": "x, rescaled" if run.experiment.table else "x, centred" if centred else "x"}

    def frame(self, run: Run, view: View) -> Payload:
        if message := trouble(run, view.lane):
            return {"lane": view.lane, "trouble": message}
        upcoming, sample, step, weight = chosen(run, view)
        sizes = step.network.sizes
        wanted = {len(sizes) - 1: int(step.targets.argmax()), weight.layer + 1: weight.unit}
        wanted[weight.layer] = weight.source if weight.source < sizes[weight.layer] else 0
        wanted.setdefault(0, int(np.abs(step.a[0]).argmax()))
        windows = [
            window(size, size if size <= WHOLE else SHOWN, wanted.get(column, 0)) for column, size in enumerate(sizes)
        ]
        masks = [None, *map(step.masks, range(len(sizes) - 1))]
        with np.errstate(all="ignore"):
            frame: Payload = {
                "lane": view.lane,
                "phase": whole(view, "phase", FORWARD, 4),
                "sample": sample,
                "samples": len(upcoming.batch),
                "row": int(upcoming.batch[sample]),
                "chosen": {"layer": weight.layer, "source": weight.source, "unit": weight.unit},
                "columns": columns(windows),
                "weights": shown_weights(step.network, windows),
                "gradients": [_gradients(step, layer, *windows[layer : layer + 2]) for layer in range(len(sizes) - 1)],
                "dropped": [
                    [] if each is None else (each[step.place, units] == 0).tolist()
                    for each, units in zip(masks, windows, strict=True)
                ],
                "a": [a[units].tolist() for a, units in zip(step.a, windows, strict=True)],
                "delta": [delta[units].tolist() for delta, units in zip(step.delta, windows[1:], strict=True)],
                "targets": step.targets.tolist(),
                "loss": step.loss,
            }
        if run.dataset.image_side:
            frame["pixels"] = (255 * np.clip(step.a[0] + run.feeds[view.lane].pixel_mean, 0, 1)).astype(np.uint8)
        return frame

    def details(self, run: Run, view: View) -> Payload:
        """The cards. Numbers can only be followed while they hold still, so a playing race gets none."""
        if not view.sharp or trouble(run, view.lane):
            return {"cards": []}
        upcoming, sample, step, weight = chosen(run, view)
        with np.errstate(all="ignore"):
            cards = [card.payload(view.option("terms", False)) for card in _cards(run, view, sample, step, weight)]
        updating = whole(view, "phase", FORWARD, 4) == UPDATE
        return {"cards": cards} | (_timing(run, upcoming.done_at) if updating else {})
