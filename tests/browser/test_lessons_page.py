import re

from playwright.sync_api import expect

PATIENCE = {"timeout": 60_000}


def test_a_prediction_starts_the_race_and_its_end_brings_the_explanation(visit):
    page = visit("lessons?lesson=hidden-layer&part=2")
    stage, explanation = page.get_by_test_id("stage"), page.locator(".st-key-lesson_explanation")
    expect(stage).to_have_attribute("data-epoch", "0", **PATIENCE)
    expect(explanation).to_have_count(0)
    page.get_by_role("button", name="No, both get").click()
    expect(explanation).to_contain_text(re.compile(r"scored \d+%"), **PATIENCE)
    expect(stage).to_have_attribute("data-epoch", "40")
    expect(page.get_by_text("You were right")).to_be_visible()
    page.get_by_role("button", name="Next lesson").click()
    expect(page).to_have_url(re.compile("lesson=tanh-and-sigmoid$"), **PATIENCE)
    expect(explanation).to_have_count(0, **PATIENCE)


def test_skipping_shows_the_last_frame_and_the_race_can_be_taken_along(visit):
    page = visit("lessons?lesson=start-small")
    page.get_by_role("button", name="the smaller the better").click()
    page.get_by_role("button", name="Skip to the end").click()
    expect(page.get_by_test_id("stage")).to_have_attribute("data-epoch", "150", **PATIENCE)
    expect(page.get_by_text("You said: 0.02×")).to_be_visible()
    page.get_by_role("button", name="Go on in Race").click()
    expect(page).to_have_url(re.compile(r"activation=tanh&.*epochs=150"), **PATIENCE)
