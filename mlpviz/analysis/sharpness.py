"""Sharpness: the largest eigenvalue of the loss's Hessian. Gradient descent is stable while it is under 2 / rate."""

from collections.abc import Iterator

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.core.network import Network, Signals

MOST_STEPS, TOLERANCE = 40, 1e-3
NUDGE = 1e-9  # so short that it all but never crosses a rectifier's corner, and float64 still leaves six digits
JITTER = 1e-6  # takes units off the corner, where a bias of 0 puts them


def sharpness(network: Network, x: Floats, targets: Floats, l2: float = 0) -> Floats:
    """For each lane, of the mean loss on these rows plus l2 * sum w^2. NaN for a diverged lane, or with no rows.

    Batch normalisation takes the rows as one batch, and no unit drops out.
    """
    *_, best = estimates(network, x, targets, l2)
    return best


def estimates(network: Network, x: Floats, targets: Floats, l2: float = 0) -> Iterator[Floats]:
    """Ever better ones, by Lanczos iteration. The Hessian times a direction is the gradient's change along it."""
    plan, rng = network.architecture, np.random.default_rng(0)
    copy, x = Network.of(plan, network.activations, np.float64), x.astype(np.float64)
    signals, learned = Signals(copy, len(x)), np.s_[:, : plan.learned]
    centre = network.parameters[learned] + JITTER * rng.standard_normal(plan.learned)
    nudge = NUDGE * np.fmax(np.abs(centre).max(axis=1, keepdims=True), 1)
    penalised = np.zeros_like(copy.parameters)
    for layer in plan.split(penalised).layers:
        layer[:, :-1] = 2 * l2

    def gradient(at: Floats) -> Floats:
        copy.parameters[learned] = at
        return copy.gradient(x, targets, signals, training=True)[learned]

    steps = min(MOST_STEPS, plan.learned)
    here, projected = gradient(centre), np.zeros((network.lanes, steps + 1, steps + 1))
    direction = np.tile(rng.standard_normal(plan.learned), (network.lanes, 1))
    direction, earlier = direction / np.linalg.norm(direction[0]), np.zeros_like(direction)
    found, busy = np.full(network.lanes, np.nan), np.full(network.lanes, len(x) > 0)
    for step in range(steps):
        with np.errstate(all="ignore"):
            product = (gradient(centre + nudge * direction) - here) / nudge + penalised[learned] * direction
            along = (product * direction).sum(axis=1)
            product -= along[:, None] * direction + projected[:, step, step - 1, None] * earlier
            across = np.linalg.norm(product, axis=1)
            direction, earlier = product / across[:, None], direction
        projected[:, step, step], projected[:, step + 1, step] = along, across
        busy &= np.isfinite(across)
        values, vectors = np.linalg.eigh(projected[busy, : step + 1, : step + 1])  # it reads the lower half
        found[busy] = values[:, -1]
        yield found.copy()
        # Some eigenvalue is within this residual of the estimate. Each lane stops on its own.
        busy[busy] = across[busy] * np.abs(vectors[:, -1, -1]) > TOLERANCE * np.abs(values[:, -1])
        if not busy.any():
            return
