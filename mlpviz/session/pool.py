"""The runs of all viewers, and one budget for the memory that they and their files take."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Protocol
from weakref import WeakSet, WeakValueDictionary

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.session.files import SavedRun, Source
from mlpviz.stage.playback import SHARED_BYTES
from mlpviz.sweep.sliced import SlicedSweep
from mlpviz.training import budget
from mlpviz.training.feed import Feed
from mlpviz.training.footprint import held_bytes, working_bytes
from mlpviz.training.run import Run

DEFAULT_BYTES = 1_500_000_000
IDLE_SECONDS = 5  # a run that has made no frame for this long is paused, hidden or left
FULL = "The server's memory is full for now. Try again in a minute, or with {}."


class Keeper(Protocol):
    """Holds things that cannot be worked out again, and some that can."""

    @property
    def nbytes(self) -> int: ...
    def rest(self) -> None: ...


@dataclass(eq=False)
class Slot:
    """A claim on a run. The pool may take the run away, and makes it again when it is next wanted."""

    experiment: Experiment
    saved: SavedRun | None  # the file that its past comes from
    run: Run | None = None
    nbytes: int = 0
    used: float = 0


class Pool:
    def __init__(self, limit: int = DEFAULT_BYTES, clock: Callable[[], float] = monotonic) -> None:
        self.limit, self._clock = limit - min(SHARED_BYTES, limit // 10), clock
        self.keepers: WeakSet[Keeper] = WeakSet()
        # The host's list of viewers who have left, the longest gone first, each with a way to forget them.
        self.departed: Callable[[], list[tuple[Keeper, Callable[[], None]]]] = list
        # A 50 MB table can take a gigabyte while it is read, so a class that uploads together has to queue.
        self.heavy = threading.BoundedSemaphore(2)
        self._slots: WeakValueDictionary[object, Slot] = WeakValueDictionary()
        self.sweeps: WeakValueDictionary[str, SlicedSweep] = WeakValueDictionary()  # a class shares a lesson's
        self._kept = 0  # by the keepers, when last counted
        self._lock = threading.RLock()

    def slot(self, experiment: Experiment, source: Source = None) -> Slot:
        """A run is a pure function of its experiment, so viewers with equal experiments share one.

        The past of a run from a file is only the file's word, so it reaches no one who does not hold that file.
        """
        saved = source if isinstance(source, SavedRun) and source.origin == experiment.origin else None
        key = (experiment.key, experiment.table and experiment.table.fingerprint, saved)
        with self._lock:
            return self._slots.setdefault(key, Slot(experiment, saved))

    def run(self, slot: Slot, earlier: Slot | None = None) -> Run:
        """`earlier` is the run that this one replaces, and whose work it takes over where it can."""
        if (run := slot.run) is None:
            feed = Feed(slot.experiment)
            budget.PAGE.check(feed)
            with self._lock:  # claimed before it is made, or viewers who arrive together would all find room
                needed = working_bytes(feed)
                self.admit(needed - (earlier.nbytes if earlier else 0), "smaller networks", spare=earlier)
                slot.nbytes, slot.used = needed, self._clock()
            run = slot.run = _make(slot, earlier.run if earlier and earlier.saved is slot.saved else None)
        slot.used, before = self._clock(), slot.nbytes
        slot.nbytes = held_bytes(run)
        if slot.nbytes > before and self._taken() > self.limit:
            with suppress(InputError):  # it was admitted, and has now given up its checkpoints too
                self.admit(0, "")
        return run

    def keep(self, keeper: Keeper) -> None:
        with self._lock:
            self.keepers.add(keeper)

    def admit(self, nbytes: int, way_out: str, spare: Slot | None = None) -> None:
        """Make room, starting with what is cheapest to lose, or refuse."""
        if nbytes > self.limit:
            raise InputError(f"That needs more memory than this server allows. Try it with {way_out}.")
        with self._lock:
            for _ in self._freeing(nbytes, spare):
                if self._taken() + nbytes <= self.limit:
                    return
        raise InputError(FULL.format(way_out))

    @property
    def taken(self) -> int:
        with self._lock:
            self._count_kept()
            return self._taken()

    def _taken(self) -> int:
        with self._lock:
            return self._kept + sum(slot.nbytes for slot in self._slots.values())

    def _count_kept(self) -> None:
        self._kept = sum(keeper.nbytes for keeper in self.keepers)

    def _freeing(self, nbytes: int, spare: Slot | None) -> Iterator[None]:
        """Frees one more thing at each turn, but for the first."""
        self._count_kept()
        yield
        slots = sorted((slot for slot in self._slots.values() if slot is not spare), key=lambda slot: slot.used)
        for slot in slots:
            if self._clock() - slot.used > IDLE_SECONDS:
                slot.run, slot.nbytes = None, 0
                yield
        for slot in slots:
            # Its viewer may hold the run's lock while waiting for ours.
            if (run := slot.run) and run.checkpoints.spare_bytes and run.lock.acquire(timeout=0.5):
                run.checkpoints.shrink()
                run.lock.release()
                slot.nbytes = held_bytes(run)
                yield
        for keeper in list(self.keepers):
            keeper.rest()
        self._count_kept()
        yield
        departed = [(keeper, forget) for keeper, forget in self.departed() if keeper.nbytes]
        # No one loses a file for something that would be refused all the same.
        if self._taken() + nbytes - sum(keeper.nbytes for keeper, _ in departed) <= self.limit:
            for keeper, forget in departed:
                forget()
                self.keepers.discard(keeper)
                self._count_kept()
                yield


def _make(slot: Slot, earlier: Run | None) -> Run:
    if slot.saved and not earlier:
        from mlpviz.storage.saved import load

        earlier = load(slot.saved.file.content, budget.PAGE)
    run = Run(slot.experiment, budget.PAGE)
    if earlier:
        run.inherit(earlier)
    return run
