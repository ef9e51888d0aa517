import io

from playwright.sync_api import expect

from benchmarks.harness import SEVEN, draw, wait_for_stage
from mlpviz.handwriting import EXAMPLES, read_digits

FOUR = [[(380, 50), (310, 170), (440, 170)], [(400, 100), (400, 250)]]


def test_a_drawing_is_read_while_it_is_made_and_then_by_every_lane(visit):
    page = visit("digits")
    reader = page.get_by_test_id("reader")
    draw(page, SEVEN, lift=False)
    expect(reader).to_have_attribute("data-text", "7")
    page.mouse.up()
    draw(page, FOUR)
    expect(reader).to_have_attribute("data-text", "74")
    expect(page.locator(".mv-steps figure").last).to_contain_text("spoke for it")
    for _ in FOUR:
        page.get_by_role("button", name="Undo").click()
    expect(reader).to_have_attribute("data-text", "7")

    page.get_by_text("Race on digits").click()
    wait_for_stage(page, "stage.epoch > 1")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".mv-own").first).to_contain_text("Reads yours as 7")
    expect(page.locator(".mv-yours b")).to_have_text("7")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".mv-own").first).to_be_hidden()


def test_a_corrupt_file_among_many_is_named_and_the_others_are_read(visit):
    picture, file = next(iter(EXAMPLES.values()))(), io.BytesIO()
    picture.save(file, "PNG")
    page = visit("digits")
    page.get_by_role("radio", name="Upload").click()
    page.locator("input[type=file]").set_input_files(
        [
            {"name": "=good.png", "mimeType": "image/png", "buffer": file.getvalue()},
            {"name": "cut.png", "mimeType": "image/png", "buffer": file.getvalue()[:300]},
        ]
    )
    text = read_digits(picture).text
    expect(page.get_by_test_id("reader")).to_have_attribute("data-text", text)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").last.click()
    _, good, cut = download.value.path().read_text("utf-8-sig").splitlines()
    assert good.startswith(f"'=good.png,{text},")
    assert cut.startswith("cut.png,,,") and len(cut) > 30


def test_a_link_to_a_full_set_asks_before_it_downloads(visit):
    page = visit("digits?data=fashion-mnist")
    expect(page.get_by_role("button", name="Download it")).to_be_visible()
    assert "data=fashion-mnist" in page.url
