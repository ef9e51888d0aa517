"""The default sweep against a loop over scikit-learn, on one core each: python -m benchmarks.sweep [--all]"""

import argparse
import warnings
from itertools import product
from time import perf_counter

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from mlpviz.experiment.experiment import Experiment
from mlpviz.sweep import Evidence, Sweep, plan
from mlpviz.sweep.plan import DEFAULT_TEXTS
from mlpviz.sweep.sliced import SlicedSweep, estimated_seconds
from mlpviz.sweep.workers import cores

EPOCHS, SEEDS = 200, 5


def scikit_learn_seconds(sweep: Sweep, scales: int) -> float:
    """Bare fits, scored once at the end; mlpviz also scores every run after every epoch.

    MLPClassifier has no init scale, so its fits stand in for the scales by repetition.
    """
    data, arm = sweep.feed.dataset, sweep.arms[0]
    began = perf_counter()
    for _, activation, seed in product(range(scales), ("tanh", "logistic"), sweep.seeds):
        network = MLPClassifier(
            arm.hidden,
            activation=activation,
            solver="sgd",
            alpha=0,
            batch_size=arm.batch_size,
            learning_rate_init=arm.lr,
            momentum=0,
            max_iter=EPOCHS,
            n_iter_no_change=EPOCHS,
            random_state=seed,
        )
        network.fit(data.train_x, data.train_y).score(data.test_x, data.test_y)
        assert network.n_iter_ == EPOCHS
    return perf_counter() - began


def run_sweep(sweep, workers=None):
    evidence = Evidence(sweep)
    list(evidence.gather(workers or cores(1)))
    return evidence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="time all 130 scikit-learn fits, not 10 of them")
    warnings.simplefilter("ignore", ConvergenceWarning)
    sweep = plan(Experiment(epochs=EPOCHS).updated(DEFAULT_TEXTS), SEEDS)
    scales = len(sweep.experiment.init_scale)
    timed = scales if parser.parse_args().all else 1
    with threadpool_limits(1):
        began = perf_counter()
        evidence = run_sweep(sweep)
        ours = perf_counter() - began
        theirs = scikit_learn_seconds(sweep, timed) * scales / timed
        began, page = perf_counter(), SlicedSweep(sweep)
        while not page.evidence.done:
            page.advance(0.05)
        first = perf_counter() - began
    print(f"{evidence.done} runs of {EPOCHS} epochs on the default spiral, one core")
    print(
        f"mlpviz        {ours:7.1f} s  (target: under 10; the page's budget estimates {estimated_seconds(sweep):.1f})"
    )
    print(f"scikit-learn  {theirs:7.1f} s  (from {sweep.runs * timed // scales} timed fits)")
    print(f"ratio         {theirs / ours:7.1f}    (target: at least 20)")
    print(f"first seed    {first:7.1f} s  (the page draws unfinished runs before that)")


if __name__ == "__main__":
    main()
