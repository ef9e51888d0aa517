from dataclasses import replace

import pytest

from mlpviz.analysis.results import results, train
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.sweep import plan
from mlpviz.sweep.bundles import train_bundle
from mlpviz.sweep.folder import JOURNAL, RESULTS, open_folder

EXPERIMENT = Experiment("moons", points=40, hidden=((), (3,), (3, 3)), epochs=2)
SWEEP = plan(EXPERIMENT, seeds=2)


def finish(folder, count=None):
    for bundle in folder.evidence.pending()[:count]:
        folder.add(*train_bundle(SWEEP.experiment, bundle))
    return folder.evidence.records()


def test_finished_runs_come_back_exactly(tmp_path):
    with open_folder(tmp_path, SWEEP) as folder:
        records = finish(folder, 2)
    with open_folder(tmp_path, SWEEP) as folder:
        assert folder.evidence.records() == records
        assert len(folder.evidence.pending()) == 1


@pytest.mark.parametrize(("cut", "left"), [(1, 0), (30, 1)])
def test_a_line_cut_short_loses_no_other(tmp_path, cut, left):
    with open_folder(tmp_path, SWEEP) as folder:
        finish(folder, 2)
    journal = tmp_path / JOURNAL
    journal.write_bytes(journal.read_bytes()[:-cut])
    with open_folder(tmp_path, SWEEP) as folder:
        assert len(folder.evidence.pending()) == 1 + left
        finish(folder)
    with open_folder(tmp_path, SWEEP) as folder:
        assert folder.evidence.complete


@pytest.mark.parametrize(
    ("other", "difference"),
    [
        (plan(EXPERIMENT, 3), "seed"),
        (plan(replace(EXPERIMENT, epochs=3), 2), "epochs"),
        (plan(EXPERIMENT, 2, True), "lr"),
    ],
)
def test_a_different_sweep_is_refused_and_nothing_changes(tmp_path, other, difference):
    with open_folder(tmp_path, SWEEP) as folder:
        finish(folder)
    before = (tmp_path / JOURNAL).read_bytes()
    with pytest.raises(InputError, match=f"different sweep .it differs in {difference}"), open_folder(tmp_path, other):
        pass
    assert (tmp_path / JOURNAL).read_bytes() == before


def test_a_changed_table_is_a_different_sweep(tmp_path):
    data = EXPERIMENT.dataset()
    first, second = (plan(Experiment("table", table=t)) for t in (data, replace(data, train_x=data.train_x + 1)))
    with open_folder(tmp_path, first) as folder:
        folder.add(*train_bundle(replace(first.experiment, epochs=1), folder.evidence.pending()[0]))
    with pytest.raises(InputError, match="different sweep"), open_folder(tmp_path, second):
        pass


def test_someone_elses_results_are_not_overwritten(tmp_path):
    (tmp_path / RESULTS).write_text("mine")
    with pytest.raises(InputError, match="would overwrite"), open_folder(tmp_path, SWEEP):
        pass


def test_two_sweeps_cannot_share_a_folder(tmp_path):
    with open_folder(tmp_path, SWEEP), pytest.raises(InputError, match="Another sweep"), open_folder(tmp_path, SWEEP):
        pass


def test_a_file_in_the_way_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot keep"), open_folder(tmp_path / "file" / "out", SWEEP):
        pass


def test_a_sweep_that_never_finished_a_run_gives_up_its_folder(tmp_path):
    with open_folder(tmp_path, plan(EXPERIMENT, seeds=9)):
        pass
    with open_folder(tmp_path, SWEEP) as folder:
        finish(folder)
    with open_folder(tmp_path, SWEEP) as folder:
        assert folder.evidence.complete


def test_a_sweep_of_named_lanes_and_data_settings_resumes_and_its_runs_are_those_of_its_races(tmp_path):
    lanes = {"a": {"features": "sines,product", "l2": 0.1}, "b": {}}
    sweep = plan(Experiment("moons", points="20,60", hidden=3, lanes=lanes, label_noise=0.1, epochs=2), seeds=2)
    for count in (3, None):
        with open_folder(tmp_path, sweep) as folder:
            assert len(folder.evidence.pending()) == (4 if count else 1)
            for bundle in folder.evidence.pending()[:count]:
                folder.add(*train_bundle(sweep.experiment, bundle))
    records = folder.evidence.records()
    assert [records[2][name] for name in ("name", "points", "features", "l2")] == ["a", 60, "sines,product", 0.1]
    raced = [row["test_loss"] for arm in sweep.arms for row in results(train(sweep.race(arm)))]
    assert [record["test_loss"] for record in records] == pytest.approx(raced, rel=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lanes": "a:seed=1|b"}, "chooses seed"),
        ({"typed_weights": "0:1:1:1:1:1"}, "typed_weights"),
        ({"momentum": "0,0.5"}, "does nothing"),
        ({"inputs_off": "none/9"}, "cannot hold 9"),
    ],
)
def test_what_a_sweep_could_not_honour_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        plan(EXPERIMENT.updated(settings))


def test_a_folder_names_a_setting_that_the_new_sweep_leaves_out(tmp_path):
    with open_folder(tmp_path, plan(EXPERIMENT.updated({"dropout": 0.1}))) as folder:
        folder.write("results.csv", b"")
    with pytest.raises(InputError, match="differs in dropout"), open_folder(tmp_path, plan(EXPERIMENT)):
        pass
