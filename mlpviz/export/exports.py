"""A run as a file for other programs."""

from collections.abc import Iterator

import numpy as np

from mlpviz.data.download import Progress
from mlpviz.errors import InputError
from mlpviz.export.gif import race_gif
from mlpviz.export.replay import replay_page
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.stage.board import View
from mlpviz.training.history import METRICS
from mlpviz.training.run import Run

FILM_FRAMES = 200


def copy_at(run: Run, epoch: float) -> Run:
    """A run of one's own, which takes no lock from other viewers while an export goes through it."""
    copy = Run(run.experiment)
    copy.inherit(run)
    copy.seek(epoch)
    return copy


def metrics_csv(run: Run, epoch: float) -> bytes:
    """A row for each lane at each measurement."""
    experiment, history = run.experiment, run.recorder.history.until(epoch)
    accuracy = "r2" if experiment.regression else "accuracy"
    columns = {name: name.replace("accuracy", accuracy) for name in METRICS}
    values = {heading: history[name].tolist() for name, heading in columns.items()}
    return csv_bytes(
        [
            {"lane": number + 1, "label": experiment.label(lane).replace("×", "x"), "epoch": moment}
            | {heading: table[mark][number] for heading, table in values.items()}
            for number, lane in enumerate(experiment.lanes)
            for mark, moment in enumerate(history.epochs.tolist())
        ]
    )


def _moments(run: Run, epoch: float, progress: Progress) -> Iterator[Run]:
    """A private copy at each frame of a film. Frames are closer together early on, where most happens."""
    if not epoch:
        raise InputError("The race is at step 0, so there is nothing to replay yet. Let it play first.")
    copy = copy_at(run, 0)
    for index, share in enumerate(np.linspace(0, 1, FILM_FRAMES) ** 1.5):
        copy.seek(share * epoch)
        yield copy
        if index % 10 == 9:
            progress((index + 1) / FILM_FRAMES)


def film(kind: str, run: Run, epoch: float, progress: Progress, view: View | None = None) -> bytes:
    """The race from step 0 to an epoch, as "gif" or "html"."""
    return {"gif": race_gif, "html": replay_page}[kind](_moments(run, epoch, progress), view or View())
