"""One sample's way through a lane, and the lane's next update, with every number on the way.

All of them come from the core, run on a copy.
"""

from dataclasses import dataclass

import numpy as np

from mlpviz.analysis.signal_flow import measure
from mlpviz.core.arrays import Floats
from mlpviz.core.hidden import Block
from mlpviz.core.network import Signals, split_layers
from mlpviz.errors import InputError
from mlpviz.training.run import Run
from mlpviz.training.stack import Upcoming

NUDGE = 1e-5  # in float64 this leaves about eight digits of a central difference right


@dataclass(frozen=True)
class Weight:
    """An entry of `Network.layers`. All count from 0, and the source after the last input is the bias."""

    layer: int
    source: int
    unit: int

    def of(self, layers: list[Floats]) -> float:
        return float(layers[self.layer][0, self.source, self.unit])


class Step:
    """One training row's way forward and back through a lane as it is now.

    Given the `upcoming` update, `sample` is a place in its batch, and the row goes as it will there: with the same
    units dropped, and normalised with the same other rows. Otherwise it goes alone, as a test row does.
    """

    def __init__(self, run: Run, lane: int, sample: int, upcoming: Upcoming | None = None) -> None:
        stack, place = run.locate(lane)
        self.network = stack.network.single(place, np.float64)
        plan, rows = self.network.architecture, upcoming.rows[upcoming.batch] if upcoming else run.train_rows(lane)
        if not 0 <= sample < len(rows):
            raise InputError(f"There is no sample {sample}: the training data has {len(rows):,} rows.")
        self.row = rows[sample : sample + 1]
        self.targets = self.row.targets[0]
        together = upcoming and not plan.plain and (plan.dropout or plan.norm == "batch")
        self._rows, self.place = (rows, sample) if together else (self.row, 0)  # the sample's, in `flow`'s rows
        self._update = stack.trainer.updates if together else None
        self.coupled = plan.norm == "batch" and len(self._rows) > 1  # its sums move the other rows' losses too
        flow = self.flow = measure(self.network, self._rows.x.astype(np.float64), self._rows.targets, self._update)
        self.a, self.z, self.delta, self.responses = (  # a[0] is x, so layer n takes a[n] and gives a[n + 1]
            [values[self.place] for values in layers]
            for layers in ([flow.x, *flow.activations], flow.z, flow.deltas, flow.responses)
        )
        self.loss = float(self._losses()[self.place])

    def inputs(self, layer: int) -> Floats:
        """What a layer takes, with the bias's constant 1 last."""
        return np.append(self.a[layer], 1)

    def block(self, layer: int) -> Block | None:
        """A hidden layer that does more than apply its activation."""
        return self.flow.blocks[layer] if layer < len(self.flow.blocks) else None

    def slope(self, layer: int, unit: int) -> float:
        return float(self.network.activations[0].curve(self.z[layer])[1][unit])

    def masks(self, layer: int) -> Floats | None:
        """(rows, units): what dropout multiplies a layer's responses by, if it acts."""
        dropout = block.dropout if (block := self.block(layer)) else None
        return dropout.masks[layer][0] if dropout and dropout.active else None

    def gradient(self, weight: Weight) -> float:
        """This sample's, by back-propagation."""
        return float(self.inputs(weight.layer)[weight.source] * self.delta[weight.layer][weight.unit])

    def checked_gradient(self, weight: Weight) -> float:
        """What a finite difference should find: the sample's gradient or, where rows are coupled, the batch's."""
        if not self.coupled:
            return self.gradient(weight)
        if weight.source == self.network.sizes[weight.layer]:
            return float(self.flow.bias_gradients[weight.layer][weight.unit])
        return float(self.flow.gradients[weight.layer][weight.source, weight.unit])

    def nudged_losses(self, weight: Weight) -> tuple[float, float]:
        """The loss with one weight raised by NUDGE, and lowered by it."""
        layer, value = self.network.layers[weight.layer][0], weight.of(self.network.layers)
        losses = []
        for nudge in (NUDGE, -NUDGE):
            layer[weight.source, weight.unit] = value + nudge
            each = self._losses()
            losses.append(float(each.mean() if self.coupled else each[self.place]))
        layer[weight.source, weight.unit] = value
        return losses[0], losses[1]

    def finite_difference(self, weight: Weight) -> float:
        raised, lowered = self.nudged_losses(weight)
        return (raised - lowered) / (2 * NUDGE)

    def _losses(self) -> Floats:
        signals = Signals(self.network, len(self._rows), keep=False)
        with np.errstate(all="ignore"):
            self.network.forward(self._rows.x.astype(np.float64), signals, True, self._update)
            return np.asarray(self.network.loss.per_sample(signals.z, self._rows.targets)[0])


class Update:
    """The update that a lane makes next: its real batch, rate and optimizer memory, in the race's own float32."""

    def __init__(self, run: Run, lane: int) -> None:
        stack, place = run.locate(lane)
        rows, self.batch, self.rate, _ = stack.upcoming(run.epoch, place)
        self.trainer = trainer = stack.trainer.single(place)
        network, state, number = trainer.network, trainer.snapshot(), trainer.updates
        self.starting_rate = stack.lanes[place].lr

        x, targets = rows.x[self.batch], rows.targets[self.batch]
        signals = network.signals(len(x))
        self.gradient = split_layers(network.gradient(x, targets, signals, True, number), network.sizes)  # its mean
        with np.errstate(all="ignore"):
            z = trainer.step(x, targets, self.rate)
            self.loss_before = float(network.loss.per_sample(z, targets).mean(dtype=float))
            again = Signals(network, len(x))
            network.forward(x, again, True, number)
            self.loss_after = float(network.loss.per_sample(again.z, targets).mean(dtype=float))
        self._inputs = [x, *(hidden.extended[0] for hidden in signals.hidden)]
        self._errors = [*(hidden.delta[0] for hidden in signals.hidden), signals.delta[0]]

        # Each is shaped like `Network.layers`. The memories have one such entry for each of the optimizer's slots.
        self.before, *self.memory_before = (split_layers(array, network.sizes) for array in state)
        self.memory_after = [split_layers(slot, network.sizes) for slot in trainer.memory]
        self.change, self.after = split_layers(trainer.gradient, network.sizes), network.layers

    def shares(self, weight: Weight) -> tuple[Floats, Floats]:
        """For each row of the batch, the input and the error whose product is its gradient for this weight."""
        inputs, errors = self._inputs[weight.layer], self._errors[weight.layer]
        return inputs[:, weight.source].astype(float), errors[:, weight.unit].astype(float)
