"""A host for downloads, on loopback, that can be told to misbehave.

It serves a tiny set, which the published checksums refuse. `trust` makes this process accept it, and COMMAND is an
mlpviz command that does: Server(command=COMMAND, env=mirror.environment(folder)).
"""

import gzip
import hashlib
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from mlpviz.data import transfer
from mlpviz.data.digits import IDX_FILES, SOURCES

COMMAND = (sys.executable, "-m", "benchmarks.mirror")
TRAIN_ROWS, TEST_ROWS = 60, 20


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()


LABELS = np.arange(TRAIN_ROWS + TEST_ROWS) % 10
PICTURES = np.random.default_rng(0).integers(0, 256, (10, 28, 28))[LABELS]
_ARRAYS = (PICTURES[:TRAIN_ROWS], LABELS[:TRAIN_ROWS], PICTURES[TRAIN_ROWS:], LABELS[TRAIN_ROWS:])
PLAIN = dict(zip(IDX_FILES, map(idx, _ARRAYS), strict=True))
PACKED = {f"{name}.gz": gzip.compress(content, mtime=0) for name, content in PLAIN.items()}


def trust(set_item=dict.__setitem__):
    """Put the tiny set's checksums in place of the published ones. A test passes `monkeypatch.setitem`."""
    md5s = tuple(hashlib.md5(content).hexdigest() for content in PACKED.values())
    for name, source in SOURCES.items():
        set_item(SOURCES, name, replace(source, md5s=md5s))


class Mirror(ThreadingHTTPServer):
    """Each request takes its answer from the list `next` and, once that is empty, from `always`.

    An answer is an HTTP status or one of: "file", "encoded" (the file, announced as gzip-encoded), "wrong" (other
    content), "cut" (half the file), "stall" (half, then silence), "hang" (silence), "drop", "loop" (endless redirects).
    """

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.always, self.next, self.asked = "file", [], []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def environment(self, folder):
        """For a process that downloads from here, into an empty cache under `folder` (Linux and macOS)."""
        return {"MLPVIZ_MIRROR": self.url, "MLPVIZ_DATA": "", "XDG_CACHE_HOME": str(folder), "no_proxy": "127.0.0.1"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        mirror.asked.append(self.path)
        answer = mirror.next.pop(0) if mirror.next else mirror.always
        content = b"Please sign in" if answer == "wrong" else PACKED.get(self.path.rpartition("/")[2], b"")
        with suppress(ConnectionError):  # the client may have given up
            if answer not in ("hang", "drop"):
                self.send_response(answer if isinstance(answer, int) else 302 if answer == "loop" else 200)
                self.send_header("Content-Length", str(len(content)))
                if answer == "loop":
                    self.send_header("Location", self.path)
                if answer == "encoded":
                    self.send_header("Content-Encoding", "gzip")
                self.end_headers()
                self.wfile.write(content[: len(content) // 2] if answer in ("cut", "stall") else content)
        if answer in ("hang", "stall"):
            mirror.closing.wait()

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    from mlpviz.hosts.cli import main

    trust()
    transfer.SILENT_SECONDS, transfer.PAUSES = 2, (0, 0)  # so that a hang ends in 6 seconds
    main()
