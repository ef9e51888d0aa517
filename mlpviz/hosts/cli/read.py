"""mlpviz read"""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import closing
from typing import Any

import click
import cv2
from PIL.Image import DecompressionBombWarning
from threadpoolctl import threadpool_limits

from mlpviz.errors import InputError, printable
from mlpviz.handwriting import read_digits
from mlpviz.hosts.cli.output import note, print_json
from mlpviz.stage.boards.readings import summary

MOST_WORKERS = 4  # each may hold a decoded picture of several hundred megabytes
MANY = 4  # files; fewer are read before workers would have started

Answer = tuple[dict[str, Any], str]  # as JSON and in words


@click.command("read")
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, for each file.")
@click.pass_context
def command(ctx: click.Context, images: tuple[str, ...], as_json: bool) -> None:
    """Read the handwritten digits in pictures. A file that cannot be read does not stop the others."""
    failed = False
    with _prepare(), closing(_answers(images)) as answers:
        for file, (answer, words) in zip(images, answers, strict=True):
            failed |= "error" in answer
            if as_json:
                print_json({"file": file, **answer})
            elif "error" in answer:
                note(f"mlpviz: {file}: {words}")
            else:
                click.echo(f"{printable(file)}: {words}")
    ctx.exit(int(failed))


def _prepare() -> threadpool_limits:
    warnings.simplefilter("ignore", DecompressionBombWarning)  # the reader has its own, stated limit
    cv2.setNumThreads(1)  # one picture for each core makes better use of them
    return threadpool_limits(1)


def _answers(files: Sequence[str]) -> Generator[Answer, None, None]:
    """In order. Much of the work is Python's own, so threads would mostly wait for each other."""
    if len(files) < MANY:
        yield from map(_answer, files)
        return
    pool = ProcessPoolExecutor(min(MOST_WORKERS, os.cpu_count() or 1), initializer=_start_worker)
    try:
        # Not pool.map: when a worker dies, its cancelling can break the pool's own clean-up, which then never ends.
        for answer in [pool.submit(_answer, file) for file in files]:
            yield answer.result()
    except BrokenProcessPool:
        raise InputError(
            "A reader was killed, most likely for lack of memory. The other files were not read."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)  # after Ctrl-C or a closed pipe, the rest are not read


def _start_worker() -> None:
    """Ctrl-C is the command's to answer, and a worker ends when the command does, even if that is killed."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
    _prepare()


def _answer(file: str) -> Answer:
    """The reading is not kept, as its pictures would pile up behind a slow file."""
    try:
        reading = read_digits(file)
    except InputError as error:
        return {"error": str(error)}, str(error)
    return reading.as_json(), summary(reading)
