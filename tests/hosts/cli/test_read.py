"""`mlpviz read` works on several pictures at once."""

from threading import Event

from mlpviz.errors import InputError
from mlpviz.handwriting import read_strokes
from mlpviz.handwriting.examples import write
from mlpviz.hosts.cli import read


def test_answers_keep_the_order_of_the_files_when_a_later_one_is_read_first(mlpviz_command, monkeypatch):
    last_is_read = Event()

    def read_digits(file):
        if file == "bad":
            raise InputError("The file is empty.")
        assert file != "2" or last_is_read.wait(30)
        reading = read_strokes(write(file, 30, 50, 150))
        if file == "7":
            last_is_read.set()
        return reading

    monkeypatch.setattr(read, "read_digits", read_digits)
    monkeypatch.setattr(read.os, "cpu_count", lambda: 2)
    result = mlpviz_command("read 2 bad 5 7")
    assert (result.code, result.out, result.err) == (1, "2: 2\n5: 5\n7: 7\n", "mlpviz: bad: The file is empty.\n")
