"""A lane's signals now and over time. The past comes from checkpoints, so the run itself never moves."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from time import perf_counter

import numpy as np

from mlpviz.analysis.signal_flow import Flow, Spreads, measure, predict
from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network
from mlpviz.training.checkpoints import Checkpoint
from mlpviz.training.feed import Rows
from mlpviz.training.run import Run
from mlpviz.training.stack import Stack

FEWEST_ROWS, MOST_ROWS = 32, 300
PRODUCTS = 12_000_000  # rows times weights: a pass of about two milliseconds
MOMENTS = 48  # about how many past moments a curve has


def affordable_rows(stack: Stack, most: int) -> int:
    """Fewer for a larger network."""
    return min(max(PRODUCTS // stack.network.architecture.stored, FEWEST_ROWS), most)


def probe_rows(run: Run, lane: int, epoch: float | None = None) -> Rows:
    """The training rows on which a lane is examined."""
    rows = run.feeds[lane].train(int(run.epoch if epoch is None else epoch))
    return rows[: affordable_rows(run.locate(lane)[0], MOST_ROWS)]


def flow_now(run: Run, lane: int) -> Flow:
    rows = probe_rows(run, lane)
    return measure(run.network(lane), rows.x, rows.targets)


def parameters_at(run: Run, lane: int, checkpoint: Checkpoint) -> Floats:
    stack, place = run.locate(lane)
    return np.asarray(checkpoint.arrays[run.stacks.index(stack)][0, place])


def network_at(run: Run, lane: int, checkpoint: Checkpoint) -> Network:
    network = run.network(lane)
    network.parameters[0] = parameters_at(run, lane, checkpoint)
    return network


@dataclass(frozen=True)
class Summary:
    """One moment, layer by layer."""

    epoch: float
    spreads: Spreads
    means: Floats  # of each hidden layer's activations
    stuck: Floats  # each hidden layer's share of saturated or dead units


def summarise(network: Network, flow: Flow, epoch: float) -> Summary:
    hidden = flow.activations[:-1]
    means, stuck = np.full((2, len(hidden)), np.nan)
    for depth, a in enumerate(hidden):
        if a.size and np.isfinite(a).all():
            with np.errstate(all="ignore"):
                means[depth], stuck[depth] = (
                    a.mean(dtype=np.float64),
                    network.activations[0].stuck_share(flow.z[depth], flow.responses[depth]),
                )
    return Summary(epoch, flow.spreads(), means, stuck)


class SignalHistory:
    """Summaries of one lane of one experiment, measured once each and only when asked for."""

    def __init__(self, run: Run, lane: int) -> None:
        self.lane = lane
        network, flow = self._measure(run, run.checkpoints.spaced[0])
        self.start = summarise(network, flow, 0)
        limits = run.experiment.limits(run.experiment.lanes[lane], network.sizes)
        biases = run.experiment.lanes[lane].bias_scale
        self.theory = predict(network, limits, flow, False, biases) if len(flow.x) else self.start.spreads
        self._known = {0.0: self.start}

    def past(self, run: Run, deadline: float = inf) -> tuple[list[Summary], bool]:
        """The summaries before the run's moment, and whether the deadline left time for all of them."""
        wanted = {each.epoch: each for each in _spaced_checkpoints(run) if each.epoch < run.epoch}
        for epoch, checkpoint in wanted.items():
            if epoch not in self._known and perf_counter() < deadline:
                self._known[epoch] = summarise(*self._measure(run, checkpoint), epoch)
        return [self._known[epoch] for epoch in wanted if epoch in self._known], wanted.keys() <= self._known.keys()

    def _measure(self, run: Run, checkpoint: Checkpoint) -> tuple[Network, Flow]:
        network, rows = network_at(run, self.lane, checkpoint), probe_rows(run, self.lane, checkpoint.epoch)
        return network, measure(network, rows.x, rows.targets)


def _spaced_checkpoints(run: Run) -> Iterator[Checkpoint]:
    """A gap that is a power of two keeps most moments in place as time goes on."""
    gap = 2.0 ** np.ceil(np.log2(max(run.epoch, 1) / MOMENTS))
    return (run.checkpoints.latest(float(epoch)) for epoch in np.arange(0, run.epoch, gap))
