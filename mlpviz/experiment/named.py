"""Lanes listed one by one, each with a name and the settings in which it departs from the rest.

As text: mine:lr=0.3;hidden=8,8|baseline. In a name, %7C, %3A and %25 stand for |, : and %.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any, NamedTuple

from mlpviz.errors import InputError, quoted
from mlpviz.experiment.kinds import plain
from mlpviz.experiment.lane import COMPARABLE

MAX_LANES, LONGEST_NAME = 1000, 60
_EXAMPLE = 'as in {"mine": {"lr": 0.3}, "baseline": {}} or mine:lr=0.3|baseline'
_TURNING = re.compile("[\u202a-\u202e\u2066-\u2069]")  # these would reverse the text that follows the name


class Named(NamedTuple):
    name: str
    changes: tuple[tuple[str, Any], ...] = ()  # (setting, value), in the order of the settings


def named(name: object, changes: object) -> Named:
    """Checked, from a person's name and a mapping of settings to texts or values."""
    text = " ".join(name.split()) if isinstance(name, str) else ""
    unseen = any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text) or _TURNING.search(text)
    if not 0 < len(text) <= LONGEST_NAME or unseen:
        raise InputError(f"lanes cannot be named {quoted(name)}: a name is text of 1 to {LONGEST_NAME} characters.")
    if not isinstance(changes, Mapping):
        raise InputError(f"lanes cannot be given so: {quoted(text)} needs a mapping of settings, {_EXAMPLE}.")
    values = dict(_change(text, str(setting).replace("-", "_"), value) for setting, value in changes.items())
    return Named(text, tuple((setting, values[setting]) for setting in COMPARABLE if setting in values))


def _change(lane: str, setting: str, given: object) -> tuple[str, Any]:
    start = f"lanes cannot give {quoted(lane)}"
    if setting not in COMPARABLE:
        hint = "".join(f" Did you mean {match}?" for match in get_close_matches(setting[:40], COMPARABLE, 1, 0.7))
        raise InputError(f"{start} its own {quoted(setting)}: that is no setting that lanes can differ in.{hint}")
    try:
        value, *more = COMPARABLE[setting].read(given)
    except InputError as error:
        raise InputError(f"{start} that value: {error}") from None
    if more:
        raise InputError(f"{start} several values of {setting}. Add a lane for each.")
    return setting, value


def remapped(lanes: Sequence[Named], setting: str, change: Callable[[Any], Any]) -> list[Named]:
    """With each own value of a setting changed. A name that tells the value, as "seed 1" does, tells the new one."""
    describe, titles, changed = COMPARABLE[setting].describe, [], []
    for title, changes in lanes:
        if (old := dict(changes).get(setting)) is not None:
            told = rf"(^|, ){re.escape(describe(old))}(?=$|, | \()"
            title = re.sub(told, rf"\g<1>{describe(change(old))}", title)[:LONGEST_NAME].strip()
        titles.append(title)
        changed.append(tuple((name, change(value) if name == setting else value) for name, value in changes))
    distinct = len(set(titles)) == len(titles)
    return list(map(Named, titles if distinct else [lane.name for lane in lanes], changed))


class NamedLanes:
    def read(self, text: str) -> tuple[Named, ...]:
        if text.lower() in ("", "none"):
            return ()
        return self._checked(map(self._read_one, text.strip("|").split("|")))

    def _read_one(self, text: str) -> Named:
        name, colon, rest = text.partition(":")
        pairs = [part.partition("=") for part in plain(rest).split(";") if part.strip()]
        if not all(equals for _, equals, _ in pairs) or ("=" in name and not colon):
            raise ValueError("a name and then settings for each lane, as in mine:lr=0.3;l2=0.01|baseline")
        name = re.sub("%(7C|3A|25)", lambda code: chr(int(code[1], 16)), name)
        return named(name, {setting.strip(): value for setting, _, value in pairs})

    def take(self, value: object) -> tuple[Named, ...]:
        """From text, a mapping of names to settings, or what an experiment holds."""
        if value is None:
            return ()
        if isinstance(value, Mapping):
            return self._checked(named(*pair) for pair in value.items())
        if isinstance(value, tuple | list) and all(isinstance(each, Named) for each in value):
            return self._checked(named(each.name, dict(each.changes)) for each in value)
        raise InputError(f"lanes cannot be {quoted(type(value).__name__)}: it takes names and settings, {_EXAMPLE}.")

    def _checked(self, given: Iterable[Named]) -> tuple[Named, ...]:
        lanes, seen = tuple(islice(given, MAX_LANES + 1)), set()
        if len(lanes) > MAX_LANES:
            raise InputError(f"lanes cannot be more than {MAX_LANES:,}. Leave some out.")
        for lane in lanes:
            if lane.name in seen:
                raise InputError(f"lanes cannot share the name {quoted(lane.name)}. Give each its own.")
            seen.add(lane.name)
        return lanes

    def write(self, value: tuple[Named, ...]) -> str:
        return "|".join(map(self._write_one, value)) or "none"

    def _write_one(self, lane: Named) -> str:
        name = re.sub("[|:]|%(?=7C|3A|25)", lambda sign: f"%{ord(sign[0]):X}", lane.name)
        changes = ";".join(f"{setting}={COMPARABLE[setting].item.write(value)}" for setting, value in lane.changes)
        return f"{name}:{changes}" if changes or "=" in name or name.lower() == "none" else name
