"""Widgets that show a value which the session owns, and report changes to it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import streamlit as st

from mlpviz.session import Control


@dataclass
class Widget:
    key: str
    value: object  # that the browser holds; Streamlit forgets it whenever a run ends before the widget is drawn
    offered: object


class Widgets:
    def __init__(self, connection: str, change: Callable[[str, Any], None]) -> None:
        self._connection, self._change, self._numbers = connection, change, count()
        self._known: dict[str, Widget] = {}

    def bind(self, control: Control, read: Callable[[Any], Any] = lambda held: held) -> tuple[str, Callable[[], None]]:
        """The key and callback for a control's widget. `read` turns what the widget holds into the control's value.

        A widget whose value was changed from elsewhere gets a new key. Setting the old one would not last: a message
        already on its way carries the old value, and would be taken for the viewer's choice.
        """
        widget, offered = self._known.get(control.name), (control.options, control.rows, control.label)
        if not widget or (widget.value, widget.offered) != (control.value, offered):
            widget = Widget(f"{control.name}_{self._connection}_{next(self._numbers)}", control.value, offered)
        self._known[control.name] = widget

        def changed() -> None:
            if (value := read(st.session_state[widget.key])) not in (None, widget.value):
                widget.value = value
                self._change(control.name, value)

        return widget.key, changed
