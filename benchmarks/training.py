"""Training speed against scikit-learn and, if it is installed, PyTorch: python -m benchmarks.training

Peers run in turn in this process, on one BLAS thread, with the same shapes, solver and batch size and no penalty.
Each figure is the best of the repeats. MNIST comes from MLPVIZ_TEST_DATA, MLPVIZ_DATA or the download cache.
"""

import argparse
import os
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from math import inf
from time import perf_counter

import numpy as np
from sklearn import neural_network
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from mlpviz.data.digits import load_digit_set, needs_download
from mlpviz.estimator import MLPClassifier, MLPRegressor
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.training.run import Run

RACE = Experiment(activation=("tanh", "sigmoid"), init_scale=(0.02, 1, 20))
MNIST_TARGET = 0.975


def plain_sgd(hidden: tuple[int, ...], batch: int, rate: float, epochs: int, activation: str = "tanh") -> dict:
    return {
        "hidden_layer_sizes": hidden,
        "activation": activation,
        "solver": "sgd",
        "momentum": 0,
        "alpha": 0,
        "batch_size": batch,
        "learning_rate_init": rate,
        "max_iter": epochs,
        "n_iter_no_change": epochs,  # or scikit-learn may stop early
        "random_state": 0,
    }


def fit_torch(settings: dict, x: np.ndarray, y: np.ndarray) -> None:
    import torch

    torch.set_num_threads(1)
    sizes = (x.shape[1], *settings["hidden_layer_sizes"], int(y.max()) + 1)
    layers = [part for shape in pairwise(sizes) for part in (torch.nn.Linear(*shape), torch.nn.Tanh())]
    model = torch.nn.Sequential(*layers[:-1])
    optimizer = torch.optim.SGD(model.parameters(), settings["learning_rate_init"])
    inputs, labels = torch.tensor(x), torch.tensor(y)
    for _ in range(settings["max_iter"]):
        for rows in torch.randperm(len(x)).split(settings["batch_size"]):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(inputs[rows]), labels[rows]).backward()
            optimizer.step()


def timed(work: Callable[[], object]) -> Callable[[], float]:
    def seconds() -> float:
        start = perf_counter()
        work()
        return perf_counter() - start

    return seconds


def compare(title: str, repeats: int, ours: Callable[[], float], peers: dict[str, Callable[[], float]]) -> None:
    """Contenders take turns, so that a busy spell on the machine falls on all of them."""
    mine, *theirs = np.min([[seconds() for seconds in (ours, *peers.values())] for _ in range(repeats)], axis=0)
    for peer, seconds in zip(peers, theirs, strict=True):
        print(f"| {title} | {mine:.3f} | {peer} | {seconds:.3f} | {seconds / mine:.1f}x |", flush=True)


def one_network(title: str, repeats: int, settings: dict, x: np.ndarray, y: np.ndarray) -> None:
    peers = {"scikit-learn": timed(lambda: neural_network.MLPClassifier(**settings).fit(x, y))}
    if find_spec("torch"):
        fit_torch(settings | {"max_iter": 0}, x, y)  # its imports are not training time
        peers["PyTorch"] = timed(lambda: fit_torch(settings, x, y))
    compare(title, repeats, timed(lambda: MLPClassifier(**settings).fit(x, y)), peers)


