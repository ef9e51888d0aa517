"""A run as people hold it in Python: it answers in their own types, and shows itself as tables and figures."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from mlpviz.core.arrays import Floats
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.errors import InputError, quoted, within_memory
from mlpviz.experiment.given import experiment_of
from mlpviz.export.exports import metrics_records
from mlpviz.hosts.python import summary
from mlpviz.storage.saved import to_bytes
from mlpviz.training import run as training

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure


def refuse_strays(function: str, stray: tuple[object, ...]) -> None:
    if stray:
        raise InputError(f"Give arrays as one pair, and settings by name: {function}((X, y), epochs=50).")


class Run(training.Run):
    def __init__(self, data: object, /, *stray: object, **settings: Any) -> None:
        """At step 0. It takes what `train` does."""
        refuse_strays("Run", stray)
        super().__init__(experiment_of(data, settings))

    @classmethod
    def taking_over(cls, run: training.Run) -> Self:
        """The same run, which its maker must let go of."""
        successor = cls.__new__(cls)
        vars(successor).update(vars(run))
        return successor

    def __reduce__(self) -> tuple[object, ...]:
        """Pickled and copied as a saved run, since it holds a lock and many views of one array."""
        from mlpviz.hosts.python import load

        return load, (to_bytes(self),)

    @property
    def classes(self) -> NDArray[Any]:
        """In the order of `predict_proba`'s columns: as they were given in Python, and otherwise as text."""
        names, kind = np.array(self.dataset.classes, str), self.dataset.preprocessing.get("python_type")
        if kind == "bool":
            return np.asarray(names == "True")
        if kind not in ("int", "float"):
            return names
        try:
            return np.array([*map(int, names)]) if kind == "int" else names.astype(float)
        except ValueError:  # a saved file said so, and was wrong
            return names

    def predict(self, rows: Any, lane: int = 0) -> NDArray[Any]:
        """One lane's classes, or values, for new rows in the data's own units."""
        if self.experiment.regression:
            return super().predict(rows, lane)
        return np.asarray(self.classes[self.answers(rows, lane).argmax(axis=1)])

    def predict_proba(self, rows: Any, lane: int = 0) -> Floats:
        """(rows, classes). Squared error's outputs are cut off at 0, and scaled to add up to 1."""
        if self.experiment.regression:
            raise InputError("This run predicts a number, so it has no probabilities. Use predict.")
        shares = np.array(self.answers(rows, lane), float, order="C")
        if self.locate(lane)[0].network.loss is not CROSS_ENTROPY:
            likeliest = shares == shares.max(axis=1, keepdims=True)
            shares = np.where((shares > 0).any(axis=1, keepdims=True), np.maximum(shares, 0), likeliest)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each lane at each measurement so far, with the settings in which lanes differ."""
        import pandas as pd  # slow to import, and a run does without it

        experiment = self.experiment
        frame = pd.DataFrame(metrics_records(self, self.epoch)).astype({"updates": int})
        frame["lane"] -= 1  # a spreadsheet counts them as the page does, and Python from 0
        records = [experiment.record(lane) for lane in experiment.lanes]
        for place, name in enumerate(experiment.compared, 2):
            values = [tuple(each[name]) if isinstance(each[name], list) else each[name] for each in records]
            frame.insert(place, name, [values[lane] for lane in frame["lane"]])
        return frame

    @within_memory
    def plot(self, what: str = "curves", *, across: str | None = None, up: str | None = None) -> "Figure":
        """A Plotly figure of the "curves", "maps" or "histograms" now. `across` and `up` name a map's columns."""
        from mlpviz.hosts.python import figures  # brings Plotly

        if not isinstance(what, str) or what not in ("curves", "maps", "histograms"):
            raise InputError(f"There is no plot of {quoted(what)}. Choose from curves, maps, histograms.")
        if what == "maps":
            return figures.maps(self, across, up)
        if (across, up) != (None, None):
            raise InputError('across and up choose the columns of a map. Use them with plot("maps").')
        return figures.curves(self) if what == "curves" else figures.histograms(self)

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)
