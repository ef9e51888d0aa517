"""How large a person's table may be. A saved run is held to the same, without importing what reads tables."""

MAX_BYTES = 50 * 2**20
MAX_ROWS = 500_000
MAX_INPUTS = 1_000
MAX_INPUT_VALUES = 50_000_000  # 200 MB as float32
MAX_CLASSES = 50

MAX_COLUMNS = 2_000
MAX_CELLS = 25_000_000
MAX_ROW_LETTERS = 2_000_000
MAX_UNPACKED_BYTES = 200 * 2**20  # the text in the cells of a sheet or of sparse rows
MAX_WORKBOOK_MEMORY = 2**30  # for the process that unpacks it
MAX_WORKBOOK_SECONDS = 60  # of that process's CPU time
