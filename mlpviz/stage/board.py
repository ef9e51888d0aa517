"""What a stage shows. The stage owns time; a board turns moments of a run into things to paint."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from mlpviz.training.run import Run

Scalar = str | int | float | bool
Option = TypeVar("Option", str, int, float, bool)
Payload = dict[str, Any]  # JSON values, NumPy arrays and Pictures


@dataclass(frozen=True)
class View:
    """How one viewer is looking at a run."""

    lane: int = 0
    sharp: bool = False  # paused, so there is time to draw finer
    dark: bool = False
    options: Mapping[str, Scalar] = field(default_factory=dict)  # set by the board's own controls
    head: float = 0  # the furthest epoch that this viewer has seen
    fleeting: bool = False  # one of a run of frames, each on screen for an instant
    crowded: bool = False  # the server is busy, so draw coarser

    def option(self, name: str, default: Option) -> Option:
        """Options come from the browser: one of the wrong type counts as not given."""
        value: Any = self.options.get(name)
        kind = type(default)
        return kind(value) if type(value) is kind or (kind is float and type(value) is int) else default


class Board:
    """Each method is called with the run at the moment in question. `name` is the module in stage/web/boards."""

    name = ""

    def scene(self, run: Run) -> Payload:
        """Sent once for each experiment."""
        return {}

    def frame(self, run: Run, view: View) -> Payload:
        """Sent for every frame."""
        return {}

    def details(self, run: Run, view: View) -> Payload:
        """Sent with the last frame of each batch. With {"pending": True} a paused stage asks again."""
        return {}

    def ahead(self, run: Run, view: View) -> Payload:
        """Like `details`, but shown when the batch starts, for things that its frames uncover bit by bit."""
        return {}

    def shared_as(self, view: View) -> object:
        """Viewers of one run for whom this is equal get the same frames, made once. None shares nothing."""
        return None
