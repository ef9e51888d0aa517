"""Counts and lists, as notes and messages about a table give them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mlpviz.errors import quoted


def counted(count: int | np.integer[Any], noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 20) -> str:
    shown = [quoted(name) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")