def small_networks(repeats: int) -> None:
    """Other everyday fits, each with the default penalty."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 10))
    values, usual = np.sin(x[:, 0]) + x[:, 1] * x[:, 2], {"max_iter": 100, "n_iter_no_change": 100, "random_state": 0}
    for title, kind, y, settings in (
        ("Regressor, 10-16-16-1, Adam, batch 32", MLPRegressor, values, {"batch_size": 32}),
        ("Classifier, 10-16-16-2, Adam, batch 32", MLPClassifier, values > 0, {"batch_size": 32}),
        ("Regressor, 10-16-16-1, Adam, batch 200", MLPRegressor, values, {}),
        ("Regressor, 10-100-1, Adam, batch 200", MLPRegressor, values, {"hidden_layer_sizes": (100,)}),
    ):
        settings = {"hidden_layer_sizes": (16, 16)} | usual | settings
        ours, theirs = (partial(k(**settings).fit, x, y) for k in (kind, getattr(neural_network, kind.__name__)))
        compare(title, repeats, timed(ours), {"scikit-learn": timed(theirs)})


def six_lanes(repeats: int, epochs: int = 200) -> None:
    data = RACE.dataset()

    def six_fits() -> None:
        for lane in RACE.lanes:
            activation = "logistic" if lane.activation == "sigmoid" else lane.activation
            settings = plain_sgd(lane.hidden, lane.batch_size, lane.lr, epochs, activation)
            neural_network.MLPClassifier(**settings).fit(data.train_x, data.train_y)

    def training_alone() -> float:
        run = Run(RACE)
        run.seek(epochs)
        return run.seconds

    peers = {"six scikit-learn fits": timed(six_fits)}
    compare(f"Six lanes, {epochs} epochs, training alone", repeats, training_alone, peers)
    compare("The same with every curve and checkpoint", repeats, timed(lambda: Run(RACE).seek(epochs)), peers)


def deep_lanes(repeats: int, epochs: int = 20) -> None:
    print("\n| Six lanes of 30 x 16 | ms an epoch, with every curve and checkpoint |\n|---|---|")
    for extras in ({}, {"skip": "yes"}, {"skip": "yes", "norm": "layer"}, {"norm": "batch"}, {"dropout": "0.1"}):
        race = RACE.updated({"hidden": "30x16", "lr": "0.01"} | extras)
        seconds = min(timed(partial(Run(race).seek, epochs))() for _ in range(repeats))
        name = ", ".join(f"{setting} {value}" for setting, value in extras.items()) or "plain"
        print(f"| {name} | {1000 * seconds / epochs:.1f} |", flush=True)


def mnist_to_target(repeats: int) -> None:
    """Both are tested on all 10,000 test digits after each epoch, and only their training is timed."""
    data = load_digit_set("mnist")

    def ours() -> float:
        run = Run(recipe("mnist"))
        for epoch in range(1, 31):
            run.seek(epoch)
            if run.score(run.feed.test(epoch)).accuracy[0] >= MNIST_TARGET:
                return run.seconds
        return inf

    def theirs() -> float:
        model, seconds = neural_network.MLPClassifier(random_state=np.random.RandomState(0)), 0.0
        for _ in range(30):
            seconds += timed(lambda: model.partial_fit(data.train_x, data.train_y, classes=range(10)))()
            if model.score(data.test_x, data.test_y) >= MNIST_TARGET:
                return seconds
        return inf

    compare(f"MNIST to {MNIST_TARGET:.1%}, each one's defaults", repeats, ours, {"scikit-learn": theirs})


def speed(repeats: int) -> None:
    print("| Case | mlpviz, s | Peer | Peer, s | Speed-up |\n|---|---|---|---|---|")
    spiral = RACE.dataset()
    settings = plain_sgd((16, 16), 10, 0.1, 200)
    one_network("2-16-16-3, batch 10, 200 epochs", repeats, settings, spiral.train_x, spiral.train_y)
    small_networks(repeats)
    six_lanes(repeats)
    digits = load_digit_set("mnist-5k")
    settings = plain_sgd((500,), 20, 0.01, 5)
    one_network("784-500-10, batch 20, 5 epochs of 4,000", repeats, settings, digits.train_x, digits.train_y)
    if needs_download("mnist"):
        print("Full MNIST is not on this machine, so its comparison was skipped.")
    else:
        mnist_to_target(repeats)
    if not find_spec("torch"):
        print("PyTorch is not installed, so it was skipped.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if "MLPVIZ_TEST_DATA" in os.environ:
        os.environ.setdefault("MLPVIZ_DATA", os.environ["MLPVIZ_TEST_DATA"])
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        speed(arguments.repeats)
        deep_lanes(arguments.repeats)
