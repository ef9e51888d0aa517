"""The kinds of value that a setting can hold, each with one way to read and write it as text.

`read` raises ValueError with what was expected; `read_as` adds a name and the offending text.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Protocol

from mlpviz.errors import InputError, quoted

MAX_LAYERS, MAX_UNITS = 100, 4096
SPELT_OUT_LAYERS = 10  # more than this are written as 30x16
# What an East Asian keyboard types. Not NFKC, which would turn 2² into 22.
_PLAIN = {0xFF01 + n: 0x21 + n for n in range(94)} | str.maketrans("\u3000、。−ー", " ,.--")


def plain(text: str) -> str:
    return text.translate(_PLAIN).strip()


class Kind(Protocol):
    def read(self, text: str) -> Any: ...
    def write(self, value: Any) -> str: ...


def read_as(kind: Kind, name: str, text: str) -> Any:
    """`name` is what the refusal calls the value."""
    try:
        return kind.read(text.strip())
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name} cannot be {quoted(text)}: it takes {error}.") from None


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    whole: bool = False
    zero: str = ""  # a word for 0, where 0 means something other than an amount

    def read(self, text: str) -> float:
        if self.zero and plain(text).lower() in (self.zero, "0"):
            return 0
        above, slash, below = plain(text).partition("/")
        try:
            value = float(above) / float(below) if slash else float(above)
        except (ValueError, ZeroDivisionError):
            value = float("nan")
        if not self.low <= value <= self.high or (self.whole and not value.is_integer()):
            alternative = f', or "{self.zero}"' if self.zero else ""
            number = "a whole number" if self.whole else "a number"
            raise ValueError(f"{number} from {self.low:.15g} to {self.high:.15g}{alternative}")
        return int(value) if self.whole else float(self.write(value))

    def write(self, value: float) -> str:
        return self.zero if self.zero and not value else f"{value + 0:.15g}"


class Labels(Mapping[str, str]):
    """A live view of a registry's labels, so that an entry added after import can be chosen too."""

    def __init__(self, registry: Mapping[str, Any]) -> None:
        self._registry = registry

    def __getitem__(self, name: str) -> str:
        return str(getattr(self._registry[name], "label", name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._registry)

    def __len__(self) -> int:
        return len(self._registry)


@dataclass(frozen=True)
class Choice:
    labels: Mapping[str, str]  # stable name -> wording on screen

    def read(self, text: str) -> str:
        name = re.sub("[_ ]", "-", plain(text).lower())
        if name not in self.labels:
            raise ValueError(f"one of {', '.join(self.labels)}")
        return name

    def write(self, value: str) -> str:
        return value


class Switch:
    def read(self, text: str) -> bool:
        if (word := plain(text).lower()) not in ("yes", "no", "true", "false", "1", "0"):
            raise ValueError("yes or no")
        return word in ("yes", "true", "1")

    def write(self, value: bool) -> str:
        return "yes" if value else "no"


class Layers:
    def read(self, text: str) -> tuple[int, ...]:
        if (text := plain(text).lower()) in ("0", "none"):
            return ()
        layers: list[int] = []
        for part in re.split(r"\s*[,-]\s*|\s+", text):
            match = re.fullmatch(r"(?:([1-9][0-9]{0,2})[x×])?([0-9]{1,5})", part)
            layers += [int(match[2])] * int(match[1] or 1) if match else [0]
        if len(layers) > MAX_LAYERS or not all(1 <= units <= MAX_UNITS for units in layers):
            raise ValueError(f"up to {MAX_LAYERS} widths from 1 to {MAX_UNITS}, such as 16,16 or 5x100, or 0 for none")
        return tuple(layers)

    def write(self, value: tuple[int, ...]) -> str:
        if len(value) <= SPELT_OUT_LAYERS:
            return ",".join(map(str, value)) or "0"
        runs = ((len(list(alike)), units) for units, alike in groupby(value))
        return ",".join(f"{count}x{units}" if count > 1 else str(units) for count, units in runs)


@dataclass(frozen=True)
class Record:
    """Several numbers that belong together, as in 120:0.5."""

    fields: Mapping[str, Number]

    def read(self, text: str) -> tuple[float, ...]:
        parts = text.split(":")
        if len(parts) != len(self.fields):
            raise ValueError(f"entries of the form {':'.join(self.fields)}")
        return tuple(kind.read(part) for kind, part in zip(self.fields.values(), parts, strict=True))

    def write(self, value: tuple[float, ...]) -> str:
        return ":".join(f"{part + 0:.15g}" for part in value)


@dataclass(frozen=True)
class Several:
    item: Kind
    separator: str = ","
    most: int = 100
    optional: bool = False
    distinct: bool = True

    def read(self, text: str) -> tuple[Any, ...]:
        text = plain(text)
        if self.optional and text.lower() in ("", "none"):
            return ()
        parts = text.strip(self.separator).split(self.separator)
        if len(parts) > self.most:
            raise ValueError(f"at most {self.most:,} entries")
        values = []
        for part in parts:
            try:
                values.append(self.item.read(part.strip()))
            except ValueError as error:
                raise ValueError(f"{error}, not {quoted(part.strip())}" if len(parts) > 1 else str(error)) from None
        return tuple(dict.fromkeys(values) if self.distinct else values)

    def write(self, value: Any) -> str:
        return self.separator.join(map(self.item.write, value)) or "none"
