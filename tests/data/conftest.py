from functools import cache

import pytest

from benchmarks.mirror import Mirror, trust
from mlpviz.data import digits, transfer


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A loopback server in place of every real host, with an empty cache."""
    with Mirror() as mirror:
        mirror.cache = tmp_path / "cache"
        for name, value in mirror.environment(tmp_path).items():
            monkeypatch.setenv(name, value)
        trust(monkeypatch.setitem)
        monkeypatch.setattr(digits, "cache_folder", lambda: mirror.cache)
        monkeypatch.setattr(digits, "_load", cache(digits._load.__wrapped__))
        monkeypatch.setattr(transfer, "PAUSES", (0, 0))
        yield mirror
