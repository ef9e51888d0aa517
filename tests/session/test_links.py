import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.experiment.presets import PRESETS, opening_race, with_preset
from mlpviz.experiment.settings import MAX_EDITS, SETTINGS
from mlpviz.lessons.lesson import read_lesson
from mlpviz.session.links import LONGEST_QUERY, Link, read_experiment
from tests.session.viewer import SMALL, Viewer


def opened(link):
    return read_experiment(Link.read(link).texts, "spiral")


@given(st.sampled_from(["spiral", "waves", "moons", "digits", "mnist"]), st.sampled_from(list(PRESETS)))
def test_a_link_gives_the_same_experiment_back(data, preset):
    experiment = with_preset(opening_race(data), preset).updated({"l2": "1e-4", "lr_changes": "3.25:0.5"})
    again, problems = opened(str(Link("race", experiment.texts())))
    assert (again.key, problems) == (experiment.key, [])


def test_a_published_link_keeps_its_meaning():
    experiment, problems = opened(
        "?data=circles&activation=tanh,relu&hidden=0/8,8&init=he&init_scale=2&batch_size=full&lr=0.3&columns=activation"
    )
    assert not problems
    assert [(lane.hidden, lane.activation) for lane in experiment.lanes][1:3] == [((), "relu"), ((8, 8), "tanh")]
    assert {(lane.init, lane.init_scale, lane.batch_size, lane.lr) for lane in experiment.lanes} == {("he", 2, 0, 0.3)}


@given(st.sampled_from(list(SETTINGS)), st.text(max_size=12) | st.from_regex(r"[0-9,.:/ex-]{1,12}", fullmatch=True))
def test_any_value_in_a_link_is_used_or_named(name, text):
    experiment, problems = read_experiment({name: text}, "spiral")
    assert all(name in problem for problem in problems)
    assert not problems or experiment.key == opening_race("spiral").key


@pytest.mark.parametrize(
    ("link", "varied"),
    [
        ("?data=moons&lr=0.01,0.1,1", {"lr"}),
        ("?lr=0.01,0.1,1&activation=tanh,relu", {"lr", "activation"}),
        ("?lr=0.1,1", {"lr", "activation", "init_scale"}),
    ],
)
def test_a_links_comparison_replaces_the_opening_one_only_where_both_do_not_fit(link, varied):
    viewer = Viewer(link)
    assert (set(viewer.experiment.varied), viewer.texts("error")) == (varied, [])


def test_a_link_opens_paused_at_its_moment_with_its_lane_and_view():
    viewer = Viewer(f"inside?{SMALL}&at=2.5&lane=2&view=surface&utm_source=mail")
    assert (viewer.moment, viewer.look()[1]["section"], viewer.texts("error")) == ((2.5, False, 1), "surface", [])


@pytest.mark.parametrize("extra", ["at=-1", "at=soon", "at=6&epochs=5", "lane=3", "view=everything"])
def test_a_moment_that_is_not_there_is_named(extra):
    viewer = Viewer(f"inside?{SMALL}&{extra}")
    assert extra.partition("=")[0] in viewer.texts("error")[0]
    assert viewer.moment == (0, True, 0)


def test_the_largest_painting_fits_in_a_link_that_a_proxy_passes_and_a_lesson_reads():
    viewer = Viewer(f"?{SMALL}&data=blank&epochs=9")
    for start in range(0, MAX_EDITS, 200):
        viewer.paint(*((n / 100 - 9, -1.25, n % 2) for n in range(start, start + 200)))
    link = viewer.session.link()
    assert len(link.partition("#")[0]) < LONGEST_QUERY < len(link)
    assert Viewer(link).experiment.edits == viewer.experiment.edits and len(viewer.experiment.edits) == MAX_EDITS
    lesson = read_lesson(f"# T\n## P\n```race\nhttp://school/{link}&lane=2\n```\nWhich?\n- [x] a\n- [ ] b\n\nBecause.")
    assert lesson.parts[0].experiment.key == viewer.experiment.key


def test_a_painting_begun_late_opens_at_its_first_point():
    header = Viewer(f"?{SMALL}&data=blank&edits=20:1:1:0,20:-1:0:1").look()[0]
    assert header["resume"]["epoch"] == 20 and "no points" not in header["details"]["verdict"]


def test_a_shared_link_carries_the_moment_unless_asked_not_to():
    viewer = Viewer()
    viewer.stage([{"kind": "share"}], epoch=3.5, lane=1)
    assert Viewer(viewer.control("link").value).moment == (3.5, False, 1)
    assert Viewer(viewer.set("share_moment", False).control("link").value).moment == (0, True, 1)
