"""The sessions of the browser tabs that this server knows. A session outlives its connection, for a reload to find."""

import asyncio
import ctypes
import gc
import os
import platform
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic

from mlpviz.errors import InputError
from mlpviz.experiment.kinds import Number
from mlpviz.session import Pool, Session
from mlpviz.session.pool import DEFAULT_BYTES, Keeper
from mlpviz.stage.playback import SHARED_FRAMES

KEPT_SECONDS = 12 * 3600  # a school day, for a laptop that was shut
MOST_AWAY = 2000


@dataclass
class Tab:
    session: Session
    connection: str
    left: float | None = None


class Tabs:
    def __init__(self, pool: Pool) -> None:
        self.pool, pool.departed = pool, self._departed
        self._tabs: dict[str, Tab] = {}  # by a random name that only the tab knows

    def find(self, name: str | None) -> Session | None:
        return tab.session if (tab := self._tabs.get(name or "")) else None

    def attach(self, name: str, session: Session, connection: str) -> None:
        self._tabs[name] = Tab(session, connection)

    def leave(self, connection: str, last: bool) -> None:
        """Called on the server's event loop. `last` says that no other viewer is about to be given up."""
        for tab in list(self._tabs.values()):
            if tab.connection == connection:
                tab.left = monotonic()
                tab.session.rest()
        if last:  # sessions hold cycles, and a full collection for each one would stall the viewers who stay
            loop = asyncio.get_running_loop()
            loop.call_later(1, self._tidy)
            loop.call_later(KEPT_SECONDS + 1, self._tidy)

    def _away(self) -> list[tuple[str, Tab]]:
        """The longest gone first."""
        return sorted((pair for pair in list(self._tabs.items()) if pair[1].left), key=lambda pair: pair[1].left or 0)

    def _forget(self, name: str) -> None:
        """The tab's memo still has all but its files, and the page names those."""
        self._tabs.pop(name, None)

    def _departed(self) -> list[tuple[Keeper, Callable[[], None]]]:
        return [(tab.session.desk, partial(self._forget, name)) for name, tab in self._away()]

    def _tidy(self) -> None:
        away = self._away()
        for number, (name, tab) in enumerate(away):
            if number < len(away) - MOST_AWAY or monotonic() - (tab.left or 0) > KEPT_SECONDS:
                self._forget(name)
        SHARED_FRAMES.clear()
        gc.collect()
        if platform.libc_ver()[0] == "glibc":  # it keeps freed memory from the system until it is asked
            ctypes.CDLL(None).malloc_trim(0)


def memory_limit() -> int:
    text = os.environ.get("MLPVIZ_MEMORY_GB")
    try:
        return int(1e9 * Number(0.1, 1000).read(text)) if text else DEFAULT_BYTES
    except ValueError as error:
        raise InputError(f"MLPVIZ_MEMORY_GB takes {error}.") from None


TABS = Tabs(Pool(memory_limit()))
