import re

from playwright.sync_api import expect


def test_a_prediction_starts_the_race_and_its_end_brings_the_explanation(visit):
    page = visit("lessons?lesson=hidden-layer&part=2")
    stage, explanation = page.get_by_test_id("stage"), page.locator(".st-key-lesson_explanation")
    expect(stage).to_have_attribute("data-epoch", "0")
    expect(explanation).to_have_count(0)
    page.get_by_role("button", name="No, both get").click()
    expect(explanation).to_contain_text(re.compile(r"scored \d+%"))
    expect(stage).to_have_attribute("data-epoch", "40")
    expect(page.get_by_text("You were right")).to_be_visible()
    page.get_by_role("button", name="Next lesson").click()
    expect(page).to_have_url(re.compile("lesson=bumps$"))
    expect(explanation).to_have_count(0)


def test_skipping_shows_the_last_frame_and_the_race_can_be_taken_along(visit):
    page = visit("lessons?lesson=start-small")
    page.get_by_role("button", name="the smaller the better").click()
    page.get_by_role("button", name="Skip to the end").click()
    expect(page.get_by_test_id("stage")).to_have_attribute("data-epoch", "150")
    expect(page.get_by_text("You said: 0.02×")).to_be_visible()
    page.get_by_role("button", name="Go on in Race").click()
    expect(page).to_have_url(re.compile(r"activation=tanh&.*epochs=150"))


def test_on_a_phone_a_cue_leads_to_the_explanation_and_what_is_written_is_handed_in(visit):
    page = visit("lessons?lesson=weights-follow-inputs", viewport={"width": 390, "height": 844})
    page.get_by_role("button", name="Parallel to the line").click()
    page.get_by_role("button", name="Skip to the end").click()
    expect(page.get_by_text("The explanation is below")).to_be_in_viewport()
    page.get_by_label("In your own words").fill("The error is one number.")
    page.get_by_role("button", name="Next part").click()
    expect(page).to_have_url(re.compile("part=2$"))
    page.get_by_role("button", name="Hand in your answers").click()
    page.get_by_label("Your name").fill("Seat 4")
    page.get_by_label("Your name").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my answers").click()
    handed_in = download.value.path().read_text("utf-8-sig")
    assert "The error is one number." in handed_in and "Name: Seat 4" in handed_in
