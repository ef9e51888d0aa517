"""Python values in a setting's text form, so that one reader judges links, options and arguments alike."""

from collections.abc import Iterable, Mapping, Set
from itertools import islice
from numbers import Real
from typing import Any, TypeGuard

import numpy as np

from mlpviz.experiment.kinds import MAX_LAYERS, Kind, Layers, Record, Several


def spelt(kind: Kind, value: Any) -> str:
    """What has no such form comes out as Python prints it, and `kind.read` then refuses it by name."""
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if not is_list(value):
        return _single(value)
    match kind:
        case Several():
            items = list(islice(value, kind.most + 1))  # one too many is enough for a refusal
            if _are_parts(kind.item, items):
                return spelt(kind.item, items)
            return kind.separator.join(spelt(kind.item, item) for item in items) or "none"
        case Layers():
            return ",".join(map(_single, islice(value, MAX_LAYERS + 1))) or "none"
        case Record():
            return ":".join(map(_single, islice(value, len(kind.fields) + 1)))
    return _single(value)


def _are_parts(kind: Kind, items: list[Any]) -> bool:
    """Whether a list is one lane's value: [8, 8] is one network of two layers, and [[8], [8, 8]] two networks."""
    if not isinstance(kind, Layers | Several) or any(map(is_list, items)):
        return False
    texts = list(map(_single, items))
    if isinstance(kind, Several):
        return not any(kind.separator in text or text.lower() == "none" for text in texts)
    return all(text.isdigit() for text in texts)


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """A set has no order to give lanes or layers."""
    single = isinstance(value, str | bytes | bytearray | Mapping | Set) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not single


def _single(value: object) -> str:
    if isinstance(value, np.floating):
        value = float(str(value))  # a float32 0.1 means 0.1
    try:
        if isinstance(value, float | int | Real) and not isinstance(value, bool):
            return f"{float(value) + 0:.15g}"
        return str(value)
    except (OverflowError, ValueError):  # an integer of more digits than Python will convert
        return "inf"
