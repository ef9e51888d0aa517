"""Full disks, Ctrl-C, too little memory and narrow encodings."""

import io
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlpviz
from mlpviz.hosts.cli import interruption
from mlpviz.hosts.cli.spelling import spell_out_what_cannot_be_encoded
from mlpviz.training.run import Run

RACE = "train moons --points 40 --optimizer adam --lr 0.01 --epochs 6"
ENCODINGS = ["cp1252", "cp1251", "cp932", "cp437", "gbk", "ascii"]


def untimed(records):
    return [record | {"seconds": 0} for record in records]


def full_disk(*arguments):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("kind", ["save", "csv", "gif", "html"])
def test_a_full_disk_keeps_the_old_file_and_the_results_are_printed(mlpviz_command, monkeypatch, tmp_path, kind):
    Path("old").write_text("mine")
    monkeypatch.setattr("os.fsync", full_disk)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = mlpviz_command(f"{RACE} --json --{kind} old")
    assert (result.code, len(result.records)) == (1, 1)
    assert result.err == 'mlpviz: Could not write "old": No space left on device.\n'
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize("kind", ["save", "csv", "gif", "html"])
def test_a_place_that_cannot_be_written_is_found_before_the_training(mlpviz_command, monkeypatch, kind):
    monkeypatch.setattr(Run, "seek", lambda *arguments: pytest.fail("It trained."))
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    result = mlpviz_command(f"{RACE} --{kind} new")
    assert result.code == 1 and 'Cannot write "new": No space left' in result.err
    assert not list(Path().iterdir())


def test_a_run_whose_folder_goes_away_is_rescued_and_the_other_files_are_written(mlpviz_command, monkeypatch, tmp_path):
    def seek(run, epoch, deadline):
        Path("stick").rmdir()
        return real(run, epoch)

    real = Run.seek
    Path("stick").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(Run, "seek", seek)
        patch.setattr("mlpviz.export.exports.metrics_csv", lambda *arguments: b"rows")
        result = mlpviz_command(f"{RACE} --json --save stick/run --csv m.csv")
    (rescued,) = tmp_path.glob("rescued-*")
    assert result.code == 1 and result.records and rescued.name in result.err and Path("m.csv").exists()
    assert mlpviz.load(rescued).epoch == 6


@pytest.fixture
def interrupt(monkeypatch):
    """Sends these signals in the middle of the next turn of training."""
    real = Run.seek

    def arrange(*numbers):
        def seek(run, epoch, deadline):
            monkeypatch.setattr(Run, "seek", real)
            real(run, 1.2)
            for number in numbers:
                signal.raise_signal(number)
            return real(run, 2.4) and False

        monkeypatch.setattr(Run, "seek", seek)

    before = {each: signal.signal(each, signal.default_int_handler) for each in interruption.STOPS}
    yield arrange
    for each, handler in before.items():
        signal.signal(each, handler)


@pytest.mark.parametrize("number", interruption.STOPS, ids=lambda each: each.name)
def test_an_interrupted_run_is_saved_and_the_printed_command_finishes_it(mlpviz_command, interrupt, number):
    interrupt(number, number)
    result = mlpviz_command([*RACE.split(), "--json", "--save", "my run", "--csv", "m.csv"])
    assert (result.code, result.records[0]["epochs"]) == (128 + number, 2.4)
    assert not Path("m.csv").exists() and signal.getsignal(number) is signal.default_int_handler
    resumed = mlpviz_command([*shlex.split(result.err.partition("go on with: mlpviz")[2]), "--json"])
    assert untimed(resumed.records) == untimed(mlpviz_command(f"{RACE} --json").records)


def test_insisting_stops_at_once_and_keeps_the_old_file(mlpviz_command, interrupt, monkeypatch):
    monkeypatch.setattr(interruption, "INSISTING_SECONDS", -1)
    Path("old").write_text("mine")
    interrupt(signal.SIGINT, signal.SIGINT)
    assert mlpviz_command(f"{RACE} --save old").code == 130
    assert Path("old").read_text() == "mine"


def test_a_signal_that_is_ignored_stays_ignored(mlpviz_command, interrupt):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    interrupt(signal.SIGTERM)
    assert mlpviz_command(f"{RACE} --save run").code == 0


@pytest.mark.parametrize("line", [RACE, "sweep moons --jobs 1"])
@pytest.mark.parametrize("place", ["mlpviz.core.network.Network.__init__", "mlpviz.core.network.Network.forward"])
def test_too_little_memory_is_one_line(mlpviz_command, monkeypatch, line, place):
    def refuse(*arguments, **keywords):
        raise MemoryError

    monkeypatch.setattr(place, refuse)
    result = mlpviz_command(line)
    assert result.code == 1 and result.err.splitlines()[-1].startswith("mlpviz: This needs more memory")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_redirected_output_spells_out_what_its_encoding_lacks(mlpviz_command, monkeypatch, encoding):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
        for line in ("train hills --init-scale 1,2 --epochs 1", "train --help", "sweep --help", "reproduce --help"):
            assert mlpviz_command(line).code == 0
    stream.flush()
    table = stream.buffer.getvalue().decode(encoding, "replace").partition("epochs in")[0]
    assert "test R2" in table.replace("²", "2") and "2x" in table.replace("×", "x") and "\\" not in table


@given(st.text(st.characters(exclude_characters="\r\n")), st.sampled_from([*ENCODINGS, "utf-8"]))
def test_any_text_can_be_printed_in_any_encoding(text, encoding):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding))
        spell_out_what_cannot_be_encoded()
        print(f"<{text}\udcff>", end="", flush=True)
    printed = stream.buffer.getvalue().decode(encoding)
    assert printed.startswith("<") and printed.endswith("\\udcff>") and len(printed) >= len(text) + 8
