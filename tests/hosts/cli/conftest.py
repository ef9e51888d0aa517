import json
from types import SimpleNamespace

import pytest

from mlpviz.hosts.cli import main


@pytest.fixture
def mlpviz_command(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split() if isinstance(line, str) else line)
        out, err = capsys.readouterr()
        records = [json.loads(row) for row in out.splitlines() if row.startswith("{")]
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err, records=records)

    return run
