import pytest

from mlpviz.data.tables import choose, read_table, to_dataset
from mlpviz.experiment.experiment import recipe
from mlpviz.session import Equipment, Session
from mlpviz.session.equipment import FEATURES, GivenTable
from tests.session.viewer import TABLE, table


def flowers():
    cells = read_table(TABLE.encode(), "flowers.csv")
    return recipe("table", to_dataset(cells, choose(cells, None, None, None), 0.25, 0))


@pytest.fixture(autouse=True)
def nothing_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("MLPVIZ_DATA", raising=False)


def bare(link="", memo=None):
    session = Session(equipment=Equipment(frozenset(FEATURES), GivenTable("flowers.csv", flowers)))
    if memo:
        session.recall(*memo)
    session.open(link)
    return session


def said(session, kind):
    return [control.label for control in session.controls().walk() if control.kind == kind]


@pytest.mark.parametrize("link", ["", "digits", "digits?view=race&data=digits"])
def test_one_line_says_what_only_the_app_has(link):
    full = Session()
    full.open(link)
    assert [sum("app also has" in line for line in said(each, "caption")) for each in (bare(link), full)] == [1, 0]


def test_what_is_lacking_is_not_offered():
    assert not bare("digits").controls().find("source")
    assert set(bare("digits?view=race&data=digits").controls().find("picture_set").options) == {"digits", "mnist-5k"}
    session = bare()
    session.set("page", "sweep")
    session.desk.sharing = True
    assert session.page == "race"
    assert session.controls().find("save")
    assert not session.controls().find("make_gif")


@pytest.mark.parametrize(
    ("source", "lacking"),
    [("sweep", "sweeps"), ("digits?data=mnist", "full-size picture sets"), (table(), "table uploads")],
)
def test_a_link_or_file_that_needs_it_is_refused_in_one_line(source, lacking):
    assert said(bare(source), "error") == [f"This site has no {lacking}. The mlpviz app has them."]


def test_a_given_table_is_among_the_data_and_a_link_brings_it():
    session = bare()
    session.set("given_table", "table")
    session.set("hidden", "5")
    session.desk.sharing = True
    other = bare(session.controls().find("link").value)
    assert other.desk.race.experiment.key == session.desk.race.experiment.key
    assert other.controls().find("given_table").value == "table"


def test_a_given_table_is_not_missing_after_a_reload():
    session = bare("?data=table&hidden=5")
    again = bare("", session.memo())
    assert not said(again, "warning")
    assert again.desk.race.experiment.key == session.desk.race.experiment.key


def test_a_slow_host_opens_the_digit_race_on_its_own_set_and_a_link_means_the_same():
    for link, data in {"digits?view=race": "digits", "digits?view=race&hidden=4": "mnist-5k"}.items():
        session = Session(equipment=Equipment(digits="digits"))
        session.open(link)
        assert session.desk.race.experiment.data == data
