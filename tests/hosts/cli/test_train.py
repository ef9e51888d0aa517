import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import mlpviz
from mlpviz.experiment.experiment import recipe
from mlpviz.export.recipes import command_line, script

TABLE = '-x;it\'s "y";=kind\n' + "".join(f"{n % 11},25;{n * 3 % 7};{'ab'[n % 11 > 5]}\n" for n in range(80))


def untimed(records):
    return [{name: value for name, value in record.items() if name != "seconds"} for record in records]


def test_lists_make_lanes_and_json_has_a_line_for_each(mlpviz_command):
    lanes = mlpviz_command("train spiral --activation tanh,sigmoid --init-scale 0.02,1,20 --epochs 120 --json").records
    assert [(lane["activation"], lane["init_scale"]) for lane in lanes] == [
        (name, scale) for name in ("tanh", "sigmoid") for scale in (0.02, 1, 20)
    ]
    assert {(lane["epochs"], lane["rows"]) for lane in lanes} == {(120, 300)}
    assert max(lanes, key=lambda lane: lane["test_accuracy"]) is lanes[1]


def test_the_table_names_the_lanes_and_a_diverged_one_says_so(mlpviz_command):
    result = mlpviz_command("train hills --activation relu --lr 0.01,100 --epochs 5")
    assert result.code == 0
    assert "R²" in result.out
    assert "diverged" in next(row for row in result.out.splitlines() if row.startswith("2 rate 100"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train", "Name the data"),
        ("train spirl", "neither a file nor"),
        (["train", "two  spaces.csv"], '"two  spaces.csv" is neither'),
        ("train spiral --lr fast", 'lr cannot be "fast"'),
        ("train spiral --hidden 10x4096", "weights in all"),
        ("train spiral --epochs 0", "no stop epoch"),
        ("train spiral --target y", "for table files"),
        ("train digits --noise 0.1", "noise does nothing on digits"),
        ("train digits --test-share 0.5", "test_share does nothing on digits"),
        ("train moons --classes 3", "classes does nothing on moons"),
        ("train moons --centre no", "centre does nothing on moons"),
        ("train moons --inputs-off none/3", "Add squares to features"),
        ("train moons --features squares --inputs-off 1/3/1,7", "No lane has input 7"),
        ("train spiral --save nowhere/run.mlpviz", "folder does not exist"),
        ("train spiral --at nan", "Cannot go to epoch"),
        ("train spiral --colour red", "No such option"),
        ("train .", "Cannot open"),
        ("train --resume missing.mlpviz", "missing.mlpviz"),
        ("train spiral --save x --csv x", "would replace"),
        ("train --resume x --gif x", "would replace"),
        ("fly", "No such command"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(mlpviz_command, line, cause):
    result = mlpviz_command(line)
    assert result.code and not result.out
    assert result.err.count("\n") == 1 and cause in result.err


def test_a_table_refuses_what_is_for_toy_data_wherever_it_is_named(mlpviz_command):
    Path("t.csv").write_text(TABLE)
    assert "points does nothing on a table" in mlpviz_command("train t.csv --points 50").err
    for start in (mlpviz.Run, mlpviz.Experiment):
        with pytest.raises(mlpviz.InputError, match="noise does nothing on a table"):
            start(Path("t.csv"), noise=0.1)
    left_over = recipe("table", mlpviz.open_table("t.csv")).updated({"points": 50})
    mlpviz.save(mlpviz.Run(left_over), "old.mlpviz")
    assert "\n1 epoch in " in mlpviz_command("train --resume old.mlpviz --epochs 1").out


def test_settings_that_act_in_some_lane_or_state_a_fact_pass(mlpviz_command):
    line = "train moons --classes 2 --features none/squares --inputs-off none/3 --epochs 1 --json"
    assert len(mlpviz_command(line).records) == 4


def test_an_export_never_replaces_the_table(mlpviz_command):
    Path("t.csv").write_text(TABLE)
    assert mlpviz_command("train t.csv --csv t.csv").code
    assert Path("t.csv").read_text() == TABLE


def test_a_resumed_run_equals_one_that_was_never_stopped(mlpviz_command):
    race = "train moons --optimizer adam,momentum --lr 0.01 --decay inverse --json"
    mlpviz_command(f"{race} --epochs 7 --save run.mlpviz")
    resumed = mlpviz_command("train --resume run.mlpviz --epochs 15 --json").records
    assert untimed(resumed) == untimed(mlpviz_command(f"{race} --epochs 15").records)
    assert len(resumed) == 2
    assert "is the total" in mlpviz_command("train --resume run.mlpviz --epochs 3").err


@pytest.mark.parametrize("own_table", [False, True])
def test_the_script_and_the_command_give_the_numbers_on_screen(mlpviz_command, own_table):
    Path("my table.csv").write_text(TABLE)
    start = recipe("table", mlpviz.open_table("my table.csv", test_share=0.4)) if own_table else recipe("xor")
    settings = {"activation": "tanh,relu", "lr_changes": "2.5:0.3", "edits": "1:0.5:-0.5:1", "epochs": "none"}
    run = mlpviz.Run(start.updated(settings))
    run.seek(6.4)
    on_screen = untimed(json.loads(json.dumps(mlpviz.results(run))))
    assert untimed(mlpviz_command([*shlex.split(command_line(run.experiment, 6.4))[1:], "--json"]).records) == on_screen
    printed = subprocess.run(
        [sys.executable, "-c", script(run.experiment, 6.4)], capture_output=True, check=True
    ).stdout
    assert untimed(map(json.loads, printed.splitlines())) == on_screen


@pytest.mark.parametrize("data", ["waves", "digits"])
def test_exports_hold_the_run(mlpviz_command, data):
    (lane,) = mlpviz_command(f"train {data} --epochs 4 --json --csv m.csv --gif r.gif").records
    with Path("m.csv").open(encoding="utf-8-sig") as file:
        *_, last = csv.DictReader(file)
    assert (float(last["epoch"]), float(last["test_loss"])) == (4, pytest.approx(lane["test_loss"]))
    with Image.open("r.gif") as film:
        first = film.convert("RGB").tobytes()
        film.seek(film.n_frames - 1)
        assert film.n_frames > 30 and film.convert("RGB").tobytes() != first


def test_read_goes_on_past_a_bad_file(mlpviz_command):
    from mlpviz.handwriting import EXAMPLES

    next(iter(EXAMPLES.values()))().save("good.png")
    Path("bad.png").write_text("not a picture")
    Image.new("L", (80, 80), 255).save("blank.png")
    result = mlpviz_command("read bad.png good.png blank.png --json")
    bad, good, blank = result.records
    assert result.code == 1 and set(bad) == {"file", "error"}
    assert good["text"] == "".join(str(digit["digit"]) for digit in good["digits"]) != ""
    assert blank == {"file": "blank.png", "text": "", "sure": False, "digits": [], "left_out": []}


def test_importing_the_package_does_not_import_streamlit():
    code = "import sys, mlpviz; [getattr(mlpviz, name) for name in mlpviz.__all__]; print('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_named_lanes_go_through_the_command_and_the_script_that_a_race_offers(mlpviz_command, capsys):
    line = ["train", "moons", "--lanes", "it's mine:lr=１/４;points=50", "--lanes", "b", "--l2", "0,0.1", "--epochs=2"]
    rows = mlpviz_command([*line, "--json"]).records
    assert [(row["name"], row["lr"], row["l2"]) for row in rows[1:3]] == [("it's mine", 0.25, 0.1), ("b", 0.1, 0)]
    race = recipe("moons").updated({"lanes": {"it's mine": {"lr": 0.25, "points": 50}, "b": {}}, "l2": (0, 0.1)})
    assert untimed(mlpviz_command([*shlex.split(command_line(race, 2))[1:], "--json"]).records) == untimed(rows)
    exec(script(race, 2), {})
    assert untimed(map(json.loads, capsys.readouterr().out.splitlines())) == untimed(rows)
