import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.analysis.results import results, train
from mlpviz.errors import InputError
from mlpviz.lessons.lesson import BUILT_IN, load_lessons, read_lesson
from mlpviz.lessons.measures import MEASURES
from mlpviz.lessons.quantities import Quantity
from mlpviz.training.run import Run

GUIDE = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
EXAMPLE = re.search(r"````markdown\n(.*?)````", GUIDE, re.DOTALL)[1]


def test_the_numbers_are_those_of_the_stop_epoch_and_reading_them_leaves_the_run_where_it_was():
    (part,) = read_lesson(EXAMPLE).parts
    run = train(part.experiment)
    losses = [record["train_loss"] for record in results(run)]
    run.seek(2.5)
    before = results(run)
    findings = part.findings(run)
    shown = [float(number) for number in re.findall(r"\*\*(.*?)\*\*", findings.explanation)]
    assert shown == [float(f"{loss:.2g}") for loss in losses]
    assert not findings.failed and results(run) == before


def test_a_claim_that_the_run_does_not_bear_out_is_reported():
    (part,) = read_lesson(EXAMPLE.replace("loss 1 >", "loss 1 <").replace("= 100", "= 20")).parts
    assert part.findings(Run(part.experiment)).failed == ("loss 1 < 2 * loss 2",)


def test_every_measure_is_documented_and_has_words_for_a_diverged_lane():
    run = train("hills", hidden=4, lr=[0.001, 0.1, 100], epochs=5, target=0.999)

    def text(quantity):
        return Quantity.read(quantity, run.experiment).text(run)

    for name in MEASURES:
        assert f"`{name}`" in GUIDE
        assert not re.search("nan|inf", text(f"{name} 3") + text(f"{name} 1-3"))
    assert [text(each) for each in ("rate best 1-3", "name worst 1-3", "epochs 1", "loss 3", "diverged 3")] == [
        "0.1",
        "rate 100",
        "more than 5",
        "no value",
        "1",
    ]


