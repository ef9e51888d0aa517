"""The core as scikit-learn estimators. Pickles name the two classes by this module."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import validate_data

from mlpviz.core.arrays import Floats
from mlpviz.core.losses import CROSS_ENTROPY, SQUARED_ERROR, Loss, each
from mlpviz.errors import InputError, quoted, within_memory
from mlpviz.estimator.parameters import check_choice
from mlpviz.estimator.perceptron import Perceptron
from mlpviz.estimator.samples import Samples


def _half_deviance(z: Floats, counts: Floats) -> Floats:
    logs = np.log(counts, out=np.zeros_like(counts), where=counts > 0)
    return np.asarray((counts * (logs - z - 1) + np.exp(z)).sum(-1))


REGRESSION_LOSSES = {
    "squared_error": SQUARED_ERROR,
    "poisson": Loss("poisson", "Poisson", each(np.exp), _half_deviance),
}


class MLPClassifier(ClassifierMixin, Perceptron):  # type: ignore[misc]
    """A multilayer perceptron with a softmax output, trained on cross-entropy in float32.

    Parameters mean what they do in `sklearn.neural_network.MLPClassifier`, and docs/estimator.md lists the differences.
    `init` names the rule for the range of the starting weights, and `init_scale` multiplies that range.
    """

    @within_memory
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        fresh = self._begin(partial=False)
        return self._learn(self._samples(X, y, sample_weight, None, fresh), fresh, partial=False)

    @within_memory
    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, classes: ArrayLike | None = None
    ) -> Self:
        """One more epoch, on these rows. The first call must name all the `classes` that will ever come."""
        fresh = self._begin(partial=True)
        if fresh and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        return self._learn(self._samples(X, y, sample_weight, classes, fresh), fresh, partial=True)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self._last_sums(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: ArrayLike) -> Floats:
        z = self._last_sums(X)
        return CROSS_ENTROPY.output(z)

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Finite even where the probability is too small for a float."""
        z = self._last_sums(X)
        z -= z.max(axis=1, keepdims=True)
        return np.asarray(z - np.log(np.exp(z).sum(axis=1, keepdims=True)))

    def _samples(
        self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None, classes: ArrayLike | None, fresh: bool
    ) -> Samples:
        x, labels = validate_data(self, X, y, dtype=np.float32, reset=fresh)
        check_classification_targets(labels)
        if fresh:
            self.classes_ = np.unique(labels) if classes is None else unique_labels(classes)
        elif classes is not None and not np.array_equal(unique_labels(classes), self.classes_):
            raise InputError("classes is not the same as on the first call to partial_fit. Leave it out.")
        targets = labels[:, None] == self.classes_
        if not (known := targets.any(axis=1)).all():
            raise InputError(
                f"y has the class {quoted(labels[~known][0])}, which this model has no output for. "
                "Fit a new one, or name every class in the first call to partial_fit."
            )
        return Samples.of(x, targets, weights)

    def _loss(self) -> Loss:
        return CROSS_ENTROPY

    def _strata(self, targets: Floats) -> NDArray[Any]:
        return np.asarray(targets.argmax(axis=1))

    def _merit(self, predictions: Floats, held: Samples) -> float:
        return float(np.average(predictions.argmax(axis=1) == held.targets.argmax(axis=1), weights=held.weights))


@dataclass(eq=False, repr=False)
class MLPRegressor(MultiOutputMixin, RegressorMixin, Perceptron):  # type: ignore[misc]
    """A multilayer perceptron for one or more numbers, trained on half the squared error in float32.

    Parameters mean what they do in `sklearn.neural_network.MLPRegressor`, and docs/estimator.md lists the differences.
    `init` names the rule for the range of the starting weights, and `init_scale` multiplies that range.
    """

    loss: str = field(default="squared_error", kw_only=True)

    @within_memory
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        fresh = self._begin(partial=False)
        return self._learn(self._samples(X, y, sample_weight, fresh), fresh, partial=False)

    @within_memory
    def partial_fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """One more epoch, on these rows."""
        fresh = self._begin(partial=True)
        return self._learn(self._samples(X, y, sample_weight, fresh), fresh, partial=True)

    def predict(self, X: ArrayLike) -> Floats:
        z = self._last_sums(X)
        values = self._loss().output(z)
        return values[:, 0] if values.shape[1] == 1 else values

    def _samples(self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None, fresh: bool) -> Samples:
        x, values = validate_data(self, X, y, dtype=np.float32, multi_output=True, y_numeric=True, reset=fresh)
        if self.loss == "poisson" and (values < 0).any():
            raise InputError('y has values below 0, and loss="poisson" is for counts. Use loss="squared_error".')
        return Samples.of(x, values.reshape(len(x), -1), weights)

    def _loss(self) -> Loss:
        check_choice("loss", self.loss, REGRESSION_LOSSES)
        return REGRESSION_LOSSES[self.loss]

    def _strata(self, targets: Floats) -> None:
        return None

    def _merit(self, predictions: Floats, held: Samples) -> float:
        if not np.isfinite(predictions).all():
            return -np.inf
        return float(r2_score(held.targets, predictions, sample_weight=held.weights))
