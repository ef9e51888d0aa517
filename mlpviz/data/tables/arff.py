"""Weka's ARFF: declared attributes, then dense or sparse rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mlpviz.data.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES
from mlpviz.data.tables.columns import Declaration, Kind
from mlpviz.data.tables.rows import TOO_MANY_COLUMNS, Rows, collect
from mlpviz.errors import InputError, quoted

QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
# A quote opens a value only at its start, so that an unquoted o'clock stays whole.
AT_START = r"(?<![^\s,{])"
BEFORE_COMMENT = re.compile(rf"(?:{AT_START}(?:{QUOTED})|[^%])*+")
ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*+(\{{.*\}}|[a-z]+)")
BY_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*+(?:,|$))|[^,]*)")
BY_SPACES = re.compile(rf"{QUOTED}|\S+")
SPARSE_ENTRY = re.compile(rf"\s*+(\d{{1,9}})\s++({QUOTED}|[^,]+)\s*+(?:,|$)")
WEIGHT = re.compile(r",\s*+\{[\d.\s]++\}$")
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("numeric", "real", "integer"), "numbers"),
    "string": "text",
    "date": "dates",
}

Lines = Iterator[tuple[int, str]]


def is_arff(lines: Iterable[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and not line.startswith("%")), "")
    return bool(re.match(r"(?i)@(relation|attribute)(\s|$)", first))


def arff_rows(lines: Iterable[str]) -> Rows:
    statements = _without_comments(lines)
    declared = _with_target(list(_attributes(statements)))
    notes: set[str] = set()
    cells, lengths = collect(_examples(statements, declared, notes))
    return Rows(cells, lengths, commas_may_be_decimal=False, notes=tuple(notes), declared=tuple(declared))


def _without_comments(lines: Iterable[str]) -> Lines:
    for number, line in enumerate(lines, 1):
        if text := (BEFORE_COMMENT.findall(line)[0] if "%" in line else line).strip():
            yield number, text


def _attributes(statements: Lines) -> Iterator[Declaration]:
    count = 0
    for number, line in statements:
        if line.lower() == "@data" and count:
            return
        if not line.lower().startswith("@attribute"):
            continue
        while "{" in line and "}" not in line and len(line) < 100_000:  # a long list of values may be wrapped
            line += " " + next(statements, (0, "}"))[1]
        match = ATTRIBUTE.match(line)
        if not match or not (match[2].startswith("{") or match[2].lower() in KINDS):
            raise InputError(
                f"Line {number:,} declares an attribute that is not numeric, nominal, string or date: {quoted(line)}. "
                "Correct it, or remove the attribute."
            )
        if (count := count + 1) > MAX_COLUMNS:
            raise InputError(TOO_MANY_COLUMNS)
        if match[2].startswith("{"):
            yield Declaration(_unquoted(match[1]), "categories", values=tuple(_values(match[2][1:-1])))
        else:
            yield Declaration(_unquoted(match[1]), KINDS[match[2].lower()])
    raise InputError("The ARFF file lacks its @attribute lines or the line @data after them. Save it again from Weka.")


def _with_target(declared: list[Declaration]) -> list[Declaration]:
    """Weka predicts the last attribute. Files that have their class elsewhere call it so."""
    named = [index for index, column in enumerate(declared) if column.name.lower() in ("class", "target")]
    index = named[-1] if named else -1
    if declared[index].kind in ("numbers", "categories"):
        declared[index] = replace(declared[index], role="target")
    return declared


def _examples(statements: Lines, declared: list[Declaration], notes: set[str]) -> Iterator[list[str]]:
    zeros = [column.values[0] if column.values else "0" if column.kind == "numbers" else "" for column in declared]
    room, zeros_size = MAX_UNPACKED_BYTES, len("".join(zeros).encode())
    for number, line in statements:
        if line.startswith("{") and (room := room - zeros_size) < 0:
            raise InputError(f"The sparse rows unpack to more than {MAX_UNPACKED_BYTES >> 20} MB. Save fewer rows.")
        if line.endswith("}") and (weight := WEIGHT.search(line)):
            line = line[: weight.start()].rstrip()
            notes.add("The weights of the rows were ignored: every row counts the same.")
        row = _sparse(line, zeros) if line.startswith("{") else _values(line.removesuffix(","))
        if len(row) != len(declared):
            raise InputError(
                f"Line {number:,} does not hold one value for each of the {len(declared):,} attributes. Write ? for a "
                "missing value, and put quotes around any that contains a comma."
            )
        yield row


def _sparse(line: str, zeros: list[str]) -> list[str]:
    """A row such as {0 2.5, 3 yes}, in which the values left out are zero. Empty if it is malformed."""
    row, entries, place = zeros.copy(), line[1:].removesuffix("}").strip(), 0
    while place < len(entries):
        entry = SPARSE_ENTRY.match(entries, place)
        if not entry or int(entry[1]) >= len(row):
            return []
        row[int(entry[1])], place = _unquoted(entry[2]), entry.end()
    return row


def _values(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return line.split("," if "," in line else None)
    values = BY_COMMAS.findall(line) if "," in re.sub(f"{AT_START}(?:{QUOTED})", "", line) else BY_SPACES.findall(line)
    return [_unquoted(value) for value in values]


def _unquoted(value: str) -> str:
    value = value.strip()
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1])
