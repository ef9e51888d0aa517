import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import mlpviz
from mlpviz import InputError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 2)) * [1000, 0.001] + [5e4, 0]
ABOVE = X[:, 0] > 5e4
FRAME = pd.DataFrame(
    {
        "id": np.arange(120),
        "price  $": X[:, 0],
        "depth": np.where(np.arange(120) % 9, X[:, 1].round(3), np.nan),
        "colour": RNG.choice(["red", "green"], 120),
        "kind": np.where(ABOVE, "dear", "cheap"),
    }
)
QUICK = {"hidden": (4,), "lr": "0.05", "epochs": 15}


@pytest.mark.parametrize(
    "y",
    [
        ABOVE,
        ABOVE * 7 - 3,
        ABOVE + 0.5,
        np.where(ABOVE, "10", "2"),
        pd.Series(ABOVE * 10**12, name="x0", dtype="category"),
        pd.Series(ABOVE * 1, dtype="Int64"),
        (ABOVE * 1).tolist(),
    ],
)
def test_classes_come_back_as_they_were_given_also_from_a_saved_run(y, tmp_path):
    run = mlpviz.train((X, y), **QUICK)
    mlpviz.save(run, tmp_path / "own.mlpviz")
    loaded = mlpviz.load(tmp_path / "own.mlpviz")
    assert loaded.predict(X).dtype.kind == np.asarray(y).dtype.kind
    assert (loaded.predict(X) == np.asarray(y)).mean() > 0.9
    shares = loaded.predict_proba(pd.DataFrame(X))
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_array_equal(loaded.classes[shares.argmax(axis=1)], run.predict(X.tolist()))


def test_a_regression_answers_in_the_given_units():
    y = 1e6 - 3 * X[:, 0]
    run = mlpviz.train((X[:, 0], y[:, None]), **QUICK | {"hidden": 0, "epochs": 40})
    np.testing.assert_allclose(run.predict([[49_000], [51_000]]), [853_000, 847_000], atol=30)
    with pytest.raises(InputError, match="no probabilities"):
        run.predict_proba(X[:, 0])


def test_a_frame_its_file_and_its_opened_table_give_one_run(tmp_path):
    path = tmp_path / "own.csv"
    FRAME.to_csv(path, index=False)
    chosen = {"target_column": "KIND", "test_share": 0.4, "data_seed": 3}
    runs = [mlpviz.train(data, **chosen, **QUICK) for data in (FRAME, FRAME.to_dict("list"), path, str(path))]
    runs += [mlpviz.train(mlpviz.open_table(data, "kind", test_share=0.4, seed=3), **QUICK) for data in (FRAME, path)]
    assert runs[0].dataset.inputs == ("price $", "depth", "colour = green", "colour = red")
    for run in runs:
        assert run.dataset.notes == runs[2].dataset.notes
        np.testing.assert_array_equal(run.predict_proba(FRAME), runs[2].predict_proba(FRAME.iloc[:, 1:4].to_numpy()))
    assert [run.dataset.from_file for run in runs] == [False, False, True, True, False, True]


def test_an_experiment_takes_own_data_but_never_a_path_as_text(tmp_path):
    FRAME.to_csv(path := tmp_path / "own.csv", index=False)
    for data in (FRAME, path):
        assert mlpviz.Experiment(data, target_column="colour").table.classes == ("green", "red")
    with pytest.raises(InputError):
        mlpviz.Experiment().updated({"data": str(path)})  # as a link would


def test_every_column_of_x_is_used():
    assert mlpviz.Run((FRAME[["id", "depth"]].assign(one=1), FRAME["kind"])).dataset.inputs == ("id", "depth", "one")


@given(
    st.sampled_from(["float16", "float32", "float64", "int8", "uint64", "object", "bool"]),
    st.sampled_from([1e-3, 1.0, 30.0]),
    st.integers(1, 3),
)
def test_rows_to_predict_are_encoded_as_the_training_rows_were(dtype, scale, width):
    x = (np.random.default_rng(0).random((30, width)) * scale).round(3).astype(dtype)
    run = mlpviz.Run((x, np.arange(30) % 2))
    seen = np.vstack([run.dataset.train_x, run.dataset.test_x])
    trained = run.network(0).predict(run.feed.encode(seen))[0, :, 0]
    np.testing.assert_allclose(np.sort(run.predict_proba(x)[:, 0]), np.sort(trained), atol=1e-6)


