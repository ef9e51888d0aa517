"""A page of controls as JSON, and a value from JSON as its control holds it."""

from dataclasses import fields
from json import loads
from typing import Any

from pydantic_core import to_json

from mlpviz.session import Control, Page

MODULES = ("stage", "pad", "sweep")


def described(page: Page) -> dict[str, Any]:
    whole = {
        "main": [*map(_control, page.main)],
        "sidebar": [*map(_control, page.sidebar)],
        "dialog": page.dialog and _control(page.dialog),
    }
    # A table's cells may be NumPy's numbers, dates or NaN.
    return dict(loads(to_json(whole, inf_nan_mode="null", fallback=_plain)))


def _plain(value: Any) -> object:
    return value.item() if hasattr(value, "item") else str(value)


def _control(control: Control) -> dict[str, Any]:
    """Leaves out what is empty or false."""
    told = {each.name: getattr(control, each.name) for each in fields(control)}
    told |= {
        "options": [*control.options.items()],  # an object's keys would all be text, and numbers would be sorted
        "children": [*map(_control, control.children)],
        "rows": [[*row.items()] for row in control.rows],
        "bounds": any(control.bounds) and control.bounds,
        "act": control.act is not None,
        "whole": control.kind == "number" and isinstance(control.value, int),
    }
    if control.markdown:
        from mlpviz.hosts.channel.markdown import tree  # the race has none, and need not wait for the parser

        told["markdown"] = tree(control.label)
    return {name: each for name, each in told.items() if name == "value" or each}


def as_offered(control: Control | None, value: Any) -> Any:
    """JavaScript does not tell 1.0 from 1."""
    if not control or isinstance(value, bool):
        return value
    if control.kind == "number" and isinstance(control.value, float) and isinstance(value, int) and abs(value) < 2**53:
        return float(value)
    return next((each for each in control.options if each == value), value)
