from itertools import cycle, product

import numpy as np
import pytest

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.architecture import NORMS
from mlpviz.core.initializers import initialize
from mlpviz.core.losses import CROSS_ENTROPY, LOSSES
from mlpviz.core.network import Network, with_ones
from mlpviz.core.optimizers import OPTIMIZERS
from mlpviz.core.trainer import Trainer

torch = pytest.importorskip("torch")
F, optim = torch.nn.functional, torch.optim

X, TARGETS = np.random.default_rng(0).normal(size=(8, 4)), np.eye(3)[np.arange(8) % 3]
RATE, L2, DECAY, CLIP = 0.02, 0.01, 0.1, 0.8
TOLERANCE = 1e-7
CURVES = {
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "relu": F.relu,
    "leaky-relu": F.leaky_relu,
    "softsign": F.softsign,
    "lecun-tanh": lambda z: 1.7159 * torch.tanh(2 * z / 3),
    "linear": lambda z: z,
    "gelu": lambda z: F.gelu(z, approximate="tanh"),
    "silu": F.silu,
    "elu": F.elu,
    "sine": torch.sin,
}
PEERS = {
    "sgd": lambda groups: optim.SGD(groups, RATE),
    "momentum": lambda groups: optim.SGD(groups, RATE, momentum=0.9),
    "nesterov": lambda groups: optim.SGD(groups, RATE, momentum=0.9, nesterov=True),
    "adam": lambda groups: optim.Adam(groups, RATE),
    "adamw": lambda groups: optim.AdamW(groups, RATE),
    "rmsprop": lambda groups: optim.RMSprop(groups, RATE),
}
PLANS = product(NORMS, [False, True], [0, 0.3], OPTIMIZERS)
CASES = [
    (*plan, f, loss)
    for plan, f, loss in zip(PLANS, cycle(ACTIVATIONS), cycle([*LOSSES, "cross-entropy"] * 2 + ["squared-error"]))
]


class Peer:
    def __init__(self, network):
        self.plan, self.f, parts = network.architecture, CURVES[network.activations[0].name], network.parts
        self.weights, self.biases, self.gains, self.shifts = (
            [torch.tensor(each[0], requires_grad=True) for each in arrays]
            for arrays in (network.weights, network.biases, parts.gains, parts.shifts)
        )
        self.running = [(torch.zeros(units).double(), torch.ones(units).double()) for units in self.plan.hidden]

    def outputs(self, masks=None, training=False):
        a = torch.tensor(X)
        for n, units in enumerate(self.plan.hidden):
            z = a @ self.weights[n] + self.biases[n]
            if self.plan.norm == "layer":
                z = F.layer_norm(z, (units,), self.gains[n][0], self.shifts[n][0])
            if self.plan.norm == "batch":
                z = F.batch_norm(z, *self.running[n], self.gains[n][0], self.shifts[n][0], training)
            branch = self.f(z) * (torch.tensor(masks[n][0] > 0).double() / (1 - self.plan.dropout) if masks else 1)
            a = a + branch / len(self.plan.hidden) ** 0.5 if self.plan.skip and n and a.shape == z.shape else branch
        return a @ self.weights[-1] + self.biases[-1]


@pytest.mark.parametrize(("norm", "skip", "dropout", "optimizer", "f", "loss"), CASES)
def test_six_updates_end_where_pytorchs_do(norm, skip, dropout, optimizer, f, loss):
    network = Network(
        (4, 4, 5, 5, 5, 3), [ACTIVATIONS[f]], LOSSES[loss], np.float64, norm=norm, skip=skip, dropout=dropout
    )
    initialize(network, 0, [0.8] * 5, seed=0, bias_scale=0.2)
    trainer, peer = Trainer(network, OPTIMIZERS[optimizer], l2=L2, weight_decay=DECAY, clip=CLIP), Peer(network)
    others, signals, targets = peer.biases + peer.gains + peer.shifts, network.signals(8), torch.tensor(TARGETS)
    theirs = PEERS[optimizer]([{"params": peer.weights, "weight_decay": DECAY}, {"params": others, "weight_decay": 0}])
    for count in range(1, 7):
        ours = trainer.step(with_ones(X, np.float64), TARGETS, RATE)[0]
        z = peer.outputs(signals.dropout and signals.dropout.masks, training=True)
        np.testing.assert_allclose(ours, z.detach(), atol=TOLERANCE)
        mean = F.cross_entropy(z, targets) if network.loss is CROSS_ENTROPY else (z - targets).square().sum() / 16
        theirs.zero_grad()
        (mean + L2 * sum(weights.square().sum() for weights in peer.weights)).backward()
        length = torch.nn.utils.get_total_norm([each.grad for each in peer.weights + others])
        torch.nn.utils.clip_grads_with_norm_(peer.weights + others, CLIP, length - 1e-6)  # it adds 1e-6
        if optimizer.startswith(
            "adam"
        ):  # ours is the paper's faster form, which adds epsilon before it corrects the bias
            for group in theirs.param_groups:
                group["eps"] = 1e-8 / (1 - 0.999**count) ** 0.5
        theirs.step()
    network.forward(with_ones(X, np.float64), signals)
    np.testing.assert_allclose(signals.z[0], peer.outputs().detach(), atol=TOLERANCE)