@pytest.mark.parametrize(
    ("data", "settings", "said"),
    [
        (X, {}, "pair"),
        (None, {}, "pair"),
        ("moon", {}, "neither a file nor"),
        ("x" * 9000, {}, "neither a file nor"),
        ((X, ABOVE[:-1]), {}, "120.*119"),
        ((X, np.eye(2)[ABOVE * 1]), {}, "one-hot"),
        ((X.reshape(120, 2, 1), ABOVE), {}, "Flatten"),
        ((csr_array(X), ABOVE), {}, "toarray"),
        (([[1, 2], [3]], [0, 1]), {}, "one length"),
        ((X * 1j, ABOVE), {}, "real number"),
        ((X, np.ones(120)), {}, "only one value"),
        ((X, None), {}, "one value for each"),
        ((X[:1], ABOVE[:1]), {}, "two or more rows"),
        ((np.zeros((3, 2001)), [0, 1, 1]), {}, "limits"),
        ((X, ABOVE), {"target_column": "y"}, "y is the target"),
        ((X, ABOVE), {"task": 3}, "no task"),
        (FRAME, {"target": "kind"}, "target_column="),
        (FRAME, {"target_column": ["kind"]}, "no column"),
        (FRAME, {"use": 2.5}, "no column"),
        (FRAME, {"sheet": "1"}, "read a file"),
        (FRAME[["kind", "depth", "kind"]], {}, "More than one"),
        (FRAME.assign(colour=["Aa", "aa", "b"] * 40), {}, "Use case='merge'"),
        ("moons", {"target_column": "y"}, "Leave it out"),
        (mlpviz.open_table(FRAME), {"test_share": 0.5}, "split already"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_data_is_refused_with_the_way_out(data, settings, said):
    with pytest.raises(InputError, match=said):
        mlpviz.train(data, **settings)


ODD = [None, 3, 1.5, "text", b"bytes", [], [None], (), (1, 2), {}, {"a": 1}, object(), np.zeros((2, 2)), FRAME.head(0)]
RUN = mlpviz.Run(FRAME)
CALLS = {
    "train": lambda odd: mlpviz.train(odd, epochs=1),
    "train apart": lambda odd: mlpviz.train(X, odd),
    "X": lambda odd: mlpviz.Run((odd, ABOVE)),
    "y": lambda odd: mlpviz.Run((X, odd)),
    "cells": lambda odd: mlpviz.Run({"a": [odd, 1, 2], "b": [odd] * 3}),
    "open_table": mlpviz.open_table,
    "test_share": lambda odd: mlpviz.open_table(FRAME, test_share=odd),
    "features": lambda odd: mlpviz.open_table(FRAME, features=odd, target="nothing"),
    "load": mlpviz.load,
    "save": lambda odd: mlpviz.save(odd, RUN),
    "results": mlpviz.results,
    "rows": RUN.predict_proba,
    "lane": lambda odd: RUN.predict(FRAME, odd),
    "plot": RUN.plot,
    "across": lambda odd: RUN.plot("maps", across=odd, up="nothing"),
}


@pytest.mark.parametrize("call", CALLS)
def test_whatever_cannot_be_used_raises_the_documented_error(call):
    for odd in ODD:
        if not (call == "rows" and odd is ODD[-1]):  # no rows have no answers
            with pytest.raises(InputError):
                CALLS[call](odd)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda run: pickle.loads(pickle.dumps(run))])
def test_a_pickled_run_goes_on_as_the_original_does(duplicate):
    run = mlpviz.train((X, X[:, 1] > 0), epochs=2)
    twin = duplicate(run)
    assert twin.seek(4) and run.epoch == 2 and run.seek(4)
    np.testing.assert_array_equal(twin.predict_proba(X), run.predict_proba(X))


@pytest.mark.parametrize("labels", [[2**53, 2**53 + 1], [10**18 + 1, 10**18 + 2], ["01", "02"], ["1.0", "2.50"]])
def test_labels_come_back_as_they_were_given(labels):
    assert mlpviz.Run((X, labels * 60)).classes.tolist() == labels
