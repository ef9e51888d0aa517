"""What is known about one setting. Links, options, controls, sweeps, saved runs and results all derive from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain, groupby, islice
from typing import Any, Literal

from mlpviz.core.registry import OwnName, Part
from mlpviz.experiment.kinds import Choice, Kind, Layers, Several, Switch, read_as
from mlpviz.experiment.parts import Parts
from mlpviz.experiment.values import is_list, spelt

Section = Literal["", "network", "training", "data"]


@dataclass(frozen=True)
class Setting:
    """The defaults suit a new setting: it splits stacks, and stays out of links and keys until someone sets it."""

    name: str  # the same in Python, links, saved runs and (with dashes) on the command line
    default: Any
    label: str
    kind: Kind
    help: str
    heading: str | Callable[[Any], str] = ""  # a lane's name for its value, as in "L2 {}"
    suggested: str = ""  # values worth comparing, as text. A new comparison starts with the first three
    swept: str = ""  # what the Sweep page tries, if not the suggested values
    section: Section = ""  # of the sidebar
    place: int = 50  # in its section, lowest first
    stops: Sequence[float] = ()  # with these, its control is a slider
    share: bool = False  # shown as a percentage
    splits: bool = True  # lanes that differ in it cannot train as one array
    feeds: bool = False  # it decides which rows a lane sees
    fits: Callable[[Any], bool] = lambda experiment: True  # whether it means anything on an experiment's data
    needs: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # it acts only beside these values of others
    layers: int = 0  # it acts only where this many hidden layers in a row have one width
    # In links and keys: "always" (and in every row of results); where it "acts"; or once it is "set".
    written: Literal["always", "acts", "set"] = "set"

    @property
    def item(self) -> Kind:
        """The kind of one value, for a setting that holds several."""
        return self.kind.item if isinstance(self.kind, Several) else self.kind

    @property
    def separator(self) -> str:
        return self.kind.separator if isinstance(self.kind, Several) else ""

    def read(self, value: object) -> Any:
        """From its text, or from a Python value such as a number or a list."""
        # Every change to an experiment reads all its settings again, and most of them were never touched.
        return self._usual if value is self.default or value is self._usual else self._read(value)

    @cached_property
    def _usual(self) -> Any:
        return self._read(self.default)

    def _read(self, value: object) -> Any:
        if not isinstance(value, str) and hasattr(self.kind, "take"):  # a kind that has its own Python form
            return self.kind.take(value)
        if isinstance(self.item, Parts):  # a person's own code has no text form
            value = given = list(islice(value, Several.most + 1)) if is_list(value) else [value]
            if any(isinstance(each, Part | OwnName) for each in given):
                names = (
                    [self.item.own(each)] if isinstance(each, Part | OwnName) else self.read(each) for each in given
                )
                return tuple(dict.fromkeys(chain(*names)))
        return read_as(self.kind, self.name, spelt(self.kind, value))

    def acts_in(self, lane: object) -> bool:
        return all(getattr(lane, other) in wanted for other, wanted in self.needs.items())

    def has_room(self, shapes: Iterable[tuple[int, ...]]) -> bool:
        """Whether any of these lists of hidden layers has the `layers` for it."""
        rows = (len(list(alike)) for hidden in shapes for _, alike in groupby(hidden))
        return max(rows, default=0) >= self.layers

    def suggestions(self) -> tuple[Any, ...]:
        """Its own, or else all its choices, its stops, or its default."""
        if self.suggested:
            return tuple(self.read(self.suggested))
        if isinstance(self.item, Choice):
            return tuple(self.item.labels)
        return (False, True) if isinstance(self.item, Switch) else tuple(self.stops or self.default)

    def wording(self, value: Any) -> str:
        """One value, where the setting's label stands beside it."""
        if isinstance(self.item, Choice):
            return self.item.labels[value]
        return f"{100 * value:.4g}%" if self.share else self.item.write(value)

    def describe(self, value: Any) -> str:
        """One lane's value, as a heading."""
        if callable(self.heading):
            return self.heading(value)
        usual = "{}" if isinstance(self.item, Choice) else f"{self.name.replace('_', ' ')} {{}}"
        return (self.heading or usual).format(self.wording(value))

    def plain(self, value: Any) -> Any:
        """One lane's value for JSON."""
        if isinstance(value, tuple):
            return list(value)
        return value or getattr(self.item, "zero", "") or value


def entry(default: Any, label: str, kind: Kind, help_text: str, **more: Any) -> Any:
    """A dataclass field that is a setting too. `more` is the rest of `Setting`."""
    return field(default=default, metadata={"entry": {"label": label, "kind": kind, "help": help_text, **more}})


def entries(holder: Any, listed: bool = False) -> dict[str, Setting]:
    """A dataclass's settings. A `listed` one holds several values, and a slash parts those that have commas."""
    settings = {}
    for each in fields(holder):
        if "entry" in each.metadata:
            about = {"name": each.name, "default": each.default, **each.metadata["entry"]}
            if listed:
                separator = "/" if isinstance(about["kind"], Layers | Several) else ","
                about |= {"default": (each.default,), "kind": Several(about["kind"], separator)}
            settings[about["name"]] = Setting(**about)
    return settings
