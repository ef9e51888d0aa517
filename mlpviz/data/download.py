"""Checked downloads into the user's cache."""

from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from mlpviz.errors import InputError

Progress = Callable[[float], object]  # hears the share that is done, from 0 to 1


class _Bar:
    """The interface that pooch expects of a progress bar."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self.total, self.done, self.percent = progress, 0, 0, -1

    def update(self, count: int) -> None:
        self.done += count
        percent = min(100, 100 * self.done // max(self.total, 1))
        if percent != self.percent:
            self.percent = percent
            self.progress(percent / 100)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


def cache_folder() -> Path:
    return user_cache_path("mlpviz")


def download(url: str, md5: str, folder: Path, progress: Progress | None = None) -> None:
    """The file appears in `folder` only once it is whole and its checksum is right."""
    import pooch

    name = url.rpartition("/")[2]
    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(progressbar=_Bar(progress) if progress else False, chunk_size=65536, timeout=15)
    try:
        pooch.retrieve(url, f"md5:{md5}", fname=name, path=folder, downloader=downloader)
    except OSError as error:
        if error.errno or isinstance(error, PermissionError):  # the errors of requests carry no number
            raise InputError(f"Could not save {name}: the cache folder is full or not writable.") from error
        raise InputError(f"Could not download {name}: there is no network, or its host did not answer.") from error
    except ValueError as error:
        raise InputError(f"The download of {name} has the wrong checksum, so it was discarded.") from error
