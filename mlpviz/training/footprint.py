"""The memory that a run takes, in bytes."""

from mlpviz.core.network import CACHE_FLOATS, SMALLEST_PIECE, parameter_count
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.training.budget import copied_values
from mlpviz.training.feed import Feed
from mlpviz.training.run import Run

FLOAT = 4
BUFFERED_BATCHES = 3  # a network keeps buffers for each batch size that it has met: training, measuring, drawing


def working_bytes(feed: Feed) -> int:
    """What a run cannot do without: weights, gradients, buffers, rows, and its first and latest checkpoint."""
    experiment, dataset = feed.experiment, feed.dataset
    floats = 3 * BUFFERED_BATCHES * CACHE_FLOATS // 2
    for lane in experiment.lanes:
        sizes, rows = feed.sizes(lane), feed.of(lane).dataset.rows
        batch = min(lane.batch_size or rows, rows)
        floats += parameter_count(sizes) * (2 + 4 * (1 + OPTIMIZERS[lane.optimizer].slots))
        floats += 3 * sum(sizes[1:]) * (batch + BUFFERED_BATCHES * SMALLEST_PIECE)
    if not dataset.image_side or experiment.table:  # a set of pictures is encoded once for everyone
        floats += dataset.rows * (feed.inputs + 1 + dataset.outputs)
    mislabelled = {lane.feeding_key for lane in experiment.lanes if lane.label_noise}
    return FLOAT * (floats + copied_values(feed) + len(mislabelled) * dataset.rows * (2 + dataset.outputs))


def held_bytes(run: Run) -> int:
    return working_bytes(run.feed) + run.checkpoints.spare_bytes + 2 * run.recorder.history.values.nbytes
