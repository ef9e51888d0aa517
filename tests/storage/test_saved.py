import io
import json
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.analysis.results import results, train
from mlpviz.core.trainer import Trainer
from mlpviz.data import digits, limits
from mlpviz.data.tables import choose, read_table, to_dataset
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.storage.saved import load, save, to_bytes
from mlpviz.training import budget
from mlpviz.training.run import Run

FIXTURES = Path(__file__).parent / "fixtures"
TOY, TABLE = ((FIXTURES / f"{name}-v1.mlpviz").read_bytes() for name in ("toy", "table"))
LANES = (FIXTURES / "lanes-v2.mlpviz").read_bytes()
SMALL = Experiment(points=40, hidden=((3,),))


def assert_same_moment(one, other):
    assert one.epoch == other.epoch
    for ours, theirs in zip(one.checkpoint().arrays, other.checkpoint().arrays, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(one.history.values[:, :-1], other.history.values[:, :-1])  # all but the seconds


def rewritten(content, entries, method=None):
    """The same zip with some entries replaced, or with None removed."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for info in old.infolist():
            if (data := entries.get(info.filename, old.read(info))) is not None:
                new.writestr(info.filename, data, method if info.filename in entries and method else info.compress_type)
    return file.getvalue()


def with_json(content, path, value):
    top = place = json.loads(np.load(io.BytesIO(content))["run.json"])
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in parents:
        place = place[key]
    place[last] = value
    return rewritten(content, {"run.json": json.dumps(top)})


def with_array(content, name, change):
    file = io.BytesIO()
    np.save(file, change(np.load(io.BytesIO(content))[name]))
    return rewritten(content, {f"{name}.npy": file.getvalue()})


@pytest.mark.parametrize("moment", [0, 2.4, 5])
@pytest.mark.parametrize(
    "settings",
    [
        {"activation": "tanh,relu", "optimizer": "sgd,momentum,nesterov,adam", "columns": "activation"},
        {"hidden": "0/3,3", "batch_size": "1,full", "seed": "1,2", "decay": "linear", "l2": "0.01"},
        {"lr_changes": "1.5:3,6:0.1", "edits": "1:0:0:1,7:0:0:-1", "arrival": "4", "features": "sines"},
        {"data": "hills", "activation": "linear", "lr": "0.01,0.9,1000"},
        {"data": "blank", "edits": "3:1:1:0,3:-1:1:1"},
        {"data": "digits", "batch_size": "500", "validation": "0.2"},
        {
            "points": "20,60",
            "features": "none/sines",
            "label_noise": "0.3",
            "typed_weights": "1.2:3:1:0:2:4,8:1:2:1:1:0",
        },
        {"lanes": "a%7Cb:l2=0.1;inputs_off=1;noise=0.2|<c>:optimizer=adam|d"},
    ],
)
def test_an_opened_run_goes_on_and_rewinds_as_if_never_interrupted(settings, moment):
    run = Run(SMALL.updated(settings))
    run.seek(7)
    run.seek(moment)
    opened = load(to_bytes(run))
    assert opened.experiment == run.experiment
    assert opened.seconds == pytest.approx(run.seconds)
    for epoch in (moment, 9, 1.2, 0):
        run.seek(epoch)
        opened.seek(epoch)
        assert_same_moment(opened, run)
        assert_same_moment(load(to_bytes(opened)), run)


@pytest.mark.parametrize("target", ["色", "size"])
def test_a_table_keeps_its_names_and_preprocessing(target):
    lines = ["size,<b>kind</b>,色", *(f"{row * 0.37 % 5:.2f},{'ab'[row % 2]},{'赤青緑'[row % 3]}" for row in range(60))]
    table = read_table("\n".join(lines).encode(), "mine.csv")
    run = train(recipe("table", to_dataset(table, choose(table, target))), epochs=2)
    opened = load(to_bytes(run))
    rows = {"size": [1.5, None], "<b>kind</b>": ["a", "new"], "色": ["青", "赤"]}
    assert opened.experiment.key == run.experiment.key
    np.testing.assert_array_equal(opened.predict(rows), run.predict(rows))


def test_the_limits_admit_every_table_that_version_1_could_hold():
    assert limits.MAX_ROWS >= 500_000 and limits.MAX_INPUTS >= 1000
    assert limits.MAX_INPUT_VALUES >= 50_000_000 and limits.MAX_CLASSES >= 50


def test_a_run_that_could_not_be_opened_is_not_saved():
    table = load(TABLE).dataset
    for change in ({"test_x": table.test_x * np.nan}, {"classes": tuple(map(str, range(51)))}):
        with pytest.raises(InputError, match="cannot be saved"):
            to_bytes(Run(recipe("table", replace(table, **change))))


def test_a_long_run_keeps_a_few_checkpoints_spread_over_it():
    epochs = [each.epoch for each in load(to_bytes(train(SMALL, epochs=320))).checkpoints.spaced]
    assert epochs == list(range(0, 321, 10))


def test_the_version_1_toy_run_still_opens_and_goes_on():
    """If this fails, people's files are affected: toy data, starting weights and batch order come from seeds."""
    run = load(FIXTURES / "toy-v1.mlpviz")
    assert (run.epoch, run.experiment.lr_changes, len(run.experiment.edits)) == (4.5, ((2, 0.5),), 3)
    replayed = Run(run.experiment)
    replayed.seek(4.5)
    np.testing.assert_allclose(replayed.history.values[:, :2], run.history.values[:, :2], atol=1e-4)
    run.seek(8)
    np.testing.assert_allclose(run.weights(0)[1][1], [-0.097351, 0.049432, 0.047919], atol=1e-4)
    np.testing.assert_allclose(run.weights(3)[1][1], [0.048852, 0.037504, -0.177325], atol=1e-4)


def test_the_version_1_table_run_still_opens_and_goes_on():
    run = load(TABLE)
    assert list(run.predict({"width": [3.1, 7.9], "depth": [20, None], "soil": ["sand", "clay"]})) == ["leeks", "beans"]
    run.seek(9)
    np.testing.assert_allclose(run.weights()[1][1], [0.258073, -0.258073], atol=1e-4)


def test_the_version_2_run_of_named_lanes_still_opens_and_goes_on():
    """It also pins how sets of points nest, and which labels are wrong."""
    run = load(LANES)
    assert [lane.name for lane in run.experiment.lanes] == ["few | noisy", "blind", "more"]
    replayed = Run(run.experiment)
    replayed.seek(run.epoch)
    np.testing.assert_allclose(replayed.history.values[:, :2], run.history.values[:, :2], atol=1e-4)
    run.seek(8)
    np.testing.assert_allclose(
        [run.weights(lane)[1][1][0] for lane in range(3)], [-0.075391, -0.099753, -0.871015], atol=1e-4
    )


def test_the_version_2_table_run_still_opens_and_goes_on():
    run = load(FIXTURES / "table-v2.mlpviz")
    assert list(run.predict({"width": [3.1, 7.9], "depth": [20, None], "soil": ["sand", "clay"]})) == ["leeks", "beans"]
    run.seek(9)
    np.testing.assert_allclose([run.weights(lane)[1][1][0] for lane in range(2)], [0.258073, -0.05112], atol=1e-4)


def test_whatever_a_trainer_keeps_beside_its_parameters_is_saved(monkeypatch):
    snapshot, restore = Trainer.snapshot, Trainer.restore

    def with_more(trainer):
        state = snapshot(trainer)
        return np.concatenate([state, np.full((*state.shape[:2], 2), trainer.updates, np.float32)], axis=2)

    monkeypatch.setattr(Trainer, "snapshot", with_more)
    monkeypatch.setattr(Trainer, "restore", lambda trainer, state, updates: restore(trainer, state[..., :-2], updates))
    content = to_bytes(train(SMALL, epochs=2))
    assert load(content).checkpoints.latest(2).arrays[0][0, 0, -1] == 6
    monkeypatch.undo()
    with pytest.raises(InputError, match="state of a lane does not fit"):
        load(content)


def test_a_failed_save_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "run.mlpviz"
    save(load(TOY), path)
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save(load(TABLE), path)
    assert list(tmp_path.iterdir()) == [path]
    assert load(str(path)).epoch == 4.5


@pytest.mark.parametrize("name", ["", "absent/run.mlpviz", "x" * 300])
def test_a_path_that_cannot_be_used_is_named(tmp_path, name):
    with pytest.raises(InputError, match="Could not save"):
        save(load(TOY), tmp_path / name)
    with pytest.raises(InputError, match="Could not open"):
        load(tmp_path / name)


def test_opening_never_downloads(tmp_path, monkeypatch):
    monkeypatch.delenv("MLPVIZ_DATA", raising=False)
    monkeypatch.setattr(digits, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(digits, "download", lambda *arguments: pytest.fail("It started a download."))
    with pytest.raises(InputError, match="mnist, which is not on this machine"):
        load(with_json(TOY, "settings.data", "mnist"))


def test_the_callers_limits_apply():
    with pytest.raises(InputError, match="13 lanes"):
        load(to_bytes(Run(replace(SMALL, seed=tuple(range(13))))), budget.PAGE)


def foreign_zip():
    file = io.BytesIO()
    np.savez(file, weights=np.ones(3))
    return file.getvalue()


def many_entries():
    file = io.BytesIO(TOY)
    with zipfile.ZipFile(file, "a") as archive:
        for number in range(5000):
            archive.writestr(str(number), b"")
    return file.getvalue()


def lying_header():
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**6)})
    return rewritten(TOY, {"lanes/0.npy": file.getvalue()})


