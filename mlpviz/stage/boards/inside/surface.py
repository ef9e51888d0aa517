"""The loss surface, with three kinds of descent on it. Each picture is worked out a little at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, sqrt
from time import perf_counter

import numpy as np

from mlpviz.analysis.surface import MINI_BATCH, Descent, Slice, busiest_inputs, follow, path_slice, survey, weight_slice
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside import surface_charts
from mlpviz.stage.boards.inside.anatomy import anatomy, trouble, whole
from mlpviz.stage.boards.inside.look import inks
from mlpviz.training.run import Run

WORK_SECONDS = 0.07  # in one call, since other viewers wait meanwhile
GRID_PRODUCTS = 2e9  # points times rows times weights
UPDATES, PASSES = 200, 2
RATE_FACTORS = (0.03, 0.1, 0.3, 1, 3, 10, 30)
PLACES = 101  # along each axis, at which a descent can start


@dataclass(frozen=True)
class Cut:
    """What decides the surface, apart from the moment."""

    experiment: str
    lane: int
    unit: int | None  # None cuts along the training path
    sharp: bool


@dataclass(frozen=True)
class Contest:
    """What decides the descents."""

    start: tuple[int, int] | None
    rate_factor: float
    equal_rows: bool


@dataclass
class Ground:
    cut: Cut
    epoch: float
    plane: Slice
    heights: Floats
    titles: list[str]
    rate: float = 0  # the suggested one, once the heights are all there
    descents: list[Descent] = field(default_factory=list)


class SurfaceBoard(Board):
    """Holds work in progress, so each viewer needs their own."""

    name = "surface"

    def __init__(self) -> None:
        self._ground: Ground | None = None
        self._contest: Contest | None = None
        self._work: Iterator[None] | None = None

    def scene(self, run: Run) -> Payload:
        return anatomy(run)

    def frame(self, run: Run, view: View) -> Payload:
        return {"lane": view.lane, "unit": _read(run, view)[0].unit or 0}

    def details(self, run: Run, view: View) -> Payload:
        if message := trouble(run, view.lane):
            return {"trouble": message}
        deadline = perf_counter() + WORK_SECONDS
        cut, contest = _read(run, view)
        ground = self._ground
        # While the race plays, a picture is finished before the next is begun, or a slow one would never show.
        if not ground or ground.cut != cut or (ground.epoch != run.epoch and (view.sharp or not self._work)):
            ground, self._contest = _cut(run, cut), None
            self._ground = ground
        if contest != self._contest:
            self._contest, self._work = contest, _work_on(ground, contest)
        for _ in self._work or ():
            if perf_counter() > deadline:
                return {"pending": True, "progress": _progress(ground)}
        self._work = None
        return _picture(ground, contest, view.dark)


def _read(run: Run, view: View) -> tuple[Cut, Contest]:
    units = run.locate(view.lane)[0].network.sizes[1]
    unit = whole(view, "cutUnit", 0, units) if view.option("cut", "path") == "weights" else None
    start = whole(view, "startX", 0, PLACES), whole(view, "startY", 0, PLACES)
    factor = RATE_FACTORS[whole(view, "rate", RATE_FACTORS.index(1), len(RATE_FACTORS))]
    contest = Contest(start if view.option("ownStart", False) else None, factor, view.option("equal", "") == "rows")
    return Cut(run.experiment.key, view.lane, unit, view.sharp), contest


def _cut(run: Run, cut: Cut) -> Ground:
    if cut.unit is None:
        plane = path_slice(run, cut.lane)
        moved = np.abs(plane.landmarks[run.epoch]).any()
        titles = ["Distance along the line from step 0 to now" if moved else "Distance downhill", "Distance sideways"]
    else:
        plane, names = weight_slice(run, cut.lane, cut.unit), run.feed.input_names
        titles = [
            "Bias" if i == run.feed.inputs else f"Weight from {names[i] if names else f'pixel {i + 1}'}"
            for i in busiest_inputs(plane.rows)
        ]
    affordable = int(sqrt(GRID_PRODUCTS / (len(plane.rows) * len(plane.origin))))
    side = min(max(affordable, 13), 41 if cut.sharp else 21)
    return Ground(cut, run.epoch, plane, np.full((side, side), -1.0), titles)


def _work_on(ground: Ground, contest: Contest) -> Iterator[None]:
    plane, rows = ground.plane, len(ground.plane.rows)
    ground.descents = []
    if not ground.rate:
        yield from survey(plane, ground.heights)
        rates = []
        for rate in plane.suggested_rate():
            rates.append(rate)
            yield
        ground.rate = rates[-1]
    start = plane.start if contest.start is None else plane.axes(PLACES)[[0, 1], list(contest.start)]
    for batch in (rows, min(MINI_BATCH, rows), 1):
        ground.descents.append(Descent(batch, [start]))
        updates = PASSES * ceil(rows / batch) if contest.equal_rows else UPDATES
        yield from follow(plane, ground.descents[-1], ground.rate * contest.rate_factor, updates)


def _progress(ground: Ground) -> float:
    made = sum(min(len(descent.points) / UPDATES, 1) for descent in ground.descents)
    return float((ground.heights != -1).mean() + made / 3) / 2


def _picture(ground: Ground, contest: Contest, dark: bool) -> Payload:
    plane, rows = ground.plane, len(ground.plane.rows)
    place = (ground.descents[0].points[0] - plane.centre) / plane.width + 0.5
    return {
        "epoch": ground.epoch,
        "rows": rows,
        "cut": "path" if ground.cut.unit is None else "weights",
        "rateIndex": RATE_FACTORS.index(contest.rate_factor),
        "rate": ground.rate * contest.rate_factor,
        "start": (place * (PLACES - 1)).round().tolist(),
        "corners": plane.axes(2).tolist(),
        "map": surface_charts.contour_map(plane, ground.heights, ground.descents, ground.titles, dark),
        "curves": surface_charts.loss_curves(ground.descents, rows, contest.equal_rows, dark),
        "results": [
            {
                "name": name,
                "colour": colour,
                "batch": descent.batch,
                "updates": len(descent.points) - 1,
                "rowsRead": descent.rows_read(rows),
                "loss": None if descent.flew_off else descent.losses[len(descent.points) - 1],
            }
            for name, colour, descent in zip(surface_charts.NAMES, inks(dark).descents, ground.descents, strict=True)
        ],
    }
