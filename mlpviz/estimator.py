"""The core as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from math import ceil, inf
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlpviz.core.activations import ACTIVATIONS, LINEAR, SIGMOID
from mlpviz.core.arrays import Floats, Integers
from mlpviz.core.initializers import INIT_RULES, init_limits, initialize
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.core.network import CACHE_FLOATS, Network, with_ones
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.core.trainer import DIVERGED_LOSS, Trainer, batch_order
from mlpviz.errors import InputError, quoted, within_memory

_ACTIVATIONS = ACTIVATIONS | {"logistic": SIGMOID, "identity": LINEAR}
_ADVICE = "Lower learning_rate_init or init_scale, or standardise the inputs."


class MLPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A multilayer perceptron with a softmax output, trained on cross-entropy in float32.

    Parameters mean what they do in `sklearn.neural_network.MLPClassifier`, and docs/python.md lists the differences.
    `init` names the rule for the range of the starting weights, and `init_scale` multiplies that range.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 1e-4,
        batch_size: int | str = "auto",
        learning_rate_init: float = 1e-3,
        max_iter: int = 200,
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        shuffle: bool = True,
        tol: float | None = None,
        n_iter_no_change: int = 10,
        init: str = "recommended",
        init_scale: float = 1.0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden_layer_sizes, self.activation = hidden_layer_sizes, activation
        self.solver, self.alpha, self.batch_size = solver, alpha, batch_size
        self.learning_rate_init, self.max_iter, self.shuffle = learning_rate_init, max_iter, shuffle
        self.momentum, self.nesterovs_momentum = momentum, nesterovs_momentum
        self.tol, self.n_iter_no_change = tol, n_iter_no_change
        self.init, self.init_scale, self.random_state = init, init_scale, random_state

    @within_memory
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.__dict__.pop("coefs_", None)  # a fit that fails must not leave the last one's weights in place
        hidden = self._check_parameters()
        x, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        x, targets = with_ones(x), (numbers[:, None] == np.arange(len(self.classes_))).astype(np.float32)

        seed = check_random_state(self.random_state).randint(2**31 - 1)
        network = self._network((self.n_features_in_, *hidden, len(self.classes_)), np.float32)
        initialize(network, 0, init_limits(network.sizes, network.activations[0], self.init, self.init_scale), seed)
        with np.errstate(all="ignore"):  # an overflow shows in the loss
            self._descend(network, x, targets, seed)
        self.coefs_ = [weights[0].copy() for weights in network.weights]
        self.intercepts_ = [biases[0].copy() for biases in network.biases]
        return self

    @within_memory
    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "coefs_")
        x = validate_data(self, X, reset=False)
        # In float64, a row's answer does not depend on the rows that come with it.
        network = self._network((self.n_features_in_, *map(len, self.intercepts_)), np.float64)
        for layer, weights, biases in zip(network.layers, self.coefs_, self.intercepts_, strict=True):
            layer[0, :-1], layer[0, -1] = weights, biases
        return np.ascontiguousarray(network.predict(with_ones(x, np.float64))[0])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coefs_")

    def _network(self, sizes: Sequence[int], dtype: DTypeLike) -> Network:
        return Network(sizes, [_ACTIVATIONS[self.activation]], CROSS_ENTROPY, dtype)

    def _descend(self, network: Network, x: Floats, targets: Floats, seed: int) -> None:
        batch = min(200 if self.batch_size == "auto" else int(self.batch_size), len(x))
        solver = self.solver
        if solver == "sgd" and self.momentum:
            solver = "nesterov" if self.nesterovs_momentum else "momentum"
        trainer = Trainer(network, OPTIMIZERS[solver], self.momentum, l2=self.alpha)
        start, best, idle = _sample_loss(network, x, targets), inf, 0
        self.loss_curve_: list[float] = []
        for epoch in range(self.max_iter):
            order = batch_order(seed, epoch, len(x)) if self.shuffle else np.arange(len(x))
            loss = self._epoch(trainer, x, targets, order, batch)
            _refuse_divergence(loss, start, epoch + 1)
            if self.alpha:
                squares = sum(float(np.vdot(weights, weights)) for weights in network.weights)
                loss += 0.5 * self.alpha * squares * ceil(len(x) / batch) / len(x)
            self.loss_curve_.append(loss)
            idle = idle + 1 if self.tol is not None and loss > best - self.tol else 0
            best = min(best, loss)
            if idle > self.n_iter_no_change:
                break
        self.n_iter_, self.loss_ = len(self.loss_curve_), self.loss_curve_[-1]
        # The curve has not seen the last update.
        end = _sample_loss(network, x, targets) if np.isfinite(network.parameters).all() else inf
        _refuse_divergence(end, start, self.n_iter_)
        if end > 2 * max(start, 1):
            message = f"The loss rose from {start:.3g} to {end:.3g}. {_ADVICE}"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _epoch(self, trainer: Trainer, x: Floats, targets: Floats, order: Integers, batch: int) -> float:
        """The mean loss, each row's from just before the update that it took part in."""
        total, rate = 0.0, self.learning_rate_init
        # One gather and one loss serve many batches, since each costs as much as a small update.
        together = batch * max(1, CACHE_FLOATS // (batch * x.shape[1]))
        for first in range(0, len(order), together):
            chosen = order[first : first + together]
            rows, wanted = x.take(chosen, axis=0), targets.take(chosen, axis=0)
            z = np.empty_like(wanted, order="F")  # NumPy is slow at reducing a short innermost axis
            for start in range(0, len(rows), batch):
                part = slice(start, start + batch)
                inputs = rows[part]
                trainer.l2 = self.alpha / (2 * len(inputs))  # scikit-learn spreads alpha over the batch
                z[part] = trainer.step(inputs, wanted[part], rate)
            total += float(CROSS_ENTROPY.per_sample(z, wanted).sum(dtype=float))
        return total / len(order)

    def _check_parameters(self) -> list[int]:
        """Returns the hidden sizes as a list."""
        for name, choices in (("activation", _ACTIVATIONS), ("solver", OPTIMIZERS), ("init", INIT_RULES)):
            if getattr(self, name) not in list(choices):
                raise InputError(f"{name} cannot be {quoted(getattr(self, name))}: it takes {', '.join(choices)}.")
        hidden = np.atleast_1d(self.hidden_layer_sizes).tolist()
        counts = [("hidden_layer_sizes", units) for units in hidden]
        counts += [("max_iter", self.max_iter), ("n_iter_no_change", self.n_iter_no_change)]
        for name, count in [*counts, ("batch_size", 1 if self.batch_size == "auto" else self.batch_size)]:
            check_scalar(count, name, Integral, min_val=1)
        for name in ("learning_rate_init", "init_scale"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        check_scalar(self.alpha, "alpha", Real, min_val=0)
        check_scalar(self.tol or 0, "tol", Real, min_val=0)
        check_scalar(self.momentum, "momentum", Real, min_val=0, max_val=1)
        return list(hidden)


def _sample_loss(network: Network, x: Floats, targets: Floats) -> float:
    """On a few hundred rows from all over the data, which may be sorted by class."""
    some = slice(None, None, len(x) // 256 + 1)
    signals = network.signals(len(x[some]))
    network.forward(x[some], signals)
    return float(CROSS_ENTROPY.per_sample(signals.z, targets[some]).mean())


def _refuse_divergence(loss: float, start: float, epoch: int) -> None:
    if not loss < DIVERGED_LOSS * max(start, 1):
        raise InputError(f"The fit diverged in epoch {epoch}: its loss went from {start:.3g} to {loss:.3g}. {_ADVICE}")
