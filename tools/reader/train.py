"""Trains the shipped reader: `python -m tools.reader.train PENDIGITS_TRAIN`."""

import time
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from mlpviz.core.activations import RELU
from mlpviz.core.arrays import Integers
from mlpviz.core.initializers import init_limits, initialize
from mlpviz.core.losses import CROSS_ENTROPY
from mlpviz.core.network import Network, with_ones
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.core.trainer import Trainer, batch_order
from mlpviz.data.digits import load_digit_set
from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.framing import SIDE
from mlpviz.handwriting.model import OUTPUTS, WEIGHTS, classify, save_network
from mlpviz.handwriting.pen import glyph_ink
from tools.reader.corpus import framed, load_recordings, training_samples

HIDDEN = (1024, 512, 256)
EPOCHS, BATCH, RATE, WEIGHT_DECAY, SMOOTHING = 36, 256, 0.002, 0.04, 0.02
# In pixels, for each of the first layers: how far a unit sees, and how near the rim it may lie.
FIELDS = ((4.5, 4), (6, 6))
WARM_UP, COOLING = 400, 0.7  # updates, and the share of the run over which the rate falls to 0
HELD_OUT_SCANS, VALIDATION_WRITERS = 5_000, 6  # the scans are never trained on, so that sureness can be set on them


class Distorter:
    """Random affine and elastic distortions (Simard et al. 2003), for a whole batch in one remap."""

    def __init__(self, rng: Generator, fields: int = 8192) -> None:
        self.rng = rng
        noise = rng.standard_normal((fields, SIDE, SIDE, 2), np.float32)
        smooth = np.array([cv2.GaussianBlur(field, (0, 0), rng.uniform(3.5, 6)) for field in noise])
        smooth -= smooth.mean(axis=(1, 2), keepdims=True)
        self.fields = (smooth / smooth.std(axis=(1, 2, 3), keepdims=True)).reshape(fields, -1, 2)
        y, x = np.indices((SIDE, SIDE), np.float32).reshape(2, -1) - (SIDE - 1) / 2
        self.grid = np.column_stack([x, y, np.ones_like(x)])

    def __call__(self, inputs: Pixels, strength: float) -> Pixels:
        count, rng = len(inputs), self.rng
        angle, shear, wide, tall, right, down = strength * rng.standard_normal((6, count))
        matrices = np.array(
            [
                [np.exp(0.1 * wide), 0.11 * angle],
                [0.07 * shear - 0.11 * angle, np.exp(0.06 * tall)],
                [0.6 * right + (SIDE - 1) / 2, 0.6 * down + (SIDE - 1) / 2],
            ],
            np.float32,
        )
        places = self.fields[rng.integers(len(self.fields), size=count)]
        places *= (strength * rng.uniform(-1.6, 1.6, (count, 1, 1))).astype(np.float32)
        places += self.grid @ np.ascontiguousarray(matrices.transpose(2, 0, 1))
        # The batch is one tall picture, with an empty row above and below each sample.
        np.clip(places, -1, SIDE, out=places)
        places[..., 1] += (1 + (SIDE + 2) * np.arange(count, dtype=np.float32))[:, None]
        tall_picture = np.pad(inputs, ((0, 0), (1, 1), (0, 0))).reshape(-1, SIDE)
        return cv2.remap(tall_picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR)


def receptive_fields(rng: Generator) -> list[Pixels]:
    """For each of the first layers, 1 for the weights that it uses: each unit has a place, and sees what is near it."""
    places, masks = np.indices((SIDE, SIDE), float).reshape(2, -1), []
    for units, (reach, margin) in zip(HIDDEN, FIELDS, strict=False):
        inputs, places = places, rng.uniform(margin, SIDE - 1 - margin, (2, units))
        masks.append((np.hypot(*(inputs[:, :, None] - places[:, None])) < reach).astype(np.float32))
    return masks


def fit(inputs: Pixels, labels: Integers, epochs: int, seed: int = 0) -> Iterator[Network]:
    """Yields the network after each epoch."""
    network = Network((SIDE * SIDE, *HIDDEN, OUTPUTS), [RELU], CROSS_ENTROPY)
    initialize(network, 0, init_limits(network.sizes, RELU, "glorot"), seed)
    fields = list(zip(network.weights, receptive_fields(np.random.default_rng([seed, 3])), strict=False))
    for weights, mask in fields:
        weights *= mask / np.sqrt(mask.mean(axis=0))  # the fewer weights, the larger, to keep the variance of z
    trainer, distort = Trainer(network, OPTIMIZERS["adam"]), Distorter(np.random.default_rng([seed, 2]))
    targets = np.eye(OUTPUTS, dtype=np.float32) * (1 - SMOOTHING) + SMOOTHING / OUTPUTS
    batches = len(labels) // BATCH
    for epoch in range(epochs):
        for rows in batch_order(seed, epoch, len(labels))[: batches * BATCH].reshape(batches, BATCH):
            left = 1 - trainer.updates / (epochs * batches)
            rate = RATE * min((trainer.updates + 1) / min(WARM_UP, batches), 1, left / COOLING)
            # Distortions fade near the end, to finish on digits like those that it will meet.
            x = distort(inputs[rows], strength=min(1, 0.6 + 2 * left))
            trainer.step(with_ones(x), targets[labels[rows]], rate)
            if trainer.updates % 16 == 0:  # decay is slow, so a pass over the weights at every step would be wasted
                network.parameters *= 1 - 16 * WEIGHT_DECAY * rate
            for weights, mask in fields:
                weights *= mask
        yield network


@click.command()
@click.argument("pendigits_train", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--epochs", default=EPOCHS, type=click.IntRange(1), show_default=True)
@click.option("--validate", is_flag=True, help="Hold out some writers too, and report the error on them.")
@click.option("--out", default=WEIGHTS, type=click.Path(dir_okay=False, path_type=Path), help="[default: in place]")
def main(pendigits_train: Path, epochs: int, validate: bool, out: Path) -> None:
    """Train the handwriting reader on MNIST's training set, the strokes in PENDIGITS_TRAIN and generated shapes."""
    mnist = load_digit_set("mnist")
    scans = list(zip(mnist.train_x.reshape(-1, SIDE, SIDE), mnist.train_y.tolist(), strict=True))
    recordings = load_recordings(pendigits_train)
    scans, held_out = scans[:-HELD_OUT_SCANS], {"scans": framed(scans[-HELD_OUT_SCANS:])}
    if validate:
        writers = sorted({recording.writer for recording in recordings})[:VALIDATION_WRITERS]
        held_out["strokes"] = framed((glyph_ink(r.strokes, 0.05), r.label) for r in recordings if r.writer in writers)
        recordings = [r for r in recordings if r.writer not in writers]
    inputs, labels = framed(training_samples(scans, recordings, np.random.default_rng(0)))
    click.echo(f"{len(labels):,} pictures")
    for epoch, network in enumerate(fit(inputs, labels, epochs), 1):
        errors = [
            f", error on {name} {np.mean(classify(x, False, network)[:, :10].argmax(axis=1) != y):.2%}"
            for name, (x, y) in held_out.items()
        ]
        click.echo(f"epoch {epoch}: {time.process_time():.0f} s of CPU{''.join(errors)}")
    save_network(network, out)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):  # the result then does not depend on the number of cores
        main()
