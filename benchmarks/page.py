"""What a viewer waits for, in headless Chromium at 1440x900. Give section names to run only those."""

import sys
import tempfile
import time
from contextlib import contextmanager
from statistics import median

import numpy as np

from benchmarks.harness import SEVEN, STAGE, Relay, Server, chromium, draw, report, stage_value, wait_for_stage
from benchmarks.playground import ONE_NETWORK, playground_rate

# Timed inside the page, from the input event to the changed attribute, so that Playwright's own delays do not count.
STOPWATCH = """([selector, condition, event]) => {
  const element = document.querySelector(selector), before = { ...element.dataset };
  const holds = new Function("now", "before", `return ${condition}`);
  let began;
  addEventListener(event, () => (began = performance.now()), { capture: true, once: true });
  globalThis.elapsed = new Promise((done) => new MutationObserver((_, observer) => {
    if (!began || !holds(element.dataset, before)) return;
    observer.disconnect();
    requestAnimationFrame(() => done(performance.now() - began));
  }).observe(element, { attributes: true }));
}"""
READER = '[data-testid="reader"]'
RACES = {
    "12 lanes": "activation=tanh,sigmoid,relu&init_scale=0.1,1,3,10",
    "10 hidden layers of 16": "hidden=10x16",
    "30 x 16 with skips and layer norm": "hidden=30x16&skip=yes&norm=layer",
    "hidden 128,128": "hidden=128,128",
    "batch 1": "batch_size=1",
    "full batch": "batch_size=full",
    "Adam": "optimizer=adam&lr=0.01",
    "5,000 points, 8 classes": "points=5000&classes=8",
    "the largest network": "hidden=10x460&activation=tanh&init_scale=1",
}


def milliseconds(page, action, condition, event, selector=STAGE):
    page.evaluate(STOPWATCH, [selector, condition, event])
    action()
    return page.evaluate("elapsed")


def rates(page, server, seconds=5):
    """Distinct frames, epochs and the server's CPU seconds, each a second."""

    def reading():
        return np.array(
            [time.monotonic(), stage_value(page, "painted"), stage_value(page, "epoch"), server.cpu_seconds()]
        )

    first = reading()
    page.wait_for_timeout(1000 * seconds)
    elapsed, *changes = reading() - first
    return [change / elapsed for change in changes]


def scrub_ms(page, epochs):
    slider = page.get_by_role("slider", name="Epoch", exact=True)
    times = []
    for epoch in epochs:
        times.append(milliseconds(page, lambda e=epoch: slider.fill(str(e)), f"now.epoch == {epoch}", "input"))
        page.wait_for_timeout(400)
    return median(times)


@contextmanager
def opened(browser, address):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.received = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda data: page.received.append(len(data))))
        page.began = time.monotonic()
        page.goto(address, wait_until="commit")
        yield page


def race(browser, server):
    with opened(browser, f"{server.url}?seed=11") as page:
        wait_for_stage(page, "stage.epoch > 0")
        report("page request to first moving boundary, warm server", time.monotonic() - page.began, "s")
        wait_for_stage(page, "stage.epoch > 45")
        page.received.clear()
        frames, _, cpu = rates(page, server, 10)
        report("default race", frames, "frames/s")
        report("default race, server", 100 * cpu, "% of a core")
        report("default race, traffic", sum(page.received) / 10e6, "MB/s")
        waits = []
        for name in ("moons", "circles", "xor", "blobs", "spiral"):
            button = page.locator(f".st-key-toy_{name} button:visible")
            waits.append(milliseconds(page, button.click, "now.origin !== before.origin", "click"))
            page.wait_for_timeout(1000)
        report("changed control to first new frame", median(waits), "ms")
        page.get_by_label("Speed").select_option("flat out")
        page.wait_for_timeout(1000)
        frames, epochs, _ = rates(page, server)
        report("flat out, summed over 6 lanes", 6 * epochs, "epochs/s")
        report("flat out", frames, "frames/s")
        page.get_by_role("button", name="Pause").click()
        report("scrub to frame", scrub_ms(page, (700, 33, 910, 250, 480)), "ms")
        page.wait_for_timeout(1000)
        page.received.clear()
        report("paused, server", 100 * rates(page, server, 3)[2], "% of a core")
        report("paused, traffic", sum(page.received), "bytes")
        page.get_by_role("button", name="Share").click()
        page.get_by_role("tab", name="For slides").click()
        for name in ("animated GIF", "offline replay"):
            page.get_by_role("button", name=f"Make the {name}").click()
            began = time.monotonic()
            page.get_by_role("button", name=f"Download the {name}").wait_for()
            report(f"{name} of 480 epochs, 200 frames", time.monotonic() - began, "s")


