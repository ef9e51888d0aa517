"""The app on a projector and on a phone, light and dark."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness import wait_for_stage
from tests.browser.audit import faults_for_axe, views
from tests.browser.steps import follow, go_to, settled, upload

PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}


def views_of_the_app(page, root):
    yield from views(page, root)
    follow(page, f"{root}sweep?data=moons&points=20&hidden=2&activation=tanh&init_scale=1,2&epochs=1")
    page.get_by_text("Table and downloads").click()
    expect(page.get_by_role("button", name="Watch its race")).to_be_visible()
    yield "Sweep"
    go_to(page, "Race")
    upload(page)
    expect(page.locator(".mv-confusion")).to_contain_text("big")
    yield "a table"


@pytest.mark.parametrize(("screen", "scheme"), [(PHONE, "light"), (PROJECTOR, "dark")], ids=["phone", "projector"])
def test_no_view_needs_sideways_scrolling_or_has_a_fault_for_axe(visit, screen, scheme):
    page = visit("?at=1", viewport=screen, color_scheme=scheme, reduced_motion="reduce")
    settled(page, "stage.epoch == 1")
    for view in views_of_the_app(page, visit.root):
        assert not faults_for_axe(page), view
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), view


def all_in_sight(page, selector, count):
    expect(page.locator(selector)).to_have_count(count)
    for each in page.locator(selector).all():
        expect(each).to_be_in_viewport(ratio=0.99)


def test_a_projector_shows_eight_lanes_a_lesson_and_a_long_working_whole(visit):
    page = visit("?activation=tanh&init_scale=1&seed=0,1,2,3,4,5,6,7&at=1", viewport=PROJECTOR)
    settled(page, "stage.epoch == 1")
    all_in_sight(page, ".mv-lane, .mv-weights", 9)
    go_to(page, "Lessons")
    expect(page.get_by_test_id("stSidebar")).to_have_count(0)
    all_in_sight(page, ".mv-lane", 2)
    follow(page, f"{visit.root}inside?view=step&data=spiral&activation=tanh&init_scale=1&norm=batch&at=2")
    for _ in range(2):
        page.get_by_role("button", name="Next").click()
        wait_for_stage(page, "stage.waiting == 'false'")
        expect(page.locator(".inside-lines").last).to_be_in_viewport(ratio=0.99)
        page.get_by_role("button", name="3 Backward").click()
        wait_for_stage(page, "stage.waiting == 'false'")


def test_a_chart_that_is_closed_in_mid_draw_logs_no_error_and_is_collected(visit):
    page = visit("sweep?data=moons&points=20&hidden=2&activation=tanh&init_scale=1,2&epochs=1")
    page.locator(".scatterlayer .point").first.wait_for()
    page.evaluate("""async () => {
        const loaded = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/chart.js"));
        const { Chart } = await import(loaded.name), { data, layout } = document.querySelector(".js-plotly-plot");
        const holder = document.body.appendChild(document.createElement("div"));
        holder.style.height = "400px";
        const chart = new Chart(holder);
        await new Promise((sized) => new ResizeObserver(sized).observe(holder));
        const drawn = chart.show(JSON.parse(JSON.stringify({ data, layout })));
        while (!chart.plot.data) await undefined;
        await Promise.all([chart.close(), drawn]);
        holder.remove();
        globalThis.left = new WeakRef(chart.plot);
    }""")
    for _ in range(20):
        page.request_gc()
        if page.evaluate("new Promise(requestAnimationFrame).then(() => !left.deref())"):
            break
    else:
        pytest.fail("The plot is still held.")
