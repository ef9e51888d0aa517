import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import neural_network
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from mlpviz import Activation, InitRule, InputError, Optimizer
from mlpviz.estimator import MLPClassifier, MLPRegressor

RAW, Y = load_iris(return_X_y=True)
X = scale(RAW)
COUNTS = np.round(RAW[:, 2:])
WEIGHTS = np.random.default_rng(0).uniform(0.1, 3, len(X))
KINDS = [(MLPClassifier, Y), (MLPRegressor, COUNTS)]


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_it_passes_scikit_learns_checks(kind):
    passed = {each["check_name"] for each in check_estimator(kind(), on_skip=None) if each["status"] == "passed"}
    assert len(passed) > 40
    assert "check_sample_weight_equivalence_on_dense_data" in passed


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_it_takes_scikit_learns_parameters_with_their_defaults(kind):
    theirs, ours = getattr(neural_network, kind.__name__)().get_params(), kind().get_params()
    assert {name for name, value in theirs.items() if ours.get(name, ...) != value} == {"max_fun", "tol"}
    assert f"{kind.__module__}.{kind.__name__}" == f"mlpviz.estimator.{kind.__name__}"  # what a pickle holds


def test_it_works_in_a_pipeline_and_a_grid_search():
    names = load_iris().target_names[Y]
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(8, max_iter=60, random_state=0))
    search = GridSearchCV(pipeline, {"mlpclassifier__learning_rate_init": [1e-6, 0.05]}, cv=3).fit(RAW, names)
    assert search.best_params_ == {"mlpclassifier__learning_rate_init": 0.05}
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).predict(RAW[:1]) == ["setosa"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    ("kind", "y", "chosen"),
    [
        (MLPClassifier, Y, {"solver": "adam", "activation": "relu", "learning_rate": "invscaling"}),
        (MLPClassifier, Y, {"solver": "adam", "beta_1": 0.5, "beta_2": 0.8, "epsilon": 0.01}),
        (MLPClassifier, Y, {"solver": "sgd", "activation": "logistic"}),
        (MLPClassifier, Y, {"solver": "sgd", "activation": "tanh", "nesterovs_momentum": False}),
        (MLPClassifier, Y, {"solver": "sgd", "activation": "identity", "momentum": 0}),
        (MLPClassifier, Y, {"solver": "sgd", "learning_rate": "invscaling", "power_t": 0.2}),
        (MLPClassifier, Y, {"solver": "sgd", "learning_rate": "adaptive", "tol": 10, "n_iter_no_change": 1}),
        (MLPRegressor, X[:, 0], {"solver": "adam", "activation": "tanh"}),
        (MLPRegressor, COUNTS, {"solver": "adam", "activation": "tanh"}),
        (MLPRegressor, COUNTS[:, 1], {"solver": "sgd", "activation": "tanh", "loss": "poisson"}),
    ],
)
def test_parameters_mean_what_they_do_in_scikit_learn(kind, y, chosen, weights):
    chosen = chosen | {"hidden_layer_sizes": (5, 4), "alpha": 0.05, "batch_size": 40, "shuffle": False}
    start = kind(**chosen, learning_rate_init=1e-30, max_iter=1, random_state=0).fit(X, y)
    chosen |= {"learning_rate_init": 0.01, "max_iter": 6}
    ours = kind(**chosen, random_state=0).fit(X, y, weights)
    theirs = getattr(neural_network, kind.__name__)(**chosen, warm_start=True).fit(X, y)
    theirs.coefs_ = [layer.astype(float) for layer in start.coefs_]
    theirs.intercepts_ = [biases.astype(float) for biases in start.intercepts_]
    theirs.t_, theirs.loss_curve_, theirs.best_loss_, theirs._no_improvement_count = 0, [], np.inf, 0
    theirs.fit(X, y, weights)
    answer = "predict_log_proba" if kind is MLPClassifier else "predict"
    np.testing.assert_allclose(getattr(ours, answer)(X), getattr(theirs, answer)(X), atol=2e-4)
    if y.ndim == 1:  # scikit-learn reports the mean over the outputs, though it descends on their sum
        np.testing.assert_allclose(ours.loss_curve_, theirs.loss_curve_, rtol=3e-3)
    assert (ours.t_, ours.n_iter_, ours.n_layers_) == (theirs.t_, theirs.n_iter_, theirs.n_layers_)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from(KINDS),
    st.sampled_from(["adam", "sgd", "rmsprop"]),
    st.sampled_from(["constant", "invscaling"]),
    st.integers(7, 200),
    st.integers(1, 4),
)
def test_partial_fits_add_up_to_a_fit_even_through_pickles(task, solver, schedule, batch, epochs):
    (kind, y), chosen = task, {"solver": solver, "learning_rate": schedule, "batch_size": batch, "random_state": 1}
    whole, model = kind(4, **chosen, max_iter=epochs).fit(X, y, WEIGHTS), kind(4, **chosen)
    for _ in range(epochs):
        model.partial_fit(X, y, WEIGHTS, **({"classes": [2, 0, 1]} if kind is MLPClassifier else {}))
        model = pickle.loads(pickle.dumps(model))
    assert model.loss_curve_ == whole.loss_curve_
    np.testing.assert_array_equal(model.coefs_[0], whole.coefs_[0])


