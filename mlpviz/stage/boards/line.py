"""What takes the place of a map's plane where there is one input: that input across, and the answer up."""

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network, Signals
from mlpviz.data.dataset import Axis
from mlpviz.stage.boards.plane import SAMPLE, Plane, map_axes, padded_range
from mlpviz.training.feed import Feed, Rows

RUG = 0.3  # of the range of probabilities: the room under 0 where three or more classes each have a row of points
HEADROOM = 0.25  # of the values' range, for a curve that overshoots
FAR = 1e3  # a canvas draws nothing to a point that is much further off than this


class Line(Plane):
    """Up is the value, or with two classes the second one's probability, or with more the probability of each."""

    def __init__(self, feed: Feed) -> None:
        dataset, fitted = feed.dataset, feed.dataset.preprocessing
        sets = {feed.of(lane).dataset for lane in feed.experiment.lanes}
        parts = [part for each in sets for part in ((each.train_x, each.train_y), (each.test_x, each.test_y))]
        x, y = (np.concatenate([values[:SAMPLE] for values in column]) for column in zip(*parts, strict=True))
        self.classes, self.columns = len(dataset.classes), [0]
        if self.classes:
            up = Axis(f"probability of {dataset.classes[1]}" if self.classes == 2 else "probability", 0)
            bottom, top = -0.08 - RUG * (self.classes > 2), 1.08
        else:
            up = Axis(fitted.get("target", "y"), 0, fitted.get("target_mean", 0), fitted.get("target_scale", 1))
            bottom, top = map(float, padded_range(y, HEADROOM))
        self.axes = (map_axes(dataset)[0], up)
        left, right = map(float, padded_range(x[:, 0]))
        self.extent = (left, right, bottom, top)

    def grid(self, size: int, feed: Feed) -> Floats:
        """A feed's inputs for `size` places, from the left edge to the right."""
        return feed.encode(np.linspace(*self.extent[:2], size, dtype=np.float32)[:, None])

    def place(self, rows: Rows) -> Floats:
        left, right = self.extent[:2]
        y = -0.04 - RUG * (rows.y + 0.5) / self.classes if self.classes > 2 else rows.y
        return np.column_stack([(rows.true_x[:, 0] - left) / (right - left), self.depths(y)])

    def depths(self, values: NDArray[np.number]) -> Floats:
        """From 0 at the top to 1 at the bottom. A diverged lane's NaN stays."""
        bottom, top = self.extent[2:]
        return np.asarray((top - values.clip(-FAR, FAR).astype(np.float32)) / (top - bottom))

    def marks(self) -> list[tuple[float, float]]:
        return [self.extent[:2], (0, 1) if self.classes else self.extent[2:]]

    def curves(self, outputs: Floats) -> Floats:
        """(..., places, outputs) as the depths of (..., curves, places)."""
        return self.depths(outputs.swapaxes(-1, -2)[..., int(self.classes == 2) :, :])


def unit_parts(network: Network, signals: Signals) -> Floats:
    """(lanes, units, places): what each unit of the last hidden layer adds to the one output, after `forward`.

    A unit counts from f(0), so that a sigmoid's step is centred as a tanh's is. Parts and a constant make the output.
    """
    if not signals.hidden:
        return np.empty((network.lanes, 0, signals.z.shape[1]), np.float32)
    resting = np.array([f.curve(np.zeros(1))[0] for f in network.activations], np.float32)[..., None]
    return np.asarray((signals.hidden[-1].a.swapaxes(1, 2) - resting) * network.weights[-1])
