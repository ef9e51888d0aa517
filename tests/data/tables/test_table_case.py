"""Labels that differ only in case are merged if they are slips, kept if they are codes, and otherwise asked about."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.data.tables import Question, choose, encode, read_table, to_dataset


def table_of(options=None, **columns):
    rows = [["x", *columns]] + [[i * 7 % 11, *(c[i % len(c)] for c in columns.values())] for i in range(60)]
    return read_table("".join(",".join(map(str, row)) + "\n" for row in rows).encode(), "t.csv", **(options or {}))


def dataset_of(options=None, **columns):
    table = table_of(options, **columns)
    return to_dataset(table, choose(table))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Yes", "Yes", "yes", "YES", "No", "No", "NO"], ("No", "Yes")),
        (["New York", "New York", "new york", "Oslo"], ("New York", "Oslo")),
        (["M", "M", "m", "F", "F", "f"], ("F", "M")),
        (["A", "B"] * 29 + ["a", "B"], ("A", "B")),
        (["Да", "Да", "да", "Нет"], ("Да", "Нет")),
    ],
)
def test_slips_are_merged_and_reported(labels, classes):
    dataset = dataset_of(label=labels)
    assert dataset.classes == classes
    assert any('case were merged: "label" (such as' in note for note in dataset.notes)


@pytest.mark.parametrize("codes", [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["AA"] * 58 + ["Aa", "aa"]])
def test_genotypes_stay_apart_in_training_and_in_new_rows(codes):
    table = table_of(gene=codes, label=["ill", "well"])
    dataset = to_dataset(table, choose(table), test_share=0)
    assert dataset.inputs[1:] == tuple(f"gene = {code}" for code in codes[-3:])
    assert 'Labels that differ only in case were kept apart: "gene".' in dataset.notes
    x = encode(dataset.preprocessing, {"x": [1, 1, 1], "gene": codes[-3:]})
    assert x[:, 1:].tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize("labels", [["A", "a", "B", "b"], ["CO", "Co", "NI", "Ni"], ["mWh", "MWh", "kWh", "KWh"]])
def test_codes_are_asked_about_and_each_answer_is_followed(labels):
    with pytest.raises(Question, match=f'"label", "{labels[0]}" and "{labels[1]}" differ only in case') as asked:
        dataset_of(label=labels)
    option = pickle.loads(pickle.dumps(asked.value)).option
    assert (option.name, option.value) == ("case", None)
    counts = {answer: len(dataset_of({"case": answer}, label=labels).classes) for answer in option.choices}
    assert counts == {"merge": 2, "keep": 4}


def test_a_column_that_is_not_used_is_not_asked_about():
    table = table_of(grade=["A", "a", "B", "b"], label=["ill", "well", "well"])
    assert to_dataset(table, choose(table, features=["x"])).inputs == ("x",)


def test_codes_can_be_kept_while_slips_are_merged():
    columns = {"grade": ["A", "a", "B", "b"], "label": ["Yes", "yes", "no"]}
    with pytest.raises(Question) as asked:
        dataset_of(**columns)
    assert "codes" in asked.value.option.choices
    dataset = dataset_of({"case": "codes"}, **columns)
    assert (len(dataset.inputs), len(dataset.classes)) == (5, 2)


def test_the_option_is_offered_only_where_case_varies():
    assert table_of(label=["Yes", "no"]).options == ()
    assert [(option.name, option.value) for option in table_of(label=["Yes", "yes", "no"]).options] == [
        ("case", "auto")
    ]


@given(st.lists(st.text("aAbB", min_size=1, max_size=3), min_size=1, max_size=6))
def test_no_labels_are_merged_without_a_word(labels):
    labels = [*labels, "other"]
    assert set(dataset_of({"case": "keep"}, label=labels).classes) == set(labels)
    try:
        dataset = dataset_of(label=labels)
    except Question:
        assert len({label.lower() for label in labels}) < len(set(labels))
    else:
        assert (len(dataset.classes) < len(set(labels))) == any("were merged" in note for note in dataset.notes)


@pytest.mark.parametrize("labels", [["01", "1", "2"], ["01", "1", "A"], ["007", "07", "8"]])
def test_labels_that_differ_in_leading_zeros_are_asked_about(labels):
    with pytest.raises(Question, match="differ only in leading zeros"):
        dataset_of(label=labels)
    assert dataset_of({"case": "keep"}, label=labels).classes == tuple(labels)
    merged = dataset_of({"case": "merge"}, label=labels)
    assert len(merged.classes) == 2 and any("leading zeros were merged" in note for note in merged.notes)


def test_numbers_are_equal_however_they_are_padded():
    padded = dataset_of(month=["01", "1", "02", "3", "03"], label=["1.0", "0", "1", "0.0"])
    assert padded.fingerprint == dataset_of(month=[1, 1, 2, 3, 3], label=[1, 0]).fingerprint


def test_codes_that_a_file_lists_stay_apart():
    arff = "@relation r\n@attribute x real\n@attribute zone {01,1}\n@attribute class {a,b}\n@data\n"
    table = read_table((arff + "1,01,a\n2,1,a\n3,01,b\n4,1,b\n").encode(), "t.arff")
    dataset = to_dataset(table, choose(table), test_share=0)
    assert encode(dataset.preprocessing, {"x": [1, 1], "zone": ["01", "1"]})[:, 1:].tolist() == [[1, 0], [0, 1]]


@given(st.integers(2**53 - 2, 10**30), st.integers(1, 3))
def test_long_ids_keep_every_digit(first, gap):
    labels = {str(first + gap * step) for step in range(3)}
    assert {*map(int, dataset_of(label=sorted(labels)).classes)} == {*map(int, labels)}


def test_a_rounded_category_in_a_saved_run_still_finds_its_rows():
    fitted = {"steps": [{"name": "id", "decimal": ".", "categories": ["1.2345678901234567e+19", "other"]}]}
    assert encode(fitted, {"id": [12345678901234567890]}).tolist() == [[1, 0]]
