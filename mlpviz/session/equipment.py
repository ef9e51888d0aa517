"""What a host brings and what it lacks. The pages derive what they offer from this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment

Feature = Literal["tables", "photos", "sweeps", "films", "downloads"]
# All of these need a library, or a network, that Python in a browser does not have.
FEATURES: dict[Feature, str] = {
    "tables": "table uploads",
    "photos": "photos",
    "sweeps": "sweeps",
    "films": "GIFs and replays",
    "downloads": "full-size picture sets",
}


@dataclass(frozen=True)
class GivenTable:
    """A table that every viewer has, so that a link can name it."""

    name: str
    race: Callable[[], Experiment]  # called only once someone wants it


@dataclass(frozen=True)
class Equipment:
    lacks: frozenset[Feature] = frozenset()
    table: GivenTable | None = None
    addressless: bool = False  # no link leads to this host
    digits: str | None = None  # what the digit race opens on, where the usual set would train too slowly

    def has(self, feature: Feature) -> bool:
        return feature not in self.lacks

    def require(self, feature: Feature) -> None:
        if not self.has(feature):
            raise InputError(f"This site has no {FEATURES[feature]}. The mlpviz app has them.")

    @property
    def elsewhere(self) -> str:
        """One line about all that is lacking."""
        *others, last = [words for feature, words in FEATURES.items() if feature in self.lacks]
        return f"The mlpviz app also has {', '.join(others)}{', and ' * bool(others)}{last}."
