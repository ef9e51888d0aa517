"""The site, built by the real command and served under a sub-path. Python is slow to load, so tests share a tab."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from urllib.parse import parse_qsl

import pytest
from filelock import FileLock
from playwright.sync_api import expect

import mlpviz
from benchmarks.harness import ROOT, SEVEN, STAGE, browser_path, draw, stage_value, wait_for_stage
from benchmarks.static import Static
from mlpviz.hosts.cli import main
from tests.browser import steps
from tests.browser.audit import faults_for_axe, views
from tests.browser.steps import accuracies, go_to, painted, settled, stroke, upload
from tests.session.viewer import TABLE

PLUGIN = 'import mlpviz\nhalf = mlpviz.InitRule("half", limit=lambda fan_in, fan_out: 0.5)\n'
LESSON = """# <b>Mine</b>
## One
Is $\\sqrt{x}$ <i>enough</i>?
```race
data = moons
hidden = 4
init = half
epochs = 3
```
- [x] Yes
- [ ] No

It got {{accuracy 1}}.
"""
CALM = "data=moons&hidden=6&activation=tanh,sigmoid&init_scale=1&lr=0.1&epochs=20"
EPOCHS = """globalThis.epochs = [];
new MutationObserver(([{ target }]) =>
  target.dataset.origin && epochs.push([+target.dataset.epoch, target.dataset.origin]))
  .observe(document, { subtree: true, attributeFilter: ["data-painted"] });"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, worker_id):
    """Built once, however many processes run the tests."""
    if not shutil.which("npm") and not os.environ.get("CI"):
        pytest.skip("Building a site needs Node.js.")
    base = tmp_path_factory.getbasetemp()
    place = (base if worker_id == "master" else base.parent) / "site"
    with FileLock(place.with_suffix(".lock")):
        if not (place / "served").exists():
            place.mkdir(exist_ok=True)
            for name, text in {"own.py": PLUGIN, "mine.md": LESSON, "shapes.csv": TABLE}.items():
                (place / name).write_text(text)
            command = ["--plugin", "own.py", "site", "served/a class/mlp", "--table", "shapes.csv"]
            env = os.environ | {"MLPVIZ_LESSONS": ".", "PYTHONPATH": str(ROOT)}
            subprocess.run([sys.executable, "-m", "mlpviz", *command], cwd=place, env=env, check=True)
    return place / "served"


@pytest.fixture(scope="module")
def tab(browser, folder, tmp_path_factory):
    copy = shutil.copytree(folder, tmp_path_factory.mktemp("site") / "served")
    with Static(copy, "a%20class/mlp/") as server, browser.new_context(viewport={"width": 1440, "height": 900}) as own:
        page = own.new_page()
        page.server, page.files, page.faults = server, copy / "a class/mlp", []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and page.faults.append(said.text))
        ours = (server.url, "data:", "blob:")
        own.on("request", lambda request: request.url.startswith(ours) or page.faults.append(request.url))
        page.add_init_script(EPOCHS)
        page.goto(server.url)
        live(page)
        wait_for_stage(page, f"stage.epoch > {stage_value(page, 'epoch') + 35}")
        page.opening, page.fetched = page.evaluate("epochs"), [*server.sent]
        yield page


@pytest.fixture
def page(tab):
    yield tab
    faults, tab.faults = tab.faults, []
    assert not faults
    expect(tab.locator("#failure")).to_have_count(0)


def live(page):
    page.wait_for_selector("main[data-live]", state="attached")


def follow(page, link):
    steps.follow(page, page.server.url + link)


def saved(page, name):
    with page.expect_download() as coming:
        page.get_by_role("button", name=name).click()
    return coming.value.path()


def test_the_recorded_opening_goes_live_with_no_jump_and_no_digits(page):
    epochs, origins = zip(*page.opening, strict=True)
    gaps = [later - earlier for earlier, later in pairwise(epochs)]
    assert (epochs[0], len(set(origins))) == (0, 1)
    assert gaps[0] == max(gaps) == 1.5
    assert 0 < min(gaps) <= gaps[-1] <= 0.5
    assert not [name for name, _ in page.fetched if "large-" in name]


