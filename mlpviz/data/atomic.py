"""Writing a file so that a reader, a full disk or a kill finds the old one or the new one, and never half of one."""

import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ENDING = ".mlpviz.part"
ABANDONED_SECONDS = 3600


def write_whole(path: Path, content: bytes) -> None:
    if _is_stream(path):
        path.write_bytes(content)
        return
    target = _prepared(path)
    while True:
        with _draft(target) as draft:
            with draft.open("xb") as file:
                with suppress(OSError):  # there may be no old file, and some disks know no permissions
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            try:
                draft.replace(target)
                return
            except FileNotFoundError:
                if draft.exists():  # if not, another writer took it for an abandoned one, and it is written again
                    raise


def check_writable(path: Path) -> None:
    """Raises what `write_whole` would, as far as can be known before the content is. The file is left as it is."""
    if not _is_stream(path):
        with _draft(_prepared(path)) as draft:
            draft.write_bytes(b"?")  # a full disk may still take an empty file


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, has no old content to keep and must not be replaced."""
    return path.exists() and not (path.is_file() or path.is_dir())


def _prepared(path: Path) -> Path:
    """The file behind any links, once it is known not to be protected and the drafts of killed writers are gone."""
    target = Path(os.path.realpath(path))
    with suppress(FileNotFoundError):
        target.open("r+b").close()  # a rename would pay no heed to a read-only file
    for draft in target.parent.glob(f".{'[0-9a-f]' * 16}{ENDING}"):
        with suppress(OSError):
            if draft.name.startswith(_mark(target)) or time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()
    return target


def _mark(target: Path) -> str:
    """How this file's drafts begin. Its own name may leave no room for more."""
    return f".{zlib.crc32(os.fsencode(target.name)):08x}"


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    draft = target.parent / f"{_mark(target)}{secrets.token_hex(4)}{ENDING}"
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
