import io

from playwright.sync_api import expect

from benchmarks.harness import SEVEN, draw, wait_for_stage
from mlpviz.handwriting import EXAMPLES, read_digits
from mlpviz.stage.assets import STATIC
from tests.browser.steps import settled

FOUR = [[(380, 50), (310, 170), (440, 170)], [(400, 100), (400, 250)]]


def test_a_drawing_is_read_while_it_is_made_and_then_by_every_lane(visit):
    page = visit("digits")
    reader = page.get_by_test_id("reader")
    expect(reader).to_have_attribute("data-text", "38")  # the example, which gives way to the pen
    draw(page, SEVEN, lift=False)
    expect(reader).to_have_attribute("data-text", "7")
    expect(page.locator(".mv-leading b")).to_have_text("7")
    page.mouse.up()
    draw(page, FOUR)
    expect(reader).to_have_attribute("data-text", "74")
    page.locator(".mv-outputs button").nth(9).hover()
    expect(page.locator(".mv-thinking")).to_contain_text("speaks for a 9")
    page.locator(".mv-thinking canvas").hover()
    expect(page.locator(".mv-thinking")).to_contain_text("of layer 1 looks for")
    for _ in FOUR:
        page.get_by_role("button", name="Undo").click()
    expect(reader).to_have_attribute("data-text", "7")

    page.get_by_text("Fool it").click()
    page.get_by_role("button", name="Make it say 3").click()
    expect(page.locator(".mv-fooled b")).to_have_text(["3", "7"])

    page.get_by_text("Race on digits").click()
    wait_for_stage(page, "stage.epoch > 1")
    page.get_by_role("button", name="Pause").click()
    expect(page.locator(".mv-own").first).to_contain_text("Reads yours as 7")
    expect(page.locator(".mv-yours b")).to_have_text("7")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".mv-own").first).to_be_hidden()


def touch(page, points):
    """A finger's stroke, in shares of the pad."""
    box, browser = page.locator(".mv-pad canvas").bounding_box(), page.context.new_cdp_session(page)
    for number, (x, y) in enumerate(points):
        finger = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        browser.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if number else "touchStart", "touchPoints": [finger]}
        )
    browser.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_symbols_are_taught_by_touch_corrected_with_a_tap_and_there_after_a_reload(visit):
    page = visit("digits?view=teach", viewport={"width": 390, "height": 844}, has_touch=True)
    page.get_by_label("Name of symbol 3").fill("<i>Hook")
    for name, end in (("Circle", 0.2), ("Circle", 0.25), ("Triangle", 0.8), ("Triangle", 0.7)):
        touch(page, [(0.3, 0.2), (0.5, (0.2 + end) / 2), (0.65, end)])
        page.get_by_role("button", name=f"Add to {name}").tap()
    page.get_by_role("button", name="Race networks on them").tap()
    wait_for_stage(page, "stage.epoch > 0")
    touch(page, [(0.3, 0.2), (0.3, 0.7), (0.6, 0.7)])
    expect(page.locator(".mv-votes b").first).not_to_be_empty()
    page.get_by_role("button", name="It is <i>Hook").tap()
    expect(page.locator(".mv-votes b")).to_have_text(["<i>Hook"] * 4)
    page.reload()
    expect(page.locator(".mv-symbol-list svg")).to_have_count(5)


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
    expect(page.get_by_text("1 read; cut.png could not be read.")).to_be_visible()
    page.get_by_test_id("stDataFrame").click(position={"x": 400, "y": 88})  # in the middle of the second row
    expect(page.get_by_role("button", name="Remove cut.png")).to_be_visible()


def test_a_link_to_a_full_set_asks_before_it_downloads(visit):
    page = visit("digits?data=fashion-mnist")
    expect(page.get_by_role("button", name="Download it")).to_be_visible()
    assert "data=fashion-mnist" in page.url


def test_the_pad_and_the_stage_never_share_one_of_streamlits_messages(visit):
    """Only one of them would be answered. Streamlit also warns when a widget joins in, so none is touched here."""
    page, warnings = visit("digits?view=race&data=digits&hidden=0&activation=tanh&init_scale=1&at=1"), []
    draw(page, SEVEN)
    page.wait_for_selector('[data-testid="reader"][data-current="true"]')
    settled(page)
    page.on("console", lambda message: warnings.append(message.text))
    for _ in range(3):
        page.wait_for_timeout(300)  # until neither has to wait for the page
        page.get_by_role("button", name="Clear").evaluate(
            "clear => { dispatchEvent(new Event('mlpviz:refresh')); clear.click() }"
        )
        settled(page)
        draw(page, SEVEN)
    assert not [text for text in warnings if "fragmentIds" in text]


def test_a_reply_that_answers_nothing_makes_the_pad_ask_again_at_once(visit):
    """A control that changes while a message is on its way can replace that message's reply."""
    sent = visit("about:blank").evaluate(
        """async (source) => {
            const { Exchange } = await import(`data:text/javascript,${encodeURIComponent(source)}`);
            const sent = [];
            const host = { busy: () => false, send: ({ id }) => sent.push(id) };
            const exchange = new Exchange(host, { message: () => ({}) });
            exchange.ask();
            const heard = [exchange.answered("another's"), exchange.answered(""), exchange.answered(sent[1])];
            return [heard, exchange.answered(""), sent.length];
        }""",
        (STATIC / "exchange.js").read_text(encoding="utf-8"),
    )
    assert sent == [[False, False, True], False, 2]
