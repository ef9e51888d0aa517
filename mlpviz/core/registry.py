"""The tables of activations, init rules and optimizers, which a person's own code can join."""

from dataclasses import dataclass, field
from typing import TypeVar


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    label: str = field(default="", kw_only=True)  # on screen; the name, unless given

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name)


class OwnName(str):
    """The name of a person's own part. It holds on to that part, so a later one of the same name cannot replace it.

    `version` tells the two apart, in comparisons and in the keys of caches.
    """

    part: Part
    digest: str  # of the numbers that it gave in its trial, and so the same in another process
    version: str
    file = ""  # the name of its plugin, if it came from one

    def __eq__(self, other: object) -> bool:
        return str.__eq__(self, other) is True and getattr(other, "version", self.version) == self.version

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


Kind = TypeVar("Kind", bound=Part)


class Registry(dict[str, Kind]):
    """Parts by name. Look one up when it is needed: a copy made at import would miss those added since."""

    def __init__(self, *built_in: Kind) -> None:
        super().__init__({part.name: part for part in built_in})
        self.built_in = frozenset(self)

    def add(self, name: OwnName) -> None:
        self.pop(str(name), None)  # the key is replaced too, since it is what names the version
        self[name] = name.part  # type: ignore[assignment]

    def pinned(self, name: str) -> str:
        """A known name, tied to the part that it stands for now."""
        return name if isinstance(name, OwnName) else next(known for known in self if known == name)

    def __getitem__(self, name: str) -> Kind:
        return name.part if isinstance(name, OwnName) else super().__getitem__(name)  # type: ignore[return-value]
