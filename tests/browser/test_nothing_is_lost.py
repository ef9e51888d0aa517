"""Moving about between the pages, the history and reloads."""

import io
import re

import pytest
from playwright.sync_api import expect

from benchmarks.harness import SEVEN, STAGE, draw, wait_for_stage
from mlpviz.handwriting import EXAMPLES
from tests.browser.steps import (
    accuracies,
    arrived,
    go_to,
    link_setting,
    painted,
    pause,
    settled,
    started,
    stroke,
    toy,
    upload,
)

ONE_LANE = "activation=tanh&init_scale=1"
playing_or_paused = pytest.mark.parametrize("playing", [True, False], ids=["playing", "paused"])


@playing_or_paused
def test_strokes_are_whole_add_no_history_and_come_back_after_other_data_and_a_reload(visit, playing):
    page = visit(f"?data=moons&{ONE_LANE}")
    started(page, playing)
    page.wait_for_url("**points=300**")
    page.locator(STAGE).evaluate("stage => (stage.dataset.original = true)")
    entries = page.evaluate("history.length")
    page.locator(".mv-brush button").nth(1).click()
    for row in range(5):
        stroke(page, 0.2 + 0.1 * row)
    points = painted(page, 40)
    assert all(point.endswith(":1") for point in points) and page.evaluate("history.length") == entries
    for _ in range(3):
        page.get_by_role("button", name="Share").click()
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
        if playing:
            page.get_by_role("button", name="Play").click()
    expect(page.locator(STAGE)).to_have_attribute("data-original", "true")
    toy(page, "xor")
    page.wait_for_url("**data=xor**")
    page.reload()
    page.get_by_role("button", name="Moons with 40 painted points").first.click()
    assert painted(page, 40) == points


def test_a_blank_plane_waits_takes_the_keyboard_and_a_large_painting_travels_in_its_link(visit):
    page = visit(f"?data=blank&classes=2&{ONE_LANE}")
    expect(page.locator(".mv-verdict")).to_contain_text("no points yet")
    for key in ("Enter", "ArrowRight", "ArrowRight", "Enter"):
        page.locator(".mv-map").press(key)
    first, second = (point.split(":") for point in painted(page, 2))
    assert first[0] == "0" and float(second[1]) > float(first[1])
    wait_for_stage(page, "stage.epoch > 1")
    edits = ",".join(f"0:{n / 500 - 1:.3f}:{n % 2 - 0.5}:{n % 2}" for n in range(900))
    large = visit(f"?data=blank&classes=2&{ONE_LANE}&at=1&edits=#{edits}")
    settled(large, "stage.epoch == 1")
    stroke(large, 0.5, dabs=2)
    points = painted(large, 902)
    large.reload()
    settled(large, "stage.epoch == 1")
    assert painted(large, 902) == points == painted(visit(large.url), 902)


@playing_or_paused
def test_back_and_forward_go_where_they_should_and_keep_the_table(visit, playing):
    page = visit("about:blank")
    page.goto(f"{visit.root}?data=moons&{ONE_LANE}")
    started(page)
    upload(page)
    expect(page.locator(".mv-across").first).to_contain_text("w")
    page.get_by_role("button", name="hidden 16-16").click()
    epoch = started(page, playing)
    go_to(page, "Lessons")
    go_to(page, "Inside")
    page.reload()
    wait_for_stage(page, f"stage.epoch >= {epoch - 10 * playing} && stage.playing === '{str(playing).lower()}'")
    page.go_back()
    arrived(page, "Lessons")
    entries = page.evaluate("history.length")
    for _ in range(4):
        for move, data in ((page.go_back, "table"), (page.go_back, "moons"), (page.go_forward, "table")):
            move()
            expect(page.locator(".mv-name")).to_have_count(2 if data == "table" else 1)
            assert link_setting(page, "data") == data
        page.go_forward()
        arrived(page, "Lessons")
    page.go_back()
    expect(page.get_by_role("button", name="hidden 16-16")).to_have_attribute("aria-pressed", "true")
    assert playing or settled(page) == epoch
    assert (page.evaluate("history.length"), page.get_by_test_id("stAlert").count()) == (entries, 0)
    page.go_back()
    page.go_back()
    assert page.url == "about:blank"


def test_a_table_stays_with_its_tab_and_a_duplicate_goes_its_own_way(visit):
    page = visit(f"?{ONE_LANE}")
    started(page)
    upload(page)
    page.wait_for_url("**data=table**")
    other_tab = visit(page.url, beside=page)
    expect(other_tab.get_by_test_id("stAlert")).to_contain_text("a link cannot carry")
    assert other_tab.get_by_text("shapes.csv").count() == 0
    other_tab.close()
    with page.expect_popup() as popup:  # like a duplicated tab, it starts with a copy of the storage
        page.evaluate("window.open(location.href)")
    expect(popup.value.get_by_text("shapes.csv, 60 rows")).to_be_visible()
    toy(popup.value, "xor")
    popup.value.wait_for_url("**data=xor**")
    page.reload()
    expect(page.get_by_text("shapes.csv, 60 rows")).to_be_visible()


