"""The loss over a slice of weight space, and gradient descent that is held to a flat slice.

These descents move in the plane only, so the height under each point is that point's true loss. `trail` has the
slice that holds the lane's own path.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil

import numpy as np

from mlpviz.analysis.signal_history import parameters_at, probe_rows
from mlpviz.core.arrays import Floats
from mlpviz.core.network import CACHE_FLOATS, Network, split_layers
from mlpviz.core.trainer import batch_order
from mlpviz.training.feed import Rows
from mlpviz.training.run import Run
from mlpviz.training.scores import score

MINI_BATCH = 10
STRIDE = 0.03  # at the suggested rate, a typical one-sample step as a share of the slice's width


@dataclass(frozen=True, eq=False)
class Bend:
    """Offsets from a plane: given at some points, and elsewhere a blend of those (kriging with a linear variogram)."""

    points: Floats  # (count, 2)
    offsets: Floats  # (count, parameters)

    def at(self, points: Floats) -> Floats:
        distances = self._distances(points)
        shares = (np.column_stack([distances, np.ones(len(points))]) @ self._inverse)[:, :-1]
        given = distances.min(axis=1) == 0  # exactly, even where the path has grown a trillionfold
        shares[given] = np.eye(len(self.points))[distances[given].argmin(axis=1)]
        return np.asarray(shares @ self.offsets)

    def _distances(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(points[:, None] - self.points, axis=-1) / (np.ptp(self.points) or 1))

    @cached_property
    def _inverse(self) -> Floats:
        system = np.pad(self._distances(self.points), (0, 1), constant_values=1)
        system[-1, -1] = 0
        return np.linalg.pinv(system)


@dataclass(frozen=True, eq=False)
class Slice:
    """The weights `origin + point @ directions`, plus any bend. The directions are orthonormal.

    They are float64: in float32, an exploding lane's early weights would be lost in the rounding of its late ones.
    """

    network: Network  # one lane, used as scratch space
    rows: Rows
    origin: Floats
    directions: Floats  # (2, parameters)
    centre: Floats  # of the square to show
    width: float
    start: Floats  # where descents begin unless told otherwise
    landmarks: dict[float, Floats]  # epoch -> the point at which the lane itself was then
    bend: Bend | None = None

    def axes(self, side: int) -> Floats:
        """(2, side)."""
        return np.asarray(self.centre[:, None] + self.width * np.linspace(-0.5, 0.5, side))

    def grid(self, side: int, through: Iterable[Floats]) -> tuple[Floats, Floats]:
        """Even axes, with lines added through some points, whose valleys may be narrower than the even gaps."""
        across, up = (np.unique(lines) for lines in np.column_stack([self.axes(side), *through]))
        return across, up

    def losses(self, points: Floats) -> Iterator[Floats]:
        """The mean loss at each point, some at a time: points become the lanes of one stack."""
        sizes, weights = self.network.sizes, len(self.origin)
        lanes = min(len(points), max(1, CACHE_FLOATS // max(len(self.rows) * max(sizes[1:]), weights)))
        stack = Network.of(self.network.architecture, self.network.activations * lanes)
        for first in range(0, len(points), lanes):
            part = points[first : first + lanes]
            self._place(part, stack.parameters[: len(part)])
            yield score(stack, self.rows, regression=True).loss[: len(part)]

    def gradient(self, point: Floats, x: Floats, targets: Floats) -> Floats:
        """The mean gradient on these rows, along the two directions."""
        self._place(point[None], self.network.parameters)
        with np.errstate(all="ignore"):
            return np.asarray(
                self.directions @ self.network.gradient(x, targets, self.network.signals(len(x)))[0], float
            )

    def suggested_rate(self) -> Iterator[float]:
        """Ever better estimates of a rate at which one-sample descent is lively but stays in the picture."""
        rng, squares = np.random.default_rng(0), []
        for row in np.arange(32) % len(self.rows):
            point = self.centre + self.width * rng.uniform(-0.3, 0.3, 2)
            gradient = self.gradient(point, self.rows.x[row : row + 1], self.rows.targets[row : row + 1])
            squares.append(gradient @ gradient)
            typical = float(np.sqrt(np.mean(squares)))
            yield float(f"{STRIDE * self.width / typical:.1g}") if 1e-12 < typical < np.inf else 1.0

    def descend(self, start: Floats, batch: int, rate: float, updates: int) -> Iterator[Floats]:
        """The point after each update of plain gradient descent. It ends early if it flies off."""
        point, rows, per_epoch = start, self.rows, ceil(len(self.rows) / batch)
        for update in range(updates):
            epoch, turn = divmod(update, per_epoch)
            if not turn:
                order = batch_order(0, epoch, len(rows)) if per_epoch > 1 else np.arange(len(rows))
            chosen = order[turn * batch : (turn + 1) * batch]
            point = point - rate * self.gradient(point, rows.x[chosen], rows.targets[chosen])
            if not np.abs(point - self.centre).max() < 100 * self.width:
                return
            yield point

    def _place(self, points: Floats, parameters: Floats) -> None:
        with np.errstate(all="ignore"):
            parameters[...] = self.origin + points @ self.directions + (self.bend.at(points) if self.bend else 0)


def path_slice(run: Run, lane: int) -> Slice:
    """The plane through the lane's weights at step 0, now, and at one moment between."""
    network = run.network(lane)
    moments = (run.checkpoints.spaced[0], run.checkpoints.latest(run.epoch / 3))
    known = {each.epoch: parameters_at(run, lane, each) for each in moments} | {run.epoch: network.parameters[0].copy()}
    leads = [weights.astype(float) - known[0] for weights in reversed(known.values())]
    return plane_through(network, probe_rows(run, lane), known, leads)


