"""What the network diagram needs to know to offer changes to a lane."""

from mlpviz.experiment.kinds import MAX_LAYERS, MAX_UNITS
from mlpviz.experiment.settings import FEATURES
from mlpviz.stage.board import Payload
from mlpviz.training.feed import numbered_inputs
from mlpviz.training.run import Run
from mlpviz.training.typed import Typed


def wiring(run: Run) -> Payload:
    return {
        "wiring": [_lane(run, number) for number in range(len(run.feeds))],
        "most": {"layers": MAX_LAYERS, "units": MAX_UNITS},
    }


def _lane(run: Run, number: int) -> Payload:
    experiment, feed = run.experiment, run.feeds[number]
    lane, sizes = experiment.lanes[number], feed.sizes(experiment.lanes[number])
    possible = numbered_inputs(run.dataset, FEATURES) if experiment.planar else {}
    typed = [each for each in map(Typed._make, experiment.typed_weights) if each.lane == number + 1]
    return {
        "numbers": feed.input_numbers,
        "off": [each in lane.inputs_off for each in feed.input_numbers],
        "absent": [(each, name) for each, name in possible.items() if each not in feed.input_numbers],
        "typed": [  # as the diagram counts: from 0, with the bias after the last source
            {
                "column": each.layer,
                "source": (each.source - 1) % (sizes[each.layer - 1] + 1),
                "unit": each.unit - 1,
                "epoch": each.epoch,
                "value": each.value,
            }
            for each in typed
        ],
    }
