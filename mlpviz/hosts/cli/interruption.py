"""Stopping at a moment of our choosing, so that the work so far can be saved."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
INSISTING_SECONDS = 2  # a repeat that comes sooner is a double press, or a wrapper passing the first one on


@dataclass
class Stop:
    signal: int = 0  # 0 until one has come
    since: float = 0

    def hear(self, number: int, frame: object) -> None:
        if not self.signal:
            self.signal, self.since = number, monotonic()
        elif monotonic() - self.since > INSISTING_SECONDS:
            raise KeyboardInterrupt


@contextmanager
def deferred_stop() -> Iterator[Stop]:
    """Ctrl-C, a plain kill and a closed terminal are only noted, unless the person insists."""
    stop = Stop()
    heeded = [each for each in STOPS if signal.getsignal(each) != signal.SIG_IGN]  # nohup has to keep working
    before = {each: signal.signal(each, stop.hear) for each in heeded}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
