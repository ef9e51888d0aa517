import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import mlpviz
from benchmarks.harness import STAGE, stage_value, wait_for_stage
from mlpviz.analysis.diagnostics.scoring import score_text
from mlpviz.stage.palette import CLASS_COLOURS, rgb
from tests.browser.audit import faults_for_axe
from tests.browser.steps import accuracies, link_setting, pause, settled

RACE = {"activation": "tanh,sigmoid", "init_scale": "0.02,1,20"}


def expected_accuracies(run):
    return [score_text(run.experiment, lane["test_accuracy"]) for lane in mlpviz.results(run)]


def test_it_opens_playing_and_paints_what_python_computes(visit):
    page = visit()
    wait_for_stage(page, "stage.epoch > 90 && stage.painted > 100")
    epoch = pause(page)
    run = mlpviz.train("spiral", **RACE, epochs=1)
    run.seek(epoch)
    assert accuracies(page) == expected_accuracies(run)
    expect(page.locator(".mv-verdict")).to_contain_text("(tanh, 1× range) wins")
    page.locator(".mv-curves").hover()
    expect(page.locator(".mv-curves .scatterlayer .trace")).to_have_count(24)
    # Where Plotly would report a value, the canvas has painted that lane's line.
    assert page.evaluate("""() => {
        const canvas = document.querySelector('.mv-pane canvas'), box = canvas.getBoundingClientRect();
        const line = document.querySelectorAll('.mv-curves .xy .js-line')[3];
        const point = line.getPointAtLength(line.getTotalLength()).matrixTransform(line.getScreenCTM());
        const around = canvas.getContext('2d').getImageData(point.x - box.left - 3, point.y - box.top - 3, 6, 6);
        return around.data.some(Boolean);
    }""")

    def class_shares(lane):
        data = page.locator(".mv-map canvas:first-child").nth(lane).screenshot()
        pixels = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"), float).reshape(-1, 3)
        certain = [0.58 * rgb(colour) + 0.42 * rgb("#f6f7f9") for colour in CLASS_COLOURS[:3]]
        return np.array([(np.abs(pixels - colour).max(axis=1) < 16).mean() for colour in certain])

    assert class_shares(1).min() > 0.1  # the winner has painted all three arms
    assert class_shares(3).max() < 0.03  # the stalled lane has nothing to show


def test_pausing_stepping_and_scrubbing_act_on_the_frame_on_screen(visit):
    page = visit("?epochs=40&at=40")
    assert settled(page, "stage.epoch == 40") == 40
    at_the_end = accuracies(page)
    page.keyboard.press("Home")
    assert settled(page, "stage.epoch == 0") == 0
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".mv-clock small")).to_have_text("3 updates")
    page.keyboard.press("Shift+ArrowRight")
    settled(page, "stage.epoch == 1")
    page.get_by_role("slider", name="Epoch", exact=True).fill("40")
    settled(page, "stage.epoch == 40")
    assert accuracies(page) == at_the_end


def test_a_paused_stage_sends_nothing(visit):
    page, sent = visit(), []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    wait_for_stage(page, "stage.epoch > 5")
    pause(page)
    before = len(sent)
    page.wait_for_timeout(1200)
    assert len(sent) == before > 2


def test_a_rate_change_goes_on_from_the_same_moment_and_the_link_repeats_it(visit):
    page = visit()
    wait_for_stage(page, "stage.epoch > 10")
    epoch = pause(page)
    page.get_by_role("slider", name="Learning rate").press("ArrowLeft")
    expect(page.locator(".mv-curves")).to_contain_text("rate 0.05")
    assert settled(page) == epoch
    page.wait_for_url(f"**lr_changes={epoch:g}:0.5&**")
    again = visit(page.url.replace("epochs=none", "epochs=60").partition("&at=")[0] + "&at=60")
    settled(again, "stage.epoch == 60")
    assert accuracies(again) == expected_accuracies(
        mlpviz.train("spiral", **RACE, lr_changes=f"{epoch}:0.5", epochs=60)
    )


def test_controls_are_undisturbed_while_it_plays(visit):
    page = visit()
    wait_for_stage(page, "stage.epoch > 3")
    page.get_by_text("Network", exact=True).click()
    page.get_by_role("combobox", name="Init rule").click()
    wait_for_stage(page, f"stage.epoch > {stage_value(page, 'epoch') + 30}")
    page.get_by_role("option", name="classic").click()
    page.wait_for_url("**init=classic**")
    field = page.get_by_role("textbox", name="Hidden layers")
    field.fill("")
    field.press_sequentially("8, 8, 4", delay=150)
    field.press("Enter")
    page.wait_for_url("**hidden=8,8,4**")
    page.get_by_text("Optimizers", exact=True).click()
    expect(page.locator(".mv-name").last).to_contain_text("Adam")
    page.get_by_role("button", name="New seed").click()
    page.wait_for_url("**&seed=1&**")
    assert link_setting(page, "optimizer") == "sgd,momentum,adam"


