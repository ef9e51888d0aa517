"""From a table to a Dataset: the guesses, the split, the encoding and what is reported."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mlpviz.data.tables import Choice, choose, encode, encoding, read_table, to_dataset
from mlpviz.errors import InputError

N = 40
X = np.random.default_rng(0).normal(50, 10, N).round(2)
Y = np.random.default_rng(1).normal(0, 3, N).round(2)
KIND = ["cat", "dog"] * (N // 2)
COLOUR = ["red", "red", "blue", "green", "blue"] * (N // 5)


def table_of(**columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode(), "t.csv")


def dataset_of(**columns):
    table = table_of(**columns)
    return to_dataset(table, choose(table))


def in_own_units(dataset, x, axis=0):
    axis = dataset.axes[axis]
    return axis.mean + axis.scale * x[:, axis.column].astype(float)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"x": X, "kind": KIND}, Choice("kind", "classes", ("x",))),
        ({"x": X, "y": Y}, Choice("y", "regression", ("x",))),
        ({"x": X, "stars": [1, 2, 3, 5] * 10}, Choice("stars", "classes", ("x",))),
        ({"Survived": KIND, "class": COLOUR, "x": X}, Choice("Survived", "classes", ("class", "x"))),
        ({"x": X, "kind": KIND, "id": range(N), "site": "a"}, Choice("kind", "classes", ("x",))),
        ({"kind": KIND, "w": X, "h": Y}, Choice("kind", "classes", ("w", "h"))),
        ({"id": range(N), "kind": KIND, "x": X, "y": Y}, Choice("kind", "classes", ("x", "y"))),
        ({"town": COLOUR, "area": X, "price": Y}, Choice("price", "regression", ("town", "area"))),
        ({"sex": KIND, "age": X, "bought": [0, 0, 1, 1] * 10}, Choice("bought", "classes", ("sex", "age"))),
        ({"x": X, "kind": KIND, "class": "a"}, Choice("kind", "classes", ("x",))),
        ({"x": X, "kind": KIND, "target": None}, Choice("kind", "classes", ("x",))),
        ({"t": range(N), "y": Y}, Choice("y", "regression", ("t",))),
    ],
)
def test_the_target_task_and_features_are_guessed(columns, expected):
    assert choose(table_of(**columns)) == expected


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("PassengerId", range(900, 900 + 3 * N, 3), "an ID"),
        ("n", range(1, N + 1), "an ID"),
        ("", range(2, 3 * N, 3), "row names"),
        ("", [*range(25), *range(15)], "row names"),
        ("X", range(2, 3 * N, 3), "row names"),
        ("rownames", range(2, 3 * N, 3), "an ID"),
        ("index", range(2, 3 * N, 3), "an ID"),
        ("site", "north", "constant"),
        ("remark", None, "empty"),
        ("day", [f"2024-05-{1 + i % 9:02}" for i in range(N)], "dates"),
        ("who", [f"person {i}" for i in range(N)], "text with too many different values"),
        ("barks", ["no", "yes"] * (N // 2), "a restatement of the target"),
    ],
)
def test_a_useless_column_is_left_out_and_reported(name, values, reason):
    dataset = dataset_of(**{name: values}, x=X, label=KIND)
    assert dataset.inputs == ("x",)
    assert f'Left out as {reason}: "{name or "column 1"}".' in dataset.notes


def test_row_names_are_never_the_last_resort():
    with pytest.raises(InputError, match="No column is left"):
        dataset_of(**{"": range(2, 3 * N, 3)}, label=KIND)


def test_row_names_are_known_after_the_columns_were_moved():
    assert dataset_of(x=X, label=KIND, **{"": range(2, 3 * N, 3)}).inputs == ("x",)


def test_an_untitled_first_column_of_categories_is_used():
    assert "column 1 = red" in dataset_of(**{"": COLOUR}, x=X, label=KIND).inputs


@pytest.mark.parametrize(
    ("values", "reason"), [("a", "only one value"), (None, "no values"), (X.astype(str) + "!", "different values")]
)
def test_a_likely_target_that_is_passed_over_is_reported(values, reason):
    table = table_of(x=X, kind=KIND, label=values)
    assert any('"label" was not taken' in note and reason in note for note in to_dataset(table, choose(table)).notes)
    assert not any("not taken" in note for note in to_dataset(table, choose(table, "x")).notes)


@pytest.mark.parametrize("labels", [[f"c{i}" for i in range(51)], list(range(51))], ids=["words", "numbers"])
def test_a_label_with_too_many_classes_is_refused_not_passed_over(labels):
    table = table_of(label=labels * 3, x=np.sin(np.arange(153)), y=np.cos(np.arange(153)))
    with pytest.raises(InputError, match='"label" has 51 different values, too many for classes'):
        choose(table)
    assert choose(table, "y").task == "regression"


@given(st.lists(st.floats(-1e12, 1e12) | st.none(), min_size=3, max_size=300))
@example([0.1] * 30)
@example([1.7e9 + i / 7 for i in range(300)])
def test_the_fitted_numbers_are_scikit_learns_to_the_last_bit(values):
    values = np.array([*values, 1.0], dtype=float) + 0.0
    table = table_of(x=values, label=(KIND * 8)[: len(values)])
    (step,) = to_dataset(table, choose(table, "label", None, ["x"]), test_share=0).preprocessing["steps"]
    imputer = SimpleImputer(strategy="median")
    scaler = StandardScaler().fit(imputer.fit_transform(np.random.default_rng(0).permutation(values)[:, None]))
    assert (step["fill"], step["mean"], step["scale"]) == (imputer.statistics_[0], scaler.mean_[0], scaler.scale_[0])


def test_a_table_opens_without_the_slow_imports(tmp_path):
    pd.DataFrame({"x": X, "colour": COLOUR, "label": KIND}).to_csv(tmp_path / "t.csv", index=False)
    code = (
        "import sys, mlpviz; print(mlpviz.open_table(sys.argv[1]).rows,"
        "*{'pandas', 'sklearn', 'scipy', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "t.csv"], text=True) == "40\n"


def test_a_restatement_can_be_chosen_and_is_then_reported():
    table = table_of(barks=["no", "yes"] * (N // 2), x=X, label=KIND)
    notes = to_dataset(table, choose(table, features=["barks"])).notes
    assert any("answer away" in note and "barks" in note for note in notes)
    assert 'Left out as not chosen: "x".' in notes


def test_names_match_whatever_their_case():
    assert choose(table_of(x=X, y=Y, kind=KIND), "Y", None, ["X", "x"]) == Choice("y", "regression", ("x",))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "knid"}, 'no column "knid". Choose from "x", "site", "kind"'),
        ({"target": "x", "task": "classes"}, "too many for classes.*switch to regression"),
        ({"task": "regression"}, 'text such as "cat"'),
        ({"task": "clustering"}, "classes or regression"),
        ({"target": "site"}, "only one value"),
        ({"features": ["kind"]}, "is the target"),
        ({"features": []}, "at least one"),
    ],
)
def test_a_wrong_choice_names_the_way_out(arguments, message):
    with pytest.raises(InputError, match=message):
        choose(table_of(x=X, site="a", kind=KIND), **arguments)


def test_spelling_changes_neither_the_classes_nor_their_order():
    clean = dataset_of(x=X, label=KIND)
    messy = dataset_of(x=X, label=["CAT", " Dog", "c at", "DOG.", *KIND[4:]])
    assert replace(messy, notes=clean.notes).fingerprint == clean.fingerprint
    assert dataset_of(x=X, label=["cat", "Dog"] * 20).classes == ("cat", "Dog")


def test_invisible_characters_make_no_class():
    assert dataset_of(x=X, label=["\u200b", "dog\u200b", *KIND[2:]]).classes == ("cat", "dog")


def test_numbered_classes_are_in_numeric_order():
    assert dataset_of(x=X, label=["10", "2", "2.0", "-1"] * 10).classes == ("-1", "2", "10")


def test_none_and_minus_can_be_labels():
    assert dataset_of(x=X, label=["None", "-", "+", "+"] * 10).classes == ("+", "-", "None")


def test_rows_without_a_target_are_dropped_and_reported():
    dataset = dataset_of(x=X, label=["?", "", "NA", *KIND[3:]])
    assert dataset.rows == N - 3
    assert "Dropped 3 rows without a target." in dataset.notes


def test_the_split_keeps_shares_and_trains_on_a_class_of_one():
    dataset = dataset_of(x=X, label=["a"] * 27 + ["b"] * 12 + ["rare"])
    assert np.bincount(dataset.train_y).tolist() == [20, 9, 1]
    assert np.bincount(dataset.test_y).tolist() == [7, 3]
    assert any('"rare"' in note for note in dataset.notes)


def test_the_seed_alone_decides_the_split():
    table = table_of(x=X, label=KIND)
    first, again, other = (to_dataset(table, choose(table), seed=seed) for seed in (1, 1, 2))
    assert first.fingerprint == again.fingerprint
    assert not np.array_equal(first.test_x, other.test_x)


def test_inputs_equal_a_scikit_learn_pipeline_fitted_on_the_training_rows():
    frame = pd.DataFrame({"x": X, "y": np.where(np.arange(N) % 7, Y, np.nan), "colour": COLOUR}, index=X)
    dataset = dataset_of(**frame, label=KIND)
    train, test = (frame.loc[in_own_units(dataset, x).round(2)] for x in (dataset.train_x, dataset.test_x))
    oracle = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["x", "y"]), (OneHotEncoder(), ["colour"])
    ).fit(train)
    assert dataset.inputs == ("x", "y", "colour = blue", "colour = green", "colour = red")
    assert dataset.train_x.dtype == np.float32
    np.testing.assert_allclose(dataset.train_x, oracle.transform(train), atol=1e-6)
    np.testing.assert_allclose(dataset.test_x, oracle.transform(test), atol=1e-6)
    np.testing.assert_array_equal(encode(json.loads(json.dumps(dataset.preprocessing)), test), dataset.test_x)
    assert 'Missing values took the training median: "y" (6 rows).' in dataset.notes


def test_a_regression_target_can_be_put_back_in_its_own_units():
    dataset = dataset_of(colour=COLOUR, x=X, y=3 * X + 1)
    values = dataset.preprocessing["target_mean"] + dataset.preprocessing["target_scale"] * dataset.test_y
    assert dataset.train_y.dtype == np.float32
    assert dataset.train_y.std() == pytest.approx(1)
    np.testing.assert_allclose(values, 3 * in_own_units(dataset, dataset.test_x) + 1, rtol=1e-5)


def test_new_rows_may_have_gaps_other_spellings_and_unseen_categories():
    fitted = dataset_of(x=X, colour=COLOUR, label=KIND).preprocessing
    x = encode(fitted, {"colour": [" RED", "pink"], "x": [None, 1e90]})
    assert x[:, 1:].tolist() == [[0, 0, 1], [0, 0, 0]]
    assert x[0, 0] == encode(fitted, {"colour": "red", "x": fitted["steps"][0]["fill"]})[0, 0]
    assert np.isfinite(x).all()


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT, np.float32("nan")])
def test_every_kind_of_gap_in_new_rows_takes_the_median(gap):
    fitted = dataset_of(x=X, label=KIND).preprocessing
    assert encode(fitted, {"x": [gap]}) == encode(fitted, {"x": [fitted["steps"][0]["fill"]]})


def test_a_float_keeps_its_value_in_a_run_from_a_file_with_decimal_commas():
    table = read_table(pd.DataFrame({"x": X, "label": KIND}).to_csv(sep=";", decimal=",").encode(), "t.csv")
    dataset = to_dataset(table, choose(table))
    x = encode(dataset.preprocessing, {"x": [1.234, "1,234"]})
    np.testing.assert_allclose(in_own_units(dataset, x), 1.234, rtol=1e-4)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"x": [1]}, 'lack "y"'),
        ({"x": [1], "y": ["tall"]}, 'not "tall"'),
        ({"x": [1], "y": [1, 2]}, "differ in length"),
    ],
)
def test_unusable_new_rows_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        encode(dataset_of(x=X, y=Y, label=KIND).preprocessing, rows)


@pytest.mark.parametrize(
    "fitted",
    [{}, {"steps": [{"name": "x"}]}, {"steps": [{"name": "x", "decimal": ".", "fill": 0, "mean": 0, "scale": 0}]}],
)
def test_damaged_preprocessing_is_refused(fitted):
    with pytest.raises(InputError, match="trained on a table"):
        encode(fitted, {"x": [1]})


def test_too_many_inputs_names_the_widest_column():
    table = table_of(who=[f"p{i}" for i in range(1500)], label=["a", "b"] * 750)
    with pytest.raises(InputError, match=r'is 1,000.*"who"'):
        to_dataset(table, choose(table, features=["who"]))


def test_long_tables_may_have_fewer_inputs(monkeypatch):
    monkeypatch.setattr(encoding, "MAX_INPUT_VALUES", 3 * N)
    with pytest.raises(InputError, match="limit for 40 rows is 3"):
        dataset_of(x=X, colour=COLOUR, label=KIND)


@pytest.mark.parametrize(
    ("name", "rows", "target", "classes", "left_out"),
    [
        ("penguins.csv", 344, "species", 3, set()),
        ("iris.csv", 150, "species", 3, set()),
        ("iris_noheader.csv", 150, "column 5", 3, set()),
        ("titanic.csv", 891, "survived", 2, {"alive"}),
        ("geyser.csv", 272, "kind", 2, set()),
        ("winequality-red.csv", 1599, "quality", 6, set()),
        ("ex2data2.txt", 118, "column 3", 2, set()),
        ("clustering-sample.csv", 300, "y", 0, {"ID"}),
        ("machine-sales-sjis.csv", 799, "amount", 0, {"id", "date"}),
        ("Raisin_Dataset.xlsx", 900, "Class", 2, set()),
    ],
)
def test_real_tables_become_datasets(real_data, name, rows, target, classes, left_out):
    table = read_table((real_data / "tables" / name).read_bytes(), name)
    choice = choose(table)
    dataset = to_dataset(table, choice)
    assert (dataset.rows, choice.target, len(dataset.classes)) == (rows, target, classes)
    assert set(table.columns) - {target, *choice.features} == left_out
    assert np.isfinite(dataset.train_x).all()
