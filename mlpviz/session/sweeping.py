"""The sweeps that one page keeps. They train only while a browser asks for more."""

from time import perf_counter

from mlpviz.stage.turns import TURN_SECONDS, TURNS
from mlpviz.sweep import Point
from mlpviz.sweep.sliced import SlicedSweep

WORK_SECONDS = 0.3
REMEMBERED = 12  # sweeps, so that going back to earlier settings is instant


class Sweeping:
    def __init__(self) -> None:
        self.show = "accuracy"
        self.cancelled = ""  # the key of a sweep
        self._known: dict[str, SlicedSweep] = {}

    @property
    def sliced(self) -> SlicedSweep | str:
        """The sweep on the page, or why there is none."""
        raise NotImplementedError

    def _keep(self, sliced: SlicedSweep) -> SlicedSweep:
        self._known.pop(sliced.sweep.key, None)
        self.rest()
        self._known = dict([*self._known.items(), (sliced.sweep.key, sliced)][-REMEMBERED:])
        return sliced

    def running(self, sliced: SlicedSweep) -> bool:
        return not sliced.evidence.complete and self.cancelled != sliced.sweep.key

    def advance(self, sliced: SlicedSweep, briefly: bool) -> list[Point]:
        """Waiting for a turn counts as well, so a busy server slows the sweep and not the page."""
        deadline = perf_counter() + (TURN_SECONDS if briefly else WORK_SECONDS)
        while self.running(sliced) and perf_counter() < deadline:
            with TURNS.take(urgent=briefly):
                sliced.advance(TURN_SECONDS)
        return points(sliced)

    @property
    def nbytes(self) -> int:
        return sum(sliced.nbytes for sliced in self._known.values())

    def rest(self) -> None:
        for sliced in self._known.values():
            sliced.rest()


def points(sliced: SlicedSweep) -> list[Point]:
    with TURNS.take(urgent=True):
        return sliced.points()