def test_partial_fit_learns_from_pieces_that_each_lack_a_class():
    model = MLPClassifier(8, learning_rate_init=0.02, random_state=0)
    with pytest.raises(InputError, match="classes must be passed"):
        model.partial_fit(X, Y)
    for _ in range(40):
        model.partial_fit(X[:100], Y[:100], classes=[0, 1, 2]).partial_fit(X[50:], Y[50:])
    assert model.score(X, Y) > 0.9
    with pytest.raises(InputError, match='class "3"'):
        model.partial_fit(X, Y + 1)


def test_a_model_that_goes_on_survives_a_fit_that_fails():
    model = MLPClassifier((8, 8), solver="sgd", max_iter=3, warm_start=True, random_state=0).fit(X, Y)
    twin = pickle.loads(pickle.dumps(model))
    with pytest.raises(InputError, match="diverged"):
        model.set_params(learning_rate_init=1e6, batch_size=10).partial_fit(X, Y)
    with pytest.raises(InputError, match="without warm_start"):
        model.set_params(hidden_layer_sizes=3).fit(X, Y)
    model.set_params(**twin.get_params())
    assert model.partial_fit(X, Y).loss_curve_ == twin.partial_fit(X, Y).loss_curve_


@pytest.mark.parametrize(("kind", "y"), KINDS)
def test_a_warm_start_goes_on_from_the_weights(kind, y):
    plain = {"solver": "sgd", "momentum": 0, "batch_size": 20, "random_state": 0}
    twice = kind(4, **plain, max_iter=3, warm_start=True).fit(X, y).fit(X, y)
    assert twice.loss_curve_ == kind(4, **plain, max_iter=6).fit(X, y).loss_curve_
    assert twice.n_iter_ == 3


@pytest.mark.parametrize(("kind", "y"), KINDS)
def test_early_stopping_holds_rows_out_and_keeps_the_best_epoch(kind, y):
    chosen = {"early_stopping": True, "validation_fraction": 0.2, "learning_rate_init": 0.2, "random_state": 0}
    model = kind(8, **chosen).fit(X, y)
    best = int(np.argmax(model.validation_scores_)) + 1
    assert best < model.n_iter_ < 200
    assert model.best_validation_score_ == max(model.validation_scores_) > 0.8
    assert model.t_ == 120 * model.n_iter_
    np.testing.assert_array_equal(model.coefs_[0], kind(8, **chosen, max_iter=best).fit(X, y).coefs_[0])
    with pytest.raises(InputError, match="validation_fraction"):
        model.set_params(validation_fraction=0.001).fit(X, y)


def test_a_row_of_weight_zero_is_not_there():
    weights, model = np.arange(len(X)) % 2, MLPClassifier(4, batch_size=1, max_iter=1, random_state=0)
    assert model.fit(X, Y, weights).loss_ == pytest.approx(model.fit(X[1::2], Y[1::2]).loss_)
    for bad in (-weights, weights[1:], 0 * weights, np.nan * weights):
        with pytest.raises(ValueError, match=r"sample.weight"):
            model.fit(X, Y, bad)


def test_verbose_reports_each_epoch(capsys):
    model = MLPRegressor(2, max_iter=2, verbose=True).fit(X, Y)
    assert capsys.readouterr().out.splitlines()[1:] == [f"Iteration 2, loss = {model.loss_:.8f}"]


def test_log_probabilities_stay_finite_far_from_the_data():
    model = MLPClassifier(4, max_iter=5, random_state=0).fit(X, Y)
    assert model.predict_proba(1e6 * X).min() == 0
    assert np.isfinite(model.predict_log_proba(1e6 * X)).all()


def test_a_persons_own_parts_train_as_the_built_in_ones_do():
    own = {
        "activation": Activation("estimator-tanh", np.tanh, lambda z, a: 1 / np.cosh(z) ** 2),
        "solver": Optimizer("estimator-sgd", lambda gradient, memory, rate, count: rate * gradient),
        "init": InitRule("estimator-classic", lambda fan_in, fan_out: fan_in**-0.5),
    }
    model = MLPClassifier(4, "tanh", solver="sgd", momentum=0, init="classic", max_iter=5, random_state=0)
    assert model.fit(X, Y).loss_curve_ == pytest.approx(model.set_params(**own).fit(X, Y).loss_curve_)
    with pytest.raises(InputError, match="slope"):
        model.set_params(activation=Activation("estimator-wrong", np.tanh, lambda z, a: a)).fit(X, Y)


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
        ("alpha", np.nan),
        ("hidden_layer_sizes", [[4], 2]),
        ("learning_rate", 0.1),
        ("beta_2", 1),
        ("epsilon", "small"),
        ("early_stopping", "no"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=name):
        MLPClassifier(**{name: value}).fit(X, Y)
