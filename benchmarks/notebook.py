"""The live race in JupyterLab, in Chromium: python -m benchmarks.notebook"""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import nbformat
import psutil

from benchmarks.harness import ROOT, STAGE, chromium, free_port, report

SETTINGS = {  # JupyterLab would otherwise ask the internet for news, and the viewer whether it may
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}
COUNT_FRAMES = """async ([selector, ms]) => {
  const painted = () => [...document.querySelectorAll(selector)].map((stage) => Number(stage.dataset.painted));
  const [before, began] = [painted(), performance.now()];
  await new Promise((done) => setTimeout(done, ms));
  return painted().map((count, place) => (1000 * (count - before[place])) / (performance.now() - began));
}"""


@contextmanager
def jupyter_lab(cells):
    """A JupyterLab of its own on loopback. Yields the address of a notebook with these cells."""
    with TemporaryDirectory() as name:
        folder, port, token = Path(name), free_port(), secrets.token_hex()
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel)
        nbformat.write(notebook, folder / "race.ipynb")
        for plugin, values in SETTINGS.items():
            path = folder / f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(values))
        env = {f"JUPYTER_{part}_DIR": str(folder / part.lower()) for part in ("CONFIG", "DATA", "RUNTIME")}
        env |= {"IPYTHONDIR": str(folder / "ipython"), "JUPYTER_TOKEN": token, "PYTHONPATH": str(ROOT)}
        env["PATH"] = str(Path(sys.executable).parent)  # with Node in reach, it spends seconds looking for a rebuild
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
        command += [
            f"--port={port}",
            "--log-level=ERROR",
            "--LabApp.extension_manager=readonly",
            "--expose-app-in-browser",
        ]
        server = psutil.Popen(command, cwd=folder, env=os.environ | env, stdin=subprocess.DEVNULL)
        try:
            _wait_for(server, f"http://127.0.0.1:{port}/api")
            yield f"http://127.0.0.1:{port}/doc/tree/race.ipynb?token={token}"
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*server.children(recursive=True), server]:
                    process.kill()
            server.wait()


def _wait_for(server, address):
    deadline = time.monotonic() + 90
    while time.monotonic() < deadline and server.poll() is None:
        with suppress(OSError):
            return build_opener(ProxyHandler({})).open(address, timeout=2).close()
        time.sleep(0.05)
    raise RuntimeError("JupyterLab did not start.")


def open_notebook(page, address):
    page.goto(address)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'")


def run_cell(page, number):
    page.evaluate(
        """(number) => {
          jupyterapp.shell.currentWidget.content.activeCellIndex = number;
          return jupyterapp.commands.execute("notebook:run-cell");
        }""",
        number,
    )


def measure(browser, title, cells, height):
    with jupyter_lab(["import mlpviz", *cells]) as address, browser.new_context() as context:
        page = context.new_page()
        page.set_viewport_size({"width": 1440, "height": height})
        open_notebook(page, address)
        run_cell(page, 0)
        for number in range(len(cells)):
            began = time.perf_counter()
            run_cell(page, number + 1)
            page.wait_for_function(f"document.querySelectorAll('{STAGE}')[{number}]?.dataset.epoch > 0")
            report(f"{title}: cell {number + 1} to a moving boundary", time.perf_counter() - began, "s")
        page.locator(".mv-plot .main-svg").first.wait_for()
        for number, rate in enumerate(page.evaluate(COUNT_FRAMES, [STAGE, 6000]), 1):
            report(f"{title}: cell {number}", rate, "frames a second")


if __name__ == "__main__":
    with chromium() as launched:
        measure(launched, "Six lanes", ["mlpviz.show(epochs=1000)"], 900)
        pair = [f"mlpviz.show({data!r}, activation='tanh,relu', epochs=1000)" for data in ("moons", "spiral")]
        measure(launched, "Two races in view, of two lanes each", pair, 2400)
