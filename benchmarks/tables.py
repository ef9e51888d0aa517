"""Time and peak memory from a file's bytes to a Dataset: python -m benchmarks.tables

Each case runs in a fresh process, so that one case's peak does not hide the next one's. Time and memory include the
child process that unpacks a workbook.
"""

import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from mlpviz.data.tables import choose, read_table, to_dataset

ROWS = (10_000, 100_000)


def sample(rows: int) -> pd.DataFrame:
    """Ten columns: seven of numbers with a few gaps, two of text, and a label."""
    rng = np.random.default_rng(0)
    numbers = np.where(rng.random((rows, 7)) < 0.01, np.nan, rng.normal(size=(rows, 7)).round(6))
    frame = pd.DataFrame(numbers, columns=[f"x{index}" for index in range(7)])
    frame["colour"] = rng.choice(["red", "green", "blue"], rows)
    frame["town"] = rng.choice([f"town {index}" for index in range(12)], rows)
    frame["label"] = rng.choice(["a", "b", "c"], rows)
    return frame


def measure(path: Path) -> None:
    content, process, done = path.read_bytes(), psutil.Process(), threading.Event()
    memory = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.01):
            with suppress(psutil.NoSuchProcess):
                memory.append(sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    start, cpu = time.perf_counter(), sum(process.cpu_times()[:4])
    table = read_table(content, path.name)
    dataset = to_dataset(table, choose(table))
    seconds, cpu = time.perf_counter() - start, sum(process.cpu_times()[:4]) - cpu
    done.set()
    size, added = len(content) / 2**20, (max(memory) - memory[0]) / 2**20
    print(f"| {path.suffix[1:]} | {dataset.rows:,} | {size:.1f} | {seconds:.2f} | {cpu:.2f} | {added:.0f} |")


def main() -> None:
    print("| Format | Rows | File, MB | Seconds | CPU seconds | Peak memory added, MB |")
    print("|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for extension, write in (("csv", pd.DataFrame.to_csv), ("xlsx", pd.DataFrame.to_excel)):
            for rows in ROWS:
                path = Path(folder) / f"sample.{extension}"
                write(sample(rows), path, index=False)
                subprocess.run([sys.executable, __file__, str(path)], check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1])) if sys.argv[1:] else main()
