"""A page as data. Each host has one way to draw each kind of control, and knows nothing of what any one does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from mlpviz.errors import InputError, quoted
from mlpviz.session.files import File

ONE_OF = ("select", "pills", "segments", "slider", "thumbnails")
Kind = Literal[
    # Inputs. `value` is what they hold, and `options` what they offer.
    "select", "pills", "segments", "slider", "thumbnails", "chips", "multiselect", "number", "field", "toggle",
    "paragraph", "button", "upload", "camera", "table",
    # Words. Those of the label are plain text, unless the control says `markdown`.
    "text", "caption", "heading", "list", "code", "error", "warning", "info", "success",
    # `act` makes a download's contents, and does the work behind a progress bar.
    "download", "work",
    # The browser modules that talk to `Session.answer`.
    "stage", "pad", "sweep",
    # Holders of other controls.
    "group", "row", "box", "section", "columns", "tabs",
]  # fmt: skip


@dataclass(frozen=True)
class Control:
    kind: Kind
    name: str = ""
    label: str = ""
    value: Any = None
    options: Mapping[Any, str] = field(default_factory=dict)  # value -> wording
    children: tuple["Control", ...] = ()
    rows: Sequence[Mapping[str, object]] = ()  # of a table, whose `value` is the selected one if any can be
    help: str = ""
    icon: str = ""  # a name from Material Symbols
    primary: bool = False
    bare: bool = False  # the label is for screen readers only
    markdown: bool = False  # the label is ours or a lesson's, and never a viewer's
    disabled: bool = False
    heavy: bool = False  # work that takes much memory and cannot be cut into turns
    open_ended: bool = False  # a multiselect that takes typed values; an upload that takes several files
    bounds: tuple[float, float] = (0, 0)  # of a number, or of a field's length
    act: Callable[..., Any] | None = field(default=None, compare=False, repr=False)

    def walk(self) -> Iterator["Control"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def use(self, value: Any) -> None:
        """Values come from a browser, so only what the control offers is passed on."""
        if not (self.act and self._takes(value)) or self.disabled:
            raise InputError(f"{self.label or self.name} cannot be {quoted(value)}.")
        self.act() if self.kind == "button" else self.act(value)

    def _takes(self, value: Any) -> bool:
        offered, (low, high) = list(self.options), self.bounds
        match self.kind, value:
            case kind, _ if kind in ONE_OF:
                return value in offered
            case "chips" | "multiselect", [*values]:
                return all(each in offered or (self.open_ended and isinstance(each, str)) for each in values)
            case "number" | "table", int() | float():
                return low <= value <= high and (isinstance(self.value, float) or isinstance(value, int))
            case "field" | "paragraph", str():
                return len(value) <= high
            case "upload" | "camera", [*files]:
                return all(isinstance(each, File) for each in files) and (len(files) == 1 or self.open_ended)
        return self.kind == "button" or (self.kind == "toggle" and isinstance(value, bool))


Controls = Iterable[Control]


def holder(kind: Kind, children: Controls, name: str = "", label: str = "", value: Any = None) -> Control:
    return Control(kind, name, label, value, children=tuple(children))


def words(kind: Kind, text: str, markdown: bool = False) -> Control:
    return Control(kind, label=text, markdown=markdown)


@dataclass(frozen=True)
class Page:
    main: tuple[Control, ...]
    sidebar: tuple[Control, ...] = ()
    dialog: Control | None = None  # a button that closes it, whose children are its contents

    def walk(self) -> Iterator[Control]:
        for control in (*self.main, *self.sidebar, *filter(None, [self.dialog])):
            yield from control.walk()

    def find(self, name: str) -> Control | None:
        return next((control for control in self.walk() if control.name == name), None)
