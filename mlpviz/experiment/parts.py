"""The kind of setting that names an activation, an init rule or an optimizer: a built-in one, or a person's own."""

from collections.abc import Iterable

from mlpviz.core.registry import OwnName, Part
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.kinds import Choice, Labels, plain
from mlpviz.plugins import KINDS, register


class Parts(Choice):
    def __init__(self, made: type[Part]) -> None:
        super().__init__(Labels(KINDS[made].registry))
        self.made, self.registry = made, KINDS[made].registry

    def read(self, text: str) -> str:
        if plain(text) in self.registry:  # a person's own names are taken as they are spelt
            return self.registry.pinned(plain(text))
        try:
            return self.registry.pinned(super().read(text))
        except ValueError as error:
            raise ValueError(f"{error}, or one from a plugin (mlpviz --plugin FILE.py)") from None

    def own(self, value: Part | OwnName) -> str:
        if isinstance(value, OwnName):
            if isinstance(value.part, self.made):
                return value
            value = value.part
        if not isinstance(value, self.made):
            raise InputError(
                f"{quoted(value.name)} is not an mlpviz.{self.made.__name__}, so it cannot be used as one."
            )
        return register(value)


def check_names_differ(names: Iterable[OwnName]) -> None:
    """Links and results could not tell apart two parts of one kind and name."""
    found: dict[tuple[type, str], OwnName] = {}
    for name in names:
        if found.setdefault((type(name.part), str(name)), name) != name:
            raise InputError(f"Two different definitions of {quoted(name)} cannot be in one race. Rename one.")
