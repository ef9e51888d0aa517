"""A sweep's unit of work: a few runs of one shape, trained as one stack."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

from mlpviz.analysis.results import results
from mlpviz.core.network import parameter_count
from mlpviz.experiment.experiment import Experiment, Lane
from mlpviz.experiment.settings import SETTINGS
from mlpviz.sweep.plan import Sweep
from mlpviz.training.run import Run

# Past these sizes stacking gains little, while smaller bundles spread over more cores and a kill loses less.
MOST_LANES, MOST_WEIGHTS = 32, 100_000


@dataclass(frozen=True)
class Outcome:
    """How one run ended. Accuracy is R² for regression; a diverged run has no loss or accuracy."""

    status: str
    epochs_to_target: float | None
    train_loss: float | None = None
    test_loss: float | None = None
    train_accuracy: float | None = None
    test_accuracy: float | None = None
    seconds: float = 0  # its share of the stack's training time


class _Picked(Experiment):
    """An experiment whose lanes are some of a sweep's runs."""

    def __init__(self, shared: Experiment, lanes: tuple[Lane, ...], validation: float) -> None:
        settings = {name: shared.setting(name) for name in SETTINGS} | {"validation": validation}
        super().__init__(table=shared.table, **settings)
        vars(self)["lanes"] = lanes

    def check(self) -> None:
        """The sweep was checked as a whole, and a part of it need not differ in anything."""


@dataclass(frozen=True)
class Bundle:
    lanes: tuple[Lane, ...]
    validation: float = 0  # for tuning runs, the share of the training rows that they are scored on

    def experiment(self, shared: Experiment) -> Experiment:
        return _Picked(shared, self.lanes, self.validation or shared.validation)


def pack(sweep: Sweep, lanes: Iterable[Lane], validation: float = 0) -> list[Bundle]:
    """Bundles of even size, earlier seeds first. They depend on the sweep alone, never on where it runs."""
    shapes: dict[object, list[Lane]] = {}
    for lane in lanes:
        shapes.setdefault(lane.stacking_key, []).append(lane)
    bundles = []
    for group in shapes.values():
        room = min(max(MOST_WEIGHTS // parameter_count(sweep.sizes(group[0])), 1), MOST_LANES)
        count = ceil(len(group) / room)
        parts = (group[len(group) * part // count : len(group) * (part + 1) // count] for part in range(count))
        bundles += [Bundle(tuple(part), validation) for part in parts]
    return sorted(bundles, key=lambda bundle: sweep.seeds.index(bundle.lanes[0].seed))


def outcomes(run: Run) -> list[Outcome]:
    measure = "r2" if run.experiment.regression else "accuracy"
    records = results(run)
    return [
        Outcome(
            record["status"],
            record["epochs_to_target"],
            train_loss=_rounded(record["train_loss"]),
            test_loss=_rounded(record["test_loss"]),
            train_accuracy=_rounded(record[f"train_{measure}"]),
            test_accuracy=_rounded(record[f"test_{measure}"]),
            seconds=round(run.seconds / len(records), 4),
        )
        for record in records
    ]


def _rounded(score: float | None) -> float | None:
    """To the digits that float32 arithmetic can vouch for."""
    return None if score is None else float(f"{score:.7g}")


def train_bundle(shared: Experiment, bundle: Bundle) -> tuple[Bundle, list[Outcome]]:
    run = Run(bundle.experiment(shared))
    run.seek(shared.epochs)
    return bundle, outcomes(run)
