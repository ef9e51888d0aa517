"""The files that courses hand out: Weka's, Orange's, R's and the UCI repository's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.data.tables import Choice, choose, encode, read_table, to_dataset
from mlpviz.errors import InputError

ROWS = [(1.5 + i * 7 % 13, 0.25 * (i * 5 % 11), ("oak", "elm")[i % 2]) for i in range(24)]


def lines(pattern):
    return "".join(pattern.format(*row, n=3 * i + 2, bit=i % 2, third=i % 3) + "\n" for i, row in enumerate(ROWS))


def read(text):
    return read_table(text.encode(), "trees")


def dataset_of(text):
    table = read(text)
    return to_dataset(table, choose(table))


ARFF = "@relation trees\n@attribute girth numeric\n@attribute age real\n@attribute tree {oak, elm}\n@data\n"
ORANGE = "girth\tage\ttree\nc\tc\td\n\t\tclass\n"
FORMS = {
    "ARFF": ARFF + lines("{},{},{}"),
    "ARFF with comments": "% A survey's trees\n\n" * 600 + ARFF + lines("{}, {}, {} % seen, twice\n%"),
    "ARFF in capitals": ARFF.replace("@attribute ", "@ATTRIBUTE\t").replace("real", "REAL") + lines("{},{},{}"),
    "ARFF with quotes": ARFF.replace("age ", "'age' ").replace("tree {oak", "\"tree\"{'oak'") + lines("{},{},'{}'"),
    "ARFF with spaces": ARFF + lines("{} {}\t'{}'"),
    "ARFF with wrapped values": ARFF.replace("oak, ", "oak,\n  ") + lines("{},{},{}"),
    "ARFF with weights": ARFF + lines("{},{},{}, {{2}}"),
    "sparse ARFF": ARFF + lines("{{0 {}, 1 {}, 2 {}}}").replace(", 2 oak", "").replace(", 1 0.0", ""),
    "ARFF with its class first": (
        "@relation t\n@attribute Class {oak,elm}\n@attribute girth real\n@attribute age real\n@data\n"
        + lines("{2},{0},{1}")
    ),
    "Orange": ORANGE + lines("{}\t{}\t{}"),
    "Orange without roles": ORANGE.replace("\t\tclass", "") + lines("{}\t{}\t{}"),
    "Orange with a class in the middle": (
        "girth\ttree\tage\tlabel\tplot\ncontinuous\toak elm\tcontinuous\tstring\tc\n\tclass\tunit=years\tmeta\tignore\n"
        + lines("{0}\t{2}\t{1}\tsite {third}\t{n}")
    ),
    "Orange under a title": "Trees\n\n" + ORANGE.replace("d\n", "d\n\n") + lines("{}\t{}\t{}"),
    "Orange as CSV": (ORANGE + lines("{}\t{}\t{}")).replace("\t", ","),
    "Orange with prefixes": "cD#tree,C#girth,age,mC#plot\n" + lines("{2},{0},{1},{n}"),
    "write.table": '"girth" "age" "tree"\n' + lines('"{n}" {} {} "{}"'),
    "write.table with tabs and names": "girth\tage\ttree\n" + lines("t{n}\t{}\t{}\t{}"),
    "write.table with decimal commas": '"girth";"age";"tree"\n' + lines('"{n}";{};{};"{}"').replace(".", ","),
    "write.csv": '"","girth","age","tree"\n' + lines('"{n}",{},{},"{}"'),
    "UCI": lines('{:<7}{:<8}{}\t"tree no {n}"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_what_a_plain_file_gives(form):
    found, plain = dataset_of(FORMS[form]), dataset_of("girth,age,tree\n" + lines("{},{},{}"))
    assert (found.classes, found.rows) == (("elm", "oak"), 24)
    assert found.inputs == (("column 1", "column 2") if form == "UCI" else ("girth", "age"))
    np.testing.assert_array_equal(found.train_x, plain.train_x)
    np.testing.assert_array_equal(found.train_y, plain.train_y)


@pytest.mark.parametrize(
    "header",
    [
        "@relation t\n@attribute zone {0,1,2}\n@attribute girth real\n@attribute sick numeric\n@data\n",
        "zone,girth,sick\nd,c,c\n,,class\n",
    ],
    ids=["ARFF", "Orange"],
)
def test_declared_types_overrule_the_look_of_the_cells(header):
    table = read(header + lines("{third},{},{bit}"))
    assert choose(table) == Choice("sick", "regression", ("zone", "girth"))
    dataset = to_dataset(table, choose(table))
    assert dataset.inputs == ("zone = 0", "zone = 1", "zone = 2", "girth")
    assert encode(dataset.preprocessing, {"zone": [2.0], "girth": [3]})[0, :3].tolist() == [0, 0, 1]
    with pytest.raises(InputError, match="declares column"):
        choose(table, "zone", "regression")


def test_listed_values_that_differ_in_case_are_different():
    text = ARFF.replace("oak, elm", "A,a,B") + lines("{},{},{third}").replace(",0\n", ",A\n").replace(",1\n", ",a\n")
    assert dataset_of(text.replace(",2\n", ",B\n")).classes == ("A", "a", "B")


def test_strings_and_dates_are_left_out_unless_asked_for():
    header = ARFF.replace("@data", "@attribute note string\n@attribute day date 'yyyyMMdd'\n@data")
    table = read(header + lines("{},{},{},'note {third}',2024050{third}"))
    assert choose(table) == Choice("tree", "classes", ("girth", "age"))
    assert choose(table, features=["note"]).features == ("note",)


@pytest.mark.parametrize(
    "text", ["x,y\nd,c\nc,m\nd,c\nc,m\n", "who,town\nAl Bo,New York\n\nCy Di,San Jose\nEd,Rome\nAl Bo,Rome\n"]
)
def test_data_that_looks_like_oranges_header_is_data(text):
    assert read(text).rows == 4


def test_r_escapes_a_quote_with_a_backslash():
    table = read('"n" "size"\n"1" 4 "5\\" nail"\n"2" 6 "tack"\n"3" 7 "tack"\n')
    assert table.first_rows(1)[0]["size"] == '5" nail'


@given(st.lists(st.text("ab ,'\"%{}\\", min_size=1).map(str.strip).filter(bool), min_size=2, max_size=5))
def test_any_quoted_arff_value_round_trips(values):
    escaped = ["'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'" for value in values]
    header = f"@relation t\n@attribute x real\n@attribute kind {{{','.join(escaped)}}}\n@data\n"
    for row in ("1, {} % remark\n", "{{0 1, 1 {}}}\n"):
        table = read(header + "".join(map(row.format, escaped)))
        assert [cells["kind"] for cells in table.first_rows(5)] == values


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "1,2,oak\n1,elm\n", "Line 7 does not hold one value for each of the 3"),
        (ARFF + "{0 1, 3 oak}\n", "Line 6 does not hold"),
        (ARFF.replace("real", "relational"), "Line 3 declares"),
        (ARFF.replace("@data", "") + "1,2,oak\n", "@data"),
        (ARFF, "no table"),
    ],
    ids=["short row", "sparse index", "relational", "no @data", "no rows"],
)
def test_a_faulty_arff_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_what_sparse_rows_leave_out_counts_towards_their_size(monkeypatch):
    monkeypatch.setattr("mlpviz.data.tables.arff.MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="sparse rows unpack"):
        read(ARFF.replace("oak", "oak" * 100) + "{}\n" * 50)


def test_an_apostrophe_inside_a_value_opens_no_quotation():
    text = "@relation t\n@attribute who string\n@attribute pub string\n@data\n" + "O'Hara,Joe's % seen\n" * 2
    assert list(read(text).first_rows(1)[0].values()) == ["O'Hara", "Joe's"]


@given(form=st.sampled_from(sorted(FORMS)), place=st.integers(0, 300), damage=st.text(",\t\n '\"{}%@?#c1", max_size=6))
def test_a_damaged_file_gives_a_dataset_or_a_one_line_message(form, place, damage):
    try:
        dataset = dataset_of(FORMS[form][:place] + damage + FORMS[form][place + 3 :])
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert np.isfinite(dataset.train_x).all()


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize(
    ("written", "meant"), [(r"5\" nail", '5" nail'), (r"say \"hi\"", 'say "hi"'), (r"5\"", '5"'), ("C:\\", "C:\\")]
)
def test_rs_escaped_quotes_are_read_with_any_separator_and_a_final_backslash_stays(separator, written, meant):
    rows = [['"size"', '"kind"'], *([f'"{n}"', f"{n}.5", f'"{written if n % 2 else "screw"}"'] for n in range(1, 9))]
    table = read("".join(separator.join(row) + "\n" for row in rows))
    assert [row["kind"] for row in table.first_rows(9)] == [meant, "screw"] * 4
