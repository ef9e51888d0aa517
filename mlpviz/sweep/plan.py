"""What a sweep varies. An arm is one combination of settings, and it is run once for each seed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from statistics import geometric_mean

from mlpviz.analysis.criticality import critical_scale
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import init_limits
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, Lane
from mlpviz.experiment.labels import headings
from mlpviz.experiment.settings import COMPARABLE, SETTINGS
from mlpviz.training.feed import Feed

DEFAULT_SEEDS, MAX_SEEDS, MAX_RUNS = 5, 1000, 200_000
TUNING_SHARE = 0.2  # of the training rows, unless the experiment names a validation share
RATE_MULTIPLES = (0.1, 0.3, 1, 3, 10, 30)
OPTIMIZER_RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)  # Adam wants about a hundredth of plain SGD's rate
SCALES = COMPARABLE["init_scale"].swept
DEFAULT_TEXTS = {"activation": "tanh,sigmoid", "init": "glorot", "init_scale": SCALES}
LOG_AXES = ("init_scale", "lr", "points")
AXES = COMPARABLE | {"name": replace(SETTINGS["lanes"], label="Lane", heading=str)}  # by the fields of a lane
LANDMARKS = {"classic": ("classic", 1), "Glorot": ("glorot", 1), "He": ("he", 1), "4 × Glorot": ("glorot", 4)}
CRITICAL = "critical, by theory"
LANDMARK_BLUR = 1.35  # one line may stand for arms that differ by up to this factor


@dataclass(frozen=True)
class Sweep:
    """Made by `plan`."""

    experiment: Experiment  # its lanes are the arms
    seeds: tuple[int, ...]
    rates: tuple[float, ...] = ()  # if there are any, each arm gets the one that does best on validation rows
    tuning_share: float = 0

    @property
    def arms(self) -> tuple[Lane, ...]:
        return self.experiment.lanes

    @property
    def runs(self) -> int:
        """Tuning runs included."""
        return len(self.arms) * len(self.seeds) * (1 + len(self.rates))

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(
            repr((self.experiment.key, self.seeds, self.rates, self.tuning_share)).encode()
        ).hexdigest()

    def texts(self) -> dict[str, str]:
        """The settings as text, with the whole list of seeds and of candidate rates."""
        texts = self.experiment.texts() | {"seed": COMPARABLE["seed"].kind.write(self.seeds)}
        if self.rates:
            texts |= {"lr": COMPARABLE["lr"].kind.write(self.rates), "validation": f"{self.tuning_share:.15g}"}
            texts["tune_lr"] = "yes"
        return texts

    @cached_property
    def axes(self) -> tuple[str, ...]:
        """The setting across the chart, then that of a heat map's rows. Activations get a line or a map each."""
        across = (self.experiment.columns.replace("-", "_"), *LOG_AXES, *COMPARABLE)
        names = sorted((name for name in self.experiment.varied if name != "activation"), key=across.index)
        return (*names, *["name"] * bool(self.experiment.named)) or ("activation",)

    @cached_property
    def groups(self) -> dict[str, str]:
        """The title of each activation's line or map. Networks with no hidden layer never apply theirs."""
        activations = self.experiment.values("activation")
        deepest = {arm.activation: arm for arm in sorted(self.arms, key=lambda arm: len(arm.hidden))}
        return {name: ", ".join(headings(deepest[name], ["activation"], activations)) for name in activations}

    @cached_property
    def feed(self) -> Feed:
        return Feed(self.experiment)

    @property
    def measure(self) -> str:
        """What the runs are scored by, as in "test accuracy"."""
        rows = "validation" if self.experiment.validation else "test"
        rows = rows if len(self.feed.test(self.experiment.epochs)) else "training"
        return f"{rows} {'R²' if self.experiment.regression else 'accuracy'}"

    def sizes(self, lane: Lane) -> tuple[int, ...]:
        return self.feed.sizes(lane)

    def rows(self, lane: Lane) -> int:
        """About how many an arm trains on. It makes no feed, since each may hold a copy of the data."""
        rows = len(self.feed.train(inf))
        return rows * lane.points // self.feed.lane.points if self.experiment.points_from else rows

    def race(self, lane: Lane, most: int = DEFAULT_SEEDS) -> Experiment:
        """One arm as a race between its first seeds, which repeats those runs exactly."""
        return self.experiment.alone(lane).updated({"seed": self.seeds[:most]})

    @cached_property
    def landmarks(self) -> dict[str, float]:
        """Where the well-known ranges lie on the init scale axis, for those that lie at one place for all arms."""
        critical = {round(critical_scale(self.experiment, arm) or 0, 6) for arm in self.arms}
        # The named ranges take no account of biases, and would crowd the one mark that does.
        if len(critical) == 1 and all(critical) and self.arms[0].bias_scale:
            return {CRITICAL: critical.pop()}
        marks = {name: self._scale_of(rule, self.arms) for name, rule in LANDMARKS.items()}
        if marks["Glorot"] is None:  # the recommended rule differs by activation
            for name, title in self.groups.items():
                arms = [arm for arm in self.arms if arm.activation == name]
                marks[f"Glorot for {title}"] = self._scale_of(LANDMARKS["Glorot"], arms)
        return {name: scale for name, scale in marks.items() if scale}

    def _scale_of(self, rule: tuple[str, float], arms: Iterable[Lane]) -> float | None:
        """Rules weigh fan-in and fan-out differently, so this is a geometric mean over the layers."""
        scales = []
        for arm in {replace(arm, init_scale=1) for arm in arms}:
            wanted = init_limits(self.sizes(arm), ACTIVATIONS[arm.activation], *rule)
            own = self.experiment.limits(arm, self.sizes(arm))
            if not any(own):
                return None
            scales.append(geometric_mean(a / b for a, b in zip(wanted, own, strict=True) if b))
        return geometric_mean(sorted(scales)) if max(scales) < LANDMARK_BLUR * min(scales) else None


