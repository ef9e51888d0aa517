import pickle
import warnings

import numpy as np
import pytest
from sklearn import neural_network
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from mlpviz.estimator import MLPClassifier

RAW, Y = load_iris(return_X_y=True)
X = scale(RAW)


def test_it_passes_scikit_learns_checks():
    outcomes = check_estimator(MLPClassifier(), on_skip=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


def test_it_works_in_a_pipeline_and_a_grid_search():
    names = load_iris().target_names[Y]
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(8, max_iter=60, random_state=0))
    search = GridSearchCV(pipeline, {"mlpclassifier__learning_rate_init": [1e-6, 0.05]}, cv=3).fit(RAW, names)
    assert search.best_params_ == {"mlpclassifier__learning_rate_init": 0.05}
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).predict(RAW[:1]) == ["setosa"]


@pytest.mark.parametrize(
    "settings",
    [
        {"solver": "adam", "activation": "relu"},
        {"solver": "sgd", "activation": "logistic"},
        {"solver": "sgd", "activation": "tanh", "nesterovs_momentum": False},
        {"solver": "sgd", "activation": "identity", "momentum": 0},
    ],
)
def test_parameters_mean_what_they_do_in_scikit_learn(settings):
    settings = settings | {"hidden_layer_sizes": (5, 4), "alpha": 0.05, "batch_size": 40, "shuffle": False}
    start = MLPClassifier(**settings, learning_rate_init=1e-30, max_iter=1, random_state=0).fit(X, Y)
    ours = MLPClassifier(**settings, learning_rate_init=0.01, max_iter=5, random_state=0).fit(X, Y)
    theirs = neural_network.MLPClassifier(**settings, learning_rate_init=0.01).partial_fit(X, Y, classes=[0, 1, 2])
    theirs.coefs_ = [weights.astype(float) for weights in start.coefs_]
    theirs.intercepts_ = [biases.astype(float) for biases in start.intercepts_]
    del theirs._optimizer
    for _ in range(5):
        theirs.partial_fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)
    np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_[1:], rtol=2e-3)


def test_all_epochs_run_unless_a_tolerance_is_given():
    idle = {"learning_rate_init": 1e-9, "max_iter": 30, "n_iter_no_change": 3}
    assert len(MLPClassifier(4, **idle).fit(X, Y).loss_curve_) == 30
    assert MLPClassifier(4, **idle, tol=1e-4).fit(X, Y).n_iter_ == 5


def test_no_hidden_layer_is_logistic_regression():
    model = MLPClassifier((), learning_rate_init=0.1, random_state=0).fit(X, Y)
    assert [weights.shape for weights in model.coefs_] == [(4, 3)]
    assert model.score(X, Y) > 0.95


@pytest.mark.parametrize("max_iter", [1, 20])
def test_a_diverged_fit_raises_and_leaves_no_model(max_iter):
    model = MLPClassifier((8, 8), solver="sgd", max_iter=max_iter, random_state=0).fit(X, Y)
    with warnings.catch_warnings(action="error"), pytest.raises(ValueError, match=r"diverged.*learning_rate_init"):
        model.set_params(learning_rate_init=1e4).fit(X, Y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_fit_that_ends_worse_than_it_began_warns():
    with pytest.warns(ConvergenceWarning, match="loss rose"):
        MLPClassifier(8, "tanh", solver="sgd", learning_rate_init=50, max_iter=3, random_state=0).fit(X, Y)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("activation", "wiggle"),
        ("solver", "lbfgs"),
        ("init", None),
        ("hidden_layer_sizes", (4, 0)),
        ("batch_size", "all"),
        ("learning_rate_init", 0),
        ("max_iter", 0),
        ("alpha", -1),
        ("momentum", 2),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        MLPClassifier(**{name: value}).fit(X, Y)
