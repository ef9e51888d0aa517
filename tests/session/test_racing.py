import numpy as np
import pytest

from mlpviz.session import File, Pool
from mlpviz.storage.saved import to_bytes
from mlpviz.training.run import Run
from tests.session.viewer import SMALL, Viewer, table


def test_viewers_of_one_link_share_a_run_and_one_viewers_change_leaves_the_other_alone():
    one = Viewer()
    other = Viewer(pool=one.pool)
    assert one.session.desk.race.run is other.session.desk.race.run
    one.set("hidden", "5")
    assert (one.experiment.hidden, other.experiment.hidden) == (((5,),), ((3,),))


def test_a_setting_that_is_idle_does_not_pass_between_viewers():
    one = Viewer("?data=xor&classes=7")
    other = Viewer("?data=xor", one.pool).set("toy", "spiral")
    assert (one.experiment.classes, other.experiment.classes) == (7, 3)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("hidden", "10x4096", "weights in all"),
        ("toy", "mnist", "cannot be"),
        ("epochs", 2.5, "cannot be"),
        ("rate", "x", "cannot be"),
    ],
)
def test_a_refused_value_is_explained_and_changes_nothing(name, value, cause):
    viewer = Viewer()
    before = viewer.session.link()
    assert cause in viewer.set(name, value).texts("error")[0]
    assert (viewer.session.link(), len(viewer.history)) == (before, 1)
    assert "error" in [control.kind for control in viewer.session.controls().sidebar]


def test_a_run_from_a_file_never_reaches_another_viewer_even_after_it_was_dropped():
    doctored = Run(Viewer().experiment)
    doctored.seek(2.5)
    doctored.stacks[0].network.parameters[:] = 7
    holder = Viewer(pool=Pool()).open(File("race.mlpviz", to_bytes(doctored))).set("epochs", 77)
    honest = Viewer(holder.session.link(), holder.pool)
    holder.session.rest()
    for viewer, is_doctored in ((holder, True), (honest, False)):
        run = viewer.session.desk.race.run
        run.seek(2.5)
        assert np.all(run.weights(0)[0][0] == 7) == is_doctored


def test_restart_keeps_the_rate_on_screen_and_the_painted_points():
    viewer = Viewer(f"?{SMALL}&lr_changes=2:0.5,8:0.1&edits=7:0.1:0.2:1&at=5")
    assert viewer.control("rate").value == 0.05
    viewer.stage([{"kind": "restart"}], epoch=0)
    restarted = viewer.experiment
    assert (restarted.lr, restarted.lr_changes, restarted.edits) == ((0.05,), (), ((0, 0.1, 0.2, 1),))


def test_the_slider_shows_the_rate_of_the_moment():
    viewer = Viewer(f"?{SMALL}&at=4").set("rate", 0.5)
    assert (viewer.experiment.lr_changes, viewer.moment[0]) == (((4, 5),), 4)
    revision = viewer.session.revision
    viewer.stage(epoch=1)
    assert viewer.control("rate").value == 0.1 and viewer.session.revision != revision


def test_multiplying_the_rates_at_step_0_renames_the_lanes():
    viewer = Viewer(f"?{SMALL}&activation=tanh&lr=0.1,1&at=0").set("rate", 10)
    assert [lane["label"] for lane in viewer.look()[0]["scene"]["lanes"]] == ["rate 1", "rate 10"]
    assert viewer.moment[:2] == (0, False)


def test_a_new_rate_at_the_stop_epoch_keeps_the_run_and_play_goes_on_with_it():
    viewer = Viewer(f"?{SMALL}&epochs=4&at=4").set("rate", 0.05)
    assert viewer.moment[0] == 4
    header = viewer.stage([{"kind": "extend"}], playing=True)[0]
    assert (header["scene"]["stop"], viewer.experiment.lr_changes, viewer.moment[:2]) == (8, ((4, 0.5),), (4, True))


def test_a_blank_planes_clock_waits_for_the_first_point():
    viewer = Viewer(f"?{SMALL}&data=blank")
    assert viewer.stage(epoch=5)[1]["epoch"] == 0 and viewer.look()[0]["scene"]["idle"]
    viewer.paint((1, 1, 0))
    assert viewer.stage(epoch=5)[1]["epoch"] == 5
    viewer.stage([{"kind": "clear"}])
    assert viewer.moment[0] == 0


