from itertools import count

import numpy as np
import pytest

import mlpviz
from mlpviz import Activation, InitRule, InputError, Optimizer
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import INIT_RULES
from mlpviz.core.optimizers import OPTIMIZERS

TICKS = count()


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
