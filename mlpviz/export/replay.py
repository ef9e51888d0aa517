"""A race as one HTML file: the stage's own modules, playing recorded frames in place of a server's."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace

from mlpviz.stage import wire
from mlpviz.stage.assets import PLOTLY, STATIC
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.boards.race import MapBoard
from mlpviz.stage.playback import frame, scene
from mlpviz.training.run import Run

DETAILS_EVERY = 5  # frames


def _data_url(script: str) -> str:
    return f"data:text/javascript;base64,{b64encode(script.encode()).decode()}"


def _import_map() -> str:
    """Modules inside a page have no folder, so their relative imports become bare names."""
    modules = {}
    for path in STATIC.rglob("*.js"):
        source = re.sub(r"""(from "|import\(`)\.\.?/(boards/)?""", r"\1", path.read_text(encoding="utf-8"))
        modules[path.name] = _data_url(source)
    return json.dumps({"imports": modules})


def replay_page(moments: Iterable[Run], view: View) -> bytes:
    view = replace(view, options={**view.options, "axis": "epochs"})
    frames, details = [], []
    points: list[Payload] = []
    for index, run in enumerate(moments):
        board = board_for(run)
        frames.append(wire.part(frame(run, board, view)))
        if index % DETAILS_EVERY == 0:
            details.append(board.details(run, view) | {"epoch": run.epoch})
        version = run.feed.version(run.epoch)  # points may be painted, erased or arrive late
        if isinstance(board, MapBoard) and (not points or points[-1]["pointsVersion"] != version):
            points.append({"epoch": run.epoch, "points": board.points(run, view), "pointsVersion": version})
    details.append(board.details(run, view) | {"epoch": run.epoch})
    header = {"scene": scene(run, board), "details": details, "points": points, "ahead": board.ahead(run, view)}
    parts = {
        "STYLES": (STATIC / "stage.css").read_text(encoding="utf-8"),
        "IMPORTS": _import_map(),
        "PLOTLY": (PLOTLY / "plotly.min.js").read_text(encoding="utf-8"),
        # People's own names travel inside the recording, where they cannot be taken for HTML.
        "RECORDING": b64encode(b"".join([wire.part(header), *frames])).decode(),
    }
    template = (STATIC / "replay.html").read_text(encoding="utf-8")
    return re.sub(r"__([A-Z]+)__", lambda match: parts[match[1]], template).encode()
