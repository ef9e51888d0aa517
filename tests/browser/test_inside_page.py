import re

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def test_the_four_sections_show_one_moment_of_one_lane(visit):
    page = visit("inside?data=moons&hidden=3&activation=tanh,sigmoid&init_scale=1&epochs=2")
    stage = page.get_by_test_id("stage")
    expect(stage).to_have_attribute("data-epoch", "2")
    page.get_by_label("Lane", exact=True).select_option(label="sigmoid")
    diagram = page.get_by_role("application", name=re.compile("lane sigmoid"))
    diagram.press("ArrowDown")
    diagram.press("ArrowRight")
    expect(page.get_by_role("heading", name="Outputs: output A")).to_be_visible()
    bias = page.get_by_role("row", name="bias").get_by_role("cell").first.inner_text()

    page.get_by_text("One step by hand").click()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Apply softmax")).to_be_visible()
    assert f"{float(bias.replace('−', '-')):.4g}" in page.locator(".katex annotation").first.text_content()
    page.get_by_role("button", name="3 Backward").click()
    expect(page.get_by_text("agrees with back-propagation")).to_be_visible()
    expect(page.locator(".katex-error")).to_have_count(0)

    page.get_by_text("Loss surface").click()
    expect(page.get_by_role("row", name="One sample")).to_contain_text("200")
    expect(page.get_by_text("Epoch 2, loss on")).to_be_visible()

    page.get_by_text("Signal flow").click()
    expect(page.get_by_role("img", name=re.compile("Histograms of"))).to_have_count(6)
    expect(page.locator(".inside-trio .scatterlayer")).to_have_count(6)
    page.get_by_role("button", name="Go to step 0").click()
    expect(stage).to_have_attribute("data-epoch", "0")
