"""axe-core, and a walk through every view that both the app and the site have."""

import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT, wait_for_stage
from tests.browser.steps import follow, settled

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
# Faults in Streamlit's own markup, which no argument of its widgets changes.
STREAMLITS = {
    "presentation-role-conflict": "[data-testid=stFileUploaderDropzone]",
    "scrollable-region-focusable": "[data-testid=stCode] pre",
}
FIND = """async (excused) => {
    await Promise.allSettled(document.getAnimations().filter((each) => each.transitionProperty).map((e) => e.finished));
    const { violations } = await axe.run({ elementRef: true, selectors: false, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ element }) => !excused[id] || !element.matches(excused[id]))
        .map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}"""
SMALL = "hidden=3&activation=tanh,relu&init_scale=1"


def faults_for_axe(page):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `make lint` once")
    if not page.evaluate("Boolean(globalThis.axe)"):
        page.add_script_tag(path=AXE)
    return page.evaluate(FIND, STREAMLITS)


def views(page, root):
    """Brings each on screen with no reload, and then yields its name."""
    sections = {"network": "What the network says", "signals": "Layer by layer", "step": "Weigh and add"}
    links = {f"?data=parabola&{SMALL}": "Thin lines", f"?data=moons&{SMALL}": "Undo all"}
    links |= {f"inside?view={name}&data=moons&{SMALL}": words for name, words in sections.items()}
    links |= {f"inside?view=surface&data=moons&{SMALL}": "Each dot is", f"digits?data=digits&{SMALL}": "Worst mistakes"}
    for epoch, (link, words) in enumerate(links.items(), 1):
        follow(page, f"{root}{link}&at={epoch}")
        settled(page, f"stage.epoch == {epoch}")
        expect(page.get_by_text(words).first).to_be_visible()
        yield link
    page.get_by_role("button", name="Share", exact=True).click()
    expect(page.get_by_role("button", name="Save this run")).to_be_visible()
    yield "Share"
    page.keyboard.press("Escape")
    page.get_by_text("Read my writing").click()
    expect(page.locator(".mv-leading")).to_be_visible()
    yield "Read my writing"
    page.get_by_text("Fool it").click()
    expect(page.locator(".mv-fooled[data-wrong=true] small")).not_to_be_empty()
    yield "Fool it"
    page.get_by_text("Teach it", exact=True).click()
    page.get_by_role("button", name="ready-made").click()
    wait_for_stage(page, "stage.painted > 0")
    yield "Teach it"
    follow(page, f"{root}lessons?lesson=hidden-layer&part=2")
    expect(choice := page.get_by_role("button", name="No, both get")).to_be_visible()
    settled(page, "stage.painted > 0")
    yield "a lesson's question"
    choice.click()
    page.get_by_role("button", name="Skip to the end").click()
    expect(page.get_by_label("In your own words")).to_be_visible()
    yield "its explanation"
