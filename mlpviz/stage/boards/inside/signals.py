"""Signal flow, for two lanes side by side: histograms in every frame, and charts with each batch of frames."""

from time import perf_counter

import numpy as np

from mlpviz.analysis.diagnostics.statuses import SATURATED_SHARE
from mlpviz.analysis.signal_flow import Flow, measure, spread
from mlpviz.analysis.signal_history import SignalHistory, flow_now, probe_rows, summarise
from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.inside import signal_charts
from mlpviz.stage.boards.inside.anatomy import anatomy, trouble, whole
from mlpviz.stage.boards.inside.look import layer_colours
from mlpviz.stage.boards.inside.standing import Leader
from mlpviz.stage.rounding import round_up
from mlpviz.training.run import Run

BINS = 41  # odd, so that 0 is the middle of a bin
MOST_VALUES = 4000  # behind one histogram
SIZE_RANGE, SIZE_STRIDE = (-8, 2), 8  # powers of ten, on the log axis, which grows by strides
DEEP = 10  # hidden layers, past which their errors differ too much in size to share a plain axis
WORK_SECONDS = 0.04


def compared_lanes(run: Run, view: View, leader: int | None) -> list[int]:
    """The selected lane and a rival: the viewer's choice, or else the leader, or else its neighbour."""
    lanes = len(run.experiment.lanes)
    neighbour = view.lane + 1 if view.lane + 1 < lanes else view.lane - 1
    usual = neighbour if leader is None or leader == view.lane else leader
    rival = whole(view, "rival", usual, lanes)
    return [view.lane, usual if rival == view.lane else rival][:lanes]


def saturation_note(f: Activation, flow: Flow) -> str:
    """A saturated lane's errors can have a wider spread than the winner's. This says how both are so."""
    with np.errstate(all="ignore"):
        shares = [float(f.stuck_share(z, a)) for z, a in zip(flow.z, flow.responses, strict=False) if a.size]
        if f.rectifier or max(shares, default=0) <= SATURATED_SHARE:
            return ""
        layer = int(np.argmax(shares))
        sizes = np.abs(flow.deltas[layer], dtype=float)
        carried = sizes[~f.flat(flow.z[layer], flow.responses[layer])].sum() / sizes.sum()
    note = f"In layer {layer + 1}, {shares[layer]:.0%} of the outputs are saturated and pass little of the error back."
    if not carried > 0.5:
        return note
    return (
        f"{note} The few others carry {carried:.0%} of it, so most errors are near 0 and a few are large. "
        "The spread can still be wide: large weights, and wrong answers, make large errors."
    )


def thinned(values: Floats) -> Floats:
    """The same scattered entries of a matrix each time. A plain stride could land on one column only."""
    if values.size <= MOST_VALUES:
        return values.ravel()
    return np.asarray(values[np.divmod(np.arange(MOST_VALUES) * 1_000_003 % values.size, values.shape[1])])


def size_range(layers: list[Floats]) -> tuple[float, float]:
    """Wide enough for errors that vanish or explode over many layers."""
    powers = [np.log10(size) for values in layers if 0 < (size := spread(values)) < np.inf]
    low, high = SIZE_RANGE
    under, over = (
        np.ceil(max(each, 0) / SIZE_STRIDE) for each in (low - min(powers, default=0), max(powers, default=0) - high)
    )
    return float(low - SIZE_STRIDE * under), float(high + SIZE_STRIDE * over)


def histogram(values: Floats, low: float, high: float) -> Floats:
    """Counts. The end bins also take whatever lies beyond them."""
    with np.errstate(all="ignore"):
        places = np.clip((values[~np.isnan(values)] - low) * (BINS / (high - low)), 0, BINS - 1)
    return np.bincount(places.astype(int), minlength=BINS).astype(np.float32)


