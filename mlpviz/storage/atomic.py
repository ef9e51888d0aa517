"""Writing a file so that a reader, a full disk or a kill finds the old one or the new one, and never half of one."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    draft = path.parent / f".{secrets.token_hex(8)}.mlpviz.part"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
