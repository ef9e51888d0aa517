"""The parameters that both estimators take, and their checks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from mlpviz.core.activations import ACTIVATIONS, Activation
from mlpviz.core.initializers import INIT_RULES, InitRule
from mlpviz.core.optimizers import OPTIMIZERS, Optimizer
from mlpviz.core.registry import Part
from mlpviz.errors import InputError, quoted
from mlpviz.plugins import register

OTHER_NAMES = {"logistic": "sigmoid", "identity": "linear"}  # scikit-learn's
SCHEDULES = ("constant", "invscaling", "adaptive")
NUMBERS: tuple[tuple[tuple[str, ...], Callable[[Any], bool], str], ...] = (
    (("learning_rate_init", "init_scale", "epsilon"), lambda value: 0 < value < inf, "above 0"),
    (("alpha", "power_t", "tol"), lambda value: 0 <= value < inf, "of 0 or more"),
    (("momentum",), lambda value: 0 <= value <= 1, "from 0 to 1"),
    (("beta_1", "beta_2", "validation_fraction"), lambda value: 0 <= value < 1, "from 0 to below 1"),
)


@dataclass(eq=False, repr=False)
class Parameters(BaseEstimator):  # type: ignore[misc]
    hidden_layer_sizes: int | Sequence[int] = (100,)
    activation: str | Activation = "relu"
    _: KW_ONLY
    solver: str | Optimizer = "adam"
    alpha: float = 1e-4
    batch_size: int | str = "auto"
    learning_rate: str = "constant"
    learning_rate_init: float = 1e-3
    power_t: float = 0.5
    max_iter: int = 200
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = None
    tol: float | None = None
    verbose: bool | int = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: int = 10
    init: str | InitRule = "recommended"
    init_scale: float = 1.0

    def _hidden(self) -> list[int]:
        return list(np.atleast_1d(np.asarray(self.hidden_layer_sizes, object)))

    def _activation(self) -> Activation:
        if isinstance(self.activation, Activation):
            return self.activation
        return ACTIVATIONS[OTHER_NAMES.get(self.activation, self.activation)]

    def _digest(self) -> str:
        """Of the person's own activation that a name stands for now. The name can be given to another."""
        if isinstance(self.activation, Activation):
            return ""
        check_choice("activation", self.activation, [*ACTIVATIONS, *OTHER_NAMES])  # a pickle may lack its plugin
        return getattr(ACTIVATIONS.pinned(OTHER_NAMES.get(self.activation, self.activation)), "digest", "")

    def _optimizer(self) -> Optimizer:
        if self.solver == "sgd" and self.momentum:
            return OPTIMIZERS["nesterov" if self.nesterovs_momentum else "momentum"]
        return self.solver if isinstance(self.solver, Optimizer) else OPTIMIZERS[self.solver]

    def _schedule(self) -> str:
        """As in scikit-learn, Adam pays no heed to `learning_rate`."""
        return "constant" if self.solver == "adam" else self.learning_rate

    def _check_parameters(self) -> None:
        check_choice("activation", named(self.activation), [*ACTIVATIONS, *OTHER_NAMES])
        check_choice("solver", named(self.solver), OPTIMIZERS)
        check_choice("init", named(self.init), INIT_RULES)
        check_choice("learning_rate", self.learning_rate, SCHEDULES)
        counts: list[tuple[str, object]] = [("hidden_layer_sizes", units) for units in self._hidden()]
        counts += [("max_iter", self.max_iter), ("n_iter_no_change", self.n_iter_no_change)]
        if not (isinstance(self.batch_size, str) and self.batch_size == "auto"):
            counts.append(("batch_size", self.batch_size))
        for name, count in counts:
            endless = name == "n_iter_no_change" and count == inf
            if not (endless or (isinstance(count, Integral) and int(count) >= 1)):
                raise _refusal(name, count, "whole numbers of 1 or more")
        for names, allows, span in NUMBERS:
            for name in names:
                value = getattr(self, name)
                if not ((isinstance(value, Real) and allows(value)) or (name == "tol" and value is None)):
                    raise _refusal(name, value, f"a number {span}")
        for name in ("shuffle", "verbose", "warm_start", "nesterovs_momentum", "early_stopping"):
            if not isinstance(getattr(self, name), Integral | np.bool_):
                raise _refusal(name, getattr(self, name), "True or False")


def named(part: str | Part) -> str:
    """A person's own part is checked on the way."""
    return register(part) if isinstance(part, Part) else part


def check_choice(name: str, value: object, choices: Iterable[str]) -> None:
    if not (isinstance(value, str) and str(value) in choices):  # an own part's name may be of an earlier definition
        raise _refusal(name, value, ", ".join(choices))


def _refusal(name: str, value: object, allowed: str) -> InputError:
    return InputError(f"{name} cannot be {quoted(value)}: it takes {allowed}.")
