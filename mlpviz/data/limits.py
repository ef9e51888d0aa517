"""How large a person's table may be. A saved run is held to the same, without importing what reads tables."""

MAX_BYTES = 50 * 2**20
MAX_ROWS = 500_000
MAX_INPUTS = 1_000
MAX_INPUT_VALUES = 50_000_000  # 200 MB as float32
MAX_CLASSES = 50
