"""One update from one sample, with every number on the way. All of them come from the core, run on a copy."""

from dataclasses import dataclass

import numpy as np

from mlpviz.analysis.signal_flow import curve, measure
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network, Signals, split_layers
from mlpviz.core.trainer import Trainer
from mlpviz.errors import InputError
from mlpviz.training.run import Run

NUDGE = 1e-5  # in float64 this leaves about eight digits of a central difference right


@dataclass(frozen=True)
class Weight:
    """An entry of `Network.layers`. All count from 0, and the source after the last input is the bias."""

    layer: int
    source: int
    unit: int

    def of(self, layers: list[Floats]) -> float:
        return float(layers[self.layer][0, self.source, self.unit])


@dataclass(frozen=True)
class Update:
    """What the lane's own optimizer, with the memory it has now, makes of one sample."""

    number: int  # counting this one
    rate: float
    after: list[Floats]  # shaped like `Network.layers`
    memory_before: list[list[Floats]]  # the same, for each of the optimizer's slots
    memory_after: list[list[Floats]]
    loss_after: float


class Step:
    """One training row's way forward and back through a lane as it is now."""

    def __init__(self, run: Run, lane: int, sample: int) -> None:
        rows = run.feed.train(int(run.epoch))
        if not 0 <= sample < len(rows):
            raise InputError(f"There is no sample {sample}: the training data has {len(rows):,} rows.")
        self._run, self._lane = run, lane
        stack, place = run.locate(lane)
        self.network = stack.network.single(place, np.float64)
        self.row = rows[sample : sample + 1]
        self.targets = self.row.targets[0]
        flow = self.flow = measure(self.network, self.row.x.astype(np.float64), self.row.targets)
        self.a = [flow.x[0], *(a[0] for a in flow.activations)]  # a[0] is x, so layer n takes a[n] and gives a[n + 1]
        self.z, self.delta = [z[0] for z in flow.z], [delta[0] for delta in flow.deltas]
        self.loss = self._loss(self.network)

    def inputs(self, layer: int) -> Floats:
        """What a layer takes, with the bias's constant 1 last."""
        return np.append(self.a[layer], 1)

    def slope(self, layer: int, unit: int) -> float:
        return float(curve(self.network.activations[0], self.z[layer])[1][unit])

    def gradient(self, weight: Weight) -> float:
        """By back-propagation."""
        if weight.source == self.network.sizes[weight.layer]:
            return float(self.flow.bias_gradients[weight.layer][weight.unit])
        return float(self.flow.gradients[weight.layer][weight.source, weight.unit])

    def nudged_losses(self, weight: Weight) -> tuple[float, float]:
        """The loss with one weight raised by NUDGE, and lowered by it."""
        layer, value = self.network.layers[weight.layer][0], weight.of(self.network.layers)
        losses = []
        for nudge in (NUDGE, -NUDGE):
            layer[weight.source, weight.unit] = value + nudge
            losses.append(self._loss(self.network))
        layer[weight.source, weight.unit] = value
        return losses[0], losses[1]

    def finite_difference(self, weight: Weight) -> float:
        raised, lowered = self.nudged_losses(weight)
        return (raised - lowered) / (2 * NUDGE)

    def update(self) -> Update:
        """Call this while the run is still at the moment at which the step was made."""
        stack, place = self._run.locate(self._lane)
        real, network = stack.trainer, self.network.single(0, np.float64)
        trainer = Trainer(network, real.optimizer, real.momentum, real.l1, real.l2)
        before = [slot[place : place + 1].copy() for slot in real.memory]
        for slot, saved in zip(trainer.memory, before, strict=True):
            slot[...] = saved
        trainer.updates = real.updates
        rate = float(np.broadcast_to(stack.rate(self._run.epoch), (len(stack.lanes), 1))[place, 0])
        with np.errstate(all="ignore"):
            trainer.step(self.row.x.astype(np.float64), self.row.targets, rate)
        memories = ([split_layers(slot, network.sizes) for slot in slots] for slots in (before, trainer.memory))
        return Update(trainer.updates, rate, network.layers, next(memories), next(memories), self._loss(network))

    def _loss(self, network: Network) -> float:
        signals = Signals(network, 1)
        with np.errstate(all="ignore"):
            network.forward(self.row.x.astype(np.float64), signals)
            return float(network.loss.per_sample(signals.z, self.row.targets)[0, 0])