def one_network(browser, server):
    """On the screen and flat out, beside TensorFlow Playground."""
    if rate := playground_rate(browser):
        with opened(browser, server.url + ONE_NETWORK) as page:
            wait_for_stage(page, "stage.epoch > 0")
            page.get_by_label("Speed").select_option("flat out")
            page.wait_for_timeout(1500)
            frames, epochs, _ = rates(page, server)
            report(f"one 8-8 network flat out ({frames:.0f} frames/s)", epochs, "epochs/s")
            report(f"the same against Playground's {rate:.0f} epochs/s", epochs / rate, "times")


def delay(browser, server):
    with Relay(server.port, delay=0.075) as relay, opened(browser, f"http://127.0.0.1:{relay.port}/?seed=12") as page:
        wait_for_stage(page, "stage.epoch > 90")
        report("default race, 150 ms round trip", rates(page, server)[0], "frames/s")


def sizes(browser, server):
    for name, query in RACES.items():
        with opened(browser, f"{server.url}?{query}") as page:
            wait_for_stage(page, "stage.epoch > 0")
            page.wait_for_timeout(2000)
            frames, epochs, _ = rates(page, server, 3)
            report(f"{name} ({epochs:.3g} epochs/s)", frames, "frames/s")


def pen_updates(page, seconds=4):
    """The pen goes over and over a 0, a turn a second."""
    box, began = page.locator(".mv-pad canvas").bounding_box(), time.monotonic()
    page.mouse.move(box["x"] + 260, box["y"] + 150)
    page.mouse.down()
    before = int(page.get_attribute(READER, "data-updates"))
    while (elapsed := time.monotonic() - began) < seconds:
        turn = 2 * np.pi * elapsed
        page.mouse.move(box["x"] + 200 + 60 * np.cos(turn), box["y"] + 150 + 100 * np.sin(turn))
    updates = int(page.get_attribute(READER, "data-updates")) - before
    page.mouse.up()
    page.get_by_role("button", name="Clear").click()
    return updates / elapsed


def symbols(page):
    """Five generated drawings each of three shapes, and the scores on the six that are kept back."""
    page.get_by_text("Teach it", exact=True).click()
    button = page.get_by_role("button", name="Try it with ready-made drawings")
    button.wait_for()
    began = time.monotonic()
    button.click()
    page.wait_for_function(
        "[...document.querySelectorAll('.mv-head b')].filter((b) => parseFloat(b.textContent) >= 90).length === 4"
    )
    report("three shapes, click to every lane at 90% on unseen drawings", time.monotonic() - began, "s")
    page.get_by_role("button", name="Start with new symbols").click()
    page.wait_for_selector(STAGE, state="detached")


def digits(browser, server):
    with opened(browser, f"{server.url}digits") as page:
        page.wait_for_selector(f'{READER}[data-current="true"][data-text="38"]')
        report("network shown while the pen moves", pen_updates(page), "updates/s")
        waits = []
        for _ in range(5):
            draw(page, SEVEN, lift=False)
            waits.append(milliseconds(page, page.mouse.up, "now.current === 'true'", "pointerup", READER))
            page.get_by_role("button", name="Clear").click()
        report("pen up to answer", median(waits), "ms")
        draw(page, SEVEN)
        page.get_by_text("Fool it").click()
        page.wait_for_selector('.mv-wanted [aria-pressed="true"]')
        buttons = [page.get_by_role("button", name=f"Make it say {digit}") for digit in (0, 4, 5, 6, 8)]
        waits = [milliseconds(page, each.click, "now.current === 'true'", "click", READER) for each in buttons]
        report("wrong answer picked to its smallest change", median(waits), "ms")
        symbols(page)
        page.get_by_text("Race on digits").click()
        began = time.monotonic()
        page.wait_for_function(
            "[...document.querySelectorAll('.mv-head b')].some((b) => parseFloat(b.textContent) > 90)"
        )
        report("digit race, click to a lane over 90%", time.monotonic() - began, "s")
        report("digit race, four lanes", rates(page, server)[0], "frames/s")
        page.get_by_label("Speed").select_option("flat out")
        wait_for_stage(page, "stage.epoch == 20")
        report("digit race, scrub in 20 epochs", scrub_ms(page, (13.1, 2.6, 17.4, 8.9, 5.2)), "ms")


