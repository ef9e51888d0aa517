"""Files that a viewer has brought. The bytes are kept, and all that follows from them can be worked out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlpviz.data.tables import ReadOption, Table

PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 60
CELL_BYTES = 55  # a code, and a share of the column's spellings and numbers


@dataclass(frozen=True, eq=False)
class File:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, eq=False)
class SavedRun:
    file: File
    origin: str  # of the experiment that it holds

    @property
    def nbytes(self) -> int:
        return len(self.file.content)


@dataclass(frozen=True)
class Outline:
    columns: tuple[str, ...] = ()
    options: tuple["ReadOption", ...] = ()
    rows: Sequence[dict[str, object]] = ()


@dataclass(eq=False)
class OwnTable:
    file: File
    options: Mapping[str, str] = field(default_factory=dict)  # how the viewer said to read it
    outline: Outline = field(default_factory=Outline)  # outlasts the cells, so no page has to read the file again
    _table: "Table | None" = None

    def read(self) -> "Table":
        from mlpviz.data.tables import read_table  # most visits do without its libraries

        table = self._table = self._table or read_table(self.file.content, self.file.name, **self.options)
        self.outline = Outline(table.columns, table.options, table.first_rows(PREVIEW_ROWS, PREVIEW_COLUMNS))
        return table

    @property
    def nbytes(self) -> int:
        table = self._table
        return len(self.file.content) + (CELL_BYTES * table.rows * len(table.columns) if table else 0)

    def rest(self) -> None:
        self._table = None


Source = SavedRun | OwnTable | None
