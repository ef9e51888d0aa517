"""The command line and the Python calls, each on a small and a large input."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import mlpviz
from benchmarks.harness import ROOT, report
from mlpviz.export.exports import film, metrics_csv
from mlpviz.handwriting import EXAMPLES

RACE = "train spiral --activation tanh,sigmoid --init-scale 0.02,1,20"


def timed(what, work):
    began = time.perf_counter()
    result = work()
    report(what, time.perf_counter() - began, "s")
    return result


def command(what, line):
    arguments = [sys.executable, "-m", "mlpviz", *(line.split() if isinstance(line, str) else line)]
    timed(f"CLI: {what}", lambda: subprocess.run(arguments, cwd=ROOT, check=True, capture_output=True))


def main(folder):
    command("--help", "--help")
    command("train, one lane, 300 epochs", "train spiral")
    command("train, the default race, 300 epochs", RACE)
    command("train, 12 lanes, 5,000 points, 30 epochs", f"{RACE} --seed 0,1 --points 5000 --epochs 30")
    command("train mnist-5k, 20 epochs", "train mnist-5k")
    for rows in (1000, 100_000):
        values = np.random.default_rng(rows).normal(size=(rows, 10))
        np.savetxt(folder / "t.csv", values, "%.5g", ",", header=",".join("abcdefghij"), comments="")
        command(f"train a table of {rows:,} rows, 1 epoch", ["train", folder / "t.csv", "--epochs=1"])
    pictures = [make() for make in EXAMPLES.values()]
    for number in range(100):
        pictures[number % len(pictures)].convert("RGB").save(folder / f"{number}.jpg")
    command("read one picture", ["read", folder / "0.jpg"])
    command("read 100 pictures", ["read", *folder.glob("*.jpg")])
    command("sweep, the default", ["sweep", "spiral", "--out", folder / "sweep"])

    for name, run in {
        "the default race": mlpviz.train("spiral", activation="tanh,sigmoid", init_scale="0.02,1,20"),
        "a digit race": mlpviz.train("mnist-5k", activation="tanh,sigmoid", init_scale="1,20"),
    }.items():
        timed(f"Python: save {name}", lambda run=run: mlpviz.save(run, folder / "r.mlpviz"))
        timed(f"Python: open {name}", lambda: mlpviz.load(folder / "r.mlpviz"))
        timed(f"Python: CSV of {name}", partial(metrics_csv, run, run.epoch))
        for kind in ("gif", "html"):
            timed(f"Python: {kind.upper()} of {name}", partial(film, kind, run, run.epoch, lambda share: None))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        main(Path(scratch))
