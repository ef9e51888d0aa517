import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlpviz
from mlpviz import Experiment, InputError, Run
from mlpviz.storage.saved import to_bytes

VALUES = {
    "draws": ("uniform", "normal", "orthogonal"),
    "bias_scale": ("0", "0.3"),
    "norm": ("none", "batch", "layer"),
    "skip": ("no", "yes"),
    "dropout": ("0", "0.3"),
    "clip": ("none", "0.05"),
    "weight_decay": ("0", "0.1"),
    "warmup": ("0", "1.5"),
    "decay": ("constant", "cosine"),
    "optimizer": ("sgd", "rmsprop", "adamw"),
}
SMALL = {"data": "moons", "points": 40, "hidden": "3x5", "lr": 0.02, "decay_epochs": 3}


@pytest.mark.parametrize("name", VALUES)
def test_each_value_makes_a_different_lane_that_is_the_same_on_its_own(name):
    run = mlpviz.train(Experiment(**SMALL), **{name: VALUES[name]}, epochs=2)
    rows = mlpviz.results(run)
    assert len({row["train_loss"] for row in rows}) == len({row[name] for row in rows}) == len(VALUES[name])
    alone = mlpviz.train(run.experiment.alone(run.experiment.lanes[-1]))
    np.testing.assert_array_equal(alone.network(0).parameters, run.network(len(rows) - 1).parameters)


@settings(max_examples=40)
@given(
    st.fixed_dictionaries({name: st.sampled_from(values) for name, values in VALUES.items()}),
    st.sampled_from([7, 29, "full"]),
    st.floats(0, 3),
)
def test_rewinding_saving_and_going_on_are_exact(chosen, batch, moment):
    experiment = Experiment(**SMALL, **chosen, batch_size=batch, seed="0,1", activation="tanh,gelu")
    straight, wandering = Run(experiment), Run(experiment)
    straight.seek(3)
    for epoch in (2.6, 0.4, moment):
        wandering.seek(epoch)
    opened = mlpviz.load(to_bytes(wandering))
    for run in (wandering, opened):
        run.seek(3)
        np.testing.assert_array_equal(run.checkpoint().arrays, straight.checkpoint().arrays)
        np.testing.assert_array_equal(run.history["test_loss"], straight.history["test_loss"])


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"norm": "batch", "batch_size": "10,1"}, "batch of 1"),
        ({"norm": "layer", "hidden": "8,1"}, "layer of 1 unit"),
        ({"dropout": 1}, "dropout cannot be"),
        ({"hidden": "101x4"}, "up to 100"),
    ],
)
def test_what_cannot_work_is_refused(chosen, message):
    with pytest.raises(InputError, match=message):
        Run(Experiment(**chosen))


def test_many_layers_are_written_short_and_read_back():
    experiment = Experiment(hidden="8,98x16,4")
    assert experiment.texts()["hidden"] == "8,98x16,4" and len(experiment.lanes[0].hidden) == 100
    assert Experiment(hidden="10x2").texts()["hidden"] == ",".join("2" * 10)


def test_a_zero_output_layer_has_no_biases_either():
    *_, (_, hidden), (weights, biases) = Run(Experiment(bias_scale=1, zero_output=True)).weights()
    assert hidden.all() and not weights.any() and not biases.any()


def test_running_statistics_that_lag_do_not_stop_a_lane_but_a_real_blow_up_does():
    lagging = mlpviz.train(
        "spiral", hidden="30x16", norm="batch", activation="relu", batch_size="full", lr=1, optimizer="sgd", epochs=5
    )
    assert lagging.history["train_loss"].max() > 2e4 and lagging.diverged_at[0] == np.inf
    blown = mlpviz.train("spiral", norm="batch", activation="relu", loss="squared-error", lr=100, epochs=5)
    assert mlpviz.results(blown)[0]["status"] == "diverged"
