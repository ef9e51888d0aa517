"""How large a run may be. Checked before its networks are allocated."""

from dataclasses import dataclass

from mlpviz.core.network import SMALLEST_PIECE, parameter_count
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import MAX_LANES
from mlpviz.training.feed import Feed
from mlpviz.training.typed import check_typed_weights


def copied_values(feed: Feed) -> int:
    """Lanes that encode the data in other ways each need a copy, and two where an input is off."""
    ways = {(lane.features, lane.centre, lane.inputs_off) for lane in feed.experiment.lanes}
    return (sum(1 + bool(off) for *_, off in ways) - 1) * feed.dataset.rows * feed.inputs


@dataclass(frozen=True)
class Budget:
    """Each is a total over all lanes."""

    where: str
    lanes: int
    weights: int
    batch_values: float  # units times batch size: the memory that one update needs
    batch_products: float  # weights times batch size: the time that one update needs, which cannot be interrupted
    data_values: float  # in copies of the data beyond the first

    def check(self, feed: Feed) -> None:
        lanes = feed.experiment.lanes
        if len(lanes) > self.lanes:
            raise InputError(f"These settings make {len(lanes)} lanes; the limit {self.where} is {self.lanes}.")
        feed.experiment.check()
        check_typed_weights(feed)
        if copied_values(feed) > self.data_values:
            raise InputError(
                f"Each choice of inputs takes its own copy of the data, and these are past the limit {self.where}. "
                "Compare fewer of them, or use a smaller table."
            )
        weights = values = products = 0
        for lane in lanes:
            sizes, rows = feed.sizes(lane), len(feed.of(lane).dataset.train_y) + len(feed.experiment.edits)
            batch = min(lane.batch_size or rows, rows)
            weights += parameter_count(sizes)
            values += max(batch, SMALLEST_PIECE) * sum(sizes[1:])  # measuring takes this many rows at once
            values += 0 if feed.architecture(lane).plain else batch * sum(lane.hidden)  # more is kept for the way back
            products += batch * parameter_count(sizes)
        if weights > self.weights:
            raise InputError(
                f"These networks have {weights:,} weights in all; the limit {self.where} is {self.weights:,}. "
                "Use narrower hidden layers or fewer lanes."
            )
        if values > self.batch_values or products > self.batch_products:
            raise InputError(
                f"One update of these networks on this batch size is past the limit {self.where}. "
                "Use a smaller batch size, narrower hidden layers or fewer lanes."
            )


MACHINE = Budget(
    "for one run", lanes=MAX_LANES, weights=100_000_000, batch_values=5e8, batch_products=1e13, data_values=2e9
)
# A server is shared.
PAGE = Budget("in the app", lanes=12, weights=2_000_000, batch_values=1e7, batch_products=2e9, data_values=1e8)
