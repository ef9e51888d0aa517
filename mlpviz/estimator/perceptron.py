"""What the classifier and the regressor share: the course of a fit, and the forward pass."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from mlpviz.core.arrays import Floats
from mlpviz.core.initializers import init_limits, initialize
from mlpviz.core.losses import Loss
from mlpviz.core.network import Network, with_ones
from mlpviz.core.trainer import DIVERGED_LOSS, Trainer, batch_order
from mlpviz.errors import InputError, within_memory
from mlpviz.estimator.parameters import Parameters, named
from mlpviz.estimator.samples import Samples

AUTO_BATCH = 200
USUAL_TOL = 1e-4  # where early stopping or an adaptive rate needs one
SLOWING, SLOWEST = 5, 1e-6  # of an adaptive rate
ADVICE = "Lower learning_rate_init or init_scale, or standardise the data."


@dataclass
class Progress:
    """What `partial_fit` needs to go on, besides the weights."""

    seed: int
    seen: int = 0  # rows
    best: float = -inf  # the validation score, or minus the loss
    idle: int = 0  # epochs since it last rose by the tolerance
    slowed: float = 1  # what an adaptive rate has been divided by
    solver: str = ""
    updates: int = 0
    memory: list[Floats] = field(default_factory=list)


class Perceptron(Parameters, ABC):
    coefs_: list[Floats]
    intercepts_: list[Floats]
    loss_curve_: list[float]
    validation_scores_: list[float] | None
    best_validation_score_: float | None
    _progress: Progress

    @abstractmethod
    def _loss(self) -> Loss: ...

    @abstractmethod
    def _strata(self, targets: Floats) -> NDArray[Any] | None:
        """The groups whose shares a validation split keeps."""

    @abstractmethod
    def _merit(self, predictions: Floats, held: Samples) -> float:
        """What `score` would say."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def _begin(self, partial: bool) -> bool:
        """Whether this fit starts from new weights."""
        if hasattr(self, "coefs_") and not (partial or self.warm_start):
            del self.coefs_  # a fit that fails must not leave the last one's weights in place
        self._check_parameters()
        if partial and self.early_stopping:
            raise InputError("partial_fit does not support early_stopping=True. Use fit, or switch it off.")
        return not hasattr(self, "coefs_")

    def _learn(self, samples: Samples, fresh: bool, partial: bool) -> Self:
        """Nothing is kept of a fit that diverges, so a model that was going on stays as it was."""
        network = self._network((self.n_features_in_, *self._hidden(), samples.targets.shape[1]), np.float32)
        progress = None if fresh else getattr(self, "_progress", None)
        progress = progress or Progress(check_random_state(self.random_state).randint(2**31 - 1))
        progress = replace(progress) if partial else Progress(progress.seed, progress.seen)
        if fresh:
            limits = init_limits(network.sizes, network.activations[0], named(self.init), self.init_scale)
            initialize(network, 0, limits, progress.seed)
        else:
            self._load(network)
        with np.errstate(all="ignore"):  # an overflow shows in the loss
            self._descend(network, samples, progress, [] if fresh else list(self.loss_curve_), partial)
        return self

    def _descend(self, network: Network, rows: Samples, progress: Progress, curve: list[float], partial: bool) -> None:
        rows, held = self._split(rows, progress.seed) if self.early_stopping else (rows, None)
        count, batch = len(rows), AUTO_BATCH if self.batch_size == "auto" else int(self.batch_size)
        if count <= batch:
            rows = rows.merged()
        trainer = self._trainer(network, progress)
        start, before, scores = rows.rough_loss(network), len(curve), []
        kept = network.parameters.copy() if held else network.parameters
        for epoch in range(before, before + (1 if partial else self.max_iter)):
            shuffled = self.shuffle and count > batch
            order = batch_order(progress.seed, epoch, count) if shuffled else np.arange(len(rows))
            loss, penalty = rows.descend(trainer, order, min(batch, len(rows)), self._rate(progress), self.alpha)
            _refuse_divergence(loss, start, epoch + 1)
            curve.append(loss + penalty)
            progress.seen += count
            self._say(f"Iteration {epoch + 1}, loss = {curve[-1]:.8f}")
            if held:
                scores.append(self._merit(network.predict(held.x)[0], held))
                self._say(f"Validation score: {scores[-1]:f}")
                if scores[-1] > progress.best:
                    kept[...] = network.parameters
            if self._stops(progress, scores[-1] if held else -curve[-1]):
                break
        network.parameters[...] = kept
        end = rows.rough_loss(network) if np.isfinite(kept).all() else inf  # the curve has not seen the last update
        _refuse_divergence(end, start, len(curve))

        self.coefs_ = [weights[0].copy() for weights in network.weights]
        self.intercepts_ = [biases[0].copy() for biases in network.biases]
        self.n_layers_, self.n_outputs_, self.t_ = len(network.sizes), network.sizes[-1], progress.seen
        self.loss_curve_, self.loss_, self.n_iter_ = curve, curve[-1], len(curve) - before
        self.best_loss_ = None if held else min(curve)
        self.validation_scores_, self.best_validation_score_ = (scores, progress.best) if held else (None, None)
        self._fitted_digest = self._digest()
        self._progress = replace(
            progress, solver=trainer.optimizer.name, updates=trainer.updates, memory=trainer.memory
        )
        if end > 2 * max(start, 1):
            warnings.warn(f"The loss rose from {start:.3g} to {end:.3g}. {ADVICE}", ConvergenceWarning, stacklevel=5)

    def _trainer(self, network: Network, progress: Progress) -> Trainer:
        adam = {"beta1": float(self.beta_1), "beta2": float(self.beta_2), "epsilon": float(self.epsilon)}
        trainer = Trainer(network, self._optimizer(), float(self.momentum), l2=self.alpha, **adam)
        if progress.solver == trainer.optimizer.name:
            trainer.restore(np.stack([network.parameters, *progress.memory]), progress.updates)
        return trainer

    def _split(self, rows: Samples, seed: int) -> tuple[Samples, Samples]:
        """The same rows are held out of every fit that goes on, so that none of them is ever trained on."""
        try:
            trained, held = train_test_split(
                np.arange(len(rows)),
                test_size=self.validation_fraction,
                random_state=seed,
                stratify=self._strata(rows.targets),
            )
        except ValueError:
            held = ()
        if len(held) < 2:
            raise InputError(
                f"validation_fraction={self.validation_fraction} cannot split {len(rows)} rows: it must hold out 2 or "
                "more, and leave every class on both sides. Change it, or switch early_stopping off."
            )
        return rows.take(np.sort(trained)), rows.take(held)

    def _rate(self, progress: Progress) -> float:
        divisor = (progress.seen + 1) ** self.power_t if self._schedule() == "invscaling" else progress.slowed
        return float(self.learning_rate_init / divisor)

    def _stops(self, progress: Progress, merit: float) -> bool:
        """Takes note of one epoch's merit."""
        adaptive, tol = self._schedule() == "adaptive", self.tol
        if tol is None:
            tol = USUAL_TOL if adaptive or self.early_stopping else -inf
        progress.idle = progress.idle + 1 if merit < progress.best + tol else 0
        progress.best = max(progress.best, merit)
        if progress.idle <= self.n_iter_no_change:
            return False
        measure = "Validation score" if self.early_stopping else "Training loss"
        stalled = f"{measure} did not improve by {tol:g} in {progress.idle} epochs."
        if adaptive and self._rate(progress) > SLOWEST:
            progress.slowed, progress.idle = progress.slowed * SLOWING, 0
            self._say(f"{stalled} The learning rate is now {self._rate(progress):g}.")
            return False
        self._say(f"{stalled} Stopping.")
        return True

    def _say(self, line: str) -> None:
        if self.verbose:
            print(line)

    def _network(self, sizes: Sequence[int], dtype: DTypeLike) -> Network:
        return Network([int(size) for size in sizes], [self._activation()], self._loss(), dtype)

    def _sizes(self) -> tuple[int, ...]:
        return (self.n_features_in_, *map(len, self.intercepts_))

    def _load(self, network: Network) -> None:
        if network.sizes != self._sizes():
            raise InputError(
                f"This model's layers are {self._sizes()}, and hidden_layer_sizes and y now ask for {network.sizes}. "
                "Fit a new one, without warm_start."
            )
        for layer, weights, biases in zip(network.layers, self.coefs_, self.intercepts_, strict=True):
            layer[0, :-1], layer[0, -1] = weights, biases

    @within_memory
    def _last_sums(self, X: ArrayLike) -> Floats:
        """The output layer's z. In float64, a row's answer does not depend on the rows that come with it."""
        check_is_fitted(self)
        if (digest := self._digest()) != getattr(self, "_fitted_digest", digest):
            raise InputError(
                "This model was fitted with another definition of its activation. Bring that back, or fit it again."
            )
        x = with_ones(validate_data(self, X, reset=False), np.float64)
        network = self._network(self._sizes(), np.float64)
        self._load(network)
        z = np.empty((len(x), network.sizes[-1]))
        for rows, signals in network.passes(x):
            z[rows] = signals.z[0]
        return z


def _refuse_divergence(loss: float, start: float, epoch: int) -> None:
    if not loss < DIVERGED_LOSS * max(start, 1):
        raise InputError(f"The fit diverged in epoch {epoch}: its loss went from {start:.3g} to {loss:.3g}. {ADVICE}")
