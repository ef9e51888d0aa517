"""A plain file server on loopback, for the site's benchmark and tests."""

import gzip
import time
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread


@cache
def gzipped_size(path):
    content = Path(path).read_bytes()
    return min(len(content), len(gzip.compress(content, 6)))


class Static(ThreadingHTTPServer):
    """Notes each file that it sends, and when. A path with any of the words in `refused` gets HTTP 503."""

    def __init__(self, folder, path=""):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self.url, self.sent, self.refused = f"http://127.0.0.1:{self.server_port}/{path}", [], ()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A tab that closes breaks off its downloads."""


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if any(word in self.path for word in self.server.refused):
            self.send_error(503)
        else:
            super().do_GET()

    def copyfile(self, source, outputfile):
        self.server.sent.append((source.name, time.time()))
        super().copyfile(source, outputfile)

    def log_message(self, *details):
        pass
