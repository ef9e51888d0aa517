"""A zip of one JSON text and some .npy arrays, read so that a file cannot ask for more memory than it should need."""

import io
import struct
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from math import prod
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from mlpviz.errors import InputError

TEXT_NAME = "run.json"
MAX_BYTES = 2_000_000_000  # under the size at which zip needs its 64-bit extensions
MAX_TEXT_BYTES = 16_000_000
MAX_DIRECTORY_BYTES = 200_000
PACKED = "table/"  # only these entries are compressed; any other takes no more memory than it takes of the file


def damaged(cause: str) -> InputError:
    return InputError(f"This saved run is damaged: {cause}. Save it again, or use another copy.")


def pack(text: bytes, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    if len(text) > MAX_TEXT_BYTES or len(text) + sum(array.nbytes for array in arrays.values()) > 0.99 * MAX_BYTES:
        raise InputError("This run is too large to save. Use fewer lanes, smaller networks or a smaller table.")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(TEXT_NAME), text)
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            if name.startswith(PACKED):
                content = io.BytesIO()
                np.save(content, np.ascontiguousarray(array), allow_pickle=False)
                archive.writestr(entry, content.getbuffer(), zipfile.ZIP_DEFLATED, compresslevel=1)
            else:
                with archive.open(entry, "w") as stored:  # piece by piece: weights may fill most of the memory
                    np.save(stored, np.ascontiguousarray(array), allow_pickle=False)
    return file.getvalue()


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        start, size = file.read(30 + len(TEXT_NAME)), file.seek(0, io.SEEK_END)
        if not (start.startswith(b"PK\x03\x04") and start[30:] == TEXT_NAME.encode()):
            raise InputError("This is not a saved run. Choose a .mlpviz file that mlpviz wrote.")
        if size > MAX_BYTES:
            raise InputError(f"This file is larger than any saved run: the limit is {MAX_BYTES // 10**6:,} MB.")
        # zipfile parses the whole directory on opening, so its size is looked up first, in the file's last record.
        file.seek(max(size - 42, 0))
        zip64, signature, directory_bytes = struct.unpack("<4s16x4s8xI6x", file.read(42).rjust(42))
        if signature != b"PK\x05\x06":
            raise damaged("its end is missing")
        if directory_bytes > MAX_DIRECTORY_BYTES or zip64 == b"PK\x06\x07":
            raise damaged("it has too many entries")
        with _reading("its list of entries"):
            self._zip = zipfile.ZipFile(file)
        if sum(entry.compress_size for entry in self._zip.infolist()) > size:
            raise damaged("its entries claim more bytes than it has")

    def text(self) -> bytes:
        with self._entry(TEXT_NAME) as (entry, size):
            if size > MAX_TEXT_BYTES:
                raise damaged(f"{TEXT_NAME} is too large")
            return entry.read(size)

    def array(self, name: str, dtype: str, *shape: int) -> NDArray[Any]:
        """Read-only. The caller says what the array has to be, and nothing is allocated for any other."""
        with self._entry(f"{name}.npy") as (entry, size):
            header = npy.read_magic(entry) == (1, 0) and npy.read_array_header_1_0(entry)
            length = prod(shape) * np.dtype(dtype).itemsize
            if header != (shape, False, np.dtype(dtype)) or size != entry.tell() + length:
                raise damaged(f"{name}.npy does not fit its experiment")
            return np.frombuffer(entry.read(length), dtype).reshape(shape)

    @contextmanager
    def _entry(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        with _reading(name):
            info = self._zip.getinfo(name)
            if info.compress_type != (zipfile.ZIP_DEFLATED if name.startswith(PACKED) else zipfile.ZIP_STORED):
                raise damaged(f"{name} is packed in a way that the format does not allow")
            with self._zip.open(info) as entry:  # checks the CRC when the last byte is read
                yield entry, info.file_size


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have many ways to fail on bad bytes
        raise damaged(f"{what} cannot be read") from error