def test_a_link_gives_the_commands_accuracies_and_its_files_open_again(page, capsys):
    follow(page, f"?{CALM}&at=20")
    settled(page, "stage.epoch == 20")
    shown = accuracies(page)
    with pytest.raises(SystemExit):
        main(["train", "moons", "--json", *(f"--{n.replace('_', '-')}={v}" for n, v in parse_qsl(CALM)[1:])])
    expected = [json.loads(line)["test_accuracy"] for line in capsys.readouterr().out.splitlines()]
    page.get_by_role("button", name="Share", exact=True).click()
    run = saved(page, "Save this run")
    page.get_by_role("tab", name="Link and file").press("ArrowRight")
    rows = csv.DictReader(saved(page, "Metrics as CSV").read_text().splitlines())
    assert [float(row["test_accuracy"]) for row in rows if float(row["epoch"]) == 20] == pytest.approx(expected)
    assert mlpviz.load(run).epoch == 20
    page.keyboard.press("Escape")
    page.get_by_role("button", name="shapes.csv").click()
    page.wait_for_url(re.compile("data=table"))
    page.locator("input[type=file]").set_input_files({"name": "r.mlpviz", "mimeType": "", "buffer": run.read_bytes()})
    page.wait_for_url(re.compile("data=moons"))
    settled(page, "stage.epoch == 20")
    assert accuracies(page) == shown
    upload(page)
    expect(page.get_by_role("alert").first).to_have_text("This site has no table uploads. The mlpviz app has them.")


def test_controls_change_in_place_by_keyboard_and_back_undoes_them(page):
    follow(page, "?data=circles&hidden=3&activation=tanh&init_scale=1&at=2")
    settled(page, "stage.epoch == 2")
    stage, field = page.locator(STAGE).element_handle(), page.get_by_role("textbox", name="Hidden layers")
    field.fill("nonsense")
    field.press("Enter")
    expect(page.locator(".mv-error")).to_contain_text("nonsense")
    expect(field).to_have_value("3")
    field.fill("4")
    field.press("Enter")
    page.wait_for_url(re.compile("hidden=4"))
    expect(field).to_be_focused()
    (rate := page.get_by_role("slider", name="Learning rate")).press("ArrowRight")
    page.wait_for_url(re.compile(r"lr=0\.2|lr_changes="))
    expect(rate).to_be_focused()
    assert stage.evaluate("stage => stage.isConnected")
    page.go_back()
    expect(rate).to_have_attribute("aria-valuetext", "0.1")
    page.go_back()
    expect(field).to_have_value("3")
    settled(page, "stage.epoch == 2")


def test_a_teachers_lesson_runs_with_their_code_and_its_text_stays_text(page):
    follow(page, "lessons/?lesson=mine")
    expect(page.locator(".mv-text", has=page.locator("msqrt"))).to_contain_text("<i>enough</i>")
    page.get_by_role("button", name="Yes").press("Enter")
    expect(page.locator("[data-control=lesson_explanation]")).to_have_text(re.compile(r"It got \d+%"))
    assert not faults_for_axe(page)


def test_the_pad_reads_and_the_digits_race(page):
    go_to(page, "Digits")
    draw(page, SEVEN)
    expect(page.get_by_test_id("reader")).to_have_attribute("data-text", "7")
    for data in ("digits", "mnist-5k"):
        follow(page, f"digits/?view=race&data={data}&hidden=0&activation=tanh&init_scale=1&at=1")
        settled(page, "stage.epoch == 1")
        expect(page.locator(".mv-head b")).to_have_text([re.compile(r"[5-9]\d")])
    expect(page.get_by_role("combobox", name="Data", exact=True).locator("option")).to_have_count(2)


