import csv
import json
import subprocess
import sys
from itertools import count

import numpy as np
import pytest

import mlpviz
from mlpviz import Activation, InitRule, InputError, Optimizer
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import INIT_RULES
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.export.recipes import command_line, script
from mlpviz.storage.saved import to_bytes

TICKS = count()
PLUGIN = """
import numpy as np
import mlpviz

def heavy_ball(gradient, memory, rate, count):
    memory[0] = 0.9 * memory[0] + rate * gradient
    return memory[0]

curve = mlpviz.Activation("My_tanh", apply=lambda z: np.tanh(z), slope=lambda z, a: 1 - a * a)
others = [mlpviz.InitRule("narrow", lambda fan_in, fan_out: fan_in**-0.5), mlpviz.Optimizer("ball", heavy_ball, 1)]
"""


@pytest.fixture(autouse=True)
def _forget_own_parts():
    yield
    for registry in (ACTIVATIONS, INIT_RULES, OPTIMIZERS):
        for name in registry.keys() - registry.built_in:
            del registry[name]


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


@pytest.mark.parametrize("f", ACTIVATIONS.values(), ids=ACTIVATIONS)
def test_every_built_in_curve_passes_as_ones_own(f):
    assert ACTIVATIONS[mlpviz.register(Activation("mine", f.apply, f.slope))].steepest == f.steepest


