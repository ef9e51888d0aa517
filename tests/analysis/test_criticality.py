import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.analysis.criticality import critical_scale, critical_variance
from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.boards.sweep_chart import sweep_figure
from mlpviz.sweep.plan import CRITICAL, plan


def test_the_published_points():
    assert [critical_variance(0), critical_variance(0.05)] == pytest.approx([1, 1.76], abs=0.005)


@settings(max_examples=10)
@given(st.floats(0.01, 4))
def test_at_the_critical_variance_a_layer_keeps_an_errors_size(bias_variance):
    s, z, q = critical_variance(bias_variance), np.random.default_rng(0).standard_normal(20_000), 1
    for _ in range(30):
        q = s * np.mean(np.tanh(q**0.5 * z) ** 2) + bias_variance
    assert s * np.mean(np.cosh(q**0.5 * z) ** -4.0) == pytest.approx(1, abs=0.03)


def test_the_scale_follows_the_rule_and_is_given_only_where_the_theory_holds():
    race = Experiment(bias_scale=0.05**0.5, init="lecun,classic", activation="tanh,relu", init_scale=3)
    scales = [critical_scale(race, lane) for lane in race.lanes]
    assert scales == [pytest.approx(1.327, abs=0.002), pytest.approx(2.298, abs=0.003), None, None]


def test_a_sweep_draws_it_between_its_neighbours():
    sweep = plan(Experiment(bias_scale=0.05**0.5, init="lecun", init_scale="1,2", hidden="2x8/9x8"))
    layout = sweep_figure(sweep, [])["layout"]
    (mark,) = (each for each in layout["annotations"] if each["text"] == CRITICAL)
    assert mark["x"] == pytest.approx(np.log2(1.327), abs=0.002)