@contextmanager
def table_file(rows, columns=10):
    values = np.random.default_rng(rows).normal(size=(rows, columns))
    values[:, -1] = values[:, 0] * values[:, 1] > 0
    header = ",".join([*(f"x{number}" for number in range(1, columns)), "label"])
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(f"{folder}/t.csv", values, "%.5g", ",", header=header, comments="")
        yield f"{folder}/t.csv"


def tables(browser, server):
    for rows, remark in ((1000, ", the server's first"), (1000, ""), (100_000, "")):
        with table_file(rows) as file, opened(browser, server.url) as page:
            wait_for_stage(page, "stage.epoch > 30")
            began = time.monotonic()
            page.locator("input[type=file]").set_input_files(file)
            page.wait_for_function("document.querySelector('.mv-across')?.textContent")
            report(f"table of {rows:,} rows{remark}, upload to first frame", time.monotonic() - began, "s")
            page.wait_for_timeout(1000)
            report(f"table of {rows:,} rows", rates(page, server, 3)[0], "frames/s")


def neighbours(browser, server):
    """The default race, while another viewer asks for as much as is allowed."""
    heavy = {"the largest network": f"?{RACES['the largest network']}&points=5000", "a sweep": "sweep", "": "?epochs=1"}
    with table_file(100_000, 50) as file, opened(browser, f"{server.url}?seed=14") as page:
        wait_for_stage(page, "stage.epoch > 30")
        for name, path in heavy.items():
            with opened(browser, server.url + path) as other:
                other.locator(".mv canvas, .mv svg").first.wait_for()
                if not name:
                    other.locator("input[type=file]").set_input_files(file)
                report(f"default race beside {name or 'a 42 MB upload'}", rates(page, server, 4)[0], "frames/s")


def pages(browser, server):
    ready = {
        "Inside": ".mv-board canvas",
        "Digits": ".mv-pad canvas",
        "Sweep": ".scatterlayer .point",
        "Lessons": ".st-key-lesson_choice_0",
        "Race": ".mv-map canvas",
    }
    with opened(browser, f"{server.url}?seed=13") as page:
        wait_for_stage(page, "stage.epoch > 30")
        for name, selector in ready.items():
            page.locator(selector).evaluate_all("all => all.forEach((element) => element.setAttribute('data-old', ''))")
            began = time.monotonic()
            page.get_by_role("link", name=name).click()
            page.wait_for_function(f"document.querySelector('{selector}:not([data-old])')")
            report(f"change to the {name} page", time.monotonic() - began, "s")
            if name == "Inside":
                page.wait_for_timeout(1000)
                report("Inside, network", rates(page, server, 3)[0], "frames/s")


def long_run(browser, server):
    """Some minutes, so only when asked for by name."""
    with opened(browser, f"{server.url}?seed=15") as page:
        wait_for_stage(page, "stage.epoch > 30")
        before = server.rss_mb()
        page.get_by_label("Speed").select_option("flat out")
        for epoch in range(20_000, 100_001, 20_000):
            wait_for_stage(page, f"stage.epoch > {epoch}")
            report(f"server memory added by epoch {epoch:,}", server.rss_mb() - before, "MB")
        page.get_by_label("Speed").select_option("30 epochs/s")
        report("default race past epoch 100,000", rates(page, server, 45)[0], "frames/s")
        report("server memory added, with the shared frames full", server.rss_mb() - before, "MB")
        report("scrub in 100,000 epochs", scrub_ms(page, (70_123, 3456, 91_050, 25_555, 48_040)), "ms")


def main(chosen=()):
    began = time.monotonic()
    with Server() as server:
        report("mlpviz to a server that answers", time.monotonic() - began, "s")
        with chromium() as browser:
            with opened(browser, server.url) as page:
                wait_for_stage(page, "stage.epoch > 0")
                report("page request to first moving boundary, first visit", time.monotonic() - page.began, "s")
                page.wait_for_timeout(4000)
            for section in (race, one_network, delay, sizes, digits, tables, pages, neighbours, long_run):
                if section.__name__ in chosen or not (chosen or section is long_run):
                    section(browser, server)


if __name__ == "__main__":
    main(sys.argv[1:])
