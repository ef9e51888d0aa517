from playwright.sync_api import expect

from benchmarks.harness import STAGE
from benchmarks.notebook import jupyter_lab, open_notebook, run_cell

CELLS = [
    "import mlpviz\nfirst = mlpviz.show('moons', activation='tanh,relu', epochs=100000)\nfirst",
    "import numpy as np\nX = np.random.default_rng(0).normal(size=(90, 2))\n"
    "second = mlpviz.show(mlpviz.train((X, X[:, 0] > 0), epochs=3))\nsecond",
    "print('on screen:', first.run.epoch, second.run.epoch, second.run.predict([[3, 0]]).dtype)",
]


def test_two_cells_play_apart_and_hand_their_runs_back(browser):
    with jupyter_lab(CELLS) as address, browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        open_notebook(page, address)
        cells = [page.locator(".mv-cell").nth(number) for number in range(2)]
        first, second = (cell.locator(STAGE) for cell in cells)
        run_cell(page, 0)
        first.locator(".mv-plot .main-svg").first.wait_for()
        expect(first).not_to_have_attribute("data-epoch", "0")
        first.locator(".mv-clock").click()
        page.keyboard.press("Space")
        expect(first).to_have_attribute("data-playing", "false")
        expect(first).to_have_attribute("data-waiting", "false")
        paused_at = float(first.get_attribute("data-epoch"))

        run_cell(page, 1)
        cells[1].scroll_into_view_if_needed()
        expect(second).to_have_attribute("data-epoch", "3")
        second.locator(".mv-clock").click()
        page.keyboard.press("Shift+ArrowLeft")
        expect(second).to_have_attribute("data-epoch", "2")
        cells[1].get_by_role("link", name="Inside").click()
        cells[1].locator(".inside-split canvas").first.wait_for()

        page.locator(".jp-InputPrompt").nth(2).click()
        page.keyboard.press("Space")  # the notebook's, and neither race's
        run_cell(page, 2)
        expect(page.locator(".jp-OutputArea-output").last).to_have_text(f"on screen: {paused_at} 2.0 bool")
        expect(first).to_have_attribute("data-playing", "false")
        assert not faults
