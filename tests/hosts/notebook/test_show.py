import gzip
import json
import re
import sys
from posixpath import dirname, join, normpath

import numpy as np
import pytest

import mlpviz
from mlpviz.hosts.notebook.widget import LiveRace

X = np.random.default_rng(0).normal(size=(60, 2))


@pytest.fixture
def say(monkeypatch):
    """say(widget, **message) gives the reply and its buffers, as the cell would get them."""
    sent = []
    monkeypatch.setattr(LiveRace, "send", lambda self, *reply: sent.append(reply))

    def one(widget, **message):
        widget._handle_custom_msg(message, [])
        return sent[-1]

    return one


def test_it_shows_the_race_that_train_would_run(say):
    settings = {"hidden": (3,), "lr": "0.1,0.2", "epochs": 4}
    shown, trained = mlpviz.show((X, X[:, 0] > 0), **settings).run, mlpviz.train((X, X[:, 0] > 0), **settings)
    shown.seek(4)
    np.testing.assert_array_equal(shown.predict_proba(X, 1), trained.predict_proba(X, 1))


def test_a_run_opens_at_its_moment_and_is_handed_back_as_a_copy(say):
    run = mlpviz.train("moons", epochs=5)
    run.seek(3)
    live = mlpviz.show(run, epochs=50)
    live.run.seek(9)
    assert (live.run.epoch, live.run.experiment.epochs, run.epoch) == (3, 50, 3)
    assert mlpviz.show(run, lr=0.5).run.epoch == 0
    run.seek(7.5)  # past its stop
    assert (mlpviz.show(run).run.experiment.epochs, mlpviz.show(run, epochs=2).run.epoch) == (8, 2)


def test_the_run_on_screen_can_be_a_lessons(say):
    live = mlpviz.show("xor")
    say(live, kind="set", name="page", value="lessons")
    assert live.run.dataset.name == "blobs"


def test_sharing_offers_nothing_that_would_need_a_server_or_a_file(say):
    for data, offered in (("moons", {"link", "program"}), ((X, X[:, 0] > 0), set())):
        session = mlpviz.show(data)._session
        session.desk.sharing = True
        assert {name for name in ("link", "iframe", "program") if session.controls().find(name)} == offered


def test_a_control_changes_its_own_cell_alone_and_the_given_data_can_be_had_back(say):
    first, second = (mlpviz.show((X, X[:, 0] > 0)) for _ in range(2))
    say(first, kind="set", name="toy", value="xor")
    say(second, left=True)
    assert (first.run.dataset.name, second.run.dataset.name) == ("xor", "arrays")
    say(first, kind="set", name="given_table", value="table")
    assert first.run.experiment.key == second.run.experiment.key


def test_every_import_of_the_stage_is_one_that_a_cell_can_resolve(say):
    sources = json.loads(gzip.decompress(say(mlpviz.show(), asset="modules")[1][0]))

    def follow(name, path=()):
        assert name not in path, "modules in memory cannot import each other"
        imports = re.findall(r' from "(\.[^"]+)";', sources[name])
        assert len(imports) == len(re.findall(r"^(import |export (\*|{[^}]*}) from)", sources[name], re.MULTILINE))
        for other in imports:
            follow(normpath(join(dirname(name), other)), (*path, name))

    for name in sources:
        follow(name)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "mlpviz.hosts.notebook.widget")
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(mlpviz.InputError, match=r"mlpviz\[notebook\]"):
        mlpviz.show("moons")
