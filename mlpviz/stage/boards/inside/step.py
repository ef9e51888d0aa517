"""One step by hand: a diagram with one sample's numbers on it, and the formulas for the chosen weight."""

import numpy as np

from mlpviz.analysis.one_step import Step, Weight
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside import formulas
from mlpviz.stage.boards.inside.anatomy import anatomy, columns, shown_part, shown_weights, trouble, whole, window
from mlpviz.training.run import Run

SHOWN = 8  # units a layer: each needs room for a number
WHOLE = 10  # but a layer of up to this many is not cut, so that all ten digits show
FORWARD, LOSS, BACKWARD, UPDATE = range(4)


def chosen(run: Run, view: View) -> tuple[int, Step, Weight]:
    sample = whole(view, "sample", 0, len(run.feed.train(int(run.epoch))))
    step = Step(run, view.lane, sample)
    sizes = step.network.sizes
    layer = whole(view, "layer", 0, len(sizes) - 1)
    # Unless the viewer chose one, the strongest input makes the best example: a blank pixel has no gradient.
    strongest = int(np.abs(step.a[layer]).argmax())
    source = strongest if view.option("source", -1) == -1 else whole(view, "source", strongest, sizes[layer] + 1)
    return sample, step, Weight(layer, source, whole(view, "unit", 0, sizes[layer + 1]))


def worked_cards(run: Run, view: View) -> list[formulas.Card]:
    if trouble(run, view.lane):
        return []
    _, step, weight = chosen(run, view)
    phase = whole(view, "phase", FORWARD, 4)
    with np.errstate(all="ignore"):
        if phase == FORWARD:
            return formulas.forward_cards(step, weight)
        if phase == LOSS:
            return formulas.loss_cards(step)
        gradient = formulas.gradient_card(step, weight)
        if phase == BACKWARD:
            return [formulas.error_card(step, weight), gradient, formulas.check_card(step, weight)]
        return [gradient, formulas.update_card(step, weight, run.locate(view.lane)[0].trainer)]


class StepBoard(Board):
    name = "step"

    def scene(self, run: Run) -> Payload:
        centred = run.dataset.image_side and run.experiment.centre
        return anatomy(run) | {"inputsAre": "x, rescaled" if run.experiment.table else "x, centred" if centred else "x"}

    def frame(self, run: Run, view: View) -> Payload:
        if message := trouble(run, view.lane):
            return {"lane": view.lane, "trouble": message}
        sample, step, weight = chosen(run, view)
        sizes, flow = step.network.sizes, step.flow
        wanted = {len(sizes) - 1: int(step.targets.argmax()), weight.layer + 1: weight.unit}
        wanted[weight.layer] = weight.source if weight.source < sizes[weight.layer] else 0
        wanted.setdefault(0, int(np.abs(step.a[0]).argmax()))
        windows = [
            window(size, size if size <= WHOLE else SHOWN, wanted.get(column, 0)) for column, size in enumerate(sizes)
        ]
        parts = zip(flow.gradients, flow.bias_gradients, windows, windows[1:], strict=False)
        with np.errstate(all="ignore"):
            frame: Payload = {
                "lane": view.lane,
                "phase": whole(view, "phase", FORWARD, 4),
                "sample": sample,
                "samples": len(run.feed.train(int(run.epoch))),
                "chosen": {"layer": weight.layer, "source": weight.source, "unit": weight.unit},
                "columns": columns(windows),
                "weights": shown_weights(step.network, windows),
                "gradients": [shown_part(*part) for part in parts],
                "a": [a[units].tolist() for a, units in zip(step.a, windows, strict=True)],
                "delta": [delta[units].tolist() for delta, units in zip(step.delta, windows[1:], strict=True)],
                "targets": step.targets.tolist(),
                "loss": step.loss,
            }
        if run.dataset.image_side:
            frame["pixels"] = (255 * np.clip(step.a[0] + run.feed.pixel_mean, 0, 1)).astype(np.uint8)
        return frame
