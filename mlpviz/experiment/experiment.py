"""A frozen, validated description of a race. Links, the command line, lessons and saved runs all produce one."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, make_dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import combinations, product, zip_longest
from math import inf, prod
from typing import TYPE_CHECKING, Any

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import init_limits
from mlpviz.core.registry import OwnName
from mlpviz.data.dataset import Dataset
from mlpviz.data.digits import DIGIT_SETS, load_digit_set
from mlpviz.data.toys import TOYS, make_toy
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.labels import headings
from mlpviz.experiment.lane import EXTRA_INPUTS, Lane
from mlpviz.experiment.named import MAX_LANES, Named, remapped
from mlpviz.experiment.own_data import is_own_data, opened
from mlpviz.experiment.parts import check_names_differ
from mlpviz.experiment.settings import COMPARABLE, SETTINGS, TABLE, Setting, Shared

__all__ = ["MAX_LANES", "Experiment", "Lane", "recipe"]

_TIMED = ("lr_changes", "edits", "typed_weights")  # each entry starts with its epoch
_MID_RUN = (*_TIMED, "epochs", "target", "columns")  # can change without a restart

if TYPE_CHECKING:
    from mlpviz.data.symbols import Symbol

    class _Lists:
        def __getattr__(self, name: str) -> tuple[Any, ...]: ...

else:
    _Lists = make_dataclass("_Lists", [(name, tuple, each.default) for name, each in COMPARABLE.items()], frozen=True)


def _field(setting: str) -> str:
    return "named" if setting == "lanes" else setting  # `Experiment.lanes` is what the settings come to


@dataclass(frozen=True, init=False)
class Experiment(Shared, _Lists):
    """Holds the fields of `Shared`, and a tuple of values for each setting of `Lane`.

    Its lanes are all combinations of those, once for each named lane if there are any.
    """

    table: Dataset | None = field(default=None, repr=False)

    def __init__(self, data: object = ..., *, table: Dataset | None = None, **settings: Any) -> None:
        if not isinstance(table, Dataset | None):
            raise InputError(f"table cannot be a {type(table).__name__}: it takes what open_table returns.")
        if opening := is_own_data(data):
            data, (table, settings) = TABLE, opened(data, settings)
        if "named" in settings:  # from dataclasses.replace
            settings = {"lanes": settings.pop("named")} | settings
        _check_names(settings)
        settings["data"] = (TABLE if table else Shared.data) if data is ... else data
        own = vars(self)
        # Whatever its source, a value passes through its text form, so a link always gives the same run back.
        for name, setting in SETTINGS.items():
            value = setting.read(settings.get(name, setting.default))
            own[_field(name)] = tuple(sorted(value, key=lambda entry: entry[0])) if name in _TIMED else value
        # A run keeps time to nine places.
        own["typed_weights"] = tuple((round(epoch, 9), *rest) for epoch, *rest in self.typed_weights)
        own["table"] = table if self.data == TABLE else None
        if self.data == TABLE and table is None:
            raise InputError(
                "This experiment uses a table, which a link cannot carry. Upload it, or a saved run of it."
            )
        if self.regression:
            own["loss"] = ("squared-error",)
            own["named"] = tuple(Named(name, tuple(c for c in each if c[0] != "loss")) for name, each in self.named)
        if (count := prod(len(getattr(self, name)) for name in COMPARABLE) * max(len(self.named), 1)) > MAX_LANES:
            raise InputError(f"These lists make {count:,} lanes, and the limit is {MAX_LANES:,}. Shorten one.")
        if self.data not in TOYS:
            own["points_from"] = 0
        elif not self.points_from and (self.points[1:] or "points" in self._owned):
            # Never the largest of the list, or adding a lane would change the points of all the others.
            own["points_from"] = self.points[0] if len(self.points) == 1 else Lane.points
        if opening:
            self.check_given(settings)

    @cached_property
    def own_parts(self) -> list[OwnName]:
        """The activations, init rules and optimizers that come from a person's own code."""
        named = (value for each in self.named for _, value in each.changes)
        return [name for name in (*self.activation, *self.init, *self.optimizer, *named) if isinstance(name, OwnName)]

    def setting(self, name: str) -> Any:
        return getattr(self, _field(name))

    def updated(self, texts: Mapping[str, object]) -> "Experiment":
        """This experiment with some settings replaced by values given as text, or as Python values."""
        _check_names(texts)
        return Experiment(table=self.table, **{name: self.setting(name) for name in SETTINGS} | dict(texts))

    def texts(self) -> dict[str, str]:
        """Every setting that bears on this run, as text. Extras that are switched off are left out."""
        return {name: each.kind.write(self.setting(name)) for name, each in SETTINGS.items() if self._writes(each)}

    def _writes(self, setting: Setting) -> bool:
        if setting.written == "always" or setting.name in self.varied or setting.name in self._owned:
            return True
        return self.heeds(setting) if setting.written == "acts" else self.setting(setting.name) != setting.default

    def heeds(self, setting: Setting) -> bool:
        """Whether the setting makes a difference to any lane."""
        return setting.fits(self) and (not setting.needs or any(map(setting.acts_in, self.lanes)))

    def check_given(self, names: Collection[str]) -> None:
        """Refuses a setting that a person has just named, and that this data ignores.

        No part of `check`: links and saved runs hold settings that were left over from other data.
        """
        split = ("test_share", "data_seed") if self.table else ()  # spent on opening it
        for name, setting in SETTINGS.items():
            if name in names and name not in split and setting.written == "acts" and not setting.fits(self):
                own_count = name == "classes" and self.data in TOYS and self.classes == TOYS[self.data].classes
                if not (own_count or self._writes(setting)):
                    raise InputError(f"{name} does nothing on {'a table' if self.table else self.data}. Leave it out.")

    def check(self) -> None:
        """Refuses a comparison whose lanes would all be the same, and a lane that cannot learn."""
        check_names_differ(self.own_parts)
        for lane in self.lanes:
            lane.check()
        for name in self.compared:
            setting = COMPARABLE[name]
            if not setting.fits(self):
                raise InputError(f"{name} does nothing on this data, so lanes cannot differ in it. Give it one value.")
            if not self.heeds(setting):
                wanted = " and ".join(
                    f"{other} {' or '.join(map(COMPARABLE[other].item.write, values))}"
                    for other, values in setting.needs.items()
                )
                raise InputError(f"{name} does nothing without {wanted}. Choose that too, or give {name} one value.")
            if not setting.has_room(self.values("hidden")):
                wanted = "a hidden layer" if setting.layers == 1 else "neighbouring hidden layers of one width"
                raise InputError(f"{name} does nothing without {wanted}. Change hidden, or give {name} one value.")
        if "inputs_off" in self.compared and self.planar:
            self._check_inputs_differ()

    def _check_inputs_differ(self) -> None:
        extras = [feature for feature, names in EXTRA_INPUTS.items() for _ in names]
        used = {feature for features in self.values("features") for feature in features}
        absent = {number: feature for number, feature in enumerate(extras, 3) if feature not in used}
        for one, other in combinations(self.values("inputs_off"), 2):
            if (difference := set(one) ^ set(other)) and difference <= absent.keys():
                number = min(difference)
                raise InputError(
                    f"No lane has input {number}, so inputs_off cannot tell lanes apart by it. "
                    f"Add {absent[number]} to features, or switch off another input."
                )

    @cached_property
    def key(self) -> str:
        """Equal for experiments that give the same run."""
        return self._digest(self.texts())

    @cached_property
    def origin(self) -> str:
        """Equal for experiments that differ only in what can change while a run goes on, such as a lane's name."""
        nameless = {"lanes": repr([each.changes for each in self.named])} if self.named else {}
        return self._digest({name: text for name, text in self.texts().items() if name not in _MID_RUN} | nameless)

    def _digest(self, texts: dict[str, str]) -> str:
        # `varied` fixes the order of the lanes, which a change of columns can alter.
        parts = (
            list(texts.items()),
            self.varied,
            self.table and self.table.fingerprint,
            *(name.version for name in self.own_parts),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]

    def parts_from(self, other: "Experiment") -> float:
        """The first epoch at which runs of the two can differ."""
        if self.origin != other.origin:
            return 0
        pairs = (pair for name in _TIMED for pair in zip_longest(self.setting(name), other.setting(name)))
        return min((entry[0] for pair in pairs if pair[0] != pair[1] for entry in pair if entry), default=inf)

    @property
    def regression(self) -> bool:
        return not self.table.classes if self.table else self.data in TOYS and TOYS[self.data].classes == 0

    @property
    def symbols(self) -> tuple["Symbol", ...]:
        """A person's own, where the race is on those."""
        return self.table.symbols if self.table else ()

    @property
    def on_pictures(self) -> bool:
        return bool(self.table.image_side) if self.table else self.data in DIGIT_SETS

    @property
    def planar(self) -> bool:
        """Whether the data has two numeric inputs and no others."""
        if self.table:
            return self.table.train_x.shape[1] == len(self.table.axes) == 2
        return self.data in TOYS and len(TOYS[self.data].inputs) == 2

    @cached_property
    def varied(self) -> tuple[str, ...]:
        """The settings that hold a list. The last runs across the grid."""
        names = [name for name in COMPARABLE if len(getattr(self, name)) > 1]
        return tuple(sorted(names, key=lambda name: name == self.columns.replace("-", "_")))

    @cached_property
    def compared(self) -> tuple[str, ...]:
        """The settings in which lanes differ, by a list or by a named lane's own value."""
        return tuple(n for n in COMPARABLE if n in self.varied or (n in self._owned and self.values(n)[1:]))

    @cached_property
    def _owned(self) -> set[str]:
        """The settings of which some named lane has its own value."""
        return {name for each in self.named for name, _ in each.changes}

    @cached_property
    def lanes(self) -> tuple[Lane, ...]:
        """In reading order. A named lane's own value stands in for a whole list."""
        names = [name for name in COMPARABLE if name not in self.varied] + list(self.varied)
        lanes = []
        for title, changes in self.named or [Named("")]:
            own = dict(changes)
            combinations = product(*([own[name]] if name in own else getattr(self, name) for name in names))
            lanes += [Lane(name=title, **dict(zip(names, values, strict=True))) for values in combinations]
        return tuple(lanes)

    def values(self, name: str) -> tuple[Any, ...]:
        """Those that the lanes have of one setting, each once."""
        return tuple(dict.fromkeys(getattr(lane, name) for lane in self.lanes)) if self.named else getattr(self, name)

    def label(self, lane: Lane) -> str:
        if not lane.name:
            return ", ".join(headings(lane, self.varied or ["activation"], self.activation))
        own = dict(next(each.changes for each in self.named if each.name == lane.name))
        return ", ".join([lane.name, *headings(lane, [n for n in self.varied if n not in own], self.activation)])

    @cached_property
    def recorded(self) -> tuple[str, ...]:
        """The fields of a lane that a row of results names."""
        names = [name for name, each in COMPARABLE.items() if each.written == "always" or name in self.compared]
        return ("name", *names) if self.named else tuple(names)

    def record(self, lane: Lane) -> dict[str, Any]:
        """A lane's settings, for JSON."""
        record = {n: COMPARABLE[n].plain(getattr(lane, n)) if n in COMPARABLE else lane.name for n in self.recorded}
        return record | ({"points_from": self.points_from} if self.points_from else {})

    def alone(self, lane: Lane) -> "Experiment":
        """A race of this lane only, which gives the same numbers for it."""
        number = self.lanes.index(lane) + 1 if self.typed_weights else 0
        typed = [(epoch, 1, *rest) for epoch, owner, *rest in self.typed_weights if owner == number]
        values = {name: (getattr(lane, name),) for name in COMPARABLE}
        return self.updated(values | {"lanes": None, "columns": "auto", "typed_weights": typed})

    def mapped(self, name: str, change: Callable[[Any], Any]) -> "Experiment":
        """With every lane's value of one setting changed."""
        lanes = remapped(self.named, name, change)
        return self.updated({name: tuple(map(change, getattr(self, name))), "lanes": lanes})

    def limits(self, lane: Lane, sizes: tuple[int, ...]) -> list[float]:
        """The range ±r of each layer's starting weights."""
        limits = init_limits(sizes, ACTIVATIONS[lane.activation], lane.init, lane.init_scale)
        return [*limits[:-1], 0] if lane.zero_output else limits

    def rate_factor(self, epoch: float) -> float:
        """What the changes made mid-run have multiplied the rate by, at this epoch."""
        return next((factor for start, factor in reversed(self.lr_changes) if start <= epoch), 1)

    def restarted(self) -> "Experiment":
        """The race as it now stands, from step 0: at the latest rate, with all that was painted or typed in place."""
        faster = self.mapped("lr", lambda rate: float(f"{rate * self.rate_factor(inf):.12g}"))
        typed = {entry[1:5]: (0, *entry[1:]) for entry in self.typed_weights}  # the last value of each weight
        edits = [(0, *edit[1:]) for edit in self.edits]
        return faster.updated({"lr_changes": (), "edits": edits, "typed_weights": list(typed.values())})

    def dataset(self, lane: Lane | None = None) -> Dataset:
        """A lane's, or the first lane's."""
        if self.table:
            return self.table
        if self.data in DIGIT_SETS:
            return load_digit_set(self.data)
        lane = lane or self.lanes[0]
        return make_toy(
            self.data, lane.points, lane.noise, self.classes, self.test_share, lane.data_seed, self.points_from
        )


def _check_names(settings: Mapping[str, object]) -> None:
    for name in settings:
        if name not in SETTINGS:
            hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name[:40], SETTINGS, 1))
            raise InputError(f"There is no setting called {quoted(name)}.{hint}")


def recipe(data: str, table: Dataset | None = None) -> Experiment:
    """One network, with settings that suit this kind of data."""
    data = SETTINGS["data"].read(data)
    settings: dict[str, Any] = {}
    if data == TABLE and not (table and table.symbols):
        settings = {"optimizer": "adam", "lr": 0.003, "batch_size": 32, "epochs": 100, "target": 0.9}
    elif data in (*DIGIT_SETS, TABLE):
        epochs = {"mnist": 3, "fashion-mnist": 10, TABLE: 10}.get(data, 20)
        settings = {"hidden": ((128,),), "activation": "relu", "optimizer": "nesterov", "lr": 0.2, "batch_size": 100}
        settings |= {"decay": "linear", "decay_epochs": epochs, "epochs": epochs}
        settings["target"] = 0.85 if data == "fashion-mnist" else 0.9
    return Experiment(data, table=table, **settings)
