"""Python's files reach the browser in packs: one that a race needs to start, and others that come when first opened.

A pack is a little-endian uint32 length, a JSON list of paths with their sizes, and the contents one after another.
"""

import json
import os
import struct
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

from mlpviz.errors import DownloadError

Files = Mapping[str, bytes]


def packed(files: Files) -> bytes:
    index = json.dumps([[path, len(content)] for path, content in files.items()]).encode()
    return b"".join([struct.pack("<I", len(index)), index, *files.values()])


def unpacked(pack: bytes) -> dict[str, bytes]:
    at, files = 4 + struct.unpack_from("<I", pack)[0], {}
    for path, size in json.loads(pack[4:at]):
        files[path], at = pack[at : at + size], at + size
    return files


def _path_of(event: str, details: tuple[Any, ...]) -> str | None:
    """The file that Python is about to read, given an audit event. A compiled module is imported but never opened."""
    path = details[0] if event == "open" else details[1] if event == "import" else None
    return os.fsdecode(path) if isinstance(path, str | os.PathLike) else None


class Witness:
    """An audit hook for the build, which notes the files that are read and keeps the modules that are compiled."""

    def __init__(self) -> None:
        self.opened: set[str] = set()
        self.modules: dict[str, CodeType] = {}

    def __call__(self, event: str, details: tuple[Any, ...]) -> None:
        if path := _path_of(event, details):
            self.opened.add(path)
        elif event == "exec" and isinstance(code := details[0], CodeType) and code.co_filename in self.opened:
            self.modules.setdefault(code.co_filename, code)


class Later:
    """An audit hook. Each file of a later pack is there from the start, but empty, so that imports can find it."""

    def __init__(self, packs: Mapping[str, list[str]], fetch: Callable[[str], bytes]) -> None:
        self._absent = {path: name for name, paths in packs.items() for path in paths}
        self._fetch = fetch

    def __call__(self, event: str, details: tuple[Any, ...]) -> None:
        if event in ("open", "import") and (name := self._absent.get(_path_of(event, details) or "")):
            try:
                files = unpacked(zlib.decompress(self._fetch(name), wbits=31))
            except zlib.error:  # nothing came, or a sign-in page did
                raise DownloadError(
                    "Part of this site could not be downloaded. Check the connection, and reload the page."
                ) from None
            for path, content in files.items():
                del self._absent[path]
                Path(path).write_bytes(content)