def test_constant_and_boolean_slopes_pass():
    assert mlpviz.register(Activation("same", lambda z: z, lambda z, a: 1)) == "same"
    assert mlpviz.register(Activation("ramp", lambda z: np.maximum(z, 0), lambda z, a: z > 0)) == "ramp"


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (
            Activation("swish", lambda z: z * sigmoid(z), lambda z, a: sigmoid(z)),
            r"at z = .* gives .* finite differences",
        ),
        (Activation("f", lambda z: np.clip(z, 0, 6), lambda z, a: z > 0), r"differ between z = 6\.\d+ and 30"),
        (Activation("f", np.tanh, lambda z, a: 1.01 * (1 - a * a)), "slope .* is wrong"),
        (Activation("f", np.tanh, lambda a: 1 - a * a), r"slope\(z, a\) .* raised TypeError"),
        (Activation("f", np.sqrt, lambda z, a: 0.5 / a), "not finite at z = -"),
        (Activation("f", np.abs, lambda z, a: z / a), "not finite at z = 0"),
        (Activation("f", lambda z: z - z.mean(), lambda z, a: 1), "each number on its own"),
        (Activation("f", lambda z: np.tanh(z, out=z), lambda z, a: 1), "changes the array"),
        (Activation("f", lambda z: None, lambda z, a: 1), "must return real numbers"),
        (Activation("f", np.ravel, lambda z, a: 1), "shape"),
        (Activation("f", np.sin, lambda z, a: np.cos(z), recommended="he"), "recommended takes"),
        (Activation("tanh", np.sin, lambda z, a: np.cos(z)), "built-in activation"),
        (Activation("a,b", np.sin, lambda z, a: np.cos(z)), "cannot name"),
        (InitRule("r", lambda fan_in, fan_out: -1), "at least 0"),
        (InitRule("r", lambda fan_in, fan_out: np.ones((fan_in, fan_out))), "shape"),
        (InitRule("r", lambda fan_in, fan_out: next(TICKS)), "same r every time"),
        (InitRule("r", lambda fan_in, fan_out: 1 / (fan_in - 1)), r"limit\(1, 1\).*ZeroDivisionError"),
        (Optimizer("o", lambda g, memory, rate, count: -rate * g), "downhill"),
        (Optimizer("o", lambda g, memory, rate, count: rate * g / np.abs(g)), "not finite where the gradient is 0"),
        (Optimizer("o", lambda g, memory, rate, count: rate * g / (1 + next(TICKS))), "Keep all state in memory"),
        (Optimizer("o", lambda g, memory, rate, count: memory.append(g) or rate * g), "set slots"),
        (np.tanh, "Give an mlpviz.Activation"),
    ],
)
def test_a_faulty_part_is_refused_with_the_fault(part, message):
    with pytest.raises(InputError, match=message):
        mlpviz.register(part)
    assert all(registry.keys() == registry.built_in for registry in (ACTIVATIONS, INIT_RULES, OPTIMIZERS))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import mlpviz\n\n1 / 0", "failed at line 3: ZeroDivisionError"),
        ("def (", "SyntaxError.*line 1"),
        ("raise SystemExit", "failed at line 1"),
        ("from mlpviz.core.activations import TANH", "defines nothing"),
        ("import mlpviz\nrules = [mlpviz.InitRule('r', min), mlpviz.InitRule('r', max)]", '"r" twice'),
        (None, "There is no plugin file"),
    ],
)
def test_a_faulty_plugin_gets_one_line(tmp_path, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        mlpviz.load_plugin(tmp_path / "mine.py")


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    return tmp_path / "mine.py"


def wave(height, name="wave"):
    return Activation(name, lambda z: height * np.sin(z), lambda z, a: height * np.cos(z))


def losses(run):
    return [lane["train_loss"] for lane in mlpviz.results(run)]


def test_own_parts_race_beside_the_built_in_ones_that_they_copy(plugin):
    assert mlpviz.load_plugin(plugin) == ["My_tanh", "narrow", "ball"]
    run = mlpviz.train(
        "moons", activation="tanh,My_tanh", init="classic,narrow", optimizer="momentum,ball", lr="0.01", epochs=3
    )
    np.testing.assert_allclose(losses(run), [losses(run)[0]] * 8, rtol=1e-4)
    assert command_line(run.experiment, 3).startswith("mlpviz --plugin=mine.py train moons")
    assert "mlpviz.load_plugin('mine.py')" in script(run.experiment, 3)


def test_an_object_goes_wherever_a_name_does():
    listed = mlpviz.train("moons", activation=["sine", wave(1), ACTIVATIONS["relu"]], epochs=2)
    named = mlpviz.train("moons", lanes={"mine": {"activation": wave(1)}}, epochs=2)
    assert [lane["activation"] for lane in json.loads(json.dumps(mlpviz.results(listed)))] == ["sine", "wave", "relu"]
    assert losses(listed)[0] == losses(listed)[1] == losses(named)[0]
    assert mlpviz.Experiment(activation={1: wave(1), 2: "relu"}.values()).activation == ("wave", "relu")
    with pytest.raises(InputError, match=r"not an mlpviz\.Optimizer"):
        mlpviz.Experiment(optimizer=wave(1))
    with pytest.raises(InputError, match="is wrong"):
        mlpviz.train("moons", activation=Activation("f", np.sin, lambda z, a: a))


def test_a_redefinition_shares_nothing_with_the_first_and_leaves_it_as_it_was():
    first = mlpviz.Experiment(activation=wave(1), epochs=2)
    before = losses(mlpviz.train(first))
    far_off = Activation("wave", lambda z: np.sin(z) * (z < 1000), lambda z, a: np.cos(z))  # passes the same trial
    others = [mlpviz.Experiment(activation=f, epochs=2) for f in (far_off, wave(2))]
    assert len({each.key for each in (first, *others)}) == len({each.origin for each in (first, *others)}) == 3
    assert first not in others and mlpviz.Experiment(activation="wave", epochs=2).key == others[1].key
    assert losses(mlpviz.train(first.updated({"lr": 0.1}))) == before != losses(mlpviz.train(others[1]))
    with pytest.raises(InputError, match="Two different definitions"):
        mlpviz.train("moons", activation=[wave(1), wave(2)])


def test_a_saved_run_names_its_missing_plugin_and_goes_on_exactly_with_it(plugin):
    mlpviz.load_plugin(plugin)
    run = mlpviz.train("moons", optimizer="ball", epochs=2)
    saved = to_bytes(run)
    del OPTIMIZERS["ball"]
    with pytest.raises(InputError, match=r'"ball".*--plugin'):
        mlpviz.load(saved)
    mlpviz.load_plugin(plugin)
    for each in (run, opened := mlpviz.load(saved)):
        each.seek(4)
    np.testing.assert_array_equal(opened.checkpoint().arrays, run.checkpoint().arrays)


def test_a_saved_run_does_not_open_with_another_part_of_the_same_name():
    run = mlpviz.train("moons", lanes={"mine": {"activation": wave(1)}, "baseline": {}}, epochs=1)
    saved = to_bytes(run)
    mlpviz.register(wave(2))
    with pytest.raises(InputError, match='another definition of "wave"'):
        mlpviz.load(saved)
    mlpviz.register(wave(1))
    assert losses(mlpviz.load(saved)) == losses(run)


def test_an_estimator_predicts_only_with_the_activation_that_its_name_stood_for():
    x = np.eye(4)
    pinned, model = (
        mlpviz.MLPRegressor(activation=name, max_iter=1, random_state=0).fit(x, x[0])
        for name in (mlpviz.register(wave(1)), "wave")
    )
    before = model.predict(x)
    mlpviz.register(wave(2))
    np.testing.assert_array_equal(pinned.predict(x), before)
    with pytest.raises(InputError, match="another definition"):
        model.predict(x)
    del ACTIVATIONS["wave"]
    with pytest.raises(InputError, match='cannot be "wave"'):
        model.predict(x)
    mlpviz.register(wave(1))
    np.testing.assert_array_equal(model.predict(x), before)


def test_a_label_cannot_hold_a_terminals_control_codes():
    with pytest.raises(InputError, match="The label"):
        mlpviz.register(Activation("f", np.sin, lambda z, a: np.cos(z), label="red\x1b[31m"))


def test_a_sweeps_workers_get_the_plugin_and_its_folder_notices_a_change(plugin, tmp_path):
    def sweep():
        options = "moons --activation tanh,My_tanh --init-scale 1 --batch-size 10,20 --seeds 1 --epochs 2 --jobs 2"
        command = [
            sys.executable,
            "-m",
            "mlpviz",
            "--plugin",
            plugin,
            "sweep",
            *options.split(),
            "--out",
            tmp_path / "out",
        ]
        return subprocess.run(command, capture_output=True, text=True)

    assert (done := sweep()).returncode == 0, done.stderr
    rows = list(csv.DictReader((tmp_path / "out" / "results.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 4 and len({row["train_loss"] for row in rows}) == 2
    plugin.write_text(PLUGIN.replace("np.tanh(z)", "np.sin(z)").replace("1 - a * a", "np.cos(z)"))
    assert "holds a different sweep" in sweep().stderr


def unless(trouble, answer):
    return [][0] if trouble else answer


@pytest.mark.parametrize(
    ("settings", "culprit"),
    [
        ({"activation": Activation("late", lambda z: unless(z.dtype != float, z), lambda z, a: 1)}, "apply"),
        ({"activation": Activation("late", lambda z: z, lambda z, a: unless(z.dtype != float, 1))}, "slope"),
        ({"init": InitRule("late", lambda fan_in, fan_out: unless(fan_in == 7, 1))}, "limit"),
        ({"optimizer": Optimizer("late", lambda g, memory, rate, count: unless(count > 30, rate * g))}, "step"),
    ],
)
def test_a_fault_that_the_trial_did_not_meet_gets_one_line_too(settings, culprit):
    mlpviz.register(*settings.values())
    with pytest.raises(InputError, match=f'^{culprit}.*"late" raised IndexError') as failure:
        mlpviz.train("moons", hidden=7, epochs=2, **settings)
    assert isinstance(failure.value.__cause__, IndexError)
