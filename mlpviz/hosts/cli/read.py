"""mlpviz read"""

import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click
import cv2
from PIL.Image import DecompressionBombWarning
from threadpoolctl import threadpool_limits

from mlpviz.errors import InputError, printable
from mlpviz.handwriting import read_digits
from mlpviz.hosts.cli.output import note, print_json
from mlpviz.stage.boards.readings import summary

MOST_THREADS = 4  # each may hold a decoded picture of several hundred megabytes


@click.command("read")
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, for each file.")
@click.pass_context
def command(ctx: click.Context, images: tuple[str, ...], as_json: bool) -> None:
    """Read the handwritten digits in pictures. A file that cannot be read does not stop the others."""
    warnings.simplefilter("ignore", DecompressionBombWarning)  # the reader has its own, stated limit
    cv2.setNumThreads(1)  # one picture for each core makes better use of them
    ctx.with_resource(threadpool_limits(1))
    failed = False
    pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1))
    try:
        for file, (answer, words) in zip(images, pool.map(_answer, images), strict=True):
            failed |= "error" in answer
            if as_json:
                print_json({"file": file, **answer})
            elif "error" in answer:
                note(f"mlpviz: {file}: {words}")
            else:
                click.echo(f"{printable(file)}: {words}")
    finally:
        pool.shutdown(cancel_futures=True)  # after Ctrl-C or a closed pipe, the rest are not read
    ctx.exit(int(failed))


def _answer(file: str) -> tuple[dict[str, Any], str]:
    """As JSON and in words. The reading is not kept, as its pictures would pile up behind a slow file."""
    try:
        reading = read_digits(file)
    except InputError as error:
        return {"error": str(error)}, str(error)
    return reading.as_json(), summary(reading)
