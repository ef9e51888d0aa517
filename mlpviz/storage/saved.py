"""A run as one file, from which it goes on exactly as if never interrupted. docs/saved-runs.md has the format."""

import io
import os
from dataclasses import asdict
from math import inf, prod
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.data.atomic import write_whole
from mlpviz.data.dataset import Axis, Dataset
from mlpviz.data.digits import needs_download
from mlpviz.errors import InputError, quoted, within_memory
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import SETTINGS, TABLE
from mlpviz.storage.archive import Archive, damaged, pack
from mlpviz.storage.manifest import MAX_CHECKPOINTS, VERSION, Manifest, Table, fault, read_manifest
from mlpviz.training import budget
from mlpviz.training.checkpoints import Checkpoint
from mlpviz.training.feed import Feed
from mlpviz.training.history import METRICS, History
from mlpviz.training.run import Run

EARLIER_CHECKPOINT_BYTES = 8_000_000  # they only make rewinding quicker
CHECKED_ROWS = 16


@within_memory
def to_bytes(run: Run) -> bytes:
    """The run up to its current moment. Whatever it computed beyond that is left out."""
    with run.lock:
        checkpoints, history = _chosen_checkpoints(run), run.history
        diverged_at = [float(epoch) if epoch <= run.epoch else None for epoch in run.diverged_at]
    experiment, table = run.experiment, run.experiment.table
    clock = np.empty((len(checkpoints), 2, len(diverged_at)), "<f8")
    arrays = {"marks": history.epochs.astype("<f8"), "history": history.values.astype("<f8"), "clock": clock}
    for index, stack in enumerate(run.stacks):
        for moment, each in enumerate(checkpoints):
            clock[moment][:, stack.numbers] = [[each.updates[index]], [each.seconds[index] / len(stack.numbers)]]
        for place, lane in enumerate(stack.numbers):
            states = [each.arrays[index][:, place] for each in checkpoints]
            # A large network has room for one checkpoint only, and perhaps none for a copy of it.
            arrays[f"lanes/{lane}"] = np.asarray(states[0][None] if len(states) == 1 else states, "<f4")
    if table:
        for part, x, y in (("train", table.train_x, table.train_y), ("test", table.test_x, table.test_y)):
            arrays[f"table/{part}_x"] = np.asarray(x, "<f4")
            arrays[f"table/{part}_y"] = np.asarray(y, "<i8" if table.classes else "<f4")
        if not _usable(table):
            raise InputError(
                "This run cannot be saved: its table holds values that are not finite, or unknown classes."
            )
    try:
        manifest = Manifest(
            format="mlpviz-run",
            version=VERSION,
            settings={name: setting.kind.write(experiment.setting(name)) for name, setting in SETTINGS.items()},
            table=_describe(table) if table else None,
            data_check=_data_check(run.feed),
            part_checks=[name.digest for name in experiment.own_parts],
            marks=len(history),
            checkpoints=[each.epoch for each in checkpoints],
            diverged_at=diverged_at,
            states=[list(arrays[f"lanes/{lane}"].shape[1:]) for lane in range(len(diverged_at))],
        )
    except ValidationError as error:
        raise InputError(f"This run cannot be saved: {fault(error)}.") from error
    return pack(manifest.model_dump_json(indent=1).encode(), arrays)


def save(run: Run, path: str | os.PathLike[str]) -> None:
    """The file is replaced in one step, so a failure or a kill leaves the old one whole."""
    try:
        write_whole(Path(path), to_bytes(run))
    except OSError as error:
        raise InputError(f"Could not save to {quoted(path, 200)}: {error.strerror}.") from error


def load(source: str | os.PathLike[str] | bytes, limits: budget.Budget = budget.MACHINE) -> Run:
    """Open a saved run, given its path or its contents, at the moment it was saved."""
    if isinstance(source, bytes):
        return _read(io.BytesIO(source), limits)
    try:
        with Path(source).open("rb") as file:
            return _read(file, limits)
    except OSError as error:
        raise InputError(f"Could not open {quoted(source, 200)}: {error.strerror or 'not a plain file'}.") from error


