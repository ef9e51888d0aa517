"""The boards of a race: a map for each lane on 2D data and tables, a sheet of test pictures on digits."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from mlpviz.analysis.diagnostics import STATUS_HELP, lead, standings, verdict
from mlpviz.analysis.diagnostics.scoring import accuracy_now, goal_text, judged_rows, score_text, scored_on
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.curves import X_AXES, curves_figure, measure_sharpness
from mlpviz.stage.boards.histograms import BINS, weight_histograms
from mlpviz.stage.boards.plane import Plane, colour_maps, map_axes, map_size
from mlpviz.stage.palette import class_colours
from mlpviz.stage.pictures import Picture
from mlpviz.training.run import Run

FRAME_PRODUCTS = 2e6
SHOWN_POINTS = 2400  # training points on a map; test points get a third as many


def _scoring(run: Run, view: View) -> str:
    """Says so wherever some figure on screen comes from a sample of the rows."""
    sample, total = len(run.test_sample()), len(run.test_rows())
    if sample == total:
        return ""
    if len(judged_rows(run, view.sharp)) == sample:
        return f"Scored on {scored_on(run)}. Pause to score them all."
    return f"Scored on {scored_on(run, every_row=True)}; the curves use a random {sample:,}."


def confusion(y: NDArray[np.integer], outputs: Floats) -> NDArray[np.integer]:
    """Counts by (true class, predicted class). A diverged lane predicts nothing."""
    classes, answered = outputs.shape[-1], ~np.isnan(outputs[:, 0])
    return np.bincount((y * classes + outputs.argmax(axis=-1))[answered], minlength=classes * classes)


class RaceBoard(Board):
    """What all races show: accuracy, status, curves and weights."""

    def columns(self, run: Run) -> int:
        experiment = run.experiment
        if experiment.named:  # a row for each name, where they all have a full one
            counts = set(Counter(lane.name for lane in experiment.lanes).values())
            return len(experiment.lanes) if len(counts) > 1 or counts == {1} else counts.pop()
        return len(getattr(experiment, experiment.varied[-1])) if experiment.varied else 1

    def scene(self, run: Run) -> Payload:
        experiment = run.experiment
        sizes = [run.locate(number)[0].network.sizes for number in range(len(experiment.lanes))]
        return {
            "sizes": sizes,
            "limits": [experiment.limits(lane, shape) for lane, shape in zip(experiment.lanes, sizes, strict=True)],
            "columns": self.columns(run),
            "regression": experiment.regression,
            "target": experiment.target,
            "classes": run.dataset.classes,
            "colours": class_colours(max(run.dataset.outputs, 2)),
            "bins": BINS,
            "start": weight_histograms(run, at_start=True),
            "statusHelp": STATUS_HELP,
            "xAxes": X_AXES,
            "goal": goal_text(experiment).removeprefix("R² "),
            "heldOut": "validation" if experiment.validation else "test",
        }

    def frame(self, run: Run, view: View) -> Payload:
        measured = run.history.epochs[-1] == run.epoch
        skipped = view.crowded and not view.sharp and not measured  # the browser keeps the ones that it has
        # Scoring many rows for every frame would cost more than the training, so the last measurement stands in.
        costly = len(run.test_sample()) * sum(stack.network.parameters.size for stack in run.stacks) > FRAME_PRODUCTS
        stands_in = view.fleeting and (costly or view.crowded)
        accuracy = run.history.since(run.history.epochs[-1]).accuracy[0] if stands_in else accuracy_now(run, view.sharp)
        return {
            "accuracy": accuracy,
            "scores": [score_text(run.experiment, score) for score in accuracy.tolist()],
            "weights": None if skipped else weight_histograms(run),
        }

    def details(self, run: Run, view: View) -> Payload:
        return self.race_details(run, view) | self.lane_details(run, view)

    def lane_details(self, run: Run, view: View) -> Payload:
        """What depends on which lane is selected."""
        return {}

    def race_details(self, run: Run, view: View) -> Payload:
        lanes = standings(run, view.sharp)
        ahead = lead(run, lanes)
        return {
            "status": [lane.status for lane in lanes],
            "reached": [lane.reached for lane in lanes],
            "timed": [lane.timed for lane in lanes],
            "marks": [ahead.mark(number) for number in range(len(lanes))],
            "verdict": verdict(run, lanes),
            "scoredOn": scored_on(run, view.sharp),
            "scoring": _scoring(run, view),
            "pending": measure_sharpness(run, view),
        }

    def ahead(self, run: Run, view: View) -> Payload:
        return {"curves": curves_figure(run, view)}


@dataclass(frozen=True)
class MapQuality:
    size: int
    products: float  # multiplications that one frame's maps may take


SHARP, PLAYING, CROWDED = MapQuality(256, 6e8), MapQuality(56, 1e8), MapQuality(24, 2e7)
_planes: WeakKeyDictionary[Run, tuple[tuple[int, int], Plane]] = WeakKeyDictionary()


def point_sets(run: Run) -> list[int]:
    """For each lane, which entry of `MapBoard.points` is its own. Lanes with the same points share one."""
    keys = [replace(lane, features=(), inputs_off=()).feeding_key for lane in run.experiment.lanes]
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    return [places[key] for key in keys]


class MapBoard(RaceBoard):
    name = "maps"

    def _slice(self, view: View) -> tuple[int, int]:
        return view.option("across", 0), view.option("up", 1)

    def plane(self, run: Run, view: View) -> Plane:
        if run not in _planes or _planes[run][0] != self._slice(view):
            _planes[run] = self._slice(view), self._new_plane(run, view)
        return _planes[run][1]

    def _new_plane(self, run: Run, view: View) -> Plane:
        return Plane(run.feed, *self._slice(view))

    def maps(self, run: Run, view: View) -> NDArray[np.uint8]:
        quality = SHARP if view.sharp else CROWDED if view.crowded else PLAYING
        grid = partial(self.plane(run, view).grid, map_size(run, quality.size, quality.products))
        return colour_maps(run.outputs(grid), run.experiment.regression, view.dark)

    def points(self, run: Run, view: View) -> list[Payload]:
        """For each of `point_sets`: places from 0 to 1, and for each point its class or, in regression, its value."""
        plane, sets = self.plane(run, view), []
        for lane in {place: lane for lane, place in enumerate(point_sets(run))}.values():
            # Painted points come last and have to show.
            train = run.train_rows(lane)[slice(-SHOWN_POINTS, None) if run.experiment.edits else slice(SHOWN_POINTS)]
            parts = {"train": train, "test": run.test_rows(lane)[: SHOWN_POINTS // 3]}
            sets.append({name: {"places": plane.place(rows), "y": rows.y} for name, rows in parts.items()})
        return sets

    def scene(self, run: Run) -> Payload:
        dataset = run.dataset
        return super().scene(run) | {
            "axes": [axis.name for axis in map_axes(dataset)],
            "ownUnits": bool(run.experiment.table),
            "sliced": dataset.train_x.shape[1] > 2,
            "predicts": dataset.preprocessing.get("target", "value"),
            "paintable": run.feed.paintable,
            "pointSets": point_sets(run),
            "blank": not dataset.rows,
        }

    def frame(self, run: Run, view: View) -> Payload:
        return super().frame(run, view) | self.drawn(run, view)

    def drawn(self, run: Run, view: View) -> Payload:
        """What the lanes make of the plane."""
        return {"maps": Picture(self.maps(run, view), smooth=True)}

    def lane_details(self, run: Run, view: View) -> Payload:
        if not (run.experiment.table and run.dataset.classes):
            return {}
        rows = judged_rows(run, view.sharp, view.lane)
        return {"confusion": confusion(rows.y, run.network(view.lane).predict(rows.x)[0])}

    def ahead(self, run: Run, view: View) -> Payload:
        plane = self.plane(run, view)
        return super().ahead(run, view) | {
            "points": self.points(run, view),
            "pointsVersion": f"{run.experiment.key} {run.rows_version} {plane.columns}",
            "extent": plane.extent,
            "axes": plane.labels(),
        }

    def shared_as(self, view: View) -> object:
        return self.name, view.dark, self._slice(view)
