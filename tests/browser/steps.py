"""What a person does on the page, and what they then see."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from benchmarks.harness import stage_value, wait_for_stage
from tests.session.viewer import TABLE


def settled(page, condition="true"):
    wait_for_stage(page, f"stage.playing === 'false' && stage.waiting === 'false' && ({condition})")
    return stage_value(page, "epoch")


def pause(page):
    page.get_by_role("button", name="Pause").click()
    return settled(page)


def started(page, playing=True):
    wait_for_stage(page, "stage.epoch > 2")
    return stage_value(page, "epoch") if playing else pause(page)


def accuracies(page):
    return page.locator(".mv-head b").all_inner_texts()


def link_setting(page, name):
    return parse_qs(urlsplit(page.url.replace("edits=#", "edits=")).query).get(name, [None])[0]


def go_to(page, name):
    page.get_by_role("link", name=name).click()
    arrived(page, name)


def follow(page, address):
    """As if it had been typed, but with no reload. The app has taken the history's own `pushState` away."""
    page.evaluate(
        """(address) => {
            History.prototype.pushState.call(history, null, "", address);
            dispatchEvent(new PopStateEvent("popstate"));
        }""",
        address,
    )
    page.wait_for_function("history.state")


def arrived(page, name):
    expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "page")


def upload(page, name="shapes.csv", content=TABLE):
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    page.locator("input[type=file]").set_input_files(file)


def toy(page, name):
    page.locator(f".st-key-toy_{name} button:visible").click()


def stroke(page, row, dabs=8):
    """A drag across the first map, which leaves this many points."""
    box = page.locator(".mv-map").first.bounding_box()
    places = [(box["x"] + (0.1 + 0.05 * dab) * box["width"], box["y"] + row * box["height"]) for dab in range(dabs)]
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place)
        page.wait_for_timeout(20)
    page.mouse.up()


def painted(page, count):
    """The points in the address, once there are this many."""
    page.wait_for_function(f"(location.href.split('edits=')[1]?.split(',').length ?? 0) === {count}")
    return link_setting(page, "edits").split(",")
