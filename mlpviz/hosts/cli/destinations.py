"""The files that `mlpviz train` writes. Each is tried before the training, and none is ever left half written."""

import os
import secrets
import tempfile
from collections.abc import Mapping
from pathlib import Path

from mlpviz.data.atomic import check_writable, write_whole
from mlpviz.errors import InputError, quoted, within_memory
from mlpviz.hosts.cli.output import progress_bar
from mlpviz.training.run import Run


def check(files: Mapping[str, Path], data: str | None, resume: Path | None) -> None:
    """`files` has a path for each option given: save, csv, gif or html."""
    taken = {os.path.realpath(data)} if data and Path(data).exists() else set()
    for kind, path in files.items():
        place = os.path.realpath(path)
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {quoted(path, 200)}: its folder does not exist.")
        if place in taken or (resume and kind != "save" and place == os.path.realpath(resume)):
            raise InputError(f"--{kind} would replace {quoted(path, 200)}, which is in use. Choose another name.")
        taken.add(place)
        try:
            check_writable(path)
        except OSError as error:
            raise InputError(f"Cannot write {quoted(path, 200)}: {error.strerror}. Choose another place.") from error


def write(run: Run, kind: str, path: Path) -> str:
    """What went wrong, if anything. It is not raised, because the results and the other files are still wanted."""
    failure = f"Could not write {quoted(path, 200)}"
    try:
        content = _content(run, kind)
    except InputError as error:
        return f"{failure}. {error}"
    try:
        write_whole(path, content)
    except OSError as error:
        return f"{failure}: {error.strerror}.{_rescue(content) if kind == 'save' else ''}"
    return ""


@within_memory
def _content(run: Run, kind: str) -> bytes:
    if kind == "save":
        from mlpviz.storage.saved import to_bytes

        return to_bytes(run)
    from mlpviz.export.exports import film, metrics_csv

    if kind == "csv":
        return metrics_csv(run, run.epoch)
    with progress_bar(f"Making the {kind.upper()}") as progress:
        return film(kind, run, run.epoch, progress)


def _rescue(saved: bytes) -> str:
    """A disk that filled up or went away during the training need not cost the training."""
    try:
        path = Path(tempfile.gettempdir()) / f"rescued-{secrets.token_hex(4)}.mlpviz"
        path.touch(0o600, exist_ok=False)  # it may hold a table's rows, and the folder is shared
    except OSError:
        return ""
    try:
        write_whole(path, saved)
    except OSError:
        path.unlink()
        return ""
    return f" The run is saved in {quoted(path, 200)} instead."
