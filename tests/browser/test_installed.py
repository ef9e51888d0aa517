"""Every page and command of a copy installed elsewhere. .ci/wheel makes one and names it in MLPVIZ_INSTALLED."""

import json
import os
import subprocess

import pytest

from benchmarks.harness import SEVEN, Server, draw, wait_for_stage
from mlpviz.handwriting import EXAMPLES

COMMAND = os.environ.get("MLPVIZ_INSTALLED")
pytestmark = pytest.mark.skipif(not COMMAND, reason="MLPVIZ_INSTALLED is not set: .ci/wheel runs these")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(command=[COMMAND], cwd=tmp_path_factory.mktemp("elsewhere")) as running:
        yield running


def test_every_page_works_with_the_apps_own_settings(visit, server):
    for path in ("", "inside", "digits?view=race"):
        page = visit(path)
        wait_for_stage(page, "stage.epoch > 0")
        assert page.locator(".mv-play").evaluate("e => getComputedStyle(e).backgroundColor") == "rgb(91, 63, 214)"
        page.close()
    page = visit("digits")
    draw(page, SEVEN)
    page.locator('[data-text="7"]').wait_for()
    page.get_by_role("link", name="Sweep").click()
    page.locator(".scatterlayer .point").first.wait_for()
    page.get_by_role("link", name="Lessons").click()
    page.get_by_text("perceptron").first.wait_for()
    assert page.get_by_test_id("stException").count() == 0
    assert {c.laddr.ip for c in server.process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}


def test_every_command_works(tmp_path):
    def run(line):
        return subprocess.run([COMMAND, *line.split()], cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    (tmp_path / "t.csv").write_text("a,b,label\n" + "".join(f"{n % 7},{n % 5},{'xy'[n % 7 > 3]}\n" for n in range(60)))
    next(iter(EXAMPLES.values()))().save(tmp_path / "p.png")
    run("train t.csv --epochs 2 --save r.mlpviz --gif r.gif --html r.html --csv r.csv")
    assert json.loads(run("train --resume r.mlpviz --epochs 4 --json"))["epochs"] == 4
    assert json.loads(run("read p.png --json"))["text"].isdigit()
    run("sweep moons --init-scale 0.1,1 --seeds 2 --epochs 3 --jobs 2 --out sweep")
    assert (tmp_path / "sweep" / "results.csv").exists()
    assert "theano-mlp" in run("reproduce --help")
