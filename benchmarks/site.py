"""The site beside TensorFlow Playground, in headless Chromium at 1440x900. Give section names to run only those.

MLPVIZ_SITE names a site that is built already. Slowing the worker needs Linux and two cores.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import psutil

from benchmarks.harness import SEVEN, chromium, draw, report, stage_value, wait_for_stage
from benchmarks.page import milliseconds
from benchmarks.playground import FOLDER, ONE_NETWORK, PLAYGROUND, a_second, playground_rate
from benchmarks.static import Static, gzipped_size
from mlpviz.experiment.presets import opening_race
from mlpviz.hosts.site.build import build

READER = '[data-testid="reader"]'
DIGIT_RACE = urlencode({"view": "race"} | opening_race("mnist-5k").texts())
# Noted inside the page, in milliseconds since it was asked for.
MOMENTS = """globalThis.moments = {};
const note = (name, when) => when && (moments[name] ??= performance.now());
new MutationObserver(() => {
  note("moving", document.querySelector("[data-epoch]")?.dataset.epoch > 0);
  note("moving", document.querySelector("#iter-number")?.textContent.replace(",", "") > 0);
  note("live", document.querySelector("main[data-live]"));
}).observe(document, { subtree: true, childList: true, attributeFilter: ["data-epoch", "data-live"] });
addEventListener("load", () => document.querySelector("#play-pause-button")?.click());"""


@contextmanager
def opened(browser, address):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.add_init_script(MOMENTS)
        page.goto(address, wait_until="commit")
        yield page


def moment(page, name):
    return page.wait_for_function(f"globalThis.moments?.{name}", polling=100).json_value() / 1000


def megabytes_by(page, server, seconds):
    """Gzipped, of the files that the page or its worker had asked for by then."""
    deadline = page.evaluate("performance.timeOrigin") / 1000 + seconds
    return sum(map(gzipped_size, {file for file, when in server.sent if when <= deadline})) / 1e6


def playground(browser, site):
    if not (rate := playground_rate(browser)):
        return
    report("Playground: one 8-8 network, a frame for each epoch", rate, "epochs/s")
    with Static(FOLDER) as server:
        starts = []
        for _ in range(3):
            with opened(browser, server.url + PLAYGROUND) as page:
                starts.append(moment(page, "moving"))
        with opened(browser, server.url + PLAYGROUND) as page:
            report("Playground: download", megabytes_by(page, server, moment(page, "moving")), "MB")
            report("Playground: first moving boundary", median(starts), "s")


def start(browser, site):
    rows = []
    for _ in range(3):
        site.sent.clear()
        with opened(browser, site.url) as page:
            times = [moment(page, "moving"), moment(page, "live")]
            rows.append([*times, *(megabytes_by(page, site, seconds) for seconds in times)])
    names = ("first moving boundary", "controls live", "download before that boundary", "download before it is live")
    for name, values, unit in zip(names, zip(*rows, strict=True), ("s", "s", "MB", "MB"), strict=True):
        report(f"Site: {name}", median(values), unit)


@contextmanager
def racing(browser, address):
    with opened(browser, address) as page:
        moment(page, "live")
        page.wait_for_function("navigator.serviceWorker.controller", polling=100)  # it has finished downloading
        yield page


@contextmanager
def worker_slowed():
    """The worker's thread gets a quarter of a core, which it shares with three busy loops."""
    threads = [
        (thread.user_time, thread.id)
        for process in psutil.Process().children(recursive=True)
        for thread in process.threads()
        if Path(f"/proc/{thread.id}/comm").read_text().startswith("DedicatedWorker")
    ]
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        for each in (max(threads)[1], *(loop.pid for loop in loops)):
            os.sched_setaffinity(each, {max(os.sched_getaffinity(0))})
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def frames(browser, site):
    def measure(what):
        report(f"Site: {what}", a_second(page, lambda: stage_value(page, "painted")), "frames/s")
        report("", a_second(page, lambda: stage_value(page, "epoch"), 2), "epochs/s")

    with racing(browser, site.url) as page:
        page.wait_for_timeout(1500)
        measure("six lanes at 30 epochs a second")
        with worker_slowed():
            page.wait_for_timeout(3000)
            measure("the same, with the worker slowed fourfold")


def flat_out(browser, site):
    for what, link in (("one 8-8 network", ONE_NETWORK), ("four lanes on mnist-5k", f"digits/?{DIGIT_RACE}")):
        with racing(browser, site.url + link) as page:
            wait_for_stage(page, "stage.epoch > 0")
            page.get_by_role("combobox", name="Speed").select_option("flat out")
            page.wait_for_timeout(1500)
            report(f"Site: {what}, flat out", a_second(page, lambda: stage_value(page, "epoch")), "epochs/s")


def pen(browser, site):
    with racing(browser, f"{site.url}digits/") as page:
        times = []
        for _ in range(5):
            page.wait_for_selector(f'{READER}[data-current="true"]')
            draw(page, SEVEN, lift=False)
            times.append(milliseconds(page, page.mouse.up, "now.current === 'true'", "pointerup", READER))
            page.get_by_role("button", name="Clear").click()
        report("Site: pen up to the answer, the first time", times[0], "ms")
        report("Site: pen up to the answer", median(times), "ms")


if __name__ == "__main__":
    sections = {each.__name__: each for each in (playground, start, frames, flat_out, pen)}
    with tempfile.TemporaryDirectory() as empty:
        if not (folder := os.environ.get("MLPVIZ_SITE")):
            build(Path(folder := empty))
        with Static(folder) as site, chromium() as browser:
            for name in sys.argv[1:] or sections:
                sections[name](browser, site)
