"""`mlpviz read` works on several pictures at once."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from mlpviz.handwriting import EXAMPLES


def test_answers_keep_the_order_of_the_files_and_go_on_past_a_bad_one(mlpviz_command):
    EXAMPLES["Two rows"]().resize((3000, 2000)).save("slow.png", compress_level=0)
    EXAMPLES["Chalk"]().save("quick.png")
    Path("bad").touch()
    files = ["slow.png", "bad", "quick.png", "quick.png", "quick.png"]
    together = mlpviz_command(["read", "--json", *files])
    assert together.code == 1 and ["error" in record for record in together.records] == [
        each == "bad" for each in files
    ]
    assert together.records == [mlpviz_command(["read", "--json", file]).records[0] for file in files]


@pytest.mark.parametrize("victim", ["worker", "command"])
def test_a_killed_process_leaves_no_other_behind_and_no_traceback(tmp_path, victim):
    EXAMPLES["Chalk"]().save(tmp_path / "p.png")
    line = [sys.executable, "-m", "mlpviz", "read", *[tmp_path / "p.png"] * 3000]
    with psutil.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as command:
        assert command.stdout.readline()
        (command if victim == "command" else command.children(recursive=True)[-1]).kill()
        try:
            _, err = command.communicate(timeout=60)  # the pipes stay open while any worker lives
        except subprocess.TimeoutExpired:
            command.kill()  # or the suite would wait for it
            raise
    assert "Traceback" not in err and ("A reader was killed" in err) == (victim == "worker")
