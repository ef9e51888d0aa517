"""The loss surface, with the lane's own path or three kinds of descent on it. It is worked out a little at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil, isfinite, sqrt
from time import perf_counter

import numpy as np

from mlpviz.analysis.surface import MINI_BATCH, Descent, Slice, busiest_inputs, follow, path_slice, survey, weight_slice
from mlpviz.analysis.trail import measured_alike, trail_slice
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside import surface_charts
from mlpviz.stage.boards.inside.anatomy import NO_ROWS, anatomy, trouble, whole
from mlpviz.stage.boards.inside.look import inks
from mlpviz.stage.palette import lane_colour
from mlpviz.training.run import Run

WORK_SECONDS = 0.07  # in one call, since other viewers wait meanwhile
GRID_PRODUCTS = 2e9  # points times rows times weights
UNKNOWN = -1.0  # a height that has yet to be worked out
UPDATES, PASSES = 200, 2
RATE_FACTORS = (0.03, 0.1, 0.3, 1, 3, 10, 30)
CUTS = ("trail", "path", "weights")  # the lane's own path; and for the descents, a plane along it, or two weights
PLACES = 101  # along each axis, at which a descent can start
CURVE_POINTS = 400
PLANES = {
    "path": "The plane through this lane's weights at step 0, now, and a moment between (✕).",
    "weights": "Two weights into one first-layer unit vary; all others stay as they are now (✕).",
}
DESCENTS = (
    "The three descents are not the lane's: they start at ○, have a rate of their own and are held to this plane, "
    "so its heights are their true losses. Click the map to start elsewhere."
)


@dataclass(frozen=True)
class Cut:
    """What decides the surface, apart from the moment."""

    experiment: str
    lane: int
    kind: str  # one of CUTS
    unit: int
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
    grid: tuple[Floats, Floats]  # across and up
    heights: Floats  # (up, across)
    titles: list[str]
    marked: Floats  # the heights at the plane's landmarks
    curve: dict[float, float] = field(default_factory=dict)  # the lane's training loss by epoch, as the race has it
    alike: bool = True  # whether that was measured on the plane's rows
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
        return {"lane": view.lane, "unit": _read(run, view)[0].unit}

    def details(self, run: Run, view: View) -> Payload:
        deadline = perf_counter() + WORK_SECONDS
        cut, contest = _read(run, view)
        message = trouble(run, view.lane) if len(run.train_rows(view.lane)) else NO_ROWS
        if message and (cut.kind != "trail" or message == NO_ROWS):  # a diverged lane still has a path
            return {"trouble": message}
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
        if cut.kind == "trail":
            return _trail_picture(ground, view.dark)
        return _descent_picture(ground, contest, view.dark)


def _read(run: Run, view: View) -> tuple[Cut, Contest]:
    units = run.locate(view.lane)[0].network.sizes[1]
    kind = view.option("cut", "") if view.option("cut", "") in CUTS else CUTS[0]
    unit = whole(view, "cutUnit", 0, units)
    start = whole(view, "startX", 0, PLACES), whole(view, "startY", 0, PLACES)
    factor = RATE_FACTORS[whole(view, "rate", RATE_FACTORS.index(1), len(RATE_FACTORS))]
    contest = Contest(start if view.option("ownStart", False) else None, factor, view.option("equal", "") == "rows")
    return Cut(run.experiment.key, view.lane, kind, unit, view.sharp), contest


def _cut(run: Run, cut: Cut) -> Ground:
    if cut.kind == "weights":
        plane, names = weight_slice(run, cut.lane, cut.unit), run.feeds[cut.lane].input_names
        titles = [
            "Bias" if i == run.feeds[cut.lane].inputs else f"Weight from {names[i] if names else f'pixel {i + 1}'}"
            for i in busiest_inputs(plane.rows)
        ]
    else:
        plane = (trail_slice if cut.kind == "trail" else path_slice)(run, cut.lane)
        along = "the path's main direction" if cut.kind == "trail" else "the line from step 0 to now"
        moved = np.any(list(plane.landmarks.values()))
        titles = [f"Distance along {along}" if moved else "Distance downhill", "Distance sideways"]
    cost = len(plane.origin) * (1 if plane.network.architecture.plain else 2)  # the extras take as long as the weights
    affordable = int(sqrt(GRID_PRODUCTS / (len(plane.rows) * cost)))
    side, points = min(max(affordable, 13), 41 if cut.sharp else 21), list(plane.landmarks.values())
    # A line through each landmark makes the map read the lane's own loss there. A coarse map has room for a few.
    if len(points) > 3 and not (cut.sharp and side + len(points) <= affordable):
        points = [points[0], points[len(points) // 2], points[-1]]
    across, up = plane.grid(side, points)
    heights, marked = np.full((len(up), len(across)), UNKNOWN), np.full(len(plane.landmarks), UNKNOWN)
    ground = Ground(cut, run.epoch, plane, (across, up), heights, titles, marked)
    if cut.kind == "trail":
        history, stride = run.history, len(run.history) // CURVE_POINTS + 1
        losses = history["train_loss"][::stride, cut.lane].tolist()
        ground.curve = dict(zip(history.epochs[::stride].tolist(), losses, strict=True))
        ground.alike = measured_alike(run, cut.lane, plane)
    return ground


def _work_on(ground: Ground, contest: Contest) -> Iterator[None]:
    plane, rows = ground.plane, len(ground.plane.rows)
    ground.descents = []
    if (ground.heights == UNKNOWN).any():
        yield from survey(plane, np.array(list(plane.landmarks.values())), ground.marked)
        yield from survey(plane, np.stack(np.meshgrid(*ground.grid), axis=-1), ground.heights)
    if ground.cut.kind == "trail":
        return
    if not ground.rate:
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
    surveyed = float((ground.heights != UNKNOWN).mean())
    return surveyed if ground.cut.kind == "trail" else (surveyed + made / 3) / 2


def _terrain(ground: Ground) -> surface_charts.Terrain:
    return surface_charts.Terrain(ground.plane, ground.grid, ground.heights, ground.marked, ground.titles)


def _as_tested(plane: Slice) -> str:
    plan = plane.network.architecture
    ways = ["no unit drops out"] * bool(plan.dropout) + ["normalisation uses running statistics"] * (
        plan.norm == "batch"
    )
    return f" As on the race's curves, {' and '.join(ways)}." if ways and plan.hidden else ""


def _trail_picture(ground: Ground, dark: bool) -> Payload:
    plane, colour = ground.plane, lane_colour(ground.cut.lane)
    dots = {epoch: loss for epoch, loss in zip(plane.landmarks, ground.marked.tolist(), strict=True) if isfinite(loss)}
    curve = dict(sorted((dots | ground.curve).items())) if ground.alike else ground.curve
    words = (
        "Each dot is this lane's weights at one moment. The map is the plane that fits them best, bent to pass "
        f"through every dot, so the height at a dot is the lane's true loss, on {len(plane.rows):,} training samples."
    )
    if not ground.alike:
        words += " The race's curve was measured on other samples, so the dots may lie off it."
    if ground.epoch not in dots:
        words += " The lane has diverged, and its path ends where it flew off."
    return {
        "cut": "trail",
        "caption": f"Up to epoch {ground.epoch:.6g}. {words}{_as_tested(plane)}",
        "map": surface_charts.trail_map(_terrain(ground), dots, colour, dark),
        "curves": surface_charts.trail_curve(curve, dots, colour, dark),
    }


def _descent_picture(ground: Ground, contest: Contest, dark: bool) -> Payload:
    plane, rows = ground.plane, len(ground.plane.rows)
    place = (ground.descents[0].points[0] - plane.centre) / plane.width + 0.5
    return {
        "cut": ground.cut.kind,
        "caption": f"Epoch {ground.epoch:.6g}, loss on {rows} training samples. {PLANES[ground.cut.kind]} {DESCENTS}"
        + _as_tested(plane),
        "rateIndex": RATE_FACTORS.index(contest.rate_factor),
        "rate": ground.rate * contest.rate_factor,
        "start": (place * (PLACES - 1)).round().tolist(),
        "corners": plane.axes(2).tolist(),
        "map": surface_charts.descent_map(_terrain(ground), ground.descents, dark),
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
