"""A sweep on disk. Finished runs are appended to a journal, so a killed sweep goes on where it stopped."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from mlpviz.data.atomic import write_whole
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.lane import Lane
from mlpviz.experiment.settings import SETTINGS
from mlpviz.sweep.bundles import Bundle, Outcome
from mlpviz.sweep.evidence import Evidence
from mlpviz.sweep.plan import Sweep

DESCRIPTION, JOURNAL, LOCK = "sweep.json", "journal.jsonl", ".lock"
RESULTS, TUNING, CHART = "results.csv", "tuning.csv", "chart.html"


@dataclass(frozen=True)
class _Noted:
    """A bundle in the journal. Its lanes hold only what rows of results name, and the sweep gives the rest."""

    lanes: list[dict[str, Any]]
    validation: float = 0


_LINE, _LANES = TypeAdapter(tuple[_Noted, list[Outcome]]), TypeAdapter(tuple[Lane, ...])


@dataclass(frozen=True)
class Folder:
    path: Path
    evidence: Evidence

    def add(self, bundle: Bundle, outcomes: Sequence[Outcome]) -> None:
        names = self.evidence.sweep.experiment.recorded
        noted = _Noted([{name: getattr(lane, name) for name in names} for lane in bundle.lanes], bundle.validation)
        with (self.path / JOURNAL).open("ab") as journal:
            journal.write(_LINE.dump_json((noted, list(outcomes))) + b"\n")
            journal.flush()
            os.fsync(journal.fileno())
        self.evidence.add(bundle, outcomes)

    def write(self, name: str, content: bytes) -> None:
        write_whole(self.path / name, content)

    def refresh(self, name: str, content: bytes) -> bool:
        """For a file that the journal can make again. False if it is held, as Excel on Windows holds an open file."""
        try:
            self.write(name, content)
        except PermissionError:
            return False
        return True

    def deliver(self, name: str, content: bytes) -> Path:
        """Where the content went: to this name or, while that is held, to one beside it."""
        path = self.path / name
        if not self.refresh(name, content):
            path = path.with_suffix(f".new{path.suffix}")
            if not self.refresh(path.name, content):
                raise InputError(
                    f"{quoted(path, 200)} and {name} are open in another program, or read-only. "
                    "Close them and run the same command: finished runs are kept."
                )
        return path


@contextmanager
def open_folder(path: Path, sweep: Sweep) -> Iterator[Folder]:
    """Start a sweep in this folder, or take up the same sweep with the runs that it has finished."""
    folder, name = Folder(path, Evidence(sweep)), quoted(path, 200)
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / LOCK, timeout=0):  # the system releases it when the process dies
            _claim(folder, name)
            _replay(folder)
            yield folder
    except Timeout:
        raise InputError(f"Another sweep is running in {name}. Wait for it, or choose another folder.") from None
    except OSError as error:
        if error.errno is None or isinstance(error, ConnectionError):  # not from the disk
            raise
        way_out = "Choose another folder."
        if folder.evidence.done:
            way_out = "Finished runs are kept: put that right or move the folder, and run the same command to go on."
        raise InputError(f"Cannot keep the sweep in {name}: {error.strerror}. {way_out}") from error


def _claim(folder: Folder, name: str) -> None:
    sweep = folder.evidence.sweep
    settings = sweep.texts()
    description = json.dumps({"key": sweep.key, "settings": settings}, indent=2).encode()
    if not any((folder.path / file).exists() for file in (DESCRIPTION, JOURNAL, RESULTS, TUNING, CHART)):
        folder.write(DESCRIPTION, description)
        return
    try:
        saved = json.loads((folder.path / DESCRIPTION).read_bytes())
        key, before = saved["key"], dict(saved["settings"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{name} holds files that this sweep would overwrite, and no readable {DESCRIPTION}. Choose another folder."
        ) from None
    if not any((folder.path / file).exists() for file in (JOURNAL, RESULTS, TUNING, CHART)):
        folder.write(DESCRIPTION, description)  # that sweep never finished a run, so nothing is lost
    elif key != sweep.key:
        changed = [each for each in (*SETTINGS, "tune_lr") if before.get(each) != settings.get(each)]
        detail = f" (it differs in {', '.join(changed)})" if changed else ""
        raise InputError(f"{name} holds a different sweep{detail}. Choose another folder, or delete that one.")


def _replay(folder: Folder) -> None:
    path = folder.path / JOURNAL
    content = path.read_bytes() if path.exists() else b""
    kept, shared = [], asdict(folder.evidence.sweep.arms[0])
    for line in content.splitlines():
        try:
            noted, outcomes = _LINE.validate_json(line)
            bundle = Bundle(_LANES.validate_python([shared | lane for lane in noted.lanes]), noted.validation)
        except ValidationError:  # cut short by a kill or a full disk; those runs are still to do
            continue
        if len(bundle.lanes) == len(outcomes):
            folder.evidence.add(bundle, outcomes)
            kept.append(line + b"\n")
    if b"".join(kept) != content:
        folder.write(JOURNAL, b"".join(kept))
