"""Sessions of the real app, without a browser."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from mlpviz.experiment.presets import opening_race
from mlpviz.training.run import Run


def session(pytestconfig, **link):
    app = AppTest.from_file(pytestconfig.rootpath / "app.py", default_timeout=60)
    app.query_params.update(link)
    assert not app.run().exception
    return app


def race_of(app):
    return app.session_state["viewer"].runs["race"]


def test_viewers_of_one_link_share_a_run_and_one_viewers_change_leaves_the_other_alone(pytestconfig):
    one, other = session(pytestconfig, seed="71"), session(pytestconfig, seed="71")
    assert race_of(one) is race_of(other)
    one.text_input[0].set_value("5").run()
    assert race_of(one).experiment.hidden == ((5,),)
    assert race_of(other.run()).experiment.hidden == ((16, 16),)


def test_a_control_past_the_budget_is_refused_and_the_race_stays(pytestconfig):
    app = session(pytestconfig)
    before = race_of(app)
    app.text_input[0].set_value("10x4096").run()
    assert "weights in all" in app.error[0].value
    assert race_of(app) is before and app.text_input[0].value == "16,16"


def opens_a_doctored_file(run):
    from dataclasses import replace

    from mlpviz.hosts.streamlit import state

    state.adopt(run)
    state.start(replace(run.experiment, epochs=77))


def test_a_run_from_a_file_never_reaches_another_viewer(pytestconfig):
    doctored = Run(opening_race("spiral").updated({"seed": "72"}))
    doctored.seek(2.5)
    doctored.stacks[0].network.parameters[:] = 7
    holder = AppTest.from_function(opens_a_doctored_file, args=(doctored,), default_timeout=60).run()
    honest = race_of(session(pytestconfig, seed="72", epochs="77"))
    assert race_of(holder).experiment.key == honest.experiment.key
    for run, is_doctored in ((race_of(holder), True), (honest, False)):
        run.seek(2.5)
        assert np.all(run.weights(0)[0][0] == 7) == is_doctored


def test_a_setting_that_is_idle_does_not_pass_between_viewers(pytestconfig):
    one, other = session(pytestconfig, data="xor", seed="73", classes="7"), session(pytestconfig, data="xor", seed="73")
    other.button(key="toy_spiral").click().run()
    assert (race_of(one).experiment.classes, race_of(other).experiment.classes) == (7, 3)


def test_painted_points_and_the_rate_survive_the_controls(pytestconfig):
    app = session(pytestconfig, data="blank", edits="200:1:1:0,200:-1:0:1", lr_changes="150:0.1")
    app.button(key="toy_blank").click().run()
    app.text_input[0].set_value("5").run()
    assert len(race_of(app).feed.train(0)) == 2
    assert race_of(app).experiment.lr == (0.01,) == (app.select_slider[0].value,)


def test_going_back_to_the_address_of_a_large_painting_keeps_it(pytestconfig):
    edits = ",".join(f"0:{n / 1000}:-0.25:1" for n in range(900))
    app = session(pytestconfig, edits=edits)
    assert "too-many" in str(app.query_params["edits"])
    app.session_state["viewer"].link = {"data": "digits"}  # as after a visit to the other race
    assert len(race_of(app.run()).experiment.edits) == 900 and not app.error


UNDER_A_CAP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from streamlit.testing.v1 import AppTest
for link in json.loads(sys.argv[1]):
    app = AppTest.from_file(sys.argv[2], default_timeout=60)
    app.query_params.update(link)
    print(len(app.run().exception), len(app.error) > 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_links_past_the_budget_are_refused_under_a_cap_on_memory_and_time(pytestconfig):
    hundred = ",".join(map(str, range(1, 101)))
    links = [
        {"hidden": "10x4096"},
        {"points": "1000000000"},
        {"seed": hundred, "lr": hundred, "batch_size": hundred},
        {"hidden": "4096", "points": "5000", "batch_size": "full"},
        {"edits": "0:0:0:0," * 3000},
    ]
    command = [sys.executable, "-c", UNDER_A_CAP, json.dumps(links), str(pytestconfig.rootpath / "app.py")]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert done.stdout.splitlines() == ["0 True"] * len(links), done.stderr
