"""Viewers take turns to compute.

Threads that run small NumPy operations side by side spend their time passing Python's interpreter lock around. One
at a time is faster in sum, and a queue makes it fair.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TURN_SECONDS = 0.05  # how long one turn should last
GLANCE_SECONDS = 0.04  # how often someone in the queue checks that they still want their turn

Patience = Callable[[], bool]  # False once something more pressing is held up by the wait


def endless() -> bool:
    return True


class LeftTheQueue(Exception):
    pass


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

    @property
    def thronged(self) -> bool:
        """Whether a turn comes round so seldom that no one's frames keep up with the screen."""
        return self.crowd > 8

    @contextmanager
    def take(self, urgent: bool = False, patient: Patience = endless) -> Iterator[None]:
        """Not re-entrant. `urgent` is for a person who has just asked for something and is watching for it."""
        ticket, own = threading.Event(), self._urgent if urgent else self._waiting
        with self._guard:
            self.crowd += 0.1 * (len(self._waiting) + self._busy - self.crowd)
            if self._busy:
                own.append(ticket)
            else:
                self._busy = True
                ticket.set()
        while not ticket.wait(GLANCE_SECONDS):
            if not patient():
                with self._guard:
                    if not ticket.is_set():
                        own.remove(ticket)
                        raise LeftTheQueue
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
