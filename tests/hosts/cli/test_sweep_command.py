import csv
import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from mlpviz.analysis.reproductions import REPRODUCTIONS
from mlpviz.hosts.cli import main


@pytest.fixture
def mlpviz(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return (ended.value.code or 0, *capsys.readouterr())

    return run


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def untimed(path):
    return [row | {"seconds": ""} for row in rows(path)]


def test_with_no_list_it_sweeps_the_init_scale(mlpviz, tmp_path):
    code, out, _ = mlpviz("sweep", "spiral", "--epochs", 1, "--seeds", 2, "--jobs", 1, "--out", tmp_path)
    written = rows(tmp_path / "results.csv")
    assert (code, len(written)) == (0, 52)
    assert [len({row[name] for row in written}) for name in ("init_scale", "activation", "seed")] == [13, 2, 2]
    assert "Of 52 runs" in out
    assert "4 × Glorot" in (tmp_path / "chart.html").read_text(encoding="utf-8").replace("\\u00d7", "×")


def test_its_rows_are_what_train_gives(mlpviz, tmp_path):
    settings = ("moons", "--activation", "tanh,relu", "--seed", "3,7", "--epochs", 5, "--json")
    swept = map(json.loads, mlpviz("sweep", *settings, "--out", tmp_path)[1].splitlines())
    trained = map(json.loads, mlpviz("train", *settings)[1].splitlines())
    for a, b in zip(swept, trained, strict=True):
        assert (a["activation"], a["seed"]) == (b["activation"], b["seed"])
        assert a["test_loss"] == pytest.approx(b["test_loss"], rel=1e-6)
    assert len(rows(tmp_path / "results.csv")) == 4


def test_tuning_runs_get_a_file_of_their_own(mlpviz, tmp_path):
    arguments = ("moons", "--activation", "tanh,relu", "--lr", "1e-5,0.1", "--tune-lr", "--epochs", 3, "--seeds", 2)
    assert mlpviz("sweep", *arguments, "--out", tmp_path)[0] == 0
    assert [row["lr"] for row in rows(tmp_path / "results.csv")] == ["0.1"] * 4
    assert len(rows(tmp_path / "tuning.csv")) == 8


def test_a_killed_sweep_leaves_no_workers_and_resumes_with_its_finished_runs(mlpviz, tmp_path):
    arguments = ["sweep", "moons", "--hidden", "/".join(map(str, range(2, 18))), "--epochs", "50", "--seeds", "2"]
    command = [sys.executable, "-c", "from mlpviz.hosts.cli import main; main()", *arguments]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    with psutil.Popen([*command, "--jobs", "2", "--out", str(killed)], stderr=subprocess.DEVNULL) as process:
        while not (killed / "results.csv").exists() and process.poll() is None:
            time.sleep(0.005)
        workers = process.children()
        process.kill()
    assert len(workers) >= 2
    for _ in range(600):
        if not (left := [worker for worker in workers if alive(worker)]):
            break
        time.sleep(0.05)
    assert not left
    before = rows(killed / "results.csv")
    assert 0 < len(before) < 32

    code, _, notes = mlpviz(*arguments, "--jobs", 1, "--out", killed)
    assert code == 0
    assert "Resuming" in notes
    assert all(row in rows(killed / "results.csv") for row in before)  # their seconds too, so they were not redone
    assert len((killed / "journal.jsonl").read_bytes().splitlines()) == 16
    mlpviz(*arguments, "--jobs", 1, "--out", whole)
    assert untimed(killed / "results.csv") == untimed(whole / "results.csv")


@pytest.fixture
def held(monkeypatch):
    """Names that cannot be replaced, as on Windows while Excel has them open."""
    names, replace_file = set(), Path.replace

    def replace_unless_held(draft, target):
        if target.name in names:
            raise PermissionError(13, "Access is denied")
        return replace_file(draft, target)

    monkeypatch.setattr(Path, "replace", replace_unless_held)
    return names


SMALL = ("sweep", "moons", "--hidden", "2/3/4", "--epochs", 1, "--seeds", 2, "--jobs", 1)


def test_results_that_are_open_in_a_spreadsheet_do_not_end_the_sweep(mlpviz, tmp_path, held):
    held.add("results.csv")
    code, out, notes = mlpviz(*SMALL, "--out", tmp_path)
    assert code == 0 and "Of 6 runs" in out and "results.new.csv stands in" in notes
    spare = rows(tmp_path / "results.new.csv")
    held.add("results.new.csv")
    code, out, notes = mlpviz(*SMALL, "--out", tmp_path)
    assert code == 1 and "Of 6 runs" in out and "Close them" in notes
    held.clear()
    assert mlpviz(*SMALL, "--out", tmp_path)[0] == 0
    assert rows(tmp_path / "results.csv") == spare and len(spare) == 6


def test_a_disk_that_fills_up_costs_no_finished_run(mlpviz, tmp_path, monkeypatch):
    def filling(descriptor):
        if (tmp_path / "results.csv").exists():
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", filling)
        code, _, notes = mlpviz(*SMALL, "--out", tmp_path)
    assert code == 1 and notes.count("\n") == 1 and "No space left on device. Finished runs are kept" in notes
    before = rows(tmp_path / "results.csv")
    assert mlpviz(*SMALL, "--out", tmp_path)[0] == 0
    assert rows(tmp_path / "results.csv")[:2] == before


FIXTURES = Path(__file__).parents[2] / "sweep" / "fixtures"
RELEASED = {
    "tuned": ("moons", "--points", 60, "--lr", "0.03,0.3", "--tune-lr"),
    "table": (FIXTURES / "table.csv",),
}


@pytest.mark.parametrize("state", ["finished", "half"])
@pytest.mark.parametrize("name", RELEASED)
def test_a_folder_from_version_0_1_resumes_whole(mlpviz, tmp_path, name, state):
    folder, finished = shutil.copytree(FIXTURES / f"{name}-{state}", tmp_path / "out"), FIXTURES / f"{name}-finished"
    before = (folder / "journal.jsonl").read_bytes().splitlines()
    settings = ("--hidden", "3/4,4", "--epochs", 4, "--seeds", 2, "--jobs", 1)
    code, _, notes = mlpviz("sweep", *RELEASED[name], *settings, "--out", folder)
    assert code == 0 and "Resuming" in notes and (folder / "chart.html").exists()
    after = (folder / "journal.jsonl").read_bytes().splitlines()
    assert after[: len(before)] == before  # nothing was dropped,
    assert len(after) == len((finished / "journal.jsonl").read_bytes().splitlines())  # and nothing was done twice
    for table in finished.glob("*.csv"):
        for row, released in zip(rows(folder / table.name), rows(table), strict=True):
            for column, value in released.items():
                if state == "half" and column.endswith(("_loss", "_accuracy")):  # processors round differently
                    assert float(row[column]) == pytest.approx(float(value), rel=1e-4)
                elif state == "finished" or column not in ("seconds", "status"):
                    assert row[column] == value


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_cluster_writes_the_same_file(mlpviz, tmp_path):
    distributed = pytest.importorskip("distributed")
    arguments = ("sweep", "moons", "--hidden", "3/4", "--epochs", 2, "--tune-lr")
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", **quiet) as local:
        assert mlpviz(*arguments, "--scheduler", local.scheduler_address, "--out", tmp_path / "far")[0] == 0
    mlpviz(*arguments, "--jobs", 1, "--out", tmp_path / "near")
    for name in ("results.csv", "tuning.csv"):
        assert untimed(tmp_path / "far" / name) == untimed(tmp_path / "near" / name)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--seeds", "0"), "number of seeds"),
        (("--jobs", "0"), "--jobs"),
        (("--jobs", "2", "--scheduler", "unused"), "one of them"),
        (("--epochs", "0"), "number of epochs"),
        (("--lr", "fast"), "lr cannot be"),
    ],
)
def test_a_slip_is_one_line_and_writes_nothing(mlpviz, tmp_path, arguments, message):
    code, out, error = mlpviz("sweep", "spiral", *arguments, "--out", tmp_path / "out")
    assert code
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert not (tmp_path / "out").exists()


