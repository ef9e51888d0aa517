"""The program that reads one sheet of a workbook, in a process of its own. It imports nothing from mlpviz.

Standard input is a line of JSON with the sheet's name (or null) and the memory limit, then the file. Standard output
is lines of JSON: the visible sheets' names, the name of the one that is read, then its rows in batches.
"""

import io
import json
import sys
from itertools import islice

DAMAGED, NO_SUCH_SHEET, TOO_LARGE = 10, 11, 12  # exit codes


def main() -> int:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    wanted, memory = json.loads(sys.stdin.buffer.readline())
    _limit_address_space(2 * memory)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        _send(names)
        if wanted is not None:
            alike = [sheet.name for sheet in listed if sheet.name.strip().casefold() == wanted.strip().casefold()]
            if not alike:
                return NO_SUCH_SHEET
            names = [wanted] if wanted in alike else alike[:1]
        # The fullest sheet: the others tend to be notes and summaries.
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        _send(sheet.name)
        rows = sheet.iter_rows() if sheet.height else iter(())
        while batch := list(islice(rows, 100)):
            _send([[_number_text(cell) if type(cell) is float else str(cell) for cell in row] for row in batch])
    except MemoryError:
        return TOO_LARGE
    except BaseException as error:  # damaged archives raise many types, and a Rust panic is not an Exception
        return TOO_LARGE if "limit exceeded" in str(error) else DAMAGED
    return 0


def _limit_address_space(size: int) -> None:
    """Linux can hold the line itself, should the process that watches this one be stalled or killed."""
    if sys.platform == "linux":
        import resource

        present, most = resource.getrlimit(resource.RLIMIT_AS)
        if present == resource.RLIM_INFINITY or present > size:
            resource.setrlimit(resource.RLIMIT_AS, (size, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # calamine aborts when it is refused memory


def _send(value: object) -> None:
    sys.stdout.buffer.write(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
    sys.stdout.buffer.flush()


def _number_text(value: float) -> str:
    """A stored 1.234 gains a zero, so that unlike the text 1.234 it cannot be taken for thousands."""
    text = repr(value).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." else text


if __name__ == "__main__":
    sys.exit(main())
