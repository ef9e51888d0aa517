from fractions import Fraction
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.analysis.results import train
from mlpviz.data.dataset import Dataset
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.own_data import is_own_data
from mlpviz.experiment.settings import SETTINGS


@pytest.mark.parametrize(
    ("name", "given_value", "value"),
    [
        ("zero_output", "no", (False,)),
        ("centre", "False", (False,)),
        ("centre", np.False_, (False,)),
        ("zero_output", 1, (True,)),
        ("lr", "0.1, 0.3", (0.1, 0.3)),
        ("lr", np.array([0.1, 0.3], np.float32), (0.1, 0.3)),
        ("lr", np.array(0.5), (0.5,)),
        ("noise", Fraction(1, 4), (0.25,)),
        ("seed", range(3), (0, 1, 2)),
        ("hidden", 8, ((8,),)),
        ("hidden", (8, 4), ((8, 4),)),
        ("hidden", [], ((),)),
        ("hidden", [[8], (), (4, 4)], ((8,), (), (4, 4))),
        ("hidden", ["8", "2x4"], ((8,), (4, 4))),
        ("batch_size", [10, "full"], (10, 0)),
        ("epochs", None, 0),
        ("epochs", 1e3, 1000),
        ("features", ["squares", "product"], (("squares", "product"),)),
        ("features", [[], ["sines"]], ((), ("sines",))),
        ("features", ["none", "sines"], ((), ("sines",))),
        ("inputs_off", (1, 2), ((1, 2),)),
        ("lr_changes", [(9, 2), "3:0.5"], ((3, 0.5), (9, 2))),
    ],
)
def test_a_python_value_means_what_it_says(name, given_value, value):
    assert getattr(Experiment(**{name: given_value}), name) == value
    assert getattr(Experiment().updated({name: given_value}), name) == value


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("zero_output", "maybe"),
        ("zero_output", 2),
        ("zero_output", None),
        ("centre", []),
        ("lr", True),
        ("lr", []),
        ("lr", {0.1: 1}),
        ("epochs", ""),
        ("epochs", 2.5),
        ("hidden", [8, 0]),
        ("hidden", {8, 4}),
        ("seed", count()),
        pytest.param("seed", 10**5000, id="huge"),
        ("activation", np.tanh),
        ("lr_changes", (100, 0.5)),
        ("table", "flowers.csv"),
    ],
)
def test_a_value_with_no_clear_meaning_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name} cannot be"):
        Experiment(**{name: value})


PLAIN = st.none() | st.booleans() | st.integers() | st.floats() | st.complex_numbers() | st.decimals() | st.binary()
PLAIN |= st.text(max_size=4) | st.sampled_from(["tanh", "no", "full", 1, 8, 0.5, np.eye(2), np.float16(2), int, ...])
VALUES = st.recursive(PLAIN, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=1))


@settings(max_examples=300)
@given(st.sampled_from([*SETTINGS, "table"]), VALUES)
def test_any_value_is_understood_or_refused_in_one_line(name, value):
    try:
        experiment = Experiment(**{name: value})
    except InputError as error:
        assert str(error).startswith(name) or (name == "data" and is_own_data(value))
        assert str(error).isprintable()
    else:
        assert Experiment().updated(experiment.texts()).key == experiment.key


@pytest.mark.parametrize("data", [None, 3, ["moons"], np.eye(2)])
def test_train_refuses_what_is_not_data(data):
    with pytest.raises(InputError, match="data cannot be"):
        train(data)


def test_a_table_that_is_given_is_the_one_trained_on():
    x, y = np.eye(4, dtype=np.float32), np.arange(4) % 2
    table = Dataset("own", x, y, x, y, ("a", "b"))
    assert Experiment(table=table).dataset() is train(table, epochs=1).dataset is table
    assert Experiment(table=table).updated({"data": "spiral"}).table is None
