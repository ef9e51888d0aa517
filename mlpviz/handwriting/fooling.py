"""The smallest change to an input that makes the shipped network sure of another answer, and noise to compare."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mlpviz.core.arrays import Floats
from mlpviz.handwriting.framing import frame
from mlpviz.handwriting.pen import glyph_ink
from mlpviz.handwriting.reader import SURE
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from mlpviz.handwriting.thinking import Thought

STEPS, HALVINGS = 100, 12
PEN_SHARE, PUSH = 0.08, 0.2


@dataclass(frozen=True, eq=False)
class Fooling:
    """Either one, added to the pixels, leaves them between 0 and 1. Both have the same Euclidean length."""

    change: Floats
    noise: Floats


def fool(pixels: Floats, wanted: int) -> Fooling:
    x = pixels.ravel().astype(np.float32)
    # A search from the input itself can end on a foothill. One from a plain writing of the wanted digit cannot fail.
    plain = frame(glyph_ink(shape(DIGIT_FORMS[wanted][0]), PEN_SHARE)).ravel() - x
    change = _search(x, wanted, np.zeros_like(x), best=_search(x, wanted, plain, best=plain))
    change = change * _least(lambda share: Thought(x + share * change).outputs[wanted] >= SURE)
    return Fooling(change.reshape(pixels.shape), _noise(x, _length(change), wanted).reshape(pixels.shape))


def easiest(pixels: Floats, digit: int) -> int:
    """The answer that takes over as the digit's own is pushed down. A clear digit's runner-up is little but chance."""
    x = pixels.ravel().astype(np.float32)
    for _ in range(STEPS):
        thought = Thought(x)
        rivals = np.where(np.arange(10) == digit, 0, thought.outputs[:10])
        if rivals.max() > thought.outputs[digit]:
            break
        mix = np.zeros_like(thought.outputs)
        mix[:10], mix[digit] = rivals / rivals.sum(), -1
        slope = thought.slope(len(thought.a), mix)
        x = np.clip(x + slope * (PUSH / _length(slope)), 0, 1)
    return int(rivals.argmax())


def _search(x: Floats, wanted: int, change: Floats, best: Floats) -> Floats:
    """Steps up the wanted answer's slope, within a ball that shrinks while it succeeds and grows while it fails."""
    radius = max(_length(change), 1)
    for step in range(STEPS):
        thought = Thought(x + change)
        fooled = thought.outputs[wanted] >= SURE
        if fooled and _length(change) < _length(best):
            best = change
        mix = -thought.outputs
        mix[wanted] += 1  # the slope of log(probability) at the outputs' z
        slope = thought.slope(len(thought.a), mix)
        slope[np.where(slope > 0, x + change >= 1, x + change <= 0)] = 0  # these pixels can go no further
        left = 1 - step / STEPS
        radius *= 1 + (0.005 + 0.08 * left) * (-1 if fooled else 1)
        change = change + slope * ((0.02 + 0.6 * left**2) / _length(slope))
        change = np.clip(x + change * min(1, radius / _length(change)), 0, 1) - x
    return best


def _noise(x: Floats, length: float, seed: int) -> Floats:
    """Paper cannot get lighter, so the noise is scaled until what is left of it has the length."""
    draws = np.random.default_rng(seed).standard_normal(len(x), np.float32) * np.float32(length / 4)

    def clipped(scale: float) -> Floats:
        return np.asarray(np.clip(x + scale * draws, 0, 1) - x)

    return clipped(_least(lambda scale: _length(clipped(scale)) >= length))


def _least(enough: Callable[[float], bool]) -> float:
    """The share from 0 to 1 at which it starts to be enough."""
    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def _length(vector: Floats) -> float:
    return max(float(np.linalg.norm(vector)), 1e-12)