BAD_FILES = {
    "empty": (lambda: b"", "not a saved run"),
    "a table": (lambda: b"x,y\n1,2\n" * 20, "not a saved run"),
    "another zip": (foreign_zip, "not a saved run"),
    "truncated": (lambda: TOY[:-1], "end is missing"),
    "only its start": (lambda: TOY[:40], "end is missing"),
    "newer": (lambda: rewritten(TOY, {"run.json": '{"format": "mlpviz-run", "version": 3}'}), "Upgrade"),
    "a flipped bit": (lambda: TOY.replace(b'"lr": "0.05"', b'"lr": "0.04"'), "run.json cannot be read"),
    "deep JSON": (lambda: rewritten(TOY, {"run.json": "[" * 100_000}), "not valid"),
    "many entries": (many_entries, "too many entries"),
    "a lane missing": (lambda: rewritten(TOY, {"lanes/2.npy": None}), "lanes/2.npy cannot be read"),
    "a lying header": (lying_header, "does not fit"),
    "a pickle": (lambda: with_array(TOY, "clock", lambda array: array.astype(object)), "does not fit"),
    "a text bomb": (lambda: rewritten(TOY, {"run.json": b" " * 10**7}, zipfile.ZIP_DEFLATED), "packed"),
    "a table bomb": (lambda: with_array(TABLE, "table/test_x", lambda _: np.zeros(10**7, "u1")), "does not fit"),
    "a bzip2 bomb": (lambda: rewritten(TABLE, {"table/test_x.npy": bytes(10**6)}, zipfile.ZIP_BZIP2), "packed"),
    "a huge table": (lambda: with_json(TABLE, "table.train_rows", 10**9), "too large"),
    "huge networks": (lambda: with_json(TOY, "settings.hidden", "4096,4096"), "does not fit"),
    "a bad setting": (lambda: with_json(TOY, "settings.lr", "fast"), 'lr cannot be "fast"'),
    "other data": (lambda: with_json(TOY, "settings.data_seed", "1"), "other data"),
    "other data in lane 2": (lambda: with_json(LANES, "data_check.11", 0), "other data"),
    "no shapes": (lambda: with_json(LANES, "states", None), "belong to version 2"),
    "a huge state": (lambda: with_json(LANES, "states.0", [10**5, 10**5]), "does not fit"),
    "huge networks, small states": (lambda: with_json(LANES, "settings.hidden", "4096,4096"), "does not fit"),
    "a stray typed weight": (lambda: with_json(LANES, "settings.typed_weights", "1:1:1:9:1:1"), "does not have"),
    "no table": (lambda: with_json(TABLE, "table", None), "do not belong together"),
    "a stray axis": (lambda: with_json(TABLE, "table.axes.0.column", 4), "axes"),
    "other steps": (lambda: with_json(TABLE, "table.preprocessing.steps.2.categories", ["a"]), "another table"),
    "a scale of 0": (lambda: with_json(TABLE, "table.preprocessing.target_scale", 0), "target_scale"),
    "a NaN share": (lambda: with_json(TABLE, "table.preprocessing.test_share", np.nan), "test_share"),
    "an unknown class": (lambda: with_array(TABLE, "table/train_y", lambda y: y + 1), "unknown classes"),
    "NaN inputs": (lambda: with_array(TABLE, "table/train_x", lambda x: x * np.nan), "not finite"),
    "time runs back": (lambda: with_json(TOY, "checkpoints.0", 4.4), "out of order"),
    "shuffled history": (lambda: with_array(TOY, "marks", lambda marks: marks[::-1]), "history"),
    "history that stops short": (lambda: with_json(TOY, "checkpoints.4", 1e9), "history"),
    "impossible losses": (lambda: with_array(TOY, "history", lambda values: values + 1e308), "history"),
    "NaN updates": (lambda: with_array(TOY, "clock", lambda clock: clock * np.nan), "record of the lanes"),
    "too few lanes": (lambda: with_json(TOY, "diverged_at", [None]), "record of the lanes"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_before_any_large_allocation(name):
    make, message = BAD_FILES[name]
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            load(content)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@given(st.sampled_from([TOY, TABLE]), st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=4))
def test_overwritten_bytes_are_refused_or_change_nothing(content, place, noise):
    start = int(place * len(content))
    try:
        opened = load(content[:start] + noise + content[start + len(noise) :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert results(opened) == results(load(content))