def plan(experiment: Experiment, seeds: int | None = None, tune: bool = False) -> Sweep:
    """Sweep the experiment's lists over `seeds` seeds, counting up from its own, or over its list of seeds.

    With `tune`, its learning rates are candidates and not arms; a single rate stands for a ladder around it.
    """
    if not experiment.epochs:
        raise InputError("A sweep needs a number of epochs to stop at.")
    experiment.check()
    if experiment.typed_weights:
        raise InputError("A sweep starts each run from other draws, which typed_weights do not fit. Leave them out.")
    for title, changes in experiment.named:
        if taken := dict(changes).keys() & {"seed", "lr" if tune else ""}:
            raise InputError(
                f"This sweep chooses {min(taken)} for every run. Leave it out of the lane {quoted(title)}."
            )
    seed_values = seed_list(experiment, seeds)
    arms = experiment.updated({"seed": seed_values[:1]})
    sweep = Sweep(arms, seed_values)
    if tune:
        rates = tuple(sorted(arms.lr)) if len(arms.lr) > 1 else _ladder(arms)
        sweep = Sweep(
            arms.updated({"lr": rates[:1], "validation": 0}), seed_values, rates, arms.validation or TUNING_SHARE
        )
    if len(sweep.axes) > 2:
        raise InputError(
            "A sweep varies up to two settings besides the activation, not "
            f"{', '.join(AXES[name].name for name in sweep.axes)}. Give one of them a single value."
        )
    if sweep.runs > MAX_RUNS:
        raise InputError(f"That makes {sweep.runs:,} runs, and the limit is {MAX_RUNS:,}. Use fewer seeds or values.")
    for arm in {(arm.features, arm.inputs_off): arm for arm in sweep.arms[1:]}.values():
        Feed(arms, arm)  # inputs that the data lacks are refused now, and not after other arms have trained
    if not len(sweep.feed.train(experiment.epochs)):
        raise InputError("There are no points to train on. Paint some in the race, or choose other data.")
    if tune and len(sweep.feed.dataset.train_y) < 2:
        raise InputError("This data has no rows to spare for choosing a learning rate. Sweep it without tuning.")
    return sweep


def seed_list(experiment: Experiment, count: int | None) -> tuple[int, ...]:
    if len(experiment.seed) > 1:
        if count not in (None, len(experiment.seed)):
            raise InputError("Give either a list of seeds or a number of seeds, not both.")
        return experiment.seed
    count = DEFAULT_SEEDS if count is None else count
    if not 1 <= count <= MAX_SEEDS:
        raise InputError(f"The number of seeds is from 1 to {MAX_SEEDS:,}, not {count}.")
    first = experiment.seed[0]
    COMPARABLE["seed"].read(str(first + count - 1))  # so that every run can be opened as a race
    return tuple(range(first, first + count))


def _ladder(experiment: Experiment) -> tuple[float, ...]:
    if len(experiment.values("optimizer")) > 1:
        return OPTIMIZER_RATES
    rates = (float(f"{experiment.lr[0] * multiple:.12g}") for multiple in RATE_MULTIPLES)
    return tuple(rate for rate in rates if 1e-7 <= rate <= 1000)
