"""The real server and a real browser, for benchmarks and browser tests."""

import os
import shutil
import socket
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from urllib.request import ProxyHandler, build_opener

import psutil

ROOT = Path(__file__).parents[1]
SEVEN = [[(100, 60), (220, 60), (140, 250)]]
BROWSER_OPTIONS = ["--disable-gpu", "--disable-quic", "--use-fake-device-for-media-stream"]
STAGE = '[data-testid="stage"]'


class NoBrowser(Exception):
    pass


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """The app, on loopback."""

    def __init__(
        self, *options, command=(sys.executable, "-m", "mlpviz"), path="", cwd=ROOT, env=None, port_option="--port"
    ):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/{path}"
        self.command, self.cwd = [*command, port_option, str(self.port), *options], cwd
        self.env = (
            os.environ
            | {"STREAMLIT_SERVER_HEADLESS": "true", "STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE": "true"}
            | (env or {})
        )

    def __enter__(self):
        self.process = psutil.Popen(self.command, cwd=self.cwd, env=self.env, stdout=sys.__stderr__)
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                build_opener(ProxyHandler({})).open(f"{self.url}_stcore/health", timeout=2).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.__exit__()
        raise RuntimeError("The server did not start.")

    def __exit__(self, *details):
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def rss_mb(self):
        return self.process.memory_info().rss / 1e6


def browser_path():
    """MLPVIZ_BROWSER, or Chromium or Chrome on the PATH, or None for the one that Playwright installed."""
    names = (os.environ.get("MLPVIZ_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=browser_path(), args=BROWSER_OPTIONS)
        except Error as error:
            raise NoBrowser("No Chromium found: install it, or run `playwright install chromium`.") from error
        yield browser
        browser.close()


def stage_value(page, name):
    return float(page.get_attribute(STAGE, f"data-{name}"))


def wait_for_stage(page, condition):
    """`condition` is JavaScript on `stage`, the stage's data attributes."""
    page.wait_for_function(
        f"() => {{ const stage = document.querySelector('{STAGE}')?.dataset; return stage && ({condition}) }}"
    )


def draw(page, strokes, lift=True):
    """Strokes are in the pad's own pixels on a wide screen."""
    pad = page.locator(".mv-pad canvas")
    pad.wait_for()
    box = pad.bounding_box()
    for (x, y), *rest in strokes:
        page.mouse.move(box["x"] + x, box["y"] + y)
        page.mouse.down()
        for x, y in rest:
            page.mouse.move(box["x"] + x, box["y"] + y, steps=8)
        if lift:
            page.mouse.up()


class Relay:
    """Passes a loopback port on, `delay` seconds late in each direction, and can cut every connection."""

    def __init__(self, target, delay):
        self.target, self.delay, self.open = target, delay, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]

    def __enter__(self):
        Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *details):
        self.open.append(self.listener)
        self.drop()

    def drop(self):
        while self.open:
            with self.open.pop() as connection, suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                try:
                    far = socket.create_connection(("127.0.0.1", self.target))
                except OSError:
                    near.close()
                    continue
                self.open += [near, far]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    in_flight = SimpleQueue()
                    Thread(target=self._take, args=(source, in_flight), daemon=True).start()
                    Thread(target=self._give, args=(sink, in_flight), daemon=True).start()

    def _take(self, source, in_flight):
        with suppress(OSError):
            while data := source.recv(1 << 18):
                in_flight.put((time.monotonic() + self.delay, data))
        in_flight.put(None)

    def _give(self, sink, in_flight):
        with suppress(OSError):
            for due, data in iter(in_flight.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


def report(what, amount, unit):
    print(f"{what:62}{amount:10,.{0 if amount >= 100 else 1 if amount >= 10 else 2}f} {unit}", flush=True)
