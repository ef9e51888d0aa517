"""Gradient descent on a stack of networks."""

import numpy as np

from mlpviz.core.arrays import Floats, Integers
from mlpviz.core.network import Network, split_layers
from mlpviz.core.optimizers import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON, Optimizer, Tuning

DIVERGED_LOSS = 1e4  # times the starting loss


def batch_order(seed: int, epoch: int, rows: int) -> Integers:
    """The order of the rows in one epoch. It needs no history, so any epoch can be replayed."""
    return np.random.default_rng([seed, 1, epoch]).permutation(rows)


class Trainer:
    """Minimises mean loss + l1 * sum |w| + l2 * sum w^2. Biases carry no penalty."""

    def __init__(
        self,
        network: Network,
        optimizer: Optimizer,
        momentum: float = 0.9,
        l1: float = 0,
        l2: float = 0,
        *,
        beta1: float = ADAM_BETA1,
        beta2: float = ADAM_BETA2,
        epsilon: float = ADAM_EPSILON,
    ) -> None:
        self.network, self.optimizer = network, optimizer
        self.momentum, self.l1, self.l2 = momentum, l1, l2
        self.tuning = Tuning(momentum, beta1, beta2, epsilon)
        self.updates = 0
        self.memory = [np.zeros_like(network.parameters) for _ in range(optimizer.slots)]
        self.gradient = np.zeros_like(network.parameters)
        self._gradients = split_layers(self.gradient, network.sizes)
        if l1 or l2:
            self._penalty = np.zeros_like(network.parameters)
            self._bias_penalties = [layer[:, -1] for layer in split_layers(self._penalty, network.sizes)]

    def step(self, x: Floats, targets: Floats, rate: Floats | float, sample_weights: Floats | None = None) -> Floats:
        """One update from one batch (x from `with_ones`). `rate` is a number, or (lanes, 1).

        `sample_weights`, (batch,), multiply each row's loss: for a weighted mean, give weights whose mean is 1.
        Returns the output layer's z from before the update, valid until the next call.
        """
        network, batch = self.network, x.shape[-2]
        signals = network.signals(batch)
        network.forward(x, signals)
        network.backward(x, targets, signals, self._gradients, sample_weights)
        if self.l2:
            np.multiply(network.parameters, 2 * self.l2 * batch, self._penalty)
            self._add_penalty()
        if self.l1:
            np.multiply(np.sign(network.parameters, self._penalty), self.l1 * batch, self._penalty)
            self._add_penalty()
        self.updates += 1
        self.optimizer.change(self.gradient, self.memory, rate, batch, self.tuning, self.updates)
        network.parameters -= self.gradient
        return signals.z

    def _add_penalty(self) -> None:
        for biases in self._bias_penalties:
            biases.fill(0)
        self.gradient += self._penalty

    def snapshot(self) -> Floats:
        """(1 + slots, lanes, parameters): with `updates`, all that is needed to go on from here."""
        return np.stack([self.network.parameters, *self.memory])

    def restore(self, snapshot: Floats, updates: int) -> None:
        for array, saved in zip([self.network.parameters, *self.memory], snapshot, strict=True):
            array[...] = saved
        self.updates = updates
