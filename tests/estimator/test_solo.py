import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.losses import LOSSES
from mlpviz.core.network import Network, with_ones
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.core.trainer import Trainer
from mlpviz.estimator.solo import Solo


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(1, 5), min_size=2, max_size=5),
    st.sampled_from(sorted(ACTIVATIONS.built_in)),
    st.sampled_from(list(LOSSES)),
    st.integers(1, 6),
)
def test_a_network_alone_trains_as_a_lane_does(sizes, activation, loss, batch):
    rng = np.random.default_rng(0)
    lane, solo = (kind(sizes, [ACTIVATIONS[activation]], LOSSES[loss], float) for kind in (Network, Solo))
    lane.parameters[...] = solo.parameters[...] = rng.normal(0, 0.5, lane.parameters.shape)
    x, targets = with_ones(rng.normal(size=(batch, sizes[0])), float), rng.dirichlet(np.ones(sizes[-1]), batch)
    for weights in (None, rng.random(batch)):
        for network in (lane, solo):
            Trainer(network, OPTIMIZERS["sgd"]).step(x, targets, 0.1, weights)
        np.testing.assert_allclose(solo.parameters, lane.parameters, atol=1e-12)
    np.testing.assert_allclose(solo.predict(x), lane.predict(x), atol=1e-12)
