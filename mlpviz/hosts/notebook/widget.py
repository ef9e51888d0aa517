"""One session at the kernel's end of a widget."""

import gzip
import json
from functools import cache
from hashlib import sha256
from math import inf
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Unicode

from mlpviz.experiment.experiment import Experiment
from mlpviz.export.exports import copy_at
from mlpviz.hosts.channel import Channel
from mlpviz.hosts.python.run import Run
from mlpviz.session import Equipment, Session
from mlpviz.session.equipment import GivenTable
from mlpviz.stage.assets import PLOTLY, STATIC
from mlpviz.training import run as training


@cache
def _asset(name: str) -> bytes:
    """The stage's "modules" by their paths, or "plotly". They travel once for a page, so no notebook stores them."""
    if name == "plotly":
        return gzip.compress((PLOTLY / "plotly.min.js").read_bytes(), 1, mtime=0)
    sources = {path.relative_to(STATIC).as_posix(): path.read_text("utf-8") for path in sorted(STATIC.rglob("*.js"))}
    return gzip.compress(json.dumps(sources).encode(), 1, mtime=0)


def _styles() -> str:
    """The stage's sheet first, since the others build on it."""
    sheets = sorted(STATIC.rglob("*.css"), key=lambda path: (path.name != "stage.css", path))
    return "\n".join(path.read_text("utf-8") for path in [*sheets, Path(__file__).with_name("cell.css")])


class LiveRace(AnyWidget):
    _esm = Path(__file__).with_name("cell.js").read_text("utf-8")
    _css = _styles()
    edition = Unicode(sha256(_asset("modules")).hexdigest()).tag(sync=True)  # a page can outlive an upgrade

    def __init__(self, experiment: Experiment, earlier: training.Run | None = None) -> None:
        table = GivenTable(experiment.table.name, lambda: experiment) if experiment.table else None
        session = Session(compress=True, equipment=Equipment(table=table, addressless=True))
        session.desk.start(experiment)
        if earlier and not session.desk.offer and experiment.parts_from(earlier.experiment):
            session.desk.race.run.inherit(earlier)
            session.desk.race.playhead.jump(min(earlier.epoch, experiment.epochs or inf), playing=False)
        super().__init__()
        self._session, self._channel = session, Channel(session, self.send)
        self.on_msg(self._hear)

    @property
    def run(self) -> Run:
        """A copy of the run on screen, at its moment there. Seeking in it does not move the screen."""
        desk = self._session.desk
        source = desk.course if desk.page == "lessons" and desk.playhead else desk.race
        return Run.taking_over(copy_at(source.run, (desk.playhead or desk.race.playhead).shown))

    def _hear(self, _: object, message: Any, buffers: list[memoryview]) -> None:
        match message:
            case {"asset": "modules" | "plotly" as name}:
                self.send({"asset": name}, [_asset(name)])
            case {"left": True}:  # a widget outlives its cell, and a cell is run many times
                self._session.rest()
            case _:
                self._channel.hear(message, buffers)

    def __repr__(self) -> str:
        return "A live race of mlpviz. Run this cell in Jupyter to see it."
