"""Files as people save them give the table that a clean file gives."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mlpviz.data.tables import choose, files, read_table, to_dataset
from mlpviz.errors import InputError

HEADER = ["length", "weight", "kind"]
ROWS = [[round(1.25 + 0.37 * i, 2), 30 + 7 * i % 11, ("cat", "dog", "hen")[i % 3]] for i in range(12)]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in [HEADER, *ROWS])
EXPECTED = pd.DataFrame(ROWS, columns=HEADER).astype({"weight": float})


def read(content):
    return read_table(content.encode() if isinstance(content, str) else content, "pets.csv")


def cells(content):
    return read(content).preview(100)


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
        ("utf-8", "x", "é"),
    ],
)
def test_letters_survive_their_encoding(encoding, header, label):
    table = read(CLEAN.replace("length", header).replace("cat", label).encode(encoding))
    assert (table.columns[0], table.preview(1)["kind"][0]) == (header, label)
    assert any("letters look wrong" in note for note in table.notes) == (encoding != "utf-8")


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
    assert table.preview(1)["a"][0] == value
    assert any("could mean" in note for note in table.notes) == is_noted


def test_a_short_row_is_reported():
    assert any("row 3" in note for note in read(CLEAN.replace("1.62,", "")).notes)


def test_the_name_is_one_line_without_folders():
    assert read_table(CLEAN.encode(), "C:\\data/my\npets.csv").name == "my pets.csv"


REFUSED = {
    "empty": (b" \n\n", "empty"),
    "header only": ("a,b\n", "no table"),
    "one column": ("a\n1\n2\n3\n", "no table"),
    "doubtful comma": ("a;b\n1,234;7\n2,345;9\n", '"1,234" could mark decimals or thousands'),
    "unquoted separator": (CLEAN.replace("1.62", "1,62"), "Row 3 has more cells"),
    "open quote": (CLEAN.replace("dog", '"dog', 1), "quotation mark"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(100), "old or password"),
    "truncated workbook": (SAVED_AS["workbook"][:-200], "damaged"),
    "empty workbook": (workbook([]), "empty"),
    "far-away cell": (workbook(ROWS, lambda book: book.active.cell(900_000, 100, "oops")), "row 900,000"),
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
        ("MAX_BYTES", 100, CLEAN, "larger than"),
        ("MAX_CELLS", 30, CLEAN, "cells"),
        ("MAX_ROWS", 10, "1,2\n" * 300, "rows"),
        ("MAX_UNPACKED_BYTES", 1000, SAVED_AS["workbook"], "unpacks"),
    ],
    ids=["bytes", "cells", "rows", "unpacked bytes"],
)
def test_each_limit_is_enforced_while_reading(monkeypatch, limit, value, content, cause):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_long_text_in_many_cells_counts_towards_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 200_000)
    assert read(workbook([HEADER, [1, 2, "long " * 2000], *ROWS * 5])).rows == 61
    with pytest.raises(InputError, match="unpacks"):
        read(workbook([[1, "long " * 2000]] * 50))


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