@pytest.fixture
def small_reproductions(monkeypatch):
    for name, each in REPRODUCTIONS.items():
        hidden = ((20,) * len(each.experiment.hidden[0]),)
        experiment = replace(each.experiment, data="digits", hidden=hidden, epochs=2)
        monkeypatch.setitem(REPRODUCTIONS, name, replace(each, experiment=experiment))


@pytest.mark.parametrize("name", ["logistic-regression", "theano-mlp"])
def test_reproduce_prints_measured_beside_published_and_owns_up_to_a_miss(mlpviz, small_reproductions, name):
    report = json.loads(mlpviz("reproduce", name, "--json")[1])
    assert (report["name"], report["published"]) == (name, REPRODUCTIONS[name].published)
    text = mlpviz("reproduce", name)[1]
    assert f"{report['measured']:.2f}%" in text
    assert "outside the tolerance" in text


def test_reproduce_prints_spreads_by_layer(mlpviz, small_reproductions):
    report = json.loads(mlpviz("reproduce", "glorot-init", "--json")[1])
    line = next(line for line in mlpviz("reproduce", "glorot-init")[1].splitlines() if "glorot, measured" in line)
    assert line.split()[2:] == [f"{spread:.3g}" for spread in report["measured"]["glorot"]["activations"]]
    assert len(report["published"]["classic"]["deltas"]) == 5