class SignalsBoard(Board):
    """Remembers what it has measured and the axes it last used, so each viewer needs their own."""

    name = "signals"

    def __init__(self) -> None:
        self._histories: dict[tuple[str, int], SignalHistory] = {}
        self._reach: dict[str, float] = {}
        self._leader = Leader()

    def scene(self, run: Run) -> Payload:
        return anatomy(run)

    def frame(self, run: Run, view: View) -> Payload:
        lanes = compared_lanes(run, view, self._leader.lane(run, view))
        sides: list[Payload] = [{"lane": lane, "trouble": trouble(run, lane)} for lane in lanes]
        flows = [(side, flow_now(run, side["lane"])) for side in sides if not side["trouble"]]
        for side, flow in flows:
            side["colours"] = layer_colours(len(flow.z) - 1, view.dark)
        logarithmic = view.option("sizes", any(len(run.experiment.lanes[lane].hidden) > DEEP for lane in lanes))
        axes = {}
        for quantity in signal_charts.QUANTITIES:
            samples = [[thinned(values) for values in getattr(flow, quantity)] for _, flow in flows]
            if quantity != "gradients":  # as in the paper: the output layer's would only stretch the axis
                samples = [layers[:-1] or layers for layers in samples]
            log = logarithmic and quantity != "activations"
            every = [values for layers in samples for values in layers]
            low, high = size_range(every) if log else self._steady_range(quantity, every)
            axes[quantity] = {"low": low, "high": high, "log": log}
            for (side, flow), layers in zip(flows, samples, strict=True):
                placed = [np.log10(np.abs(values, dtype=float) + 1e-99) for values in layers] if log else layers
                side[quantity] = {
                    "counts": np.array([histogram(values, low, high) for values in placed]),
                    "spreads": [spread(values) for values in getattr(flow, quantity)[: len(layers)]],
                }
        return {"lane": view.lane, "sides": sides, "axes": axes, "bins": BINS}

    def details(self, run: Run, view: View) -> Payload:
        lanes, deadline = compared_lanes(run, view, self._leader.lane(run, view)), perf_counter() + WORK_SECONDS
        keys = [(run.experiment.key, lane) for lane in lanes]
        self._histories = {key: self._histories.get(key) or SignalHistory(run, key[1]) for key in keys}
        quantity = view.option("trace", "means")
        sides, traced, pending = [], [], False
        for lane, history in zip(lanes, self._histories.values(), strict=True):
            network, rows = run.network(lane), probe_rows(run, lane)
            flow = measure(network, rows.x, rows.targets)
            past, complete = history.past(run, deadline)
            moments, pending = [*past, summarise(network, flow, run.epoch)], pending or not complete
            traced.append(signal_charts.Traced(history, moments, network.activations[0]))
            curve, note = self._curve(traced[-1], flow, view), saturation_note(network.activations[0], flow)
            sides.append({"lane": lane, "rows": len(rows), "curve": curve, "note": note})
        span = min(round_up(max(run.epoch, view.head, 5)), run.experiment.epochs or np.inf)
        for side, lane_traced in zip(sides, traced, strict=True):
            side |= {
                "spreads": signal_charts.spreads_by_layer(lane_traced, traced, view.dark),
                "overTime": signal_charts.over_time(lane_traced, traced, quantity, span, view.dark),
                "hidden": len(lane_traced.moments[-1].means),
            }
        return {"sides": sides, "pending": pending}

    def _curve(self, traced: signal_charts.Traced, flow: Flow, view: View) -> Payload:
        layers = [thinned(z) for z in flow.z[:-1]]
        reach = self._steady_range(f"z{traced.history.lane}", layers, least=4)[1]
        if depth := whole(view, "curveLayer", 0, len(layers) + 1):
            layers = [layers[depth - 1]]
        counts = histogram(np.concatenate([[], *layers]), -reach, reach)
        return signal_charts.activation_curve(traced.activation, counts, reach, view.dark)

    def _steady_range(self, name: str, layers: list[Floats], least: float = 1e-12) -> tuple[float, float]:
        """An axis holds most values of the widest layer. It moves only when they outgrow it or shrink a lot."""
        with np.errstate(all="ignore"):
            sizes = [np.quantile(np.abs(each), 0.95) for each in layers if each.size]
        needed = max([least, *(float(size) for size in sizes if size < 1e30)])
        if not needed <= self._reach.get(name, 0) <= 4 * needed:
            self._reach[name] = round_up(needed) if needed > 1e-12 else 1
        return -self._reach[name], self._reach[name]