def test_a_bad_link_is_named_as_text_and_the_rest_of_it_plays(visit):
    page = visit("?data=moons&lr=![x](http://example.invalid/x.png)&colour=red&hidden=4000,4000")
    alerts = page.get_by_test_id("stAlert")
    expect(alerts).to_have_count(3)
    expect(alerts.nth(0)).to_contain_text('lr cannot be "![x](http')
    expect(alerts.nth(1)).to_contain_text('no setting called "colour"')
    expect(alerts.nth(2)).to_contain_text("weights in all")
    assert alerts.locator("a, img").count() == 0
    wait_for_stage(page, "stage.epoch > 1")


def test_painted_points_are_learned_and_travel_in_the_link(visit):
    page = visit("?data=blank&classes=2&activation=tanh&init_scale=1")
    expect(page.locator(".mv-verdict")).to_contain_text("no points yet")
    area = page.locator(".mv-map")
    area.click(position={"x": 60, "y": 100})
    page.locator(".mv-brush button").nth(1).click()
    area.click(position={"x": 300, "y": 100})
    page.wait_for_function("new URLSearchParams(location.search).get('edits')?.split(',').length === 2")
    expect(page.locator(".mv-head b")).to_have_text("100%")
    page.get_by_role("button", name="Undo all").click()
    expect(page.locator(".mv-verdict")).to_contain_text("no points yet")


def test_a_table_trains_a_bad_file_changes_nothing_and_a_saved_run_comes_back(visit, tmp_path):
    rows = [f"{n % 17},5;{n * 7 % 13};{'<b>big</b>' if n % 17 > 8 else '**small**'}" for n in range(120)]
    table = "\r\n".join(["[w](http://example.invalid);height;kind", *rows]).encode("utf-16")
    page = visit()
    wait_for_stage(page, "stage.epoch > 1")

    def upload(name, content):
        page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})

    upload("shapes.csv", table)
    expect(page.locator(".mv-across").first).to_contain_text("[w](http://example.invalid)")
    expect(page.locator(".mv-confusion")).to_contain_text("<b>big</b>")
    assert page.locator("a[href*='example.invalid']").count() == 0
    wait_for_stage(page, "stage.epoch > 3")
    epoch, origin = pause(page), page.get_attribute(STAGE, "data-origin")
    upload("empty.csv", b"\n")
    expect(page.get_by_test_id("stAlert")).to_be_visible()
    assert (settled(page), page.get_attribute(STAGE, "data-origin")) == (epoch, origin)

    page.get_by_role("button", name="Share").click()
    expect(page.get_by_text("A link cannot carry your own table")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this run").click()
    download.value.save_as(tmp_path / "race.mlpviz")
    assert mlpviz.load(tmp_path / "race.mlpviz").epoch == epoch
    shown, page = accuracies(page), visit()
    wait_for_stage(page, "stage.epoch > 1")
    upload("race.mlpviz", (tmp_path / "race.mlpviz").read_bytes())
    assert settled(page, f"stage.origin.startsWith('{origin.split()[0]}')") == epoch
    assert accuracies(page) == shown


def test_the_exported_page_replays_and_scrubs_with_no_server(visit, tmp_path):
    page = visit("?data=moons&epochs=30&at=30")
    settled(page, "stage.epoch == 30")
    page.get_by_role("button", name="Share").click()
    page.get_by_role("tab", name="For slides").click()
    page.get_by_role("button", name="Make the offline replay").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the offline replay").click()
    download.value.save_as(tmp_path / "race.html")
    replay = visit((tmp_path / "race.html").as_uri(), offline=True)
    wait_for_stage(replay, "stage.painted > 10")
    replay.get_by_role("slider", name="Epoch").fill("30")
    settled(replay, "stage.epoch == 30")
    assert accuracies(replay) == accuracies(page)
    replay.locator(".mv-curves").hover()
    expect(replay.locator(".scatterlayer .trace")).to_have_count(24)
    assert not faults_for_axe(replay)


def test_an_embedded_race_has_no_settings(visit):
    page = visit("?data=xor&embed=true")
    wait_for_stage(page, "stage.epoch > 1")
    assert page.get_by_test_id("stSidebar").count() == 0
    expect(page.get_by_role("button", name="Share")).to_be_hidden()


def test_reduced_motion_starts_paused(visit):
    page = visit(reduced_motion="reduce")
    wait_for_stage(page, "stage.painted > 0")
    assert settled(page) == 0
    page.keyboard.press("Space")
    wait_for_stage(page, "stage.epoch > 1")


def test_the_timeline_is_kept_across_pages(visit):
    page = visit()
    wait_for_stage(page, "stage.epoch > 8")
    epoch = pause(page)
    page.get_by_role("link", name="Digits").click()
    page.get_by_test_id("reader").wait_for()
    page.get_by_role("link", name="Race").click()
    assert settled(page, "stage.painted > 0") == epoch
    page.keyboard.press("Space")
    wait_for_stage(page, f"stage.epoch > {epoch + 5}")
