"""A lane's own path through weight space, on a map whose heights along the path are the lane's true losses.

The path leaves any plane, and its shadow on one lies at heights that the lane never had. So the plane that fits the
path best is bent until it passes through the lane's weights at each of the path's moments.
"""

from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from mlpviz.analysis.signal_history import FEWEST_ROWS, parameters_at
from mlpviz.analysis.surface import Bend, Slice, plane_through
from mlpviz.core.arrays import Floats
from mlpviz.training.checkpoints import Checkpoint
from mlpviz.training.run import Run
from mlpviz.training.stack import Stack

MOMENTS = 30
FLIGHT = 1000  # a diverged lane is followed until its largest weight has grown this many times
MARGIN = 1.4  # the map's width, as a multiple of the path's
KEPT_WEIGHTS = 2_500_000  # over all moments, so a large network has fewer
POINT_PRODUCTS = 500_000_000  # rows times weights, for the loss at one point
REPLAY_PRODUCTS = 300_000_000  # the same, for replaying a young lane, which has too few checkpoints for a path


def trail_slice(run: Run, lane: int) -> Slice:
    """Its landmarks are the path: from step 0 to now or, if the lane has diverged, to where it flew off."""
    network, rows = run.network(lane), run.train_sample(lane)
    size = network.parameters.size
    path = _path(run, lane, min(max(KEPT_WEIGHTS // size, 3), MOMENTS))
    offsets = np.array(list(path.values()), float) - path[0]
    flat = len(path) <= 3  # a plane holds them as it is, which spares the largest networks the memory of a bend
    leads = list(offsets[::-1]) if flat else _principal_directions(offsets)
    plane = plane_through(network, rows[: max(POINT_PRODUCTS // size, FEWEST_ROWS)], path, leads)
    points = np.array(list(plane.landmarks.values()))
    bend = None if flat else Bend(points, offsets - points @ plane.directions)
    return replace(plane, bend=bend, width=MARGIN * float(np.ptp(points, axis=0).max()) or plane.width)


def _principal_directions(offsets: Floats) -> list[Floats]:
    """Two, from the (moments, moments) products, which are far fewer than the weights."""
    middle = offsets.mean(axis=0)
    centred = offsets - middle
    first, second = np.linalg.eigh(centred @ centred.T)[1].T[:-3:-1] @ centred
    # Signs that hold as the path grows: it runs to the right, and its arch opens downwards.
    return [first if offsets[-1] @ first >= 0 else -first, second if middle @ second >= 0 else -second]


def measured_alike(run: Run, lane: int, plane: Slice) -> bool:
    """Whether the map's losses are on the rows on which the race's curve was measured all along."""
    feed = run.feeds[lane]
    return len(plane.rows) == len(run.train_sample(lane)) and feed.version(0) == feed.version(int(run.epoch))


def _path(run: Run, lane: int, count: int) -> dict[float, Floats]:
    """The lane's weights by epoch. Moments are closer together early on, where most happens."""
    end = min(run.epoch, float(run.diverged_at[lane]))
    now = run.network(lane).parameters[0]
    passed = [each for each in run.checkpoints.spaced if each.epoch < end] or run.checkpoints.spaced[:1]
    work = end * len(run.feeds[lane].train(int(end))) * now.size
    if len(passed) < count // 3 and work < REPLAY_PRODUCTS:
        shares = np.linspace(0, 1, count - 1, endpoint=False) ** 2
        moments = {*(round(share * end, 9) for share in shares.tolist()), *(each.epoch for each in passed)}
        path = _replayed(run, lane, passed[0], sorted(moments))
    else:
        spread = np.linspace(0, 1, min(count - 1, len(passed)), endpoint=False) ** 2
        places = np.arange(len(spread)) + (spread * (len(passed) - len(spread) + 1)).astype(int)
        path = {passed[place].epoch: parameters_at(run, lane, passed[place]) for place in places}
    path[run.epoch] = now
    # A diverged lane's last steps are so long that the map would hold nothing but overflow.
    reach = np.inf if np.isfinite(now).all() else FLIGHT * max(float(np.abs(path[0]).max()), 1)
    return dict(takewhile(lambda moment: np.abs(moment[1]).max() < reach, path.items()))


def _replayed(run: Run, lane: int, start: Checkpoint, moments: list[float]) -> dict[float, Floats]:
    """A lane does not feel its neighbours, so on its own it makes the same updates again."""
    stack = Stack(run.feed, [lane])
    stack.network.parameters[0] = parameters_at(run, lane, start)
    path = {0.0: stack.network.parameters[0].copy()}
    for earlier, later in pairwise(moments):
        made = stack.trainer.updates
        stack.train(earlier, later)
        if stack.trainer.updates > made:
            path[later] = stack.network.parameters[0].copy()
    return path
