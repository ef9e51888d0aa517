"""The shipped network: stored, loaded and asked."""

from functools import cache
from pathlib import Path

import numpy as np

from mlpviz.core.activations import RELU
from mlpviz.core.arrays import Floats
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.core.network import Network, Signals, with_ones
from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.framing import SIDE
from mlpviz.handwriting.raster import turned

WEIGHTS = Path(__file__).with_name("reader.npz")
NOT_A_DIGIT, SEVERAL_DIGITS = 10, 11  # the outputs after the ten digits
OUTPUTS = 12
NUDGES = ((12, 1), (-12, 1), (24, 1), (-24, 1), (0, 0.92), (0, 1.08))  # degrees and scale
CLEAR = 0.9  # an answer with this probability needs no second opinion


def save_network(network: Network, path: Path) -> None:
    # Rounding away the last three bits moves no weight by more than 0.4%, and the file packs smaller.
    bits = (network.parameters[0].astype(np.float16).view(np.uint16) + 4) & 0xFFF8
    with path.open("wb") as file:
        np.savez_compressed(file, sizes=network.sizes, parameters=bits.view(np.float16))


def load_network(path: Path) -> Network:
    with np.load(path, allow_pickle=False) as stored:
        network = Network(stored["sizes"].tolist(), [RELU], CROSS_ENTROPY)
        network.parameters[0] = stored["parameters"]
    return network


@cache
def shipped_network() -> Network:
    """One copy for all threads, which only read it."""
    network = load_network(WEIGHTS)
    # With no BLAS, as in a browser, matmul is four times as fast when each unit's weights lie side by side.
    network.layers[:] = [np.asfortranarray(layer[0])[None] for layer in network.layers]
    return network


def classify(inputs: Pixels, average: bool = True, network: Network | None = None) -> Floats:
    """(glyphs, 28, 28) -> (glyphs, OUTPUTS) probabilities. With `average`, doubtful ones are also read nudged."""
    network = network or shipped_network()
    x = with_ones(inputs.reshape(-1, SIDE * SIDE))
    predictions = np.array(network.forward(x, Signals(network, len(x)))[0])
    doubtful = predictions[:, :10].max(axis=1) < CLEAR
    if average and doubtful.any():
        nudged = sum(classify(copies, False, network) for copies in turned(inputs[doubtful], NUDGES))
        predictions[doubtful] = (predictions[doubtful] + nudged) / (1 + len(NUDGES))
    return predictions


def pixel_evidence(pixels: Pixels, answer: int) -> Floats:
    """Each pixel times the slope, at that pixel, of the answer's lead in z over the average other output."""
    network = shipped_network()
    x, signals = with_ones(pixels.reshape(1, -1)), Signals(network, 1)
    lead = np.full(OUTPUTS, -1 / (OUTPUTS - 1), np.float32)
    lead[answer] = 1
    # The backward pass starts from prediction - targets, so these targets make it start from `lead`.
    network.gradient(x, network.forward(x, signals) - lead, signals)
    slope = network.weights[0][0] @ signals.hidden[0].delta[0, 0]
    return np.asarray(slope.reshape(SIDE, SIDE) * pixels)
