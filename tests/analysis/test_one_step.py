import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.analysis.one_step import Step, Weight
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.losses import LOSSES
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.core.trainer import batch_order
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.run import Run


@given(
    st.sampled_from(list(ACTIVATIONS)), st.sampled_from(list(LOSSES)), st.sampled_from(["0", "3", "4,2,3"]), st.data()
)
def test_any_gradient_is_input_times_error_and_matches_a_finite_difference(activation, loss, hidden, data):
    run = Run(Experiment().updated({"activation": activation, "loss": loss, "hidden": hidden, "lr": "0.01"}))
    run.seek(1)
    step = Step(run, 0, data.draw(st.integers(0, 200)))
    sizes = step.network.sizes
    layer = data.draw(st.integers(0, len(sizes) - 2))
    weight = Weight(layer, data.draw(st.integers(0, sizes[layer])), data.draw(st.integers(0, sizes[layer + 1] - 1)))
    assert step.gradient(weight) == pytest.approx(step.inputs(layer)[weight.source] * step.delta[layer][weight.unit])
    assert step.finite_difference(weight) == pytest.approx(step.gradient(weight), abs=1e-7)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_update_is_the_one_that_one_sample_training_makes_next(optimizer):
    texts = {"optimizer": optimizer, "batch_size": "1", "lr": "0.01,0.02", "l2": "0.01", "hidden": "4", "points": "40"}
    run = Run(Experiment().updated(texts | {"decay": "inverse", "decay_epochs": "2"}))
    run.seek(1)
    before = run.network(1).parameters
    update = Step(run, 1, batch_order(0, 1, 30)[0]).update()
    np.testing.assert_array_equal(run.network(1).parameters, before)
    run.seek(run.after_updates(1))
    assert not np.allclose(run.network(1).parameters, before, atol=1e-5)
    for shown, real in zip(update.after, run.network(1).layers, strict=True):
        np.testing.assert_allclose(shown, real, atol=1e-6)


def test_a_sample_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="0 rows"):
        Step(Run(Experiment("blank")), 0, 0)
