"""Workbooks (xlsx, xlsb, xls, ods), read by a child process that is stopped at a limit of memory and time.

A few kilobytes can unpack to gigabytes in more ways than can be foreseen, and calamine aborts its process when memory
runs out. The child is a plain program, since multiprocessing would fork a server's threads or rerun a person's script.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import psutil

from mlpviz.data.limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_MEMORY, MAX_WORKBOOK_SECONDS
from mlpviz.data.tables import workbook_process
from mlpviz.data.tables.options import SHEET, Question
from mlpviz.data.tables.rows import Rows, collect
from mlpviz.data.tables.wording import listed
from mlpviz.errors import InputError, quoted

WATCH_SECONDS = 0.01


def workbook_rows(content: bytes, wanted: str | None) -> Rows:
    names: list[str] = []
    try:
        with _reader() as (child, stopped):
            assert child.stdin and child.stdout
            with suppress(OSError), child.stdin:  # if the child is gone already, its exit code says why
                child.stdin.write(json.dumps([wanted, MAX_WORKBOOK_MEMORY]).encode() + b"\n")
                child.stdin.write(content)
            messages = _messages(child.stdout)
            names, name = next(messages, []), next(messages, "")
            cells, lengths = collect(chain.from_iterable(messages))
            if code := child.wait():
                raise InputError(_failure(None if stopped.is_set() else code, wanted))
    except InputError as error:
        if len(names) > 1 or (names and wanted not in (None, *names)):
            option = replace(SHEET, choices={name: name for name in names})
            raise Question(f"{error} The sheets to choose from are {listed(names)}.", option) from None
        raise
    choices = {name: name for name in (*names, name)}
    options = (replace(SHEET, value=name, choices=choices),) if len(choices) > 1 else ()
    note = f"Sheet {quoted(name)} was read" + (f": it is the largest of {len(names)}." if wanted is None else ".")
    return Rows(cells, lengths, True, (note,) if options else (), options)


@contextmanager
def _reader() -> Iterator[tuple["subprocess.Popen[bytes]", threading.Event]]:
    """The running child, and a flag that is set if it was stopped for passing a limit."""
    stopped, done = threading.Event(), threading.Event()
    with subprocess.Popen(
        [sys.executable, "-P", workbook_process.__file__],  # -P: its neighbours must not shadow other modules
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(str(folder) for folder in sys.path if folder)},
    ) as child:
        watcher = threading.Thread(target=_watch, args=(child, stopped, done), daemon=True)
        watcher.start()
        try:
            yield child, stopped
        finally:
            done.set()
            child.kill()
            watcher.join()


def _watch(child: "subprocess.Popen[bytes]", stopped: threading.Event, done: threading.Event) -> None:
    """Watching is the one way to cap memory that Linux, macOS and Windows share."""
    with suppress(psutil.NoSuchProcess):
        started = psutil.Process(child.pid)
        family = [started]
        while not done.wait(WATCH_SECONDS):
            if sys.platform == "win32" and len(family) == 1:  # a venv's python.exe only launches the real one
                family += started.children()
            memory = sum(process.memory_info().rss for process in family)
            seconds = sum(sum(process.cpu_times()[:2]) for process in family)
            if memory > MAX_WORKBOOK_MEMORY or seconds > MAX_WORKBOOK_SECONDS:
                stopped.set()
                for process in reversed(family):
                    process.kill()
                return


def _messages(stream: IO[bytes]) -> Iterator[Any]:
    room = MAX_UNPACKED_BYTES
    while line := stream.readline(room + 1):
        if (room := room - len(line)) < 0:
            raise InputError(f"The sheet holds more than {MAX_UNPACKED_BYTES >> 20} MB of text. Save fewer columns.")
        if line.endswith(b"\n"):  # or the child was stopped in the middle of it
            yield json.loads(line)


def _failure(code: int | None, wanted: str | None) -> str:
    match code:
        case workbook_process.NO_SUCH_SHEET:
            return f"There is no sheet {quoted(wanted)}."
        case workbook_process.DAMAGED:
            return (
                "The file is damaged, is protected by a password, or is an archive or document that is not a workbook. "
                "Save the table again as xlsx or CSV."
            )
        case 1 | 2:  # Python's own
            return "The program that reads workbooks did not start. Install mlpviz again, or save the table as CSV."
    return (
        f"The workbook is too large to unpack in {MAX_WORKBOOK_MEMORY >> 20:,} MB of memory and "
        f"{MAX_WORKBOOK_SECONDS} seconds. Delete stray cells far from the table, or save the table as CSV."
    )
