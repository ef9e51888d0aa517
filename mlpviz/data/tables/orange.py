"""Orange's headers, which give each column a type and a role: in three rows, or in prefixes such as cD#fruit."""

import re

from mlpviz.core.arrays import Integers
from mlpviz.data.tables.columns import Declaration, Kind, Role
from mlpviz.data.tables.texts import Texts

TOP_ROWS = 12  # a title or two may stand above the header
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "numbers"),
    **dict.fromkeys(("d", "discrete", "categorical"), "categories"),
    **dict.fromkeys(("s", "string", "text"), "text"),
    **dict.fromkeys(("t", "time"), "dates"),
}
ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "aside"),
}
PREFIXED = re.compile(r"([cmiw]?)([CDST]?)([cmiw]?)(?<=.)#(\S.*)")


def three_row_header(cells: list[Texts], rows: Integers) -> tuple[list[Declaration], range]:
    """Among `rows`, those that are not empty: the columns, if rows of names, types and roles say so, and which do."""
    top = [[str(column[row]) for column in cells] for row in rows[:TOP_ROWS]]
    for place, (names, kinds, below) in enumerate(zip(top, top[1:], top[2:], strict=False)):
        flags = [[word.lower() for word in _words(cell) if "=" not in word] for cell in below]  # key=value is a remark
        known = [KINDS.get(kind.lower()) for kind in kinds]
        typed = all(kind or len(_words(cell)) != 1 for kind, cell in zip(known, kinds, strict=True))
        spelt_out = any(len(word) > 1 and word in ROLES for words in flags for word in words)
        # A row of single letters is data.
        only_flags = all(word in ROLES for words in flags for word in words) and any(len(cell) != 1 for cell in below)
        has_roles = (typed and only_flags and (spelt_out or (any(known) and not place))) or (
            spelt_out and 2 * sum(map(bool, known)) > len(known)
        )
        over_numbers = any(kind == "numbers" and cell[-1:].isdigit() for kind, cell in zip(known, below, strict=True))
        gap = rows[2] > rows[1] + 1 and rows[1] == rows[0] + 1  # an empty row of roles
        if has_roles or (typed and any(known) and not place and (over_numbers or gap)):
            declared = list(map(_declaration, names, kinds, flags if has_roles else [[] for _ in names]))
            return declared, range(place, place + 2 + has_roles)
    return [], range(0)


def _declaration(name: str, kind: str, flags: list[str]) -> Declaration:
    role = next((ROLES[word] for word in flags if word in ROLES), None)
    if len(values := _words(kind)) > 1:
        return Declaration(name, "categories", role, tuple(values))
    return Declaration(name, KINDS.get(kind.lower()), role)


def prefixed_header(titles: list[str]) -> list[Declaration]:
    """Titles are only names unless some prefix gives a role, so that a column about C#-skills keeps its name."""
    matches = [PREFIXED.fullmatch(title) for title in titles]
    if not any(match and (match[1] or match[3]) for match in matches):
        return [Declaration(title) for title in titles]
    return [
        Declaration(match[4], KINDS.get(match[2].lower()), ROLES.get(match[1] or match[3]))
        if match
        else Declaration(title)
        for title, match in zip(titles, matches, strict=True)
    ]


def _words(cell: str) -> list[str]:
    """A backslash keeps a space inside a word."""
    return re.findall(r"(?:\\ |\S)+", cell)