def _chosen_checkpoints(run: Run) -> list[Checkpoint]:
    """Some spread over the run so far, and the present. Step 0 follows from the seed."""
    now = run.checkpoint()
    earlier = [each for each in run.checkpoints.spaced if 0 < each.epoch < now.epoch]
    room = min(MAX_CHECKPOINTS - 1, EARLIER_CHECKPOINT_BYTES // sum(array.nbytes for array in now.arrays), len(earlier))
    return [*(earlier[(index + 1) * (len(earlier) + 1) // (room + 1) - 1] for index in range(room)), now]


def _data_check(feed: Feed) -> list[float]:
    """Built-in data is not stored. A hash could not confirm it, since the last bit of a sine differs by machine."""

    def sums(dataset: Dataset) -> list[float]:
        rows = np.arange(0, len(dataset.train_y), len(dataset.train_y) // CHECKED_ROWS + 1)
        return [
            float(dataset.rows),
            *map(float, dataset.train_x[rows].sum(axis=1, dtype=float) + dataset.train_y[rows]),
        ]

    first, *others = dict.fromkeys(feed.of(lane).dataset for lane in feed.experiment.lanes)
    return [*sums(first), *(sum(sums(dataset)) for dataset in others)]


def _describe(table: Dataset) -> Table:
    sizes = {"train_rows": len(table.train_y), "test_rows": len(table.test_y), "width": table.train_x.shape[1]}
    words = {name: list(getattr(table, name)) for name in ("classes", "inputs", "notes")}
    words["axes"] = [asdict(axis) for axis in table.axes]
    plain = {name: getattr(table, name) for name in ("name", "image_side", "preprocessing")}
    return Table.model_validate(plain | sizes | words | {"symbols": table.symbols or None})


def _usable(table: Dataset) -> bool:
    y = np.concatenate([table.train_y, table.test_y])
    known = not table.classes or 0 <= y.min() <= y.max() < len(table.classes)
    return bool(known and all(np.isfinite(array).all() for array in (table.train_x, table.test_x, y)))


@within_memory
def _read(file: IO[bytes], limits: budget.Budget) -> Run:
    archive = Archive(file)
    manifest = read_manifest(archive.text())
    feed = _read_feed(archive, manifest)
    limits.check(feed)
    # Every array is read before any network is built, so a small file cannot make us allocate a large one.
    lanes, moments = feed.experiment.lanes, len(manifest.checkpoints)
    states = _read_states(archive, manifest, feed)
    clock = archive.array("clock", "<f8", moments, 2, len(lanes))
    if not ((clock >= 0) & (clock < 2**53)).all() or len(manifest.diverged_at) != len(lanes):
        raise damaged("its record of the lanes does not fit its experiment")
    history = _read_history(archive, manifest, len(lanes))

    run = Run(feed.experiment, limits)
    for stack, start in zip(run.stacks, run.checkpoints.spaced[0].arrays, strict=True):
        if any(states[lane].shape[1:] != start[:, 0].shape for lane in stack.numbers):
            raise damaged("the state of a lane does not fit its experiment")
    checkpoints = [
        Checkpoint(
            epoch,
            tuple(np.stack([states[lane][moment] for lane in stack.numbers], axis=1) for stack in run.stacks),
            tuple(int(clock[moment, 0, stack.numbers[0]]) for stack in run.stacks),
            tuple(float(clock[moment, 1, stack.numbers].sum()) for stack in run.stacks),
        )
        for moment, epoch in enumerate(manifest.checkpoints)
    ]
    run.adopt(history, np.array([inf if epoch is None else epoch for epoch in manifest.diverged_at]), checkpoints)
    run.restore(checkpoints[-1])
    return run


def _read_states(archive: Archive, manifest: Manifest, feed: Feed) -> list[NDArray[Any]]:
    """For each lane, its part of `Trainer.snapshot` at each checkpoint, whatever that holds beside the parameters."""
    least = [[1 + OPTIMIZERS[each.optimizer].slots, feed.architecture(each).stored] for each in feed.experiment.lanes]
    shapes = least if manifest.states is None else manifest.states
    if len(shapes) != len(least) or any(prod(own) < prod(needed) for own, needed in zip(shapes, least, strict=True)):
        raise damaged("the state of a lane does not fit its experiment")
    return [archive.array(f"lanes/{n}", "<f4", len(manifest.checkpoints), *shape) for n, shape in enumerate(shapes)]


def _read_feed(archive: Archive, manifest: Manifest) -> Feed:
    if (manifest.settings.get("data") == TABLE) != (manifest.table is not None):
        raise damaged("its settings and its table do not belong together")
    table = _read_table(archive, manifest.table) if manifest.table else None
    try:
        experiment = Experiment(TABLE if table else "blank", table=table).updated(manifest.settings)
    except InputError as error:
        raise InputError(f"This saved run has a setting that cannot be used. {error}") from error
    for name, digest in zip(experiment.own_parts, manifest.part_checks, strict=False):
        if name.digest != digest:
            raise InputError(
                f"This run was trained with another definition of {quoted(name)}, which gave other numbers. "
                "Load the plugin as it was then, or train the run again."
            )
    if needs_download(experiment.data):
        raise InputError(
            f"This run needs the data set {experiment.data}, which is not on this machine. "
            f"Fetch it with: mlpviz train {experiment.data} --epochs 1"
        )
    feed = Feed(experiment)
    check = _data_check(feed)
    if len(check) != len(manifest.data_check) or not np.allclose(check, manifest.data_check, rtol=0, atol=1e-3):
        raise InputError("This run was trained on other data than its settings give here, so it cannot go on.")
    return feed


def _read_table(archive: Archive, described: Table) -> Dataset:
    arrays: dict[str, Any] = {}
    for part, rows in (("train", described.train_rows), ("test", described.test_rows)):
        arrays[f"{part}_y"] = archive.array(f"table/{part}_y", "<i8" if described.classes else "<f4", rows)
        arrays[f"{part}_x"] = archive.array(f"table/{part}_x", "<f4", rows, described.width)
    table = Dataset(
        described.name,
        classes=tuple(described.classes),
        inputs=tuple(described.inputs),
        axes=tuple(Axis(**axis.model_dump()) for axis in described.axes),
        image_side=described.image_side,
        notes=tuple(described.notes),
        symbols=described.symbols or (),
        preprocessing=described.preprocessing,
        **arrays,
    )
    if not _usable(table):
        raise damaged("its table holds values that are not finite, or unknown classes")
    return table


def _read_history(archive: Archive, manifest: Manifest, lanes: int) -> History:
    marks: NDArray[Any] = archive.array("marks", "<f8", manifest.marks)
    history = History(marks, archive.array("history", "<f8", manifest.marks, len(METRICS), lanes))
    in_order = marks[0] == 0 and (marks[1:] > marks[:-1]).all()
    to_the_end = manifest.checkpoints[-1] / 2 - 1 < marks[-1] <= manifest.checkpoints[-1]
    always_measured = all(np.isfinite(history[name]).all() for name in ("stuck_share", "updates", "seconds"))
    if not (in_order and to_the_end and always_measured) or (np.abs(history.values) > 1e100).any():
        raise damaged("its history is out of order or incomplete")
    return history
