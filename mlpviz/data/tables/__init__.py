"""People's own tables: a file's bytes -> Table -> Choice -> Dataset."""

from mlpviz.data.tables.choice import Choice, Task, choose
from mlpviz.data.tables.encoding import encode, to_dataset
from mlpviz.data.tables.files import MAX_BYTES, TABLE_EXTENSIONS
from mlpviz.data.tables.table import Table, read_table

__all__ = ["MAX_BYTES", "TABLE_EXTENSIONS", "Choice", "Table", "Task", "choose", "encode", "read_table", "to_dataset"]
