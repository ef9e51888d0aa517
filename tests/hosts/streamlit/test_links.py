from urllib.parse import parse_qsl

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.presets import PRESETS, opening_race, with_preset
from mlpviz.experiment.settings import SETTINGS
from mlpviz.export.recipes import query
from mlpviz.hosts.streamlit.actions import changed
from mlpviz.hosts.streamlit.address import experiment_from_link
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage.requests import Action


@given(st.sampled_from(["spiral", "waves", "moons", "digits", "mnist"]), st.sampled_from(list(PRESETS)))
def test_a_link_gives_the_same_experiment_back(data, preset):
    experiment = with_preset(opening_race(data), preset).updated({"l2": "1e-4", "lr_changes": "3.25:0.5"})
    opened, problems = experiment_from_link(dict(parse_qsl(query(experiment))), "spiral")
    assert (opened.key, problems) == (experiment.key, [])


def test_a_published_link_keeps_its_meaning():
    link = (
        "data=circles&activation=tanh,relu&hidden=0/8,8&init=he&init_scale=2&batch_size=full&lr=0.3&columns=activation"
    )
    experiment, problems = experiment_from_link(dict(parse_qsl(link)), "spiral")
    assert not problems
    assert [(lane.hidden, lane.activation) for lane in experiment.lanes][1:3] == [((), "relu"), ((8, 8), "tanh")]
    assert {(lane.init, lane.init_scale, lane.batch_size, lane.lr) for lane in experiment.lanes} == {("he", 2, 0, 0.3)}


@given(st.sampled_from(list(SETTINGS)), st.text(max_size=12) | st.from_regex(r"[0-9,.:/ex-]{1,12}", fullmatch=True))
def test_any_value_in_a_link_is_used_or_named(name, text):
    experiment, problems = experiment_from_link({name: text}, "spiral")
    assert all(name in problem for problem in problems)
    assert not problems or experiment.key == opening_race("spiral").key


@given(st.text(alphabet="ab*_`[]()!<>#$:/\\&;-.1 ", max_size=30))
def test_peoples_text_stays_text_in_markdown(text):
    inline = [child for token in MarkdownIt().parse(plain(text)) for child in token.children or ()]
    assert {token.type for token in inline} <= {"text"}
    assert "".join(token.content for token in inline).replace("\u2060", "") == " ".join(text.split())


def test_restart_keeps_the_latest_rate_and_the_painted_points():
    experiment = Experiment(lr_changes=((5, 0.5),), edits=((7, 0.1, 0.2, 1),))
    restarted = changed(experiment, [Action(number=1, kind="restart")])
    assert (restarted.lr, restarted.lr_changes, restarted.edits) == ((0.05,), (), ((0, 0.1, 0.2, 1),))
