"""The settings that all lanes of a race share, and with those of `lane` the table of every setting."""

from collections import ChainMap
from dataclasses import dataclass

from mlpviz.data.digits import DIGIT_SETS
from mlpviz.data.limits import MAX_CLASSES, MAX_INPUTS
from mlpviz.data.toys import MAX_POINTS, TOYS
from mlpviz.experiment.kinds import MAX_LAYERS, MAX_UNITS, Choice, Labels, Number, Record, Several
from mlpviz.experiment.lane import COMPARABLE, FEATURES, MAX_EPOCHS, on_toys
from mlpviz.experiment.named import MAX_LANES, Named, NamedLanes
from mlpviz.experiment.setting import Setting, entries, entry

__all__ = ["COMPARABLE", "ERASE", "FEATURES", "MAX_EDITS", "MAX_EPOCHS", "SETTINGS", "TABLE", "Setting", "Shared"]

MAX_EDITS, MAX_TYPED = 2000, 200
TABLE = "table"  # the value of `data` when the experiment carries a person's own table
ERASE = -1  # the class of an edit that rubs points out
WEIGHT = Number(-1000, 1000)  # what one can be typed as

_EPOCH, _PLANE = Number(0, MAX_EPOCHS), Number(-1000, 1000)
_DATA = ChainMap({TABLE: "Your table"}, DIGIT_SETS, Labels(TOYS))  # type: ignore[arg-type]
_CHANGE = Record({"epoch": _EPOCH, "factor": Number(1e-10, 1e10)})
_EDIT = Record(
    {"epoch": Number(0, MAX_EPOCHS, True), "x": _PLANE, "y": _PLANE, "class": Number(ERASE, MAX_CLASSES - 1, True)}
)
_TYPED = Record(
    {
        "epoch": _EPOCH,
        "lane": Number(1, MAX_LANES, whole=True),
        "layer": Number(1, MAX_LAYERS + 1, whole=True),
        "from": Number(0, max(MAX_UNITS, MAX_INPUTS), whole=True),
        "to": Number(1, MAX_UNITS, whole=True),
        "value": WEIGHT,
    }
)


# fmt: off
@dataclass(frozen=True)
class Shared:
    data: str = entry("spiral", "Data", Choice(_DATA), "What the networks learn.", written="acts")
    classes: int = entry(
        3, "Classes", Number(2, 8, whole=True), "How many classes there are to tell apart.",
        section="data", place=1, stops=range(2, 9),
        fits=lambda experiment: on_toys(experiment) and TOYS[experiment.data].classes is None, written="acts",
    )
    test_share: float = entry(
        0.25, "Test share", Number(0.05, 0.9), "The share of points kept out of training, to test on.",
        section="data", place=60, stops=(0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), share=True,
        fits=on_toys, written="acts",
    )
    validation: float = entry(
        0, "Validation share", Number(0, 0.9), "Measure on this share of the training rows, not on the test rows."
    )
    lr_changes: tuple[tuple[float, float], ...] = entry(
        (), "Rate changes", Several(_CHANGE, optional=True, distinct=False),
        "From each epoch on, the starting rate times the factor, as in 100:0.5,200:0.1.",
    )
    edits: tuple[tuple[int, float, float, int], ...] = entry(
        (), "Painted points", Several(_EDIT, most=MAX_EDITS, optional=True, distinct=False),
        "Points added as epoch:x:y:class; class -1 erases around the place.",
    )
    epochs: int = entry(
        300, "Stop at epoch", Number(1, MAX_EPOCHS, whole=True, zero="none"),
        "An epoch is one pass over the training data. With 0 the race never stops.",
        section="training", place=90, written="acts",
    )
    target: float = entry(
        0.95, "Target accuracy", Number(0.01, 1), "The finish line: test accuracy, or R² for regression.",
        section="training", place=91, stops=tuple(percent / 100 for percent in range(50, 101)), share=True,
        written="acts",
    )
    columns: str = entry(
        "auto", "Columns",
        Choice({"auto": "automatic"} | {name.replace("_", "-"): each.label for name, each in COMPARABLE.items()}),
        "Which of the compared settings runs across the grid.",
    )
    points_from: int = entry(
        0, "Points from", Number(20, MAX_POINTS, whole=True, zero="none"),
        "Fewer points than this are a part of the set of this size, and more add to it. Comparing points sets it.",
    )
    typed_weights: tuple[tuple[float, int, int, int, int, float], ...] = entry(
        (), "Typed weights", Several(_TYPED, most=MAX_TYPED, optional=True, distinct=False),
        "Weights set by hand, as epoch:lane:layer:from:to:value. All count from 1, and from 0 is the bias.",
    )
    named: tuple[Named, ...] = entry(
        (), "Lanes", NamedLanes(),
        "Named lanes, each with its own settings, as in mine:lr=0.3;l2=0.01|baseline.", name="lanes",
    )
# fmt: on


def _in_order() -> dict[str, Setting]:
    """Keys of runs and sweep folders are digests of the settings in this order."""
    shared, names = entries(Shared), ["data"]
    for name in COMPARABLE:
        names += [name, *{"noise": ("classes", "test_share"), "centre": ("validation",)}.get(name, ())]
    return {name: (COMPARABLE | shared)[name] for name in (*names, *shared)}


SETTINGS = _in_order()
