"""A run's results as plain records, one for each lane."""

from math import isfinite
from typing import Any

from mlpviz.analysis.diagnostics import standings
from mlpviz.errors import InputError
from mlpviz.experiment.given import experiment_of
from mlpviz.training.run import Run


def finite(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if isfinite(value) else None


def results(run: Run) -> list[dict[str, Any]]:
    """Measured now, on all rows. Regression has R² in place of accuracy."""
    train, test = run.score(run.train_rows), run.score(run.test_rows)
    experiment, records = run.experiment, []
    measure = "r2" if experiment.regression else "accuracy"
    for number, (lane, standing) in enumerate(zip(experiment.lanes, standings(run), strict=True)):
        stack, _ = run.locate(number)
        record = experiment.record(lane) | {
            "init_ranges": experiment.limits(lane, stack.network.sizes),
            "epochs": int(run.epoch) if run.epoch.is_integer() else run.epoch,
            "updates": stack.trainer.updates,
            "rows": len(run.train_rows(number)) + len(run.test_rows(number)),
            "train_loss": finite(train.loss[number]),
            "test_loss": finite(test.loss[number]),
            "train_accuracy": None,
            "test_accuracy": None,
        }
        record[f"train_{measure}"] = finite(train.accuracy[number])
        record[f"test_{measure}"] = finite(test.accuracy[number])
        records.append(
            record | {"epochs_to_target": standing.reached, "status": standing.status, "seconds": run.seconds}
        )
    return records


def train(data: object, /, **settings: Any) -> Run:
    """Run an experiment to its stop epoch."""
    run = Run(experiment_of(data, settings))
    if not run.experiment.epochs:
        raise InputError("Give a number of epochs to train for.")
    run.seek(run.experiment.epochs)
    return run
