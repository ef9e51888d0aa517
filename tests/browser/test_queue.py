import sys

from benchmarks.harness import Server, wait_for_stage

# A server so full that only urgent work ever gets a turn.
ENDLESS_QUEUE = """
import threading, time
from mlpviz.hosts.cli import main
from mlpviz.stage.turns import TURNS, Turns, endless

full = Turns()

def keep_the_turn():
    with full.take():
        while True:
            time.sleep(0.02)
            full.release_the_impatient()

threading.Thread(target=keep_the_turn, daemon=True).start()
TURNS.take = lambda urgent=False, patient=endless: Turns.take(TURNS if urgent else full, urgent, patient)
main()
"""


def test_a_scrub_overtakes_the_frames_that_its_viewer_is_queueing_for(browser):
    with Server(command=(sys.executable, "-c", ENDLESS_QUEUE)) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        wait_for_stage(page, "stage.epoch > 0")  # the first frames are urgent, and the next batch never comes
        page.wait_for_selector('[data-test-script-state="running"]')
        page.get_by_role("slider", name="Epoch", exact=True).fill("50")
        wait_for_stage(page, "stage.epoch >= 50")