def test_painting_adds_nothing_to_the_history_and_back_takes_nothing_from_it():
    viewer = Viewer()
    viewer.paint((1, 1, 0))
    viewer.set("hidden", "4").paint((0, 1, 1))
    assert len(viewer.history) == 2
    viewer.move(-1)
    assert (viewer.experiment.hidden, len(viewer.experiment.edits)) == (((3,),), 2)


def test_back_finds_the_moment_and_lane_of_the_earlier_settings():
    viewer = Viewer()
    viewer.stage(epoch=3, lane=1, playing=True)
    assert viewer.set("hidden", "4").moment == (0, True, 1)
    assert viewer.set("page", "lessons").move(-2).moment == (3, True, 1)


def test_an_action_that_is_sent_again_is_done_once_even_by_a_new_session():
    viewer = Viewer()
    viewer.paint((1, 1, 0))
    viewer.asked = 0
    viewer.replace_session().paint((1, 1, 0))
    assert len(viewer.experiment.edits) == 1


def test_other_data_puts_a_table_and_a_painting_aside_one_click_away():
    viewer = Viewer()
    viewer.paint((1, 1, 0))
    viewer.open(table()).stage(epoch=2)
    viewer.set("toy", "moons")
    to_table, remove, to_painting, _ = (each for each in viewer.control("aside").walk() if each.kind == "button")
    assert (to_table.label, to_painting.label) == ("shapes.csv", "Spiral with 1 painted point")
    assert (viewer.set(to_table.name).experiment.table.name, viewer.moment[0]) == ("shapes.csv", 2)
    assert len(viewer.set(to_painting.name).experiment.edits) == 1
    assert not viewer.set(remove.name).control("aside").children


def test_after_a_restart_a_table_is_named_and_comes_back_as_it_was():
    viewer = Viewer().open(table()).set("table_target", "w").set("rate", 0.01).set("seed", 5)
    viewer.stage(epoch=2)
    before = viewer.experiment.key
    viewer.replace_session()
    assert '"shapes.csv"' in viewer.texts("warning")[0] and not viewer.texts("error")
    viewer.replace_session().set("file", [table()])
    assert (viewer.experiment.key, viewer.moment[0], viewer.texts("warning")) == (before, 2, [])


def test_a_bad_file_is_refused_and_the_race_stays():
    viewer = Viewer().open(table())
    before = viewer.experiment
    assert "empty" in viewer.set("file", [table("new.csv", "\n")]).texts("error")[0]
    assert viewer.experiment is before


def test_a_table_with_nothing_to_guess_offers_its_columns():
    rows = "\n".join(f"2024-01-{n + 1:02},text {n}" for n in range(25))
    viewer = Viewer().set("file", [table("diary.csv", f"day,note\n{rows}")])
    assert list(viewer.control("waiting_target").options) == ["day", "note"]
    assert not viewer.set("waiting_discard").texts("warning")


