"""A race as one HTML file: the stage's own modules, playing recorded frames in place of a server's."""

import gzip
import json
import re
from base64 import b64encode
from dataclasses import replace

from mlpviz.data.download import Progress
from mlpviz.export.moments import film_epochs, frame_ms, visit
from mlpviz.stage import wire
from mlpviz.stage.assets import PLOTLY, STATIC
from mlpviz.stage.board import Payload, View
from mlpviz.stage.boards.digit_race import DigitBoard, board_for
from mlpviz.stage.boards.race import MapBoard, RaceBoard
from mlpviz.stage.playback import frame, scene
from mlpviz.training.run import Run

UNIT_PICTURES = 80  # of lanes' first layers, in a whole recording: they are large, and change slowly
SHARP_LANES = 12  # with more, the last frame's maps are not worth the bytes of drawing them finer


def _data_url(script: str) -> str:
    return f"data:text/javascript;base64,{b64encode(script.encode()).decode()}"


def _import_map() -> str:
    """Modules inside a page have no folder, so their relative imports become bare names."""
    modules = {}
    for path in STATIC.rglob("*.js"):
        source = re.sub(r"""(from "|import\(`)\.\.?/(boards/)?""", r"\1", path.read_text(encoding="utf-8"))
        modules[path.name] = _data_url(source)
    return json.dumps({"imports": modules})


def _curves(run: Run, board: RaceBoard, view: View) -> Payload:
    """What lies ahead, once, and what choosing a lane changes in it: the weight of lines, and the rates named."""
    lanes = run.experiment.lanes
    ahead = board.ahead(run, replace(view, lane=0))
    styles = [
        [
            {"opacity": trace["opacity"], "width": trace["line"]["width"]}
            for trace in ahead["curves"]["data"]
            if trace["meta"] == lane
        ]
        for lane in (0, 1)
    ]
    noted = run.experiment.lr_changes or run.experiment.typed_weights
    by_rate = {lane.lr: number for number, lane in enumerate(lanes)} if noted else {}
    notes = {
        rate: board.ahead(run, replace(view, lane=number))["curves"]["layout"]["annotations"]
        for rate, number in by_rate.items()
    }
    return {"ahead": ahead, "bold": styles[0], "plain": styles[1], "notes": [notes.get(lane.lr, []) for lane in lanes]}


def recording(run: Run, view: View, progress: Progress) -> bytes:
    """Wire parts: a header, then each frame with the details for it, which has an entry in `lanes` for each lane."""
    view = replace(view, dark=False, options={**view.options, "axis": "epochs", "sharpness": False})
    board, lanes, epochs = board_for(run), len(run.experiment.lanes), film_epochs(run)
    header = _curves(run, board, view) | {"scene": scene(run, board), "lane": min(view.lane, lanes - 1)}
    units_every, moments = -(-len(epochs) * lanes // UNIT_PICTURES), []
    points: list[Payload] = []
    for index in visit(run, epochs, progress):
        last = index == len(epochs) - 1
        now = replace(view, sharp=last and (lanes <= SHARP_LANES or isinstance(board, DigitBoard)))
        own = [board.lane_details(run, replace(now, lane=lane)) for lane in range(lanes)]
        if index % units_every and not last:
            own = [{name: value for name, value in each.items() if name != "units"} for each in own]
        shared = board.race_details(run, now)
        moments.append(wire.part({"frame": frame(run, board, now), "details": shared, "lanes": own}))
        version = run.rows_version  # points may be painted, erased or arrive late
        if isinstance(board, MapBoard) and (not points or points[-1]["pointsVersion"] != version):
            points.append({"epoch": run.epoch, "points": board.points(run, view), "pointsVersion": version})
    return b"".join([wire.part(header | {"points": points, "ms": frame_ms(len(epochs))}), *moments])


def replay_page(run: Run, view: View, progress: Progress) -> bytes:
    """From step 0 to the run's moment. The run is moved, so it must be the caller's own."""
    parts = {
        "STYLES": (STATIC / "stage.css").read_text(encoding="utf-8"),
        "IMPORTS": _import_map(),
        "PLOTLY": (PLOTLY / "plotly.min.js").read_text(encoding="utf-8"),
        # People's own names travel inside the recording, where they cannot be taken for HTML.
        "RECORDING": b64encode(gzip.compress(recording(run, view, progress), 1, mtime=0)).decode(),
    }
    template = (STATIC / "replay.html").read_text(encoding="utf-8")
    return re.sub(r"__([A-Z]+)__", lambda match: parts[match[1]], template).encode()
