"""Files as people save them give the table that a clean file gives."""

import csv
import io
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mlpviz.data.tables import Question, choose, read_table, to_dataset
from mlpviz.data.tables.options import ENCODING
from mlpviz.data.tables.rows import collect
from mlpviz.errors import InputError

HEADER = ["length", "weight", "kind"]
ROWS = [[round(1.25 + 0.37 * i, 2), 30 + 7 * i % 11, ("cat", "dog", "hen")[i % 3]] for i in range(12)]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in [HEADER, *ROWS])
EXPECTED = pd.DataFrame(ROWS, columns=HEADER).astype({"weight": float})


def read(content, **options):
    return read_table(content.encode() if isinstance(content, str) else content, "pets.csv", **options)


def cells(content):
    return pd.DataFrame(read(content).first_rows(100))


def workbook(rows, edit=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


SAVED_AS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": "".join("  " + "   ".join(line.split(",")) + "\n" for line in CLEAN.splitlines()),
    "spaces, then a tab": CLEAN.replace(",", "   ")
    .replace("   cat", '\t"cat"')
    .replace("   dog", '\t"dog"')
    .replace("   hen", "\then"),
    "doubled tabs": CLEAN.replace(",", "\t").replace("\tdog", "\t\tdog"),
    "NumPy's savetxt": "# " + CLEAN.replace(",", " "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Pets, as weighed in May\n\n" + CLEAN,
    "padded title": "Pets,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nRows,12\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "size,size,animal\n" + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\n(cm),(kg),(name)\n"),
    "empty rows": CLEAN.replace("dog\n", "dog\n\n  \n,,\n"),
    "padded cells": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace("cat", ' "cat" '),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "total and footnote": CLEAN + "Total,420,\nWeighed at noon,,\n",
    "total in Japanese": CLEAN + "合計,420,\n",
    "total in any language": CLEAN + "39.42,422,kokku\n",
    "total without a label": CLEAN + "39.42,422,\n",
    "total first": CLEAN.replace("kind\n", "kind\n39.42,422,all\n"),
    "several statistics": CLEAN + "Mean,35.2,\nSD,3.1,\nMax,40,\n",
    "subtotals": CLEAN.replace("hen\n", "hen\n小計,100,\n"),
    "header again": CLEAN.replace("hen\n", "hen\nlength,weight,kind\n", 1),
    "workbook": workbook([HEADER, *ROWS]),
    "offset workbook": workbook([["Pets"], [], *([None, *row] for row in [HEADER, *ROWS])]),
    "workbook of text": workbook([HEADER, *([str(cell).replace(".", ",") for cell in row] for row in ROWS)]),
    "notes sheet first": workbook([HEADER, *ROWS], lambda book: book.create_sheet("Notes", 0).append(["Read me"])),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_cells(form):
    pd.testing.assert_frame_equal(cells(SAVED_AS[form]), EXPECTED)


@pytest.mark.parametrize(
    ("encoding", "header", "label"),
    [
        ("cp1252", "Größe", "café"),
        ("cp1252", "°C", "cat"),
        ("cp932", "身長と体重", "ねこ"),
        ("cp932", "x", "男と女"),
        ("cp1252", "año", "niño"),
        ("gbk", "长度", "猫咪"),
        ("big5", "長度", "貓咪"),
        ("cp949", "길이", "고양이"),
        ("cp1251", "длина", "кошка"),
        ("cp1250", "długość", "żółw"),
        ("cp1253", "μήκος", "γάτα"),
        ("utf-8", "x", "é"),
    ],
)
def test_letters_survive_their_encoding(encoding, header, label):
    table = read(CLEAN.replace("length", header).replace("cat", label).encode(encoding))
    assert (table.columns[0], table.first_rows(1)[0]["kind"]) == (header, label)
    assert any("letters look wrong" in note for note in table.notes) == (encoding != "utf-8")
    assert [option.name for option in table.options] == ["encoding"] * (encoding != "utf-8")


def test_a_named_encoding_overrules_the_guess():
    table = read(CLEAN.replace("cat", "кот").encode("cp866"), encoding="IBM866")
    (option,) = table.options
    assert (table.first_rows(1)[0]["kind"], option.value, table.notes) == ("кот", "cp866", ())
    assert option.value in option.choices


def test_every_offered_encoding_can_be_chosen():
    for encoding in ENCODING.choices:
        assert read(CLEAN, encoding=encoding).options[0].value == encoding


@pytest.mark.parametrize("encoding", ["utf-8", "klingon", "hex", "", "a\0"])
def test_an_encoding_that_does_not_fit_is_asked_for_again(encoding):
    with pytest.raises(Question, match="encoding") as asked:
        read(CLEAN.replace("cat", "кот").encode("cp1251"), encoding=encoding)
    assert (asked.value.option.name, asked.value.option.value) == ("encoding", None)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN, {"sheet": "Data"}, "no sheets"),
        (SAVED_AS["workbook"], {"encoding": "gbk"}, "its own encoding"),
        (CLEAN, {"case": "upper"}, "Choose from auto, merge"),
        (CLEAN, {"colour": "red"}, 'no option "colour"'),
    ],
    ids=["sheet", "encoding", "value", "name"],
)
def test_an_option_that_does_not_apply_is_refused(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


@given(
    numbers=st.lists(st.tuples(st.integers(-(10**6), 10**6), st.integers(0, 999)), min_size=6, max_size=20),
    label=st.sampled_from(["plain", "two words", "a, b", "x; y", 'say "hi"', "é", "two\nlines"]),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_round_trips(numbers, label, separator, decimal, quoting, line_end, encoding):
    rows = [[a / 100, b, label if i % 2 else "other"] for i, (a, b) in enumerate(numbers)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([HEADER, *([str(a).replace(".", decimal), b, kind] for a, b, kind in rows)])
    assert cells(text.getvalue().encode(encoding)).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        (CLEAN.partition("\n")[2], ("column 1", "column 2", "column 3"), 12),
        (CLEAN.partition("\n")[2].replace("1.25", "about 1"), ("column 1", "column 2", "column 3"), 12),
        (CLEAN.replace("1.25", "about 1"), tuple(HEADER), 12),
        ("x,y\nabout 3,5\n1,7\n2,4\n8,1\n", ("x", "y"), 4),
        (CLEAN.replace("length,weight", "2019,2020"), ("2019", "2020", "kind"), 12),
        ("0,1,2\n.5,.1,1\n.7,.3,0\n.2,.9,1\n", ("0", "1", "2"), 3),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ("column 1", "column 2", "column 3"), 4),
        ("sky,play\nsun,yes\nrain,no\nsun,no\nrain,yes\n", ("sky", "play"), 4),
        ("sun,yes\nrain,no\nsun,no\nrain,yes\n", ("column 1", "column 2"), 4),
        (",sky,play\n0,sun,yes\n1,rain,no\n2,sun,no\n3,rain,yes\n", ("column 1", "sky", "play"), 4),
        ("who,town,play\nAl,Rome,yes\nBo,Oslo,no\nCy,Bern,no\nDi,Riga,yes\n", ("who", "town", "play"), 4),
        (CLEAN.replace("length,weight", "NA,NA"), ("NA", "NA (2)", "kind"), 12),
    ],
)
def test_the_header_is_told_from_the_data(text, columns, rows):
    table = read(text)
    assert (table.columns, table.rows) == (columns, rows)


