"""Gradient descent on a stack of networks."""

from dataclasses import asdict

import numpy as np
from numpy.typing import DTypeLike

from mlpviz.core.architecture import parameter_count, split_layers
from mlpviz.core.arrays import Floats, Integers
from mlpviz.core.network import Network
from mlpviz.core.optimizers import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON, Optimizer, Tuning
from mlpviz.errors import answerable

DIVERGED_LOSS = 1e4  # times the starting loss


def batch_order(seed: int, epoch: int, rows: int) -> Integers:
    """The order of the rows in one epoch. It needs no history, so any epoch can be replayed."""
    return np.random.default_rng([seed, 1, epoch]).permutation(rows)


class Trainer:
    """Minimises mean loss + l1 * sum |w| + l2 * sum w^2. Biases, gains and shifts carry no penalty and no decay.

    That gradient is shortened to a norm of `clip`, if one is given. Weight decay follows, as in PyTorch: it adds
    weight_decay * w to the gradient or, with a decoupled optimizer, rate * weight_decay * w to the step.
    """

    def __init__(
        self,
        network: Network,
        optimizer: Optimizer,
        momentum: float = 0.9,
        l1: float = 0,
        l2: float = 0,
        *,
        weight_decay: float = 0,
        clip: float = 0,
        beta1: float = ADAM_BETA1,
        beta2: float = ADAM_BETA2,
        epsilon: float = ADAM_EPSILON,
    ) -> None:
        self.network, self.optimizer = network, optimizer
        self.momentum, self.l1, self.l2, self.weight_decay, self.clip = momentum, l1, l2, weight_decay, clip
        self.tuning = Tuning(momentum, beta1, beta2, epsilon)
        self.updates = 0
        self.memory = [np.zeros_like(network.parameters) for _ in range(optimizer.slots)]
        self.gradient = np.zeros_like(network.parameters)
        self.norms = np.zeros(network.lanes)  # of the last gradients, before `clip`; only measured for it
        plan = network.architecture
        self._gradients = plan.split(self.gradient)
        self._w, self._g, *self._memory = (
            array[:, : plan.learned] for array in (network.parameters, self.gradient, *self.memory)
        )
        own = answerable(f'step(gradient, memory, rate, count) of the optimizer "{optimizer.name}"', optimizer.change)
        self._change = optimizer.step if optimizer.in_place else own
        if l1 or l2 or weight_decay:
            self._penalty = np.zeros_like(self._w)
            biases = [layer[:, -1] for layer in split_layers(self._penalty, network.sizes)]
            self._exempt = [*biases, self._penalty[:, parameter_count(network.sizes) :]]

    def step(self, x: Floats, targets: Floats, rate: Floats | float, sample_weights: Floats | None = None) -> Floats:
        """One update from one batch (x from `with_ones`). `rate` is a number, or (lanes, 1).

        `sample_weights`, (batch,), multiply each row's loss: for a weighted mean, give weights whose mean is 1.
        Returns the output layer's z from before the update, valid until the next call.
        """
        network, batch = self.network, x.shape[-2]
        signals = network.signals(batch)
        network.forward(x, signals, True, self.updates)
        network.backward(x, targets, signals, self._gradients, sample_weights)
        if self.l2:
            self._pull(self._w, 2 * self.l2 * batch)
        if self.l1:
            self._pull(np.sign(self._w, self._penalty), self.l1 * batch)
        if self.clip:
            self._shorten(batch)
        if self.weight_decay and not self.optimizer.decoupled:
            self._pull(self._w, self.weight_decay * batch)
        self.updates += 1
        self._change(self._g, self._memory, rate, batch, self.tuning, self.updates)
        if self.weight_decay and self.optimizer.decoupled:
            self._pull(self._w, np.asarray(rate * self.weight_decay, self._w.dtype))
        self._w -= self._g
        for block in signals.blocks:
            if block.norm:
                block.norm.remember()
        return signals.z

    def _pull(self, values: Floats, strength: Floats | float) -> None:
        """Add a multiple of the values to the weights' part of the gradient."""
        np.multiply(values, strength, self._penalty)
        for exempt in self._exempt:
            exempt.fill(0)
        self._g += self._penalty

    def _shorten(self, batch: int) -> None:
        # In float64, since the gradients that most need clipping would overflow when squared.
        self.norms = np.sqrt(np.square(self._g, dtype=float).sum(axis=1)) / batch
        self._g *= (self.clip / np.maximum(self.norms, self.clip)).astype(self._g.dtype)[:, None]

    def single(self, lane: int, dtype: DTypeLike = np.float32) -> "Trainer":
        """A copy of one lane, about to make the same update."""
        copy = Trainer(
            self.network.single(lane, dtype),
            self.optimizer,
            l1=self.l1,
            l2=self.l2,
            weight_decay=self.weight_decay,
            clip=self.clip,
            **asdict(self.tuning),
        )
        for mine, its in zip(self.memory, copy.memory, strict=True):
            its[0] = mine[lane]
        copy.updates = self.updates
        return copy

    def snapshot(self) -> Floats:
        """(1 + slots, lanes, parameters): with `updates`, all that is needed to go on from here."""
        return np.stack([self.network.parameters, *self.memory])

    def restore(self, snapshot: Floats, updates: int) -> None:
        for array, saved in zip([self.network.parameters, *self.memory], snapshot, strict=True):
            array[...] = saved
        self.updates = updates
