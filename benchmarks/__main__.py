"""Every timing, one after another. Keep the machine otherwise idle."""

import subprocess
import sys

from benchmarks.harness import ROOT

RUNS = (
    "training",
    "sweep",
    "handwriting timings",
    "tables",
    "commands",
    "page",
    "notebook",
    "site",
    "classroom --viewers 30",
    "classroom --viewers 30 --same-link",
    "classroom --viewers 100",
)

failures = 0
for line in RUNS:
    print(f"\n== {line}", flush=True)
    failures += subprocess.run([sys.executable, "-m", *f"benchmarks.{line}".split()], cwd=ROOT).returncode != 0
sys.exit(failures)
