"""Every setting of an experiment. Its name is the same in links, saved runs and (with dashes) on the command line."""

from dataclasses import dataclass
from typing import Any

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import INIT_RULES
from mlpviz.core.losses import LOSSES
from mlpviz.core.optimizers import DECAYS, OPTIMIZERS
from mlpviz.data.digits import DIGIT_SETS
from mlpviz.data.limits import MAX_CLASSES
from mlpviz.data.toys import TOYS
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.kinds import Choice, Kind, Layers, Number, Record, Several, Switch
from mlpviz.experiment.values import spelt

MAX_EPOCHS = 1_000_000
MAX_EDITS = 2000
TABLE = "table"  # the value of `data` when the experiment carries a person's own table
ERASE = -1  # the class of an edit that rubs points out
FEATURES = {"squares": "x₁², x₂²", "product": "x₁·x₂", "sines": "sin 3x₁, sin 3x₂"}


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    kind: Kind
    help: str

    @property
    def item(self) -> Kind:
        """The kind of one value, for a setting that holds several."""
        return self.kind.item if isinstance(self.kind, Several) else self.kind

    def read(self, value: object) -> Any:
        """From its text, or from a Python value such as a number or a list."""
        text = spelt(self.kind, value)
        try:
            return self.kind.read(text.strip())
        except ValueError as error:
            raise InputError(f"{self.name} cannot be {quoted(text)}: it takes {error}.") from None

    def describe(self, value: Any) -> str:
        """One lane's value, as a heading."""
        text = self.item.labels[value] if isinstance(self.item, Choice) else self.item.write(value)
        match self.name:
            case "init_scale":
                return f"{value:.3g}× range"
            case "lr":
                return f"rate {value:.3g}"
            case "batch_size":
                return {0: "full batch", 1: "one sample"}.get(value, f"batch {text}")
            case "hidden" if len(value) > 2 and len(set(value)) == 1:
                return f"{len(value)} layers of {value[0]}"
            case "hidden":
                return f"hidden {'-'.join(map(str, value))}" if value else "no hidden layer"
            case "seed":
                return f"seed {text}"
        return text


def _labelled(table: dict[str, Any]) -> Choice:
    return Choice({name: entry.label for name, entry in table.items()})


_SEED = Number(0, 999_999_999, whole=True)
_EPOCH = Number(0, MAX_EPOCHS)
_PLANE = Number(-1000, 1000)
_CLASS = Number(ERASE, MAX_CLASSES - 1, whole=True)

# A list in one of these makes a lane for each value.
COMPARABLE = {
    setting.name: setting
    for setting in (
        Setting(
            "activation", "Activation", Several(_labelled(ACTIVATIONS)), "The curve that each hidden unit applies."
        ),
        Setting(
            "hidden",
            "Hidden layers",
            Several(Layers(), "/"),
            "Units in each layer, such as 16,16; 0 is a linear model. A slash separates lanes.",
        ),
        Setting(
            "loss",
            "Loss",
            Several(_labelled(LOSSES)),
            "Softmax with cross-entropy, or plain outputs with squared error.",
        ),
        Setting("optimizer", "Optimizer", Several(_labelled(OPTIMIZERS)), "How a gradient becomes a step."),
        Setting("init", "Init rule", Several(_labelled(INIT_RULES)), "The rule for the range of the starting weights."),
        Setting(
            "init_scale",
            "Init scale",
            Several(Number(1e-6, 1000)),
            "A multiple of the rule's range. With the fixed rule it is the range itself.",
        ),
        Setting(
            "batch_size",
            "Batch size",
            Several(Number(1, 1_000_000, whole=True, zero="full")),
            "Samples behind each update: 1 is one-sample descent, full uses them all.",
        ),
        Setting("lr", "Learning rate", Several(Number(1e-7, 1000)), "The size of each step downhill."),
        Setting("seed", "Seed", Several(_SEED), "Fixes the starting weights and the order of the batches."),
    )
}

_SHARED = (
    Setting("points", "Points", Number(20, 5000, whole=True), "Training and test points together."),
    Setting("noise", "Noise", Number(0, 0.5), "How far points stray, as a share of the data's radius."),
    Setting("classes", "Classes", Number(2, 8, whole=True), "How many classes there are to tell apart."),
    Setting("test_share", "Test share", Number(0.05, 0.9), "The share of points kept out of training, to test on."),
    Setting("data_seed", "Data seed", _SEED, "Fixes the points and which of them are for testing."),
    Setting(
        "features",
        "Extra inputs",
        Several(Choice(FEATURES), optional=True),
        "Inputs computed from the two coordinates.",
    ),
    Setting("centre", "Centre the pixels", Switch(), "Subtract the mean training picture from every picture."),
    Setting(
        "validation",
        "Validation share",
        Number(0, 0.9),
        "Measure on this share of the training rows, not on the test rows.",
    ),
    Setting(
        "arrival",
        "Data arrives over",
        Number(0, MAX_EPOCHS, whole=True),
        "Training rows trickle in over this many epochs; 0 has them all from the start.",
    ),
    Setting("zero_output", "Output layer starts at zero", Switch(), "Apply the init rule to the hidden layers only."),
    Setting("momentum", "Momentum", Number(0, 0.999), "The share of each step that carries over to the next."),
    Setting(
        "l1", "L1 penalty", Number(0, 10), "Adds this times the sum of |w| to the loss, which pushes weights to zero."
    ),
    Setting("l2", "L2 penalty", Number(0, 10), "Adds this times the sum of w² to the loss, which keeps weights small."),
    Setting(
        "decay",
        "Rate decay",
        Choice({name: name for name in DECAYS}),
        "Over the decay time, linear falls to 1% of the rate and inverse to half of it.",
    ),
    Setting("decay_epochs", "Decay time", Number(0.1, MAX_EPOCHS), "The epochs that the decay takes."),
    Setting(
        "lr_changes",
        "Rate changes",
        Several(Record({"epoch": _EPOCH, "factor": Number(1e-10, 1e10)}), optional=True, distinct=False),
        "From each epoch on, the starting rate times the factor, as in 100:0.5,200:0.1.",
    ),
    Setting(
        "edits",
        "Painted points",
        Several(
            Record({"epoch": Number(0, MAX_EPOCHS, True), "x": _PLANE, "y": _PLANE, "class": _CLASS}),
            most=MAX_EDITS,
            optional=True,
            distinct=False,
        ),
        "Points added as epoch:x:y:class; class -1 erases around the place.",
    ),
    Setting(
        "epochs",
        "Stop at epoch",
        Number(1, MAX_EPOCHS, whole=True, zero="none"),
        "An epoch is one pass over the training data. With 0 the race never stops.",
    ),
    Setting("target", "Target accuracy", Number(0.01, 1), "The finish line: test accuracy, or R² for regression."),
    Setting(
        "columns",
        "Columns",
        Choice({"auto": "automatic"} | {name.replace("_", "-"): each.label for name, each in COMPARABLE.items()}),
        "Which of the compared settings runs across the grid.",
    ),
)

_DATA = Choice({name: toy.label for name, toy in TOYS.items()} | DIGIT_SETS | {TABLE: "Your table"})

SETTINGS = (
    {"data": Setting("data", "Data", _DATA, "What the networks learn.")}
    | COMPARABLE
    | {setting.name: setting for setting in _SHARED}
)
