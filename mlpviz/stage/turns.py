"""Viewers take turns to compute.

Threads that run small NumPy operations side by side spend their time passing Python's interpreter lock around. One
at a time is faster in sum, and a queue makes it fair.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

TURN_SECONDS = 0.05  # how long one turn should last


class Turns:
    def __init__(self) -> None:
        self.crowd = 0.0  # how many were ahead in the queue, on average of late
        self.slow = False  # a host's word that its machine cannot keep up, however short the queue
        self._guard = threading.Lock()
        self._busy = False
        self._urgent: deque[threading.Event] = deque()
        self._waiting: deque[threading.Event] = deque()
        self._served = 0

    @property
    def crowded(self) -> bool:
        return self.slow or self.crowd > 1.5

    @contextmanager
    def take(self, urgent: bool = False) -> Iterator[None]:
        """Not re-entrant. `urgent` is for a person who has just asked for something and is watching for it."""
        ticket = threading.Event()
        with self._guard:
            self.crowd += 0.1 * (len(self._waiting) + self._busy - self.crowd)
            if self._busy:
                (self._urgent if urgent else self._waiting).append(ticket)
            else:
                self._busy = True
                ticket.set()
        ticket.wait()
        try:
            yield
        finally:
            with self._guard:
                self._served += 1
                # Every third turn is the ordinary queue's, so that urgent work cannot starve it.
                first, second = (self._urgent, self._waiting) if self._served % 3 else (self._waiting, self._urgent)
                if queue := first or second:
                    queue.popleft().set()
                else:
                    self._busy = False


TURNS = Turns()
