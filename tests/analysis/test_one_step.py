import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.analysis.one_step import Step, Update, Weight
from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.losses import LOSSES
from mlpviz.core.optimizers import DECAYS, OPTIMIZERS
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
@pytest.mark.parametrize("batch", ["1", "7", "full"])
@pytest.mark.parametrize("decay", DECAYS)
def test_the_update_is_the_one_that_the_race_makes_next_to_the_last_bit(optimizer, batch, decay):
    texts = {"optimizer": optimizer, "batch_size": batch, "lr": "0.01,0.02", "seed": "0,1", "l2": "0.01", "l1": "0.001"}
    texts |= {
        "decay": decay,
        "decay_epochs": "2",
        "lr_changes": "1.2:0.5",
        "arrival": "3",
        "hidden": "4",
        "points": "40",
    }
    run = Run(Experiment().updated(texts))
    for lane, epoch in enumerate((0, 0.9, 1.5, 3)):
        run.seek(epoch)
        update = Update(run, lane)
        inputs, errors = update.shares(Weight(1, 2, 0))
        assert (inputs * errors).mean() == pytest.approx(Weight(1, 2, 0).of(update.gradient), abs=1e-6)
        for shown, real in zip(update.before, run.network(lane).layers, strict=True):
            np.testing.assert_array_equal(shown, real)
        run.seek(run.after_updates(1))
        for shown, real in zip(update.after, run.network(lane).layers, strict=True):
            np.testing.assert_array_equal(shown, real)


def test_a_sample_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="0 rows"):
        Step(Run(Experiment("blank")), 0, 0)
