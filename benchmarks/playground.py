"""The peer on the screen: a build of TensorFlow Playground, in the folder playground inside MLPVIZ_TEST_DATA."""

import os
import time
from pathlib import Path

from benchmarks.static import Static

FOLDER = Path(os.environ.get("MLPVIZ_TEST_DATA", "")) / "playground"
# The same work for each: 250 training points of a spiral, in batches of 10.
PLAYGROUND = "index.html#activation=tanh&batchSize=10&dataset=spiral&networkShape=8,8&learningRate=0.03"
ONE_NETWORK = "?classes=2&points=500&test_share=0.5&hidden=8,8&activation=tanh&init_scale=1&lr=0.03&epochs=none"


def a_second(page, read, seconds=4):
    began, first = time.monotonic(), read()
    page.wait_for_timeout(1000 * seconds)
    return (read() - first) / (time.monotonic() - began)


def playground_rate(browser):
    """Epochs a second, each with its frame. None without a build."""
    if not FOLDER.is_dir():
        print("No build of Playground was found.")
        return None
    with Static(FOLDER) as server, browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.goto(server.url + PLAYGROUND)
        page.click("#play-pause-button")
        page.wait_for_timeout(1000)
        return a_second(page, lambda: int(page.inner_text("#iter-number").replace(",", "")))
