import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import go_to, settled


def number(text):
    return float(text.replace("−", "-"))


def test_the_four_sections_show_one_moment_of_one_lane(visit):
    page = visit("inside?data=moons&hidden=3&activation=tanh,sigmoid&init_scale=1&epochs=2&at=2")
    stage = page.get_by_test_id("stage")
    expect(stage).to_have_attribute("data-epoch", "2")
    page.get_by_label("Lane", exact=True).select_option(index=1)
    diagram = page.get_by_role("application", name=re.compile("lane sigmoid"))
    diagram.press("ArrowDown")
    diagram.press("ArrowRight")
    expect(page.get_by_role("heading", name="Outputs: output A")).to_be_visible()
    bias = page.get_by_role("row", name="bias").get_by_role("cell").first.inner_text()

    page.get_by_text("One step by hand").click()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Apply softmax")).to_be_visible()
    shown = page.locator(".inside-labelled", has_text="bias").inner_text().split()[0].strip("()")
    assert number(shown) == pytest.approx(number(bias), rel=1e-3)
    page.get_by_role("button", name="3 Backward").click()
    expect(page.get_by_text("agrees with back-propagation")).to_be_visible()

    page.get_by_text("Loss surface").click()
    expect(page.get_by_text("Up to epoch 2. Each dot")).to_be_visible()
    page.get_by_role("button", name="Three descents").click()
    expect(page.get_by_role("row", name="One sample")).to_contain_text("200")
    expect(page.get_by_text("Epoch 2, loss on")).to_be_visible()

    page.get_by_text("Signal flow").click()
    expect(page.get_by_role("img", name=re.compile("Histograms of"))).to_have_count(6)
    expect(page.locator(".inside-trio .scatterlayer")).to_have_count(6)
    page.get_by_role("button", name="Go to step 0").click()
    expect(stage).to_have_attribute("data-epoch", "0")


def test_the_update_on_the_cards_fits_a_projector_and_is_the_one_that_the_race_makes(visit):
    link = "inside?view=step&data=moons&hidden=2&activation=tanh&init_scale=1&optimizer=adam&l2=0.01"
    page = visit(link, viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    page.get_by_role("button", name="4 Update").click()
    expect(page.get_by_role("button", name="Make this update")).to_be_in_viewport(ratio=1)
    weight = page.locator(".inside-lines").last.locator("> div")
    promised = number(weight.last.locator("b").inner_text())
    page.get_by_role("button", name="One update").click()
    page.get_by_role("button", name="All the terms").click()
    expect(page.get_by_role("group", name="All the terms").get_by_role("row")).to_have_count(11)
    assert number(weight.last.inner_text().split()[1]) == pytest.approx(promised, abs=1e-5)


def test_the_diagram_is_changed_with_the_mouse_and_the_keyboard(visit):
    page = visit("inside?data=moons&points=20&hidden=2&activation=tanh&init_scale=1&at=1")
    diagram = page.get_by_role("application")
    page.get_by_role("button", name="Add a unit in hidden layer 1").click(click_count=3)
    expect(diagram).to_have_attribute("aria-label", re.compile("layers of 2, 5, 2 units"))
    page.get_by_label("Use the input x₂").uncheck()
    page.wait_for_url(re.compile("inputs_off=2"))
    settled(page)
    for key in ("ArrowDown", "Enter"):
        diagram.press(key)
    page.keyboard.type("1/4\n")
    expect(page.get_by_text(re.compile(r"Bias: 0\.25, .* Typed as 0\.25 at epoch 0"))).to_be_visible()
    expect(diagram).to_be_focused()
    page.get_by_role("button", name="Undo 1 typed weight").click()
    expect(page.get_by_text("Bias: 0, ")).to_be_visible()


def test_a_curve_is_painted_on_the_race_and_a_units_part_of_it_in_inside(visit):
    page = visit("?data=parabola&points=40&hidden=3&activation=tanh&init_scale=1&at=1")
    expect(page.get_by_text("Thin lines: what each hidden unit adds")).to_be_visible()
    curve = page.get_by_role("img", name="Fitted curve of tanh").locator("canvas").first
    inked = "(c) => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter(Boolean).length"
    with_parts = curve.evaluate(inked)
    page.get_by_label("Units' parts").uncheck()
    expect(page.get_by_text("Thin lines")).to_have_count(0)
    assert 0 < curve.evaluate(inked) < with_parts
    go_to(page, "Inside")
    page.get_by_role("application").press("ArrowDown")
    expect(page.get_by_text("what this unit adds to the curve")).to_be_visible()
