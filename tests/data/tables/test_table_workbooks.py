"""Workbooks of each kind, their sheets, and the limits on the process that unpacks them."""

import io
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import psutil
import pytest

from mlpviz.data.tables import Question, read_table, workbook
from mlpviz.errors import InputError

SHEETS = {
    "Notes": [["Read me"]],
    "Spring": [["girth", "tree"], [1.234, "oak"], [2, "elm"], [3.5, "oak"], [4, "elm"]],
    "Autumn": [["age", "tree"], [7, "ash"], [9, "fir"], [8, "ash"]],
}
XLS = Path(__file__).parent / "fixtures" / "trees.xls"  # holds SHEETS


def zipped(parts):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return saved.getvalue()


def xlsx(sheets, first_sheet=None, shared=None):
    book, saved = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    if first_sheet:
        parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{first_sheet}</sheetData></worksheet>"
    if shared:
        parts["xl/sharedStrings.xml"] = f"<sst><si><t>{shared}</t></si></sst>"
    return zipped(parts)


def ods(sheets):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, rows in sheets.items()
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{tables}</office:document-content>",
        }
    )


def one_text_in_every_row(sheets):
    """A few kilobytes that unpack to 640 MB, in cells that do not say where they are."""
    return xlsx(sheets, '<row><c t="s"><v>0</v></c></row>' * 20_000, "x" * 32_000)


def with_a_stray_cell(place):
    return xlsx({"Data": []}, f'<row><c r="A1"><v>1</v></c></row><row><c r="{place}"><v>1</v></c></row>')


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_MEMORY", 100 * 2**20)


@pytest.mark.parametrize("content", [xlsx(SHEETS), ods(SHEETS), XLS.read_bytes()], ids=["xlsx", "ods", "xls"])
def test_the_largest_sheet_is_read_unless_another_is_named(content):
    table = read_table(content, "trees")
    (option,) = table.options
    assert [list(row.values()) for row in table.first_rows(5)] == SHEETS["Spring"][1:]
    assert (option.name, option.value, list(option.choices)) == ("sheet", "Spring", list(SHEETS))
    other = read_table(content, "trees", sheet="autumn")
    assert (other.columns, other.options[0].value) == (("age", "tree"), "Autumn")


def test_a_single_sheet_is_no_option():
    assert read_table(xlsx({"Spring": SHEETS["Spring"]}), "trees").options == ()


@pytest.mark.parametrize(("sheet", "cause"), [("Winter", 'no sheet "Winter"'), ("Notes", "no table")])
def test_a_sheet_that_gives_no_table_is_asked_for_again(sheet, cause):
    with pytest.raises(Question, match=f'{cause}.*"Spring", "Autumn"') as asked:
        read_table(xlsx(SHEETS), "trees", sheet=sheet)
    assert list(asked.value.option.choices) == list(SHEETS)


@pytest.mark.parametrize(
    "content",
    [one_text_in_every_row({"Data": []}), with_a_stray_cell("CV900000"), with_a_stray_cell("XFD999999")],
    ids=["shared text", "far cell", "farthest cell"],
)
def test_a_workbook_that_unpacks_to_too_much_is_refused_in_any_thread(little_memory, content):
    before = psutil.Process().children()
    with ThreadPoolExecutor() as pool, pytest.raises(InputError, match="too large to unpack in 100 MB"):
        pool.submit(read_table, content, "trees").result()
    assert psutil.Process().children() == before


def test_the_watch_alone_stops_a_reader_where_the_system_sets_no_limit(little_memory, monkeypatch, tmp_path):
    greedy = tmp_path / "greedy.py"
    greedy.write_text("import time; held = b'x' * 150 * 2**20; time.sleep(30)")
    monkeypatch.setattr(workbook.workbook_process, "__file__", str(greedy))
    with pytest.raises(InputError, match="too large to unpack"):
        read_table(xlsx(SHEETS), "trees")


def test_a_reader_that_never_ends_is_stopped(monkeypatch, tmp_path):
    endless = tmp_path / "endless.py"
    endless.write_text("while True: pass")
    monkeypatch.setattr(workbook.workbook_process, "__file__", str(endless))
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_SECONDS", 0.05)
    with pytest.raises(InputError, match="too large to unpack"):
        read_table(xlsx(SHEETS), "trees")


def test_one_sheet_that_is_too_large_leaves_the_others_to_choose(little_memory):
    content = one_text_in_every_row({"Log": [["x"]], "Numbers": [[1, 5], [2, 7], [4, 3]]})
    with pytest.raises(Question, match="too large"):
        read_table(content, "trees")
    assert read_table(content, "trees", sheet="Numbers").rows == 3


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "homework.py"
    script.write_text(f"import mlpviz\nprint('start')\nprint(mlpviz.open_table({str(XLS)!r}).classes)")
    assert subprocess.check_output([sys.executable, script], text=True) == "start\n('elm', 'oak')\n"


def test_an_archive_that_is_no_workbook_is_named_as_one():
    with pytest.raises(InputError, match="archive"):
        read_table(zipped({"trees.csv": "a,b\n1,2\n"}), "trees.zip")
