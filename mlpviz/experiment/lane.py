"""One network in a race. Each field is a setting that lanes can differ in, and a new one needs only its entry here.

Their order is that of a grid's axes, and of the texts behind an experiment's key: add new ones at the end.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mlpviz.core.activations import Activation
from mlpviz.core.architecture import NORMS
from mlpviz.core.initializers import DRAWS, InitRule
from mlpviz.core.losses import LOSSES
from mlpviz.core.optimizers import DECAYS, Optimizer
from mlpviz.data.digits import DIGIT_SETS
from mlpviz.data.limits import MAX_INPUTS
from mlpviz.data.toys import MAX_POINTS, TOYS
from mlpviz.errors import InputError
from mlpviz.experiment.kinds import Choice, Labels, Layers, Number, Several, Switch
from mlpviz.experiment.parts import Parts
from mlpviz.experiment.setting import entries, entry

MAX_EPOCHS = 1_000_000
FEATURES = {"squares": "x₁², x₂²", "product": "x₁·x₂", "sines": "sin 3x₁, sin 3x₂"}
EXTRA_INPUTS = {"squares": ("x₁²", "x₂²"), "product": ("x₁x₂",), "sines": ("sin 3x₁", "sin 3x₂")}  # numbered from 3
_SEED = Number(0, 999_999_999, whole=True)
_PENALTIES = (0, 1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1)


def on_toys(experiment: Any) -> bool:
    return experiment.data in TOYS


def _layers_heading(widths: tuple[int, ...]) -> str:
    if len(widths) > 2 and len(set(widths)) == 1:
        return f"{len(widths)} layers of {widths[0]}"
    return f"hidden {'-'.join(map(str, widths))}" if widths else "no hidden layer"


def _off_heading(numbers: tuple[int, ...]) -> str:
    return f"input{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))} off" if numbers else "all inputs"


# fmt: off
@dataclass(frozen=True)
class Lane:
    activation: str = entry(
        "tanh", "Activation", Parts(Activation), "The curve that each hidden unit applies.",
        suggested="tanh,sigmoid,relu", section="network", place=1, splits=False, written="always",
    )
    hidden: tuple[int, ...] = entry(
        (16, 16), "Hidden layers", Layers(),
        "Units in each layer: 16,16 is two layers of 16, 5x8 is five of 8, and 0 is no hidden layer.",
        heading=_layers_heading, suggested="0/16/16,16/4/8,8/32,32/4x16", swept="16/2x16/3x16/5x16/8x16",
        written="always",
    )
    loss: str = entry(
        "cross-entropy", "Loss", Choice(Labels(LOSSES)),
        "Softmax with cross-entropy, or plain outputs with squared error.",
        section="network", place=60, fits=lambda experiment: not experiment.regression, written="always",
    )
    optimizer: str = entry(
        "sgd", "Optimizer", Parts(Optimizer), "How a gradient becomes a step.",
        suggested="sgd,momentum,adam", swept="sgd,momentum,nesterov,adam", section="training", place=2,
        written="always",
    )
    init: str = entry(
        "recommended", "Init rule", Parts(InitRule), "The rule for the range of the starting weights.",
        suggested="classic,glorot,he", swept="zeros,classic,lecun,glorot,he", section="network", place=2,
        splits=False, written="always",
    )
    init_scale: float = entry(
        1, "Init scale", Number(1e-6, 1000),
        "A multiple of the rule's range. With the fixed rule it is the range itself.",
        heading="{:.3g}× range".format, suggested="0.02,1,20,0.1,0.3,3,10",
        swept=",".join(f"{2.0**power:g}" for power in range(-6, 7)),  # doublings, so that 1 and 4 are among them
        section="network", place=3, stops=sorted({float(f"{10 ** (step / 20):.2g}") for step in range(-60, 41)}),
        splits=False, written="always",
    )
    batch_size: int = entry(
        10, "Batch size", Number(1, 1_000_000, whole=True, zero="full"),
        "Samples behind each update: 1 is one-sample descent, full uses them all.",
        heading=lambda size: {0: "full batch", 1: "one sample"}.get(size, f"batch {size}"),
        suggested="1,10,full,32,100", swept="3,10,30,100,full", section="training", place=1,
        stops=(0, 1, 2, 5, 10, 20, 32, 50, 100, 200, 500), written="always",
    )
    lr: float = entry(
        0.1, "Learning rate", Number(1e-7, 1000), "The size of each step downhill.",
        heading="rate {:.3g}".format, suggested="0.01,0.1,1,0.001,0.003,0.03,0.3,3",
        swept="0.001,0.003,0.01,0.03,0.1,0.3,1,3,10",
        stops=(*(float(f"{digit}e{power}") for power in range(-4, 1) for digit in (1, 2, 3, 5)), 10, 30),
        splits=False, written="always",
    )
    seed: int = entry(
        0, "Seed", _SEED, "Fixes the starting weights and the order of the batches.",
        suggested="0,1,2,3,4,5", section="network", place=99, splits=False, written="always",
    )
    points: int = entry(
        300, "Points", Number(20, MAX_POINTS, whole=True), "Training and test points together.",
        heading="{} points", suggested="40,100,300,1000,20", swept="20,40,80,150,300,600", section="data",
        stops=(20, 40, 60, 100, 150, 200, 300, 400, 600, 1000, 2000, 5000), feeds=True, fits=on_toys, written="acts",
    )
    noise: float = entry(
        0.025, "Noise", Number(0, 0.5), "How far points stray, as a share of the data's radius.",
        suggested="0,0.05,0.15,0.025,0.1,0.3", section="data",
        stops=(0, 0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5), feeds=True, fits=on_toys, written="acts",
    )
    data_seed: int = entry(
        0, "Data seed", _SEED, "Fixes the points and which of them are for testing.",
        suggested="0,1,2,3,4,5", section="data", place=99, feeds=True, fits=on_toys, written="acts",
    )
    features: tuple[str, ...] = entry(
        (), "Extra inputs", Several(Choice(FEATURES), optional=True), "Inputs computed from the two coordinates.",
        heading=lambda names: f"with {', '.join(FEATURES[name] for name in names)}" if names else "no extra inputs",
        suggested="none/squares,product/sines/squares/product/squares,product,sines", section="network", place=70,
        feeds=True, fits=lambda experiment: experiment.planar,
    )
    centre: bool = entry(
        True, "Centre the pixels", Switch(), "Subtract the mean training picture from every picture.",
        heading=lambda on: "centred" if on else "not centred", section="network", place=70, feeds=True,
        fits=lambda experiment: experiment.data in DIGIT_SETS, written="acts",
    )
    arrival: int = entry(
        0, "Data arrives over", Number(0, MAX_EPOCHS, whole=True),
        "Training rows trickle in over this many epochs; 0 has them all from the start.",
        heading=lambda epochs: f"arrives over {epochs}" if epochs else "all at once", suggested="0,30,100,300",
        section="training", place=99, feeds=True,
    )
    zero_output: bool = entry(
        False, "Output layer starts at zero", Switch(), "Apply the init rule to the hidden layers only.",
        heading=lambda on: "zero output" if on else "random output", section="network", place=4, splits=False,
    )
    momentum: float = entry(
        0.9, "Momentum", Number(0, 0.999), "The share of each step that carries over to the next.",
        suggested="0.5,0.9,0.99,0,0.8,0.95", section="training", place=3, stops=(0, 0.5, 0.8, 0.9, 0.95, 0.99),
        needs={"optimizer": ("momentum", "nesterov")}, written="acts",
    )
    l1: float = entry(
        0, "L1 penalty", Number(0, 10), "Adds this times the sum of |w| to the loss, which pushes weights to zero.",
        heading="L1 {}", suggested="0,0.001,0.01,1e-5,0.0001,0.1", section="training", place=41, stops=_PENALTIES,
    )
    l2: float = entry(
        0, "L2 penalty", Number(0, 10), "Adds this times the sum of w² to the loss, which keeps weights small.",
        heading="L2 {}", suggested="0,0.001,0.01,1e-5,0.0001,0.1", section="training", place=40, stops=_PENALTIES,
    )
    decay: str = entry(
        "constant", "Rate decay", Choice(Labels(DECAYS)),
        "Over the decay time, linear and cosine fall to 1% of the rate, and inverse to half of it.",
        heading=lambda name: "constant rate" if name == "constant" else f"{name} decay", section="training",
        place=10, written="acts",
    )
    decay_epochs: float = entry(
        300, "Decay time", Number(0.1, MAX_EPOCHS), "The epochs that the decay takes.",
        heading="decay over {}", suggested="30,100,300,10,1000", section="training", place=11,
        needs={"decay": ("linear", "inverse", "cosine")}, written="acts",
    )
    label_noise: float = entry(
        0, "Wrong labels", Number(0, 1),
        "The chance that a training row gets another class, or in regression a random value. Test rows stay true.",
        heading="{} wrong labels", suggested="0,0.1,0.3,0.05,0.2,0.5", section="data", place=55,
        stops=(0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5), share=True, feeds=True,
    )
    inputs_off: tuple[int, ...] = entry(
        (), "Inputs switched off", Several(Number(1, MAX_INPUTS, whole=True), most=MAX_INPUTS, optional=True),
        "Inputs that are held at 0, counted from 1. On 2D data, 3 to 7 are x₁², x₂², x₁x₂, sin 3x₁ and sin 3x₂.",
        heading=_off_heading, suggested="none/1/2", section="network", place=71, feeds=True,
        fits=lambda experiment: not experiment.on_pictures,
    )
    draws: str = entry(
        "uniform", "Weight draws", Choice(Labels(DRAWS)), "How the starting weights are drawn, at the rule's variance.",
        heading="{} draws", section="network", place=5, splits=False,
    )
    bias_scale: float = entry(
        0, "Bias scale", Number(0, 1000), "The standard deviation of the starting biases.",
        suggested="0,0.3,1,0.1,3", section="network", place=6, stops=(0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1, 2, 3),
        splits=False,
    )
    norm: str = entry(
        "none", "Normalisation", Choice(Labels(NORMS)),
        "Standardise each hidden layer's sums, over the batch or over the layer, with a learned gain and shift.",
        heading=lambda name: "no norm" if name == "none" else f"{name} norm", section="network", place=20, layers=1,
    )
    skip: bool = entry(
        False, "Skip connections", Switch(), "Each hidden layer adds to the one before it, if their widths are equal.",
        heading=lambda on: "skips" if on else "no skips", section="network", place=21, layers=2,
    )
    dropout: float = entry(
        0, "Dropout", Number(0, 0.95), "The share of hidden units left out for each sample in training.",
        heading="{} dropout", suggested="0,0.2,0.5,0.1,0.3,0.7", section="training", place=43,
        stops=(0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7), share=True, layers=1,
    )
    clip: float = entry(
        0, "Gradient clip", Number(1e-6, 1e6, zero="none"), "A longer gradient is shortened to this norm.",
        heading=lambda norm: f"clip {norm:g}" if norm else "no clip", suggested="none,1,0.1,0.3,3,10",
        section="training", place=44, stops=(0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    )
    weight_decay: float = entry(
        0, "Weight decay", Number(0, 100),
        "AdamW shrinks weights by the rate times this. Other optimizers add this times the weight to its gradient.",
        suggested="0,0.001,0.01,0.1,0.3,1", section="training", place=42, stops=(*_PENALTIES, 0.3, 1),
    )
    warmup: float = entry(
        0, "Warm-up", Number(0, MAX_EPOCHS), "The rate climbs to its full size over this many epochs.",
        heading=lambda epochs: f"warm-up {epochs:g}" if epochs else "no warm-up", suggested="0,10,30,1,3,100",
        section="training", place=12,
    )
    name: str = ""  # a person's own text, where lanes are named
    # fmt: on

    def check(self) -> None:
        """Refuses what cannot learn."""
        if self.norm == "batch" and self.hidden and self.batch_size == 1:
            raise InputError(
                "Batch normalisation cannot work on a batch of 1, which has no spread. "
                "Use a batch size of 2 or more, or layer normalisation."
            )
        if self.norm == "layer" and 1 in self.hidden:
            raise InputError(
                "Layer normalisation cannot work on a layer of 1 unit, which has no spread. "
                "Use wider layers, or batch normalisation."
            )

    @cached_property
    def feeding_key(self) -> tuple[object, ...]:
        """Equal for lanes that see the same rows."""
        return tuple(getattr(self, name) for name, each in COMPARABLE.items() if each.feeds)

    @cached_property
    def stacking_key(self) -> tuple[object, ...]:
        """Equal for lanes that can train as one array."""
        return tuple(getattr(self, name) for name, each in COMPARABLE.items() if each.splits or each.feeds)


COMPARABLE = entries(Lane, listed=True)  # a list in one of these makes a lane for each value
