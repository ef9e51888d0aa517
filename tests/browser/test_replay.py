from playwright.sync_api import expect

import mlpviz
from mlpviz.export.exports import film
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import DigitBoard

BOLD_LANES = """() => [...new Set(
    document.querySelector('.js-plotly-plot').data.filter(({ line }) => line?.width > 2).map(({ meta }) => meta))]"""


def test_the_confusion_matrix_and_the_bold_curve_follow_the_selected_lane(visit, tmp_path):
    run = mlpviz.train("digits", hidden="8", activation="tanh", init_scale="1", lr="0.001,0.1", epochs=2)
    (tmp_path / "race.html").write_bytes(film("html", run, 2, lambda share: None))
    page = visit((tmp_path / "race.html").as_uri(), offline=True, reduced_motion="reduce")
    page.get_by_role("slider", name="Epoch").fill("2")
    expect(page.get_by_test_id("stage")).to_have_attribute("data-epoch", "2")
    for lane, label in ((1, "rate 0.1"), (0, "rate 0.001")):
        page.get_by_role("button", name=label).click()
        expect(page.get_by_role("heading", name=f"Confusion of {label}")).to_be_visible()
        counts = DigitBoard().details(run, View(lane))["confusion"]
        expect(page.locator(".mv-confusion tr:not(:first-child) td")).to_have_text([f"{n or ''}" for n in counts])
        page.locator(".mv-curves").hover()
        page.wait_for_function(f"() => `${{({BOLD_LANES})()}}` === '{lane}'")
