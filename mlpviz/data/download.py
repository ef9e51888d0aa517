"""Checked downloads into the user's cache."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from mlpviz.data.atomic import check_writable, write_whole
from mlpviz.errors import DownloadError

Progress = Callable[[float], object]  # hears the share that is done, from 0 to 1
BEAT_SECONDS = 0.2  # between calls to `progress`, even while nothing arrives, so that it can always cancel


def cache_folder() -> Path:
    return user_cache_path("mlpviz")


def download(url: str, md5: str, folder: Path, progress: Progress) -> None:
    """The file appears in `folder` only once it is whole and its checksum is right.

    `progress` is called on the caller's thread. Whatever it raises cancels the download and is passed on as it is.
    """
    from mlpviz.data.transfer import Transfer  # brings requests, which a race does without

    path = folder / url.rpartition("/")[2]
    with _using_cache():
        if path.is_file() and _md5(path.read_bytes()) == md5:
            return
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(path)
    with Transfer(url) as transfer:
        progress(0)
        while not transfer.wait(BEAT_SECONDS):
            progress(transfer.share)
        content = transfer.content()
    if _md5(content) != md5:
        raise DownloadError(
            f"{path.name} from {transfer.host} has the wrong checksum, so it was discarded. "
            "A sign-in page or a filter may have answered in its place."
        )
    with _using_cache():
        write_whole(path, content)


def _md5(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


@contextmanager
def _using_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DownloadError(f"Could not write to the cache folder: {error.strerror}.") from error