@pytest.mark.parametrize(
    ("spelt", "value"),
    [
        *[
            (text, 1234.5)
            for text in ("1,234.5", "1.234,5", "1 234,5", "1'234.5", "$1,234.50", "1234,5 €", "1.2345E+3")
        ],
        *[(text, -2.5) for text in ("−2.5", "(2.5)", "2.5-", "-２.５", "-2.5%")],
        *[(text, np.nan) for text in ("", "?", "NA", "n/a", "-", "None", "inf", "#DIV/0!", "1e999", "about 3")],
    ],
)
def test_a_number_is_read_however_it_is_spelt(spelt, value):
    np.testing.assert_equal(cells(CLEAN.replace("1.62", f'"{spelt}"'))["length"][1], value)


@pytest.mark.parametrize(
    ("text", "value", "is_noted"),
    [
        ("a;b\n1.234;7\n2.5;9\n", 1.234, False),
        ("a;b\n1,234;7\n2,5;9\n", 1.234, False),
        ("a;b\n1.234;7\n1.234.567;9\n", 1234, False),
        ("a,b\n1.234,7\n2.345,9\n", 1.234, False),
        ("a;b\n1.234;7,5\n2.345;9\n", 1234, True),
        ("a;b\n1.234;7\n2.345;9\n", 1.234, True),
        ('a,b\n"1,234",7\n"2,345",9\n', 1234, True),
        (workbook([["a", "b"], [1.234, "7,5"], [2.345, "9"]]), 1.234, False),
    ],
)
def test_other_cells_settle_a_doubtful_mark_and_a_guess_is_reported(text, value, is_noted):
    table = read(text)
    assert table.first_rows(1)[0]["a"] == value
    assert any("could mean" in note for note in table.notes) == is_noted


def test_a_doubtful_comma_is_asked_about_only_where_it_is_used():
    text = "a;b;c\n1,234;7;x\n2,345;9;y\n3,456;4;x\n"
    assert choose(read(text), features=["b"]).target == "c"
    with pytest.raises(Question, match='"1,234" could mark decimals or thousands') as asked:
        choose(read(text))
    answers = {value: read(text, decimal=value) for value in asked.value.option.choices}
    assert {value: table.first_rows(1)[0]["a"] for value, table in answers.items()} == {"point": 1234, "comma": 1.234}
    assert choose(answers["comma"]).features == ("a", "b")


@pytest.mark.parametrize("last", ["Max,9,9", "SD,9,9", "average,9,9", "Zoe,3,3"])
def test_a_last_example_is_not_taken_for_a_summary(last):
    assert read(f"who,a,b\naverage,1,0\nBo,2,3\nCy,0,0\nDi,0,0\nEd,0,0\n{last}\n").rows == 6


