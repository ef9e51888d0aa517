"""Viewers take turns to compute.

Threads that run small NumPy operations side by side spend their time passing Python's interpreter lock around. One
at a time is faster in sum, and a queue makes it fair.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

TURN_SECONDS = 0.05  # how long one turn should last
THRONG_SECONDS = 0.7  # a batch holds a second of frames at most, so a longer wait starves the screen

Patience = Callable[[], bool]  # False once something more pressing is held up by the wait. Any thread may ask


def endless() -> bool:
    return True


class LeftTheQueue(Exception):
    pass


class Ticket(threading.Event):
    """Set when its holder's turn has come, or their patience has run out."""

    def __init__(self, patient: Patience) -> None:
        super().__init__()
        self.patient, self.left = patient, False


class Turns:
    def __init__(self) -> None:
        self.crowd = 0.0  # how many were ahead in the queue, on average of late
        self.wait = 0.0  # seconds that an ordinary turn was waited for, likewise
        self.slow = False  # a host's word that its machine cannot keep up, however short the queue
        self._guard = threading.Lock()
        self._busy = False
        self._urgent: deque[Ticket] = deque()
        self._waiting: deque[Ticket] = deque()
        self._served = 0

    @property
    def crowded(self) -> bool:
        return self.slow or self.crowd > 1.5

    @property
    def thronged(self) -> bool:
        """Whether a turn comes round so seldom that no one's frames keep up with the screen."""
        return self.wait > THRONG_SECONDS

    @contextmanager
    def take(self, urgent: bool = False, patient: Patience = endless) -> Iterator[None]:
        """Not re-entrant. `urgent` is for a person who has just asked for something and is watching for it."""
        ticket = Ticket(patient)
        with self._guard:
            self.crowd += 0.1 * (len(self._waiting) + self._busy - self.crowd)
            if self._busy:
                (self._urgent if urgent else self._waiting).append(ticket)
            else:
                self._busy = True
                ticket.set()
        began = perf_counter()
        ticket.wait()
        if ticket.left:
            raise LeftTheQueue
        if not urgent:
            self.wait += 0.1 * (perf_counter() - began - self.wait)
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
            self.release_the_impatient()

    def release_the_impatient(self) -> None:
        """Whoever has the turn looks after this: threads that woke to check for themselves would slow it down."""
        with self._guard:
            for ticket in [each for each in self._waiting if not each.patient()]:
                self._waiting.remove(ticket)
                ticket.left = True
                ticket.set()


TURNS = Turns()