def test_the_download_offer_can_be_cancelled_and_leaves_the_race_as_it_was(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("MLPVIZ_DATA", raising=False)
    viewer = Viewer("digits?data=digits&hidden=4&epochs=7&target=0.6&lr_changes=1:0.5")
    before = viewer.experiment
    for way_back in (("cancel_download",), ("picture_set", "digits")):
        viewer.set("picture_set", "fashion-mnist")
        assert viewer.control("picture_set").value == "digits" and "data=fashion-mnist" in viewer.session.link()
        assert viewer.set(*way_back).experiment is before and not viewer.control("download")


def test_an_embedded_stage_cannot_change_the_race():
    viewer = Viewer()
    viewer.session.desk.embedded = True
    viewer.stage([{"kind": "reseed"}, {"kind": "share"}])
    page = viewer.session.controls()
    assert (viewer.experiment.seed, page.sidebar, page.dialog) == ((0,), (), None)


def test_what_is_painted_after_undo_all_stays():
    viewer = Viewer()
    viewer.stage([{"kind": "paint", "x": 1.0}, {"kind": "clear"}, {"kind": "paint", "x": 2.0}])
    assert [edit[1] for edit in viewer.experiment.edits] == [2]


@pytest.mark.parametrize("kind", ["table", "saved table", "saved toy"])
def test_after_a_restart_a_file_brings_back_every_race_that_was_made_on_it(kind):
    saved = Run((Viewer().open(table()) if kind == "saved table" else Viewer()).experiment)
    file = table() if kind == "table" else File("race.mlpviz", to_bytes(saved))
    viewer = Viewer().open(file)
    viewer.paint((1, 1, 0))
    if kind == "table":
        viewer.set("table_target", "w")
    viewer.set("toy", "moons")
    before = [race.experiment.key for race in viewer.session.desk.shelf.aside]
    assert file.name in viewer.replace_session().texts("warning")[0]
    viewer.open(file).set("toy", "moons")
    assert [race.experiment.key for race in viewer.session.desk.shelf.aside] == before


def test_back_to_a_removed_table_says_so_and_leaves_another_table_alone():
    viewer = Viewer().open(table("a.csv")).set("seed", 7).open(table("b.csv"))
    before = viewer.experiment
    viewer.set(f"remove_{viewer.session.desk.shelf.aside[0].name}").move(-1)
    assert viewer.experiment is before and "no longer here" in viewer.texts("error")[0]


def test_a_table_that_waits_for_an_answer_outlasts_changes_to_another():
    rows = "\n".join(f"2024-01-{n + 1:02},text {n}" for n in range(25))
    viewer = Viewer().open(table()).open(table("diary.csv", f"day,note\n{rows}")).set("table_share", 0.5)
    assert viewer.control("waiting_target")


def test_a_page_is_drawn_without_reading_a_rested_table_again():
    viewer = Viewer().open(table())
    before = viewer.session.controls()
    viewer.session.rest()
    assert viewer.session.controls() == before and viewer.session.desk.race.source.nbytes == len(table().content)


def test_a_link_to_no_lesson_does_not_spoil_the_memo():
    viewer = Viewer()
    viewer.paint((1, 1, 0))
    assert viewer.open("lessons?lesson=" + "x" * 400).replace_session().set("page", "race").experiment.edits


NAMED = f"?{SMALL}&activation=tanh&lanes=Ann:lr=0.3;l2=0.01|Bob:hidden=4"


@pytest.mark.parametrize("move", [("preset", "depth"), ("file", [table()])])
def test_named_lanes_are_put_aside_once_by_whatever_would_drop_them(move):
    viewer = Viewer(NAMED).set("toy", "moons").set("toy", "xor")
    assert not viewer.session.desk.shelf.aside
    assert [race.title for race in viewer.set(*move).session.desk.shelf.aside] == ["XOR with 2 named lanes"]


def test_back_and_forward_bring_a_tables_target_back_with_its_moment():
    viewer = Viewer().open(table()).set("table_target", "w")
    viewer.stage(epoch=2)
    regression = viewer.experiment
    classes = viewer.set("table_target", "kind").experiment
    assert (viewer.move(-1).experiment, viewer.moment[0], viewer.session.desk.shelf.aside) == (regression, 2, [])
    assert viewer.move(1).experiment == classes


def test_a_lanes_own_rate_is_shown_and_set_as_it_is_in_force():
    viewer = Viewer(f"{NAMED}&lr_changes=2:2&at=3")
    assert viewer.control("lane_1_lr").value == 0.6
    assert [lane.lr for lane in viewer.set("lane_1_lr", 1).experiment.lanes] == [1, 0.2]


def test_a_sweep_starts_from_the_selected_named_lane_and_says_what_is_unusual_in_it():
    viewer = Viewer(NAMED).set("page", "sweep")
    assert "rate 0.3" in viewer.texts("caption")[0] and "0.01" in viewer.texts("caption")[0]


def test_after_painting_no_lane_has_reached_the_target_before_it_has_trained():
    viewer = Viewer("?data=blobs&activation=tanh&init_scale=1&at=9")
    assert viewer.look()[0]["details"]["reached"][0] < 9
    assert viewer.paint((0, 0, 1))[0]["details"]["reached"] == [None]
    assert viewer.stage(epoch=12)[0]["details"]["reached"] == [10]
