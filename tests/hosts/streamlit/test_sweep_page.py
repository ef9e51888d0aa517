import pytest
from streamlit.testing.v1 import AppTest

from mlpviz.experiment.experiment import Experiment
from mlpviz.hosts.streamlit import sweep_page
from mlpviz.hosts.streamlit.sweep_controls import single_network


class Page:
    """The page between a stand-in race and a stand-in chart. Each run of it makes one short turn of training."""

    def __init__(self, monkeypatch):
        self.race, self.click, self.figure = Experiment(points=40, epochs=2), None, None
        monkeypatch.setattr(sweep_page, "current_experiment", lambda: self.race)
        monkeypatch.setattr(sweep_page, "open_race", lambda race: setattr(self, "race", race))
        monkeypatch.setattr(sweep_page, "live_chart", self.chart)
        monkeypatch.setattr(sweep_page, "_advance", self.advance)
        self.app = AppTest.from_string(
            "from mlpviz.hosts.streamlit.sweep_page import sweep_page\nsweep_page()", default_timeout=60
        )

    def advance(self, sliced, seconds):
        self.sliced = sliced
        if seconds:
            sliced.advance(0)
        return sliced.points()

    def chart(self, figure, **_):
        self.figure, clicked, self.click = figure, self.click, None
        return clicked

    def run(self):
        assert not self.app.run().exception
        return self

    def widget(self, kind, label):
        return next(each for each in getattr(self.app, kind) if each.label == label)


@pytest.fixture
def page(monkeypatch):
    return Page(monkeypatch).run()


def test_it_opens_on_the_init_scale_sweep_with_points_already_drawn(page):
    lines = {trace["name"]: trace for trace in page.figure["data"] if "name" in trace}
    assert {name: len(line["x"]) for name, line in lines.items()} == {"tanh": 13, "sigmoid": 13}
    assert page.sliced.sweep.runs == 130


def test_cancel_stops_the_work_and_resume_goes_on(page):
    page.widget("button", "Cancel").click()
    stopped = page.run().sliced.progress
    assert page.run().sliced.progress == stopped > 0
    page.widget("button", "Resume").click()
    assert page.run().sliced.progress > stopped


def test_a_click_opens_that_race_and_the_sweep_is_still_there_afterwards(page):
    before, page.click = page.sliced, 21
    page.run()
    assert (page.race.activation, page.race.init_scale, page.race.seed) == (("sigmoid",), (4,), (0, 1, 2, 3, 4))
    assert page.run().sliced is before


@pytest.mark.parametrize("forged", [999, -1, "3", [3], {"arm": 3}])
def test_a_click_on_no_point_opens_nothing(page, forged):
    before, page.click = page.race, forged
    assert page.run().race is before


def test_a_finished_sweep_offers_its_table(page):
    page.sliced.advance(60)
    assert len(page.run().app.dataframe[0].value) == 26
    assert "Of 130 runs" in page.app.markdown[0].value
    assert "Cancel" not in [button.label for button in page.app.button]


def test_a_second_setting_makes_heat_maps_and_the_first_can_take_its_place(page):
    page.widget("selectbox", "Against").set_value("hidden")
    assert [trace["type"] for trace in page.run().figure["data"]] == ["heatmap", "heatmap"]
    page.widget("selectbox", "Vary").set_value("hidden")
    assert page.run().sliced.sweep.axes == ("hidden",)


def test_a_slip_or_too_much_work_is_explained_and_can_be_put_right(page):
    page.widget("text_input", "Values").set_value("1, ![x](y)")
    assert r"\!\[x\]" in page.run().app.warning[0].value
    page.widget("text_input", "Values").set_value("1, 2")
    page.widget("number_input", "Epochs").set_value(1_000_000)
    assert "minutes of computing" in page.run().app.warning[0].value
    page.widget("number_input", "Epochs").set_value(3)
    assert not page.run().app.warning


def test_a_race_is_reduced_to_its_usual_network():
    base = single_network(Experiment(init_scale=(0.02, 1, 20), lr=(0.5, 2), epochs=0, lr_changes=((5, 0.1),)))
    assert (base.init_scale, base.lr, base.epochs, base.lr_changes) == ((1,), (0.5,), 300, ())