def test_tabs_keep_empty_cells_and_spaces_inside_cells():
    assert cells("net weight\tn\tkind\n1 234\t\tbig cat\n2 500\t3\tbig dog\n").fillna(0).to_numpy().tolist() == [
        [1234, 0, "big cat"],
        [2500, 3, "big dog"],
    ]


def test_a_long_column_of_measurements_may_still_repeat_and_have_gaps():
    values = [*(np.arange(2500) / 8 + 0.01).tolist(), 0.01, "?", "about 3"]
    table = read("x,kind\n" + "".join(f"{value},{'ab'[i % 2]}\n" for i, value in enumerate(values)))
    np.testing.assert_array_equal(table.by_name["x"].numbers, [*values[:-2], np.nan, np.nan])
    assert table.by_name["x"].distinct == 2500


def test_an_underscore_makes_a_label_not_a_number():
    assert cells("x,plot\n1.5,1_2\n2.5,12\n3.5,1_2\n")["plot"].tolist() == ["1_2", "12", "1_2"]


def test_a_short_row_is_reported():
    assert any("row 3" in note for note in read(CLEAN.replace("1.62,", "")).notes)


def test_the_name_is_one_line_without_folders():
    assert read_table(CLEAN.encode(), "C:\\data/my\npets.csv").name == "my pets.csv"


REFUSED = {
    "empty": (b" \n\n", "empty"),
    "header only": ("a,b\n", "no table"),
    "one column": ("a\n1\n2\n3\n", "no table"),
    "unquoted separator": (CLEAN.replace("1.62", "1,62"), "Row 3 has more cells"),
    "open quote": (CLEAN.replace("dog", '"dog', 1), "quotation mark"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
    "truncated workbook": (SAVED_AS["workbook"][:-200], "damaged"),
    "empty workbook": (workbook([]), "empty"),
    "endless line": ("1," * 1_100_000, "Line 1 is longer than"),
    "endless row": ('"a\n",' * 500_000, "far too long"),
    "no title for a measurement": (CLEAN.replace(",kind", ""), "more cells"),
    "too wide": ("1," * 3000 + "1\n", "2,000 columns"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause(case):
    content, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        read(content)


def test_far_away_formatting_is_no_reason_to_refuse():
    def format_far_cell(book):
        book.active.cell(900_000, 100).number_format = "0.00"

    assert read(workbook([HEADER, *ROWS], format_far_cell)).rows == 12


def test_the_row_limit_is_exact(monkeypatch):
    monkeypatch.setattr("mlpviz.data.tables.table.MAX_ROWS", 12)
    assert read(CLEAN).rows == 12
    with pytest.raises(InputError, match="500,000 rows"):
        read(CLEAN + "1,2,cat\n")


@pytest.mark.parametrize(
    ("limit", "value", "content", "cause"),
    [
        ("files.MAX_BYTES", 100, CLEAN, "larger than"),
        ("rows.MAX_CELLS", 30, CLEAN, "cells"),
        ("rows.MAX_ROWS", 10, "1,2\n" * 300, "rows"),
        ("workbook.MAX_UNPACKED_BYTES", 100, SAVED_AS["workbook"], "MB of text"),
    ],
    ids=["bytes", "cells", "rows", "sheet"],
)
def test_each_limit_is_enforced_while_reading(monkeypatch, limit, value, content, cause):
    monkeypatch.setattr(f"mlpviz.data.tables.{limit}", value)
    with pytest.raises(InputError, match=cause):
        read(content)


def test_refusing_one_long_line_takes_less_memory_than_the_line():
    content = b"1," * 10_000_000
    read(CLEAN)  # loads the detector
    tracemalloc.start()
    with pytest.raises(InputError, match="longer than"):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content)


def test_rows_that_widen_between_batches_keep_their_columns(monkeypatch):
    monkeypatch.setattr("mlpviz.data.tables.rows.BATCH_CELLS", 1)
    columns, lengths = collect([["a"]] * 250 + [["b", "c"]] * 150 + [["d"]] * 300)
    assert [column.tolist() for column in columns] == [
        ["a"] * 250 + ["b"] * 150 + ["d"] * 300,
        [""] * 250 + ["c"] * 150 + [""] * 300,
    ]
    assert lengths.sum() == 850


@given(
    original=st.sampled_from([b"", CLEAN.encode(), SAVED_AS["UTF-16"], SAVED_AS["workbook"]]),
    place=st.integers(0, 5000),
    damage=st.binary(max_size=30) | st.text(',;\t"\n\r 1.e-a\0', max_size=30).map(str.encode),
)
@example(b"", 0, b'""\n""\n')
def test_damaged_bytes_give_a_dataset_or_a_one_line_message(original, place, damage):
    place %= len(original) + 1
    try:
        table = read(original[:place] + damage + original[place + len(damage) :])
        dataset = to_dataset(table, choose(table))
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert np.isfinite(dataset.train_x).all()