def test_a_slow_worker_is_not_taken_for_a_server(page):
    follow(page, f"?{CALM}&at=4")
    settled(page, "stage.epoch == 4")
    page.evaluate("""() => {
        const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (...message) {
            Worker.prototype.postMessage = post;
            globalThis.release = () => post.apply(this, message);
        };
    }""")
    page.get_by_role("button", name="One epoch").click()
    expect(page.locator(".mv-clock small")).to_have_text("waiting for Python")
    page.evaluate("release()")
    settled(page, "stage.epoch == 5")


def test_a_pause_is_kept_when_the_page_is_left_while_the_worker_is_slow(page):
    follow(page, "?data=moons&hidden=5&activation=tanh&init_scale=1")
    wait_for_stage(page, "stage.playing === 'true'")
    page.evaluate("""() => new Promise((held) => {
        const post = Worker.prototype.postMessage, queue = [];
        Worker.prototype.postMessage = function (...message) {
            held(void queue.push(() => post.apply(this, message)));
        };
        globalThis.release = () => {
            Worker.prototype.postMessage = post;
            queue.forEach((send) => send());
        };
    })""")
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("link", name="Lessons").click()
    page.wait_for_timeout(1200)  # longer than controls.js waits for a session that is not busy
    page.evaluate("release()")
    steps.arrived(page, "Lessons")
    page.go_back()
    page.wait_for_url(re.compile("hidden=5.*&at="))
    settled(page)


def test_no_view_has_a_fault_for_axe(page):
    for view in views(page, page.server.url):
        assert not faults_for_axe(page), view


def test_a_phone_in_the_dark_reaches_every_setting(page):
    follow(page, f"?{CALM}&at=1")
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    settled(page, "stage.dark == 'true'")
    page.get_by_role("button", name="Settings", exact=True).click()
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert not faults_for_axe(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("textbox", name="Hidden layers").press("Escape")
    expect(page.get_by_role("complementary")).to_be_hidden()
    page.set_viewport_size({"width": 1440, "height": 900})
    page.emulate_media(color_scheme="light")
    settled(page, "stage.dark == 'false'")


def test_offline_a_reload_keeps_a_painting_and_online_a_new_release_is_seen(page):
    follow(page, "?data=blank&hidden=3&activation=tanh&init_scale=1")
    wait_for_stage(page, "stage.epoch == 0 && stage.waiting == 'false'")
    stroke(page, 0.3, dabs=3)
    points = painted(page, 3)
    follow(page, f"inside/?{CALM}&at=3")
    page.wait_for_function("navigator.serviceWorker.controller")
    page.server.refused = ("/",)
    page.goto(page.url.replace("inside/", "inside"))
    settled(page, "stage.epoch == 3")
    expect(page.get_by_text("Signal flow")).to_be_visible()
    go_to(page, "Race")
    page.get_by_role("button", name=re.compile("^Blank.* 3 painted")).click()
    assert painted(page, 3) == points
    page.server.refused = ()
    (page.files / "sweep/index.html").write_text("<title>The next release</title><link rel=icon href=data:,>")
    other = page.context.new_page()
    other.goto(f"{page.server.url}sweep/")
    expect(other).to_have_title("The next release")
    other.close()


@pytest.mark.parametrize(
    ("refused", "before", "message"),
    [
        (".wasm", "", "could not be downloaded"),
        ("start-", "", "could not be downloaded"),
        ("controls.js", "", "could not be downloaded"),
        ("nothing", "delete globalThis.WebAssembly", "needs WebAssembly"),
    ],
)
def test_a_site_that_cannot_start_says_why(browser, folder, refused, before, message):
    with Static(folder, "a%20class/mlp/") as server, browser.new_context() as context:
        server.refused, page = (refused,), context.new_page()
        page.add_init_script(before)
        page.goto(f"{server.url}inside/")
        expect(page.get_by_role("alert")).to_contain_text(message)


def test_a_worker_that_gets_no_memory_says_so(browser, folder):
    path = browser_path()
    small = browser.browser_type.launch(executable_path=path, args=["--js-flags=--wasm-max-mem-pages=100"])
    with Static(folder, "a%20class/mlp/") as server, small:
        page = small.new_page()
        page.goto(f"{server.url}inside/")
        expect(page.get_by_role("alert")).to_contain_text("run out of memory")
