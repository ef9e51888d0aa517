"""Fetches the pinned files with npm and pip, so that a person's own mirrors apply, and keeps them in the cache."""

import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from mlpviz.data.atomic import write_whole
from mlpviz.data.download import cache_folder
from mlpviz.errors import DownloadError, InputError
from mlpviz.hosts.site.pins import FROM_NPM, PLATFORM, PYTHON, WHEELS, Pin

Supplies = dict[Pin, dict[str, bytes]]  # the files in each one's archive


def tool(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise InputError(f"Building a site needs {name}, which was not found. Install Node.js 20 or newer from nodejs.org.")


def supplies(say: Callable[[str], object]) -> Supplies:
    for pins, fetch in ((FROM_NPM, _npm), (WHEELS, _pip)):
        if missing := [pin for pin in pins if not _is_cached(pin)]:
            say(f"Downloading {', '.join(pin.name for pin in missing)}")
            _fetch(missing, fetch)
    return {pin: (unzipped if pin in WHEELS else _untarred)(_place(pin).read_bytes()) for pin in (*FROM_NPM, *WHEELS)}


def _place(pin: Pin) -> Path:
    return cache_folder() / "site" / pin.sha256


def _is_cached(pin: Pin) -> bool:
    return _place(pin).is_file() and hashlib.sha256(_place(pin).read_bytes()).hexdigest() == pin.sha256


def _npm(pins: Sequence[Pin]) -> tuple[str, list[str]]:
    return "npm", [tool("npm"), "pack", "--ignore-scripts", *(f"{pin.name}@{pin.version}" for pin in pins)]


def _pip(pins: Sequence[Pin]) -> tuple[str, list[str]]:
    if not find_spec("pip"):
        raise InputError(f"Building a site needs pip. Add it with: {sys.executable} -m ensurepip")
    options = ["--no-deps", "--only-binary=:all:", f"--platform={PLATFORM}", f"--python-version={PYTHON}", "--dest=."]
    return "pip", [sys.executable, "-m", "pip", "download", *options, *(f"{pin.name}=={pin.version}" for pin in pins)]


def _fetch(pins: Sequence[Pin], fetch: Callable[[Sequence[Pin]], tuple[str, list[str]]]) -> None:
    name, command = fetch(pins)
    with TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        contents = [path.read_bytes() for path in Path(folder).iterdir() if path.is_file()]
    arrived = {hashlib.sha256(content).hexdigest(): content for content in contents}
    for pin in pins:
        if pin.sha256 in arrived:
            _place(pin).parent.mkdir(parents=True, exist_ok=True)
            write_whole(_place(pin), arrived[pin.sha256])
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "error" in line.lower()] or ["no reason given"]
        raise DownloadError(f"{name} could not download the site's parts ({errors[0][:200]}). Check its connection.")
    if wrong := [pin for pin in pins if pin.sha256 not in arrived]:
        raise DownloadError(
            f"{wrong[0].name} {wrong[0].version} from {name} has the wrong checksum, so it was discarded. "
            f"Check which mirror {name} uses."
        )


def unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()}


def _untarred(content: bytes) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        files = ((each.name.removeprefix("package/"), archive.extractfile(each)) for each in archive)
        return {name: file.read() for name, file in files if file}
