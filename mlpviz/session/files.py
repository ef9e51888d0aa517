"""Files that a viewer has brought. The bytes are kept, and all that follows from them can be worked out again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlpviz.data.tables import Table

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


@dataclass(frozen=True, eq=False)
class OwnTable:
    file: File
    options: Mapping[str, str] = field(default_factory=dict)  # how the viewer said to read it

    @cached_property
    def table(self) -> "Table":
        from mlpviz.data.tables import read_table  # most visits do without its libraries

        return read_table(self.file.content, self.file.name, **self.options)

    @property
    def is_read(self) -> bool:
        return "table" in vars(self)

    @property
    def nbytes(self) -> int:
        table = vars(self).get("table")
        return len(self.file.content) + (CELL_BYTES * table.rows * len(table.columns) if table else 0)

    def rest(self) -> None:
        vars(self).pop("table", None)


Source = SavedRun | OwnTable | None
