"""One file on its way from a host into memory, on a thread of its own so that a silent host holds nobody up."""

import socket
import ssl
import threading
from concurrent.futures import Future, wait
from http.client import responses
from typing import Self
from urllib.parse import urlsplit

import requests
import urllib3

from mlpviz.errors import DownloadError

SILENT_SECONDS = 10.0
PAUSES = (0.5, 2.0)  # in seconds, before the second try and the third
MOST_BYTES = 100_000_000  # the largest published file has 26 MB
_BUSY = (408, 429, 500, 502, 503, 504)
_TLS = (requests.exceptions.SSLError, urllib3.exceptions.SSLError)


class _Failure(Exception):
    def __init__(self, cause: str, may_pass: bool = False) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


class Transfer:
    """Starts on entering its `with` block, and is cancelled on leaving it."""

    def __init__(self, url: str) -> None:
        self.url, self.share = url, 0.0
        self.host = urlsplit(url).hostname  # messages name no more, since a mirror's address may hold a password
        self._cancelled = threading.Event()
        self._result: Future[bytes] = Future()

    def __enter__(self) -> Self:
        threading.Thread(target=self._work, name="mlpviz download", daemon=True).start()
        return self

    def __exit__(self, *details: object) -> None:
        self._cancelled.set()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended, well or badly."""
        return bool(wait([self._result], seconds).done)

    def content(self) -> bytes:
        return self._result.result()

    def _work(self) -> None:
        try:
            self._result.set_result(self._keep_trying())
        except Exception as error:
            self._result.set_exception(error)

    def _keep_trying(self) -> bytes:
        pauses = list(PAUSES)
        while True:
            try:
                return self._try()
            except _Failure as failure:
                if not (failure.may_pass and pauses) or self._cancelled.wait(pauses.pop(0)):
                    tries = f" in {len(PAUSES) + 1} tries" if failure.may_pass else ""
                    raise DownloadError(
                        f"Could not download {self.url.rpartition('/')[2]}{tries}: {failure}."
                    ) from failure

    def _try(self) -> bytes:
        try:
            headers = {"Accept-Encoding": "identity"}
            with requests.get(self.url, headers=headers, stream=True, timeout=SILENT_SECONDS) as response:
                if response.status_code != 200:
                    raise _refusal(self.host, response.status_code)
                content, total = bytearray(), response.raw.length_remaining
                # Undecoded: some servers announce a .gz file as an encoding, and the checksum is that of the .gz.
                while not self._cancelled.is_set() and (piece := response.raw.read1(1 << 16, decode_content=False)):
                    content += piece
                    if len(content) > MOST_BYTES:
                        raise _Failure(f"{self.host} sent far more than that file holds")
                    self.share = max(self.share, len(content) / total if total else 0)
                return bytes(content)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            raise _fault(self.host, error) from error


def _refusal(host: str | None, status: int) -> _Failure:
    answer = f"HTTP {status} {responses.get(status, '')}".strip()
    if status in _BUSY:
        return _Failure(f"{host} is busy or out of order ({answer}). Try again later", may_pass=True)
    if status in (401, 403, 407, 451):
        return _Failure(f"{host}, or a filter on this network, refused it ({answer})")
    if status in (404, 410):
        return _Failure(f"{host} has no such file ({answer})")
    return _Failure(f"{host} answered with {answer}")


def _fault(host: str | None, error: BaseException) -> _Failure:
    chain = [error]  # requests wraps urllib3's error, which wraps the system's
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    root = chain[-1]
    if isinstance(error, requests.exceptions.ProxyError):
        return _Failure(f"this machine's proxy gave no connection to {host}. Check the proxy settings", may_pass=True)
    if isinstance(root, ssl.SSLCertVerificationError):
        return _Failure(
            f"the TLS certificate of {host} is not trusted ({root.verify_message.rstrip('.')}). Check this machine's "
            "clock; if the network inspects HTTPS, name its certificate file in REQUESTS_CA_BUNDLE"
        )
    if isinstance(root, TimeoutError):
        return _Failure(f"{host} did not answer for {SILENT_SECONDS:g} seconds", may_pass=True)
    if isinstance(error, _TLS):
        return _Failure(f"the secure (TLS) connection to {host} failed", may_pass=True)
    if isinstance(root, socket.gaierror):
        return _Failure(f"there is no network, or no host named {host}", may_pass=True)
    if isinstance(root, ConnectionRefusedError):
        return _Failure(f"{host} refused the connection", may_pass=True)
    if any(isinstance(each, urllib3.exceptions.NewConnectionError) for each in chain):
        return _Failure(f"there is no network, or no route to {host}", may_pass=True)
    if any(isinstance(each, urllib3.exceptions.ProtocolError) for each in chain):
        return _Failure(f"the connection to {host} broke off", may_pass=True)
    if isinstance(error, requests.TooManyRedirects):
        return _Failure(f"{host} redirects without end")
    if isinstance(error, ValueError):  # its text would show the whole address
        return _Failure(f"the address of {host}, of a redirect or of the proxy cannot be used")
    return _Failure(str(error).rstrip("."))
