"""A run as a file for other programs."""

from mlpviz.data.download import Progress
from mlpviz.errors import InputError
from mlpviz.export.moments import history_to_now
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.stage.board import View
from mlpviz.training.history import METRICS
from mlpviz.training.run import Run


def copy_at(run: Run, epoch: float) -> Run:
    """A run of one's own, which takes no lock from other viewers while an export goes through it."""
    copy = Run(run.experiment)
    copy.inherit(run)
    copy.seek(epoch)
    return copy


def metrics_records(run: Run, epoch: float) -> list[dict[str, object]]:
    """A row for each lane at each measurement, and last at `epoch` itself."""
    with run.lock:
        history = history_to_now(run) if run.epoch == epoch else None
    experiment, history = run.experiment, history or history_to_now(copy_at(run, epoch))
    accuracy = "r2" if experiment.regression else "accuracy"
    columns = {name: name.replace("accuracy", accuracy) for name in METRICS}
    values = {heading: history[name].tolist() for name, heading in columns.items()}
    return [
        {"lane": number + 1, "label": experiment.label(lane), "epoch": moment}
        | {heading: table[mark][number] for heading, table in values.items()}
        for number, lane in enumerate(experiment.lanes)
        for mark, moment in enumerate(history.epochs.tolist())
    ]


def metrics_csv(run: Run, epoch: float) -> bytes:
    """Our own times sign becomes x, so that most files are plain ASCII. A lane's name stays as it was typed."""
    labels = {}
    for lane in run.experiment.lanes:
        label = run.experiment.label(lane)
        labels[label] = lane.name + label.removeprefix(lane.name).replace("× ", "x ")
    return csv_bytes([row | {"label": labels[str(row["label"])]} for row in metrics_records(run, epoch)])


def film(kind: str, run: Run, epoch: float, progress: Progress, view: View | None = None) -> bytes:
    """The race from step 0 to an epoch, as "gif" or "html"."""
    # These bring Pillow and Plotly, which saving a run or its metrics does without.
    from mlpviz.export.gif import race_gif
    from mlpviz.export.replay import replay_page

    if not round(epoch, 9):
        raise InputError("The race is at step 0, so there is nothing to replay yet. Let it play first.")
    return {"gif": race_gif, "html": replay_page}[kind](copy_at(run, epoch), view or View(), progress)
