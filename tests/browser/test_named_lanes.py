from urllib.parse import quote

from playwright.sync_api import expect

from benchmarks.harness import wait_for_stage

NAME = "<b>few</b> %{y} & more"
PLOT = "document.querySelector('.js-plotly-plot')"
POINTS = "() => [...document.querySelectorAll('.mv-map canvas:nth-child(2)')].map((each) => each.toDataURL())"


def test_a_lane_has_its_own_points_and_its_name_stays_text(visit):
    page = visit(f"?data=moons&hidden=3&epochs=9&at=9&lanes={quote(NAME)}:points=20|all")
    wait_for_stage(page, "stage.epoch == 9")
    expect(page.locator(".mv-name span").first).to_have_text(NAME)
    page.wait_for_function(f"() => {PLOT}?.data?.length")
    page.wait_for_function(f"() => new Set(({POINTS})()).size === 2")
    page.locator(".js-plotly-plot").hover()  # only now does Plotly get the lines
    page.wait_for_function(f"() => {PLOT}.data.length === 8")
    page.evaluate(f"Plotly.Fx.hover({PLOT}, [{{curveNumber: 1, pointNumber: 5}}], 'xy')")
    expect(page.locator(".hoverlayer")).to_contain_text(NAME)
    page.get_by_text("Rows, columns and lanes").click()
    page.get_by_role("button", name="Add a lane").click()
    expect(page.locator(".mv-name span")).to_have_text([NAME, "all", f"{NAME} (2)"])