def test_a_shared_link_opens_at_the_moment_with_insides_lane_and_view(visit):
    page = visit("inside?data=moons&activation=tanh,relu&init_scale=1")
    started(page)
    page.get_by_label("Lane", exact=True).select_option(index=1)
    page.get_by_text("Signal flow").click()
    page.get_by_role("button", name="Share").click()
    epoch = settled(page)
    expect(page.get_by_role("dialog")).to_contain_text(f"at epoch {epoch:g}.")
    other = visit(page.get_by_role("dialog").locator("code").first.inner_text())
    assert settled(other, "stage.painted > 0") == epoch
    expect(other.get_by_label("Lane", exact=True)).to_have_value("1")
    expect(other.get_by_role("img", name=re.compile("Histograms of")).first).to_be_visible()


def test_a_finished_race_keeps_its_run_through_a_new_rate_and_play_goes_on(visit):
    page = visit(f"?{ONE_LANE}&epochs=5&at=5")
    settled(page, "stage.epoch == 5")
    before = accuracies(page)
    page.get_by_role("slider", name="Learning rate").press("ArrowLeft")
    page.wait_for_url("**lr_changes=5:0.5**")
    assert (settled(page), accuracies(page)) == (5, before)
    page.get_by_role("button", name="Play on to epoch 10").click()
    settled(page, "stage.epoch == 10")


def test_a_sweep_is_the_same_after_a_reload_and_cancel_holds(visit):
    page = visit("?data=moons&epochs=900")
    started(page)
    go_to(page, "Sweep")
    page.get_by_role("button", name="Cancel").dblclick()
    expect(page.get_by_text("Cancelled at")).to_be_visible()
    done = page.get_by_test_id("sweep").get_attribute("data-progress")
    page.reload()
    expect(page.get_by_text("From your race: Moons")).to_be_visible()
    expect(page.get_by_test_id("sweep")).to_have_attribute("data-progress", done)
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_test_id("sweep")).not_to_have_attribute("data-progress", done)
    page.locator(".scatterlayer .point").first.click(force=True)
    arrived(page, "Race")
    expect(page.locator(".mv-name").first).to_contain_text("seed 0")


def test_drawing_uploads_photo_and_switches_outlast_each_other_and_a_reload(visit):
    EXAMPLES["Red marker"]().save(file := io.BytesIO(), "JPEG")
    page = visit("digits", permissions=["camera"])
    reader = page.get_by_test_id("reader")
    draw(page, SEVEN)
    expect(reader).to_have_attribute("data-text", "7")
    page.get_by_text("Show how the ink is prepared").click()
    page.get_by_text("Straighten", exact=True).first.click()
    page.get_by_role("radio", name="Upload").click()
    files = [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()} for n in range(3)]
    page.locator("input[type=file]").set_input_files(files)
    expect(reader).to_have_attribute("data-text", "5")
    page.get_by_role("radio", name="Camera").click()
    page.wait_for_function("document.querySelector('video')?.currentTime > 0")
    page.get_by_role("button", name="Take Photo").click()
    expect(page.get_by_role("button", name="Take another photo")).to_be_visible()
    page.get_by_role("radio", name="Race on digits").click()
    expect(page.locator(".mv-yours")).to_be_attached()
    page.reload()
    page.get_by_role("radio", name="Read my writing").click()
    expect(page.get_by_role("button", name="Take another photo")).to_be_visible()
    page.get_by_role("radio", name="Upload").click()
    expect(page.get_by_role("button", name="Remove all")).to_be_visible()
    expect(reader).to_have_attribute("data-text", "5")
    page.get_by_role("radio", name="Draw").click()
    expect(reader).to_have_attribute("data-text", "7")
    expect(page.get_by_role("switch", name="Straighten")).not_to_be_checked()


def test_a_prediction_and_its_explanation_are_there_after_a_reload(visit):
    page = visit("lessons?lesson=start-small")
    page.locator(".st-key-lesson_choice_0 button").click()
    started(page)
    page.wait_for_function("history.state")  # the server knows this tab
    page.reload()
    expect(page.get_by_text("Your prediction")).to_be_visible()
    wait_for_stage(page, "stage.playing === 'true'")
    pause(page)
    page.get_by_role("button", name="Skip to the end").click()
    explanation = page.locator(".st-key-lesson_explanation strong").first.inner_text()
    page.reload()
    expect(page.locator(".st-key-lesson_explanation")).to_contain_text(explanation)
    assert settled(page, "stage.epoch > 0") == 150