def test_a_race_can_be_a_pasted_link():
    link = "http://localhost:8501/digits?view=race&data=digits&hidden=8%2C8&seed=1,2&epochs=none"
    (part,) = read_lesson(EXAMPLE.replace("data = moons", link)).parts
    assert (part.experiment.data, part.experiment.hidden, part.experiment.epochs) == ("digits", ((8, 8),), 100)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("# Momentum", "Momentum", "Its title"),
        ("## A small", "A small", "A heading"),
        ("```race", "```", "race block"),
        ("100\n```", "100", "end that block"),
        ("lr = 0.01", "lr = slow", 'Under "A small rate": lr cannot be "slow"'),
        ("lr = 0.01", "lr 0.01", "name = value"),
        ("epochs = 100", "epoch = 100", "Did you mean epochs"),
        ("epochs = 100", "epochs = none", "when the race stops"),
        ("[x]", "[ ]", "the right one"),
        ("Both lanes", "{{loss 1}}", "only go in the explanation"),
        ("{{loss 1}}", "{{los 1}}", "The measures are"),
        ("{{loss 1}}", "{{loss 3}}", "they are 1 to 2"),
        ("{{loss 1}}", "{{loss 1 at 101}}", "after the race stops"),
        ("{{loss 1}}", "{{slope 1 layer 3}}", "layer that is not there"),
        ("loss 1 >", "loss 1 >=", "needs one of"),
        ("loss 1 >", "name 1 >", "compares a name"),
        ("loss 1 >", "optimizer 1 >", "compares a name"),
        ("lr = 0.01", "show = stars", "one of weights, pixels"),
        ("lr = 0.01", "show = pixels", "needs pictures"),
        ("lr = 0.01", "show = weights", "up to 8 units"),
        ("lr = 0.01", "speed = 7", "one of updates"),
        ("data = moons", "data = table", "go together"),
        ("```expect", "```sweep", "not both"),
        ("```race", "```sweep\nseeds = 99", "seeds cannot be"),
        ("```race\ndata = moons", "```sweep\npoints = 5000\nhidden = 900,900", "minutes of computing"),
        ("```race", "```table\nfile = ../secret.csv\n```\n```race", "own folder"),
        ("```race", "```table\nfile = absent.csv\n```\n```race", "There is no table"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        read_lesson(EXAMPLE.replace(old, new))


@given(st.integers(0, len(EXAMPLE)), st.integers(0, 30), st.text("#`{}[]x-=*<?&0 \n", max_size=4))
def test_a_slip_anywhere_gives_a_lesson_or_a_one_line_message(start, length, slip):
    try:
        lesson = read_lesson(EXAMPLE[:start] + slip + EXAMPLE[start + length :])
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert all(part.answer in part.choices for part in lesson.parts if part.choices)


def test_a_teachers_folder_adds_and_replaces_lessons_and_a_broken_file_spoils_no_other(tmp_path, monkeypatch):
    (tmp_path / "1-momentum.md").write_text(EXAMPLE, "utf-8-sig", newline="\r\n")
    (tmp_path / "all-zeros.md").write_text(EXAMPLE, "utf-8")
    (tmp_path / "hidden-layer.md").write_text("Not finished yet")
    (tmp_path / "wide.md").write_text(EXAMPLE, "utf-16")
    monkeypatch.setenv("MLPVIZ_LESSONS", str(tmp_path))
    lessons, problems = load_lessons()
    assert len(lessons) == len(list(BUILT_IN.glob("*.md"))) + 1
    assert lessons["momentum"] == lessons["all-zeros"] == read_lesson(EXAMPLE) != lessons["hidden-layer"]
    assert len(problems) == 2 and '"hidden-layer.md"' in problems[0] and "UTF-8" in problems[1]


def test_a_missing_folder_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("MLPVIZ_LESSONS", str(tmp_path / "absent"))
    lessons, problems = load_lessons()
    assert "hidden-layer" in lessons and "MLPVIZ_LESSONS" in problems[0]


def test_a_lesson_can_name_its_lanes_and_quote_each_ones_own_rows():
    text = EXAMPLE.replace("optimizer = sgd,momentum", "lanes = why *few*?:points=40|all")
    (part,) = read_lesson(text.replace("{{loss 1}}", "{{name 1}}, {{rows 1}}, {{rows 2}}")).parts
    assert r"why \*few\*\?, 30, 225" in part.findings(train(part.experiment)).explanation
    with pytest.raises(InputError, match="momentum does nothing"):
        read_lesson(EXAMPLE.replace("optimizer = sgd,momentum", "momentum = 0,0.5"))


def test_the_test_loss_and_a_lanes_settings_can_be_quoted():
    run = train("moons", l2=[0, 0.001], hidden=[(3, 2)], epochs=5)
    value = {text: Quantity.read(text, run.experiment).value(run) for text in ("test_loss 2", "l2 2", "hidden 1")}
    assert value == {"test_loss 2": pytest.approx(results(run)[1]["test_loss"]), "l2 2": 0.001, "hidden 1": "3,2"}


def test_a_sweep_keeps_no_moments():
    with pytest.raises(InputError, match="only how each run ended"):
        read_lesson(EXAMPLE.replace("```race", "```sweep").replace("{{loss 1}}", "{{loss 1 at 3}}"))


def test_a_lesson_joins_the_lecture_that_it_names_or_that_of_the_one_it_replaces(tmp_path, monkeypatch):
    (tmp_path / "mine.md").write_text(EXAMPLE.replace("\n", "\n```lecture\nWhy deep networks train\n```\n", 1), "utf-8")
    (tmp_path / "bumps.md").write_text(EXAMPLE, "utf-8")
    (tmp_path / "extra.md").write_text("# Extra\n## Only words\nRead this.")
    monkeypatch.setenv("MLPVIZ_LESSONS", str(tmp_path))
    lessons = load_lessons()[0]
    names = list(lessons)
    assert names[names.index("skips") + 1] == "mine" and names[2] == "bumps"
    assert (names[-1], lessons["extra"].lecture, lessons["extra"].parts[0].choices) == ("extra", "More lessons", ())
