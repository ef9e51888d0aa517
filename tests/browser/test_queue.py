import sys

from benchmarks.harness import Server, wait_for_stage

# A server so full that only urgent work ever gets a turn.
ENDLESS_QUEUE = """
from mlpviz.hosts.cli import main
from mlpviz.stage.turns import TURNS, Turns, endless

full = Turns()
full._busy = True
TURNS.take = lambda urgent=False, patient=endless: Turns.take(TURNS if urgent else full, urgent, patient)
main()
"""


def test_a_step_overtakes_the_frames_that_its_viewer_is_queueing_for(browser):
    with Server(command=(sys.executable, "-c", ENDLESS_QUEUE)) as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        wait_for_stage(page, "stage.painted > 0 && stage.waiting === 'false'")
        page.wait_for_selector('[data-test-script-state="running"]')
        page.keyboard.press("ArrowRight")
        wait_for_stage(page, "stage.epoch > 0 && stage.playing === 'false'")
