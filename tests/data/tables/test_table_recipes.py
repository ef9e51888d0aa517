"""The command, the script and the saved run of a table open the same file in the same way."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from pydantic import ValidationError

import mlpviz
from mlpviz.experiment.experiment import recipe
from mlpviz.export.recipes import command_line, script
from mlpviz.hosts.cli import main
from mlpviz.storage.manifest import Preprocessing

GRADES = "рост;оценка\n" + "".join(f"{1 + i % 7},{100 + i};{'AaBb'[i % 4]}\n" for i in range(24))
OPTIONS = {"encoding": "cp866", "case": "keep", "decimal": "comma"}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("grades.csv").write_bytes(GRADES.encode("cp866"))


def command(arguments, capsys):
    with pytest.raises(SystemExit):
        main(arguments)
    return capsys.readouterr()


@pytest.mark.parametrize("name", ["two  spaces.csv", "-it's cafe\u0301 .csv", "x" * 120 + ".csv", "trees.xls"])
def test_a_saved_runs_command_and_script_name_the_file_and_repeat_the_options(name, capsys):
    is_workbook = name.endswith("xls")
    shutil.copy(Path(__file__).parent / "fixtures" / name if is_workbook else "grades.csv", name)
    table = mlpviz.open_table(name, **({"sheet": "Autumn"} if is_workbook else OPTIONS))
    run = mlpviz.Run(recipe("table", table))
    run.seek(2)
    mlpviz.save(run, "run.mlpviz")
    experiment, loss = mlpviz.load("run.mlpviz").experiment, mlpviz.results(run)[0]["train_loss"]

    printed = command([*shlex.split(command_line(experiment, 2))[1:], "--json"], capsys)
    assert json.loads(printed.out)["train_loss"] == loss
    names = {}
    exec(script(experiment, 2), names)
    assert names["table"].fingerprint == table.fingerprint


def test_the_command_line_says_how_to_answer_a_question(capsys):
    line = ["train", "grades.csv", "--encoding=cp866", "--target=оценка"]
    assert command(line, capsys).err.endswith("keep them apart. Use --case merge|keep.\n")


def test_named_data_takes_no_table_options(capsys):
    assert "table files: --sheet" in command(["train", "moons", "--sheet=Data"], capsys).err


def test_a_saved_run_cannot_put_code_into_the_script():
    fitted = mlpviz.open_table("grades.csv", **OPTIONS).preprocessing
    with pytest.raises(ValidationError, match="options"):
        Preprocessing.model_validate(fitted | {"options": {"x=print(1), y": ""}})
