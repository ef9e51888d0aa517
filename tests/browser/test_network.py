"""The stage when the way to the server is slow, broken or behind a proxy."""

import re
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from benchmarks.harness import SEVEN, Relay, Server, draw, free_port, stage_value, wait_for_stage
from benchmarks.mirror import COMMAND, Mirror
from tests.browser.steps import painted, settled, started, stroke, toy, upload


def plays_on(page):
    wait_for_stage(page, f"stage.painted > {stage_value(page, 'painted') + 150}")


def test_it_plays_on_through_delay_a_dropped_connection_and_a_restart(browser):
    server = Server()
    with Relay(server.port, delay=0.075) as relay, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(90_000)
        with server:
            page.goto(f"http://127.0.0.1:{relay.port}/?data=moons")
            wait_for_stage(page, "stage.epoch > 5")
            relay.drop()
            plays_on(page)
        before = stage_value(page, "epoch")
        with server:
            plays_on(page)
            assert stage_value(page, "epoch") > before
            assert "data=moons" in page.url


def test_after_a_restart_all_but_the_files_is_back_and_those_are_named(browser):
    server = Server()
    # A window each: of two tabs in one, the browser draws the one behind only once a second.
    with browser.new_page(viewport={"width": 1440, "height": 900}) as race, browser.new_page() as pad:
        with server:
            pad.goto(f"{server.url}digits")
            draw(pad, SEVEN)
            expect(pad.get_by_test_id("reader")).to_have_attribute("data-text", "7")
            race.goto(f"{server.url}?data=moons&activation=tanh&init_scale=1")
            started(race)
            upload(race)
            race.wait_for_url("**data=table**")
            toy(race, "xor")
            race.wait_for_url("**data=xor**")
            race.locator(".mv-brush button").first.click()
            stroke(race, 0.3)
            painted(race, 8)
            race.get_by_role("button", name="Share").click()
            race.get_by_role("button", name="Close").click()
            expect(race.get_by_role("dialog")).to_have_count(0)
            epoch = settled(race)
            race.wait_for_url(f"**at={epoch:g}&**")
        expect(race.locator(".mv-clock")).to_contain_text("waiting for the server")
        expect(pad.get_by_text("No connection to the server")).to_be_visible()
        stroke(race, 0.6)
        draw(pad, [[(380, 50), (380, 250)]])
        expect(pad.locator(".mv-notice")).to_contain_text("Waiting for the server")
        with server:
            expect(pad.get_by_test_id("reader")).to_have_attribute("data-text", "71")
            expect(race.get_by_test_id("stAlert")).to_contain_text('"shapes.csv". Upload it again')
            painted(race, 16)
            assert settled(race) == epoch
            race.get_by_role("button", name="Play").click()
            plays_on(race)
            upload(race)
            expect(race.get_by_role("button", name="XOR with 16 painted points").first).to_be_visible()
            expect(race.get_by_test_id("stAlert")).to_have_count(0)


@pytest.mark.parametrize("fault", [403, "hang", "wrong"])
def test_a_download_that_fails_says_why_can_be_cancelled_and_then_succeeds(browser, tmp_path, fault):
    with (
        Mirror() as mirror,
        Server(command=COMMAND, env=mirror.environment(tmp_path)) as server,
        browser.new_context() as context,
    ):
        page, mirror.always = context.new_page(), fault
        page.goto(f"{server.url}digits?data=mnist&hidden=4&batch_size=10")
        page.wait_for_url("**view=race**")  # the tab has its first entry in the history
        page.get_by_role("button", name="Download it").click()
        if fault == "hang":
            expect(page.get_by_text("Downloading four files")).to_be_visible()
            page.get_by_role("button", name="Cancel").click()
            page.wait_for_url("**data=mnist-5k**")
            page.go_back()
            page.get_by_role("button", name="Download it").click()
        cause = {403: "403", "hang": "answer", "wrong": "checksum"}[fault]
        expect(page.get_by_test_id("stAlert")).to_contain_text(cause)
        mirror.always = "file"
        page.get_by_role("button", name="Download it").click()
        expect(page.get_by_role("button", name="Download it")).to_have_count(0)
        expect(page.locator(".mv-head b").first).to_have_attribute("title", re.compile(r"all \d\d test"))
        assert "data=mnist&" in page.url and page.get_by_test_id("stAlert").count() == 0


def test_it_works_behind_nginx_under_a_sub_path(browser, tmp_path, pytestconfig):
    if not shutil.which("nginx"):
        pytest.skip("nginx is not installed")
    guide = (pytestconfig.rootpath / "docs" / "deploy.md").read_text("utf-8")
    location, port = guide.split("```nginx")[1].split("```")[0], free_port()
    folders = " ".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    with Server("--base-path", "mlp", path="mlp/") as server, browser.new_context() as context:
        site = f"server {{ listen 127.0.0.1:{port}; {location.replace('8501', str(server.port))} }}"
        config = f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} "
        config += f"http {{ access_log off; {folders} {site} }}"
        (tmp_path / "nginx.conf").write_text(config)
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
            try:
                while not (tmp_path / "pid").exists() and nginx.poll() is None:
                    time.sleep(0.05)
                page = context.new_page()
                page.set_default_timeout(90_000)
                page.goto(f"http://127.0.0.1:{port}/mlp/digits?data=digits")
                wait_for_stage(page, "stage.epoch > 1")
                page.locator(".scatterlayer .trace").first.wait_for(state="attached")
                page.get_by_role("link", name="Race").click()
                page.get_by_role("button", name="Erase").wait_for()
                page.get_by_role("button", name="Share").click()
                assert page.locator("code").first.inner_text().startswith(f"http://127.0.0.1:{port}/mlp/?data=spiral")
            finally:
                nginx.terminate()


def test_a_run_is_let_go_once_its_viewer_has_left(browser, tmp_path):
    # The app, with a line that leaves a file behind when the viewer's run is freed.
    script = tmp_path / "app.py"
    script.write_text(
        "import pathlib, weakref\nfrom mlpviz.hosts.streamlit import app, connection\napp.main()\n"
        f"run, folder = connection.current().session.desk.race.run, pathlib.Path({str(tmp_path)!r})\n"
        "weakref.finalize(run, (folder / f'freed-{run.experiment.seed[0]}').touch)\ndel run\n"
    )
    launch = (sys.executable, "-m", "streamlit", "run", str(script), "--server.disconnectedSessionTTL=2")
    with Server(command=launch, port_option="--server.port") as server, browser.new_context() as context:
        leaver, stayer = context.new_page(), context.new_page()
        for seed, page in enumerate((leaver, stayer)):
            page.goto(f"{server.url}?seed={seed}&epochs=2&at=2")
            wait_for_stage(page, "stage.epoch > 1")
        leaver.close()
        deadline = time.monotonic() + 60
        while not (tmp_path / "freed-0").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert [path.name for path in tmp_path.glob("freed-*")] == ["freed-0"]


def test_the_server_listens_on_loopback_only(server):
    assert {c.laddr.ip for c in server.process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
