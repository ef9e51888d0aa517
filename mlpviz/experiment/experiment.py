"""A frozen, validated description of a race. Links, the command line, lessons and saved runs all produce one."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, product, zip_longest
from math import inf, prod
from typing import Any

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import INIT_RULES, init_limits
from mlpviz.data.dataset import Dataset
from mlpviz.data.digits import DIGIT_SETS, load_digit_set
from mlpviz.data.toys import TOYS, make_toy
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.settings import COMPARABLE, SETTINGS, TABLE

MAX_LANES = 1000
_TOY_SETTINGS = ("points", "noise", "classes", "test_share", "data_seed")
_MID_RUN = ("lr_changes", "edits", "epochs", "target", "columns")  # can change without a restart
_OFF_BY_DEFAULT = ("features", "validation", "arrival", "zero_output", "l1", "l2", "lr_changes", "edits", "columns")


class _Unsaid(str):
    """The default data, which gives way to a table."""


@dataclass(frozen=True)
class Lane:
    """One network in the race."""

    activation: str
    hidden: tuple[int, ...]
    loss: str
    optimizer: str
    init: str
    init_scale: float
    batch_size: int  # 0 is the full batch
    lr: float
    seed: int

    @property
    def stacking_key(self) -> tuple[object, ...]:
        """Equal for lanes that can train as one array."""
        return self.hidden, self.batch_size, self.loss, self.optimizer


@dataclass(frozen=True)
class Experiment:
    """`settings` describes each field. Those of Lane hold a tuple, and the lanes are all their combinations."""

    data: str = _Unsaid("spiral")
    activation: tuple[str, ...] = ("tanh",)
    hidden: tuple[tuple[int, ...], ...] = ((16, 16),)
    loss: tuple[str, ...] = ("cross-entropy",)
    optimizer: tuple[str, ...] = ("sgd",)
    init: tuple[str, ...] = ("recommended",)
    init_scale: tuple[float, ...] = (1,)
    batch_size: tuple[int, ...] = (10,)
    lr: tuple[float, ...] = (0.1,)
    seed: tuple[int, ...] = (0,)
    points: int = 300
    noise: float = 0.025
    classes: int = 3
    test_share: float = 0.25
    data_seed: int = 0
    features: tuple[str, ...] = ()
    centre: bool = True
    validation: float = 0
    arrival: int = 0
    zero_output: bool = False
    momentum: float = 0.9
    l1: float = 0
    l2: float = 0
    decay: str = "constant"
    decay_epochs: float = 300
    lr_changes: tuple[tuple[float, float], ...] = ()
    edits: tuple[tuple[int, float, float, int], ...] = ()
    epochs: int = 300  # 0 never stops
    target: float = 0.95
    columns: str = "auto"
    table: Dataset | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.data, _Unsaid) and self.table is not None:
            object.__setattr__(self, "data", TABLE)
        # Whatever its source, a value passes through its text form, so a link always gives the same run back.
        for name, setting in SETTINGS.items():
            value = setting.read(getattr(self, name))
            if name in ("lr_changes", "edits"):
                value = tuple(sorted(value, key=lambda entry: entry[0]))
            object.__setattr__(self, name, value)
        if not isinstance(self.table, Dataset | None):
            raise InputError(f"table cannot be a {type(self.table).__name__}: it takes what open_table returns.")
        if self.data != TABLE:
            object.__setattr__(self, "table", None)
        elif self.table is None:
            raise InputError(
                "This experiment uses a table, which a link cannot carry. Upload it, or a saved run of it."
            )
        if self.regression:
            object.__setattr__(self, "loss", ("squared-error",))
        if (count := prod(len(getattr(self, name)) for name in COMPARABLE)) > MAX_LANES:
            raise InputError(f"These lists make {count:,} lanes, and the limit is {MAX_LANES:,}. Shorten one.")

    def updated(self, texts: Mapping[str, object]) -> "Experiment":
        """This experiment with some settings replaced by values given as text, or as Python values."""
        for name in texts:
            if name not in SETTINGS:
                hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name[:40], SETTINGS, 1))
                raise InputError(f"There is no setting called {quoted(name)}.{hint}")
        return replace(self, **{name: SETTINGS[name].read(text) for name, text in texts.items()})

    def texts(self) -> dict[str, str]:
        """Every setting that bears on this run, as text. Extras that are switched off are left out."""
        unused = {name for name in _OFF_BY_DEFAULT if getattr(self, name) == getattr(Experiment, name)}
        if self.data not in TOYS:
            unused.update(_TOY_SETTINGS)
        elif TOYS[self.data].classes is not None:
            unused.add("classes")
        if self.data not in DIGIT_SETS:
            unused.add("centre")
        if not {"momentum", "nesterov"} & set(self.optimizer):
            unused.add("momentum")
        if self.decay == "constant":
            unused.add("decay_epochs")
        return {name: each.kind.write(getattr(self, name)) for name, each in SETTINGS.items() if name not in unused}

    @cached_property
    def key(self) -> str:
        """Equal for experiments that give the same run."""
        return self._digest(without=())

    @cached_property
    def origin(self) -> str:
        """Equal for experiments that differ only in what can change while a run goes on."""
        return self._digest(without=_MID_RUN)

    def _digest(self, without: tuple[str, ...]) -> str:
        texts = [pair for pair in self.texts().items() if pair[0] not in without]
        # `varied` fixes the order of the lanes, which a change of columns can alter.
        parts = (texts, self.varied, self.table and self.table.fingerprint)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]

    def parts_from(self, other: "Experiment") -> float:
        """The first epoch at which runs of the two can differ."""
        if self.origin != other.origin:
            return 0
        pairs = chain(zip_longest(self.lr_changes, other.lr_changes), zip_longest(self.edits, other.edits))
        return min((entry[0] for pair in pairs if pair[0] != pair[1] for entry in pair if entry), default=inf)

    @property
    def regression(self) -> bool:
        return not self.table.classes if self.table else self.data in TOYS and TOYS[self.data].classes == 0

    @property
    def on_pictures(self) -> bool:
        return bool(self.table.image_side) if self.table else self.data in DIGIT_SETS

    @cached_property
    def varied(self) -> tuple[str, ...]:
        """The compared settings. The last runs across the grid."""
        names = [name for name in COMPARABLE if len(getattr(self, name)) > 1]
        return tuple(sorted(names, key=lambda name: name == self.columns.replace("-", "_")))

    @cached_property
    def lanes(self) -> tuple[Lane, ...]:
        """In reading order."""
        names = [name for name in COMPARABLE if name not in self.varied] + list(self.varied)
        combinations = product(*(getattr(self, name) for name in names))
        return tuple(Lane(**dict(zip(names, values, strict=True))) for values in combinations)

    def label(self, lane: Lane) -> str:
        names, notes = list(self.varied or ["activation"]), []
        if "activation" in names and not lane.hidden:  # it has no unit to apply one
            names = list(dict.fromkeys("hidden" if name == "activation" else name for name in names))
            notes = self._without_units(lane)
        return ", ".join([*(COMPARABLE[name].describe(getattr(lane, name)) for name in names), *notes])

    def _without_units(self, lane: Lane) -> list[str]:
        """What tells apart lanes with no hidden layer: the activation picks their starting range, or nothing."""
        starts = {
            name: ACTIVATIONS[name].recommended if lane.init == "recommended" else None for name in self.activation
        }
        start, notes = starts.get(lane.activation), []
        if start and start != starts[self.activation[0]]:
            rule, multiple = start
            notes.append(f"{f'{multiple:g}× ' if multiple != 1 else ''}{INIT_RULES[rule].label} start")
        alike = [name for name in starts if starts[name] == start]
        return [*notes, f"copy {alike.index(lane.activation) + 1}"] if lane.activation in alike[1:] else notes

    def limits(self, lane: Lane, sizes: tuple[int, ...]) -> list[float]:
        """The range ±r of each layer's starting weights."""
        limits = init_limits(sizes, ACTIVATIONS[lane.activation], lane.init, lane.init_scale)
        return [*limits[:-1], 0] if self.zero_output else limits

    def rate_factor(self, epoch: float) -> float:
        """What the changes made mid-run have multiplied the rate by, at this epoch."""
        return next((factor for start, factor in reversed(self.lr_changes) if start <= epoch), 1)

    def restarted(self) -> "Experiment":
        """The race as it now stands, from step 0: at the latest rate, with every painted point there from the start."""
        rates = tuple(float(f"{rate * self.rate_factor(inf):.12g}") for rate in self.lr)
        return replace(self, lr=rates, lr_changes=(), edits=tuple((0, *edit[1:]) for edit in self.edits))

    def dataset(self) -> Dataset:
        if self.table:
            return self.table
        if self.data in DIGIT_SETS:
            return load_digit_set(self.data)
        return make_toy(self.data, self.points, self.noise, self.classes, self.test_share, self.data_seed)


def recipe(data: str, table: Dataset | None = None) -> Experiment:
    """One network, with settings that suit this kind of data."""
    data = SETTINGS["data"].read(data)
    settings: dict[str, Any] = {}
    if data == TABLE:
        settings = {"optimizer": "adam", "lr": 0.003, "batch_size": 32, "epochs": 100, "target": 0.9}
    elif data in DIGIT_SETS:
        epochs = {"mnist": 3, "fashion-mnist": 10}.get(data, 20)
        settings = {"hidden": ((128,),), "activation": "relu", "optimizer": "nesterov", "lr": 0.2, "batch_size": 100}
        settings |= {"decay": "linear", "decay_epochs": epochs, "epochs": epochs}
        settings["target"] = 0.85 if data == "fashion-mnist" else 0.9
    return Experiment(data, table=table, **settings)
