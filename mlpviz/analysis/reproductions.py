"""Published experiments, run again with the machinery that every race uses."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from mlpviz.analysis import signal_flow
from mlpviz.analysis.reproductions_deep import EdgeOfChaos, EdgeOfStability
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.training.feed import Rows
from mlpviz.training.run import Run

Progress = Callable[[int, float], None]  # (epoch, validation error in percent)
SIGNALS = {"activations": "figure 6", "deltas": "figure 7", "gradients": "figure 8"}


@dataclass(frozen=True)
class Training:
    """A published test error, in percent, and the training that gave it."""

    title: str
    experiment: Experiment
    published: float
    tolerance: float  # in percentage points

    def measure(self, progress: Progress | None = None) -> dict[str, Any]:
        """Train, go back to the epoch with the least validation error, and only then look at the test rows."""
        began, run = perf_counter(), Run(self.experiment)
        if not (self.experiment.validation and self.experiment.epochs):
            raise InputError("A reproduction needs validation rows and a number of epochs.")

        def error(rows: Rows) -> float:
            return round(100 * (1 - float(run.score(rows).accuracy[0])), 6)

        validation = run.feed.test(0)
        least, best = error(validation), run.checkpoint()
        for epoch in range(1, self.experiment.epochs + 1):
            run.seek(epoch)
            if (now := error(validation)) < least:
                least, best = now, run.checkpoint()
            if progress:
                progress(epoch, now)
        run.restore(best)
        data = run.dataset
        measured = error(Rows(run.feed.encode(data.test_x), data.test_y, data.targets(data.test_y)))
        return {
            "measured": measured,
            "published": self.published,
            "tolerance": self.tolerance,
            "within_tolerance": round(abs(measured - self.published), 6) <= self.tolerance,
            "validation_error": least,
            "best_epoch": int(best.epoch),
            "epochs": self.experiment.epochs,
            "seconds": perf_counter() - began,
            "settings": self.experiment.texts(),
        }


@dataclass(frozen=True)
class Initialisation:
    """Standard deviations by layer at step 0, against what the paper's variance formulas predict."""

    title: str
    experiment: Experiment  # a lane for each init rule
    examples: int

    def measure(self) -> dict[str, Any]:
        """Each table is rule -> signal -> a value for each hidden layer.

        `published` takes the activation as linear, as the paper does; `predicted_with_curve` does not.
        """
        began, run = perf_counter(), Run(self.experiment)
        rows = run.feed.test(0)[: self.examples]
        tables: dict[str, dict[str, Any]] = {"measured": {}, "published": {}, "predicted_with_curve": {}}
        for number, lane in enumerate(self.experiment.lanes):
            network = run.network(number)
            flow = signal_flow.measure(network, rows.x, rows.targets)
            limits = self.experiment.limits(lane, network.sizes)
            predictions = (signal_flow.predict(network, limits, flow, linear) for linear in (True, False))
            for table, spreads in zip(tables.values(), (flow.spreads(), *predictions), strict=True):
                table[lane.init] = {name: getattr(spreads, name)[: len(lane.hidden)].tolist() for name in SIGNALS}
        timing = {"examples": len(rows), "seconds": perf_counter() - began}
        return tables | timing | {"settings": self.experiment.texts()}


# The tutorials keep the last 10,000 of MNIST's 60,000 training rows for validation, and leave pixels from 0 to 1.
_TUTORIAL = Experiment("mnist", validation=1 / 6, centre=False, init=("glorot",), zero_output=True)

REPRODUCTIONS: dict[str, Training | Initialisation | EdgeOfStability | EdgeOfChaos] = {
    "logistic-regression": Training(
        "Theano tutorial: logistic regression on MNIST",
        _TUTORIAL.updated({"hidden": 0, "lr": 0.13, "batch_size": 600, "epochs": 74}),
        published=7.49,
        tolerance=0.3,
    ),
    "theano-mlp": Training(
        "Theano tutorial: 784-500-10 tanh network on MNIST",
        _TUTORIAL.updated({"hidden": 500, "lr": 0.01, "batch_size": 20, "l2": 1e-4, "epochs": 1000}),
        published=1.65,
        tolerance=0.15,
    ),
    "glorot-init": Initialisation(
        "Glorot and Bengio 2010: figures 6 to 8, at 5 × 1000",
        Experiment("mnist", centre=False, hidden=((1000,) * 5,), init=("classic", "glorot")),
        examples=300,
    ),
    "edge-of-stability": EdgeOfStability(
        "Cohen et al. 2021: sharpness rises to 2 / rate",
        Experiment(
            "spiral",
            init="classic",
            loss="squared-error",
            batch_size="full",
            lr=(0.1, 0.2, 0.4),
            seed=(0, 1, 2),
            epochs=4000,
        ),
    ),
    "edge-of-chaos": EdgeOfChaos(
        "Schoenholz et al. 2017: deep tanh networks train near the critical variance",
        Experiment(
            "digits", hidden=64, init="lecun", draws="normal", bias_scale=0.05**0.5, batch_size=32, seed=(0, 1, 2)
        ),
        depths=(5, 20, 80),
        variances=tuple(round(2 ** (step / 4), 2) for step in range(9)),  # 1 to 4, each 19% above the last
        updates=300,
    ),
}
