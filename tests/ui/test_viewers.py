"""Sessions of the real app, without a browser."""

import numpy as np
from streamlit.testing.v1 import AppTest

from mlpviz.lab.presets import opening_race
from mlpviz.lab.run import Run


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

    from mlpviz.ui import state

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