def plane_through(network: Network, rows: Rows, known: dict[float, Floats], leads: list[Floats]) -> Slice:
    """A plane through step 0 along the first two independent leads, with `known` weights, by epoch, as landmarks.

    Until training has given two directions, the way downhill and then a random one stand in.
    """
    origin, rng = known[0].astype(float), np.random.default_rng(0)
    # Rounding leaves a path with no second direction a faint one, which says nothing.
    faint = 1e-14 * max(np.linalg.norm(lead) for lead in leads)

    def candidates() -> Iterator[Floats]:
        yield from (lead for lead in leads if np.linalg.norm(lead) > faint)
        yield -network.gradient(rows.x, rows.targets, network.signals(len(rows)))[0]
        while True:
            yield rng.random(len(origin), np.float32) - 0.5

    with np.errstate(all="ignore"):
        directions = _orthonormal_pair(candidates())
    landmarks = {epoch: directions @ (weights - origin) for epoch, weights in known.items()}
    points = np.array(list(landmarks.values()))
    width = max(1.8 * float(np.ptp(points, axis=0).max()), 2)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return Slice(network, rows, origin, directions, centre, width, landmarks[0], landmarks)


def busiest_inputs(rows: Rows) -> list[int]:
    """The two inputs that vary most, in order. With a single input, the second is the bias's constant."""
    spreads = np.append(rows.x[:, :-1].std(axis=0), -1) if rows.x.shape[1] != 3 else np.array([1, 1, -1])
    return sorted(np.argsort(-spreads, kind="stable")[:2].tolist())


def weight_slice(run: Run, lane: int, unit: int) -> Slice:
    """Two weights into one unit of the first layer vary, and all others stay as they are now."""
    network, rows = run.network(lane), probe_rows(run, lane)
    directions = np.zeros((2, network.parameters.shape[1]))
    split_layers(directions, network.sizes)[0][[0, 1], busiest_inputs(rows), unit] = 1
    now = directions @ network.parameters[0]
    width = 4 * 2 ** float(np.ceil(np.log2(max(np.abs(now).max(), 2))))  # in jumps, so that the axes mostly hold still
    origin = network.parameters[0] - now @ directions
    start = np.where(now < 0, 0.3, -0.3) * width * np.array([1, -1])
    return Slice(network, rows, origin, directions, np.zeros(2), width, start, {run.epoch: now})


def _orthonormal_pair(candidates: Iterator[Floats]) -> Floats:
    chosen: list[Floats] = []
    while len(chosen) < 2:
        candidate = next(candidates).astype(float)
        rest = candidate - sum((candidate @ each) * each for each in chosen)
        if 1e-9 * np.linalg.norm(candidate) < np.linalg.norm(rest) < np.inf:
            chosen.append(rest / np.linalg.norm(rest))
    return np.array(chosen)


@dataclass
class Descent:
    batch: int
    points: list[Floats]  # the start, then one for each update
    losses: dict[int, float] = field(default_factory=dict)  # on all the slice's rows, after some of the updates
    flew_off: bool = False

    def rows_read(self, rows: int) -> int:
        epochs, turns = divmod(len(self.points) - 1, ceil(rows / self.batch))
        return epochs * rows + turns * self.batch


def survey(plane: Slice, points: Floats, heights: Floats) -> Iterator[None]:
    """Fill `heights` with the loss at `points`, which has one more axis. Each turn is a short piece of work."""
    done = 0
    for losses in plane.losses(points.reshape(-1, 2)):
        heights.flat[done : done + len(losses)] = losses
        done += len(losses)
        yield


def follow(plane: Slice, descent: Descent, rate: float, updates: int) -> Iterator[None]:
    """Make a descent's updates, then measure its loss along the way. Each turn is a short piece of work."""
    for point in plane.descend(descent.points[0], descent.batch, rate, updates):
        descent.points.append(point)
        yield
    descent.flew_off = len(descent.points) <= updates
    marks = np.unique(np.linspace(0, len(descent.points) - 1, 41).round().astype(int))
    for losses in plane.losses(np.array(descent.points)[marks]):
        descent.losses.update(zip(marks[len(descent.losses) :].tolist(), losses.tolist(), strict=False))
        yield
