"""The first seconds of the opening race are the same for everyone, so they play from a recording while Python loads."""

import gzip
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mlpviz.errors import InputError
from mlpviz.hosts.site.browser.packs import Files, packed, unpacked
from mlpviz.hosts.site.browser.rehearsal import BATCHES, THEMES
from mlpviz.hosts.site.supplies import tool
from mlpviz.stage import wire
from mlpviz.stage.pictures import Picture

WEB = Path(__file__).with_name("web")


@dataclass(frozen=True)
class Rehearsed:
    needed: set[str]  # the files that Python read
    compiled: Files
    run: bytes  # the recorded race, saved
    recording: Files  # as web/opening.js reads it


def rehearsed(runtime: Files, files: Files) -> Rehearsed:
    with TemporaryDirectory() as name:
        folder = Path(name)
        scripts = {script: (WEB / script).read_bytes() for script in ("python.js", "rehearsal.js")}
        for file, content in {**runtime, **scripts, "package.json": b'{"type":"module"}', "in": packed(files)}.items():
            (folder / file).write_bytes(content)
        done = subprocess.run(
            [tool("node"), "rehearsal.js"], cwd=folder, capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            reason = (done.stderr.strip().splitlines() or ["it was stopped"])[-1][:300]
            raise InputError(f"Node.js could not run the site's Python ({reason}). It needs Node.js 20 or newer.")
        found = unpacked((folder / "out").read_bytes())
    if "problem" in found:
        raise InputError(f"In a browser's Python, which has NumPy and little else: {found['problem'].decode()}")
    compiled = {path: content for path, content in found.items() if path.endswith(".pyc")}
    return Rehearsed(set(json.loads(found["needed"])), compiled, found["run"], _recording(found))


def _recording(found: Files) -> dict[str, bytes]:
    files, ends = {}, {}
    for theme in THEMES:
        for number in range(BATCHES + 1):
            header, *frames = wire.parts(found[f"{theme}-{number}"])
            if number < 2:  # the curves would call for plotly.js, which should not hold up the first boundary
                del header["ahead"]
            ends[number] = frames[-1]["epoch"]
            for picture in _pictures(frames):
                picture.pixels, picture.smooth = picture.pixels[..., :3], True
            files[f"{theme}-{number}"] = b"".join(map(wire.part, [header, *frames]))
    files["shown"] = json.dumps(json.loads(found["shown"]) | {"ends": [*ends.values()]}).encode()
    return {name: gzip.compress(content, mtime=0) for name, content in files.items()}


def _pictures(value: Any) -> Iterator[Picture]:
    """Those that hide nothing behind them, and so can be JPEG."""
    if isinstance(value, Picture) and value.pixels[..., 3].all():
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _pictures(each)
