"""Puts a site's files in a folder, so that whoever serves it has the whole old site or the whole new one."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from mlpviz.data.atomic import write_whole
from mlpviz.errors import InputError, quoted

WRITTEN = ".mlpviz-site.json"  # the files that are ours to replace or delete


def versioned(name: str, contents: Iterable[bytes]) -> str:
    """A name that changes with the contents, so that no cache can mix two releases."""
    return f"{name}-{hashlib.sha256(b''.join(contents)).hexdigest()[:10]}"


def check_free(out: Path, names: Iterable[str]) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{quoted(out, 200)} is a file. Name a folder for the site.")
    ours = _written(out)
    for name in names:
        above = [folder for folder in Path(name).parents if (out / folder).is_file()]
        if above or (name not in ours and ((out / name).exists() or (out / name).is_symlink())):
            raise InputError(
                f"{quoted(out / (above[0] if above else name), 200)} is in the way, and mlpviz did not write it. "
                "Move it, or name another folder."
            )


def publish(out: Path, files: Mapping[str, bytes], entries: Collection[str]) -> None:
    """`entries` are the files that lead to all others. They go last, and until then no visitor meets the new site."""
    check_free(out, files)
    ours, existed = _written(out), out.exists()
    # Noted first, so that what a killed build leaves behind is still known to be ours.
    steps = {WRITTEN: json.dumps(sorted({*ours, *files})).encode()}
    steps |= {name: files[name] for name in sorted(files, key=lambda name: name in entries)}
    before: dict[str, bytes | None] = {}
    try:
        for name, content in steps.items():
            path = out / name
            if (old := path.read_bytes() if path.exists() else None) != content:
                before[name] = old
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, content)
    except BaseException:
        for name in [name for name, old in before.items() if old is None]:  # first, to make room on a full disk
            _remove(out, name)
        for name, old in before.items():
            with suppress(OSError):
                if old is not None:
                    write_whole(out / name, old)
        with suppress(OSError):
            if not existed:
                out.rmdir()
        raise
    for name in ours - files.keys():
        _remove(out, name)
    write_whole(out / WRITTEN, json.dumps(sorted(files)).encode())


def _written(out: Path) -> set[str]:
    try:
        names = json.loads((out / WRITTEN).read_bytes())
        return {name for name in names if (out / name).resolve().is_relative_to(out.resolve())}
    except FileNotFoundError:
        return set()
    except (ValueError, TypeError):
        raise InputError(f"{quoted(out / WRITTEN, 200)} is damaged. Name another folder, or empty this one.") from None


def _remove(out: Path, name: str) -> None:
    with suppress(OSError):  # it ends at the first folder that holds something else
        (out / name).unlink(missing_ok=True)
        for folder in Path(name).parents[:-1]:
            (out / folder).rmdir()
