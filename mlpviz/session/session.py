"""The one owner of a viewer's state. A host draws `controls()`, carries bytes, and writes `link()` in the address."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from secrets import token_hex
from typing import Any

from pydantic import BaseModel

from mlpviz.data.download import Progress
from mlpviz.errors import InputError, within_memory
from mlpviz.session import memo, pages
from mlpviz.session.arriving import arrive
from mlpviz.session.controls import Page
from mlpviz.session.desk import Desk
from mlpviz.session.equipment import Equipment
from mlpviz.session.files import File
from mlpviz.session.links import Link
from mlpviz.session.pool import Pool
from mlpviz.session.race import DIGITS
from mlpviz.session.viewing import Viewing
from mlpviz.stage.requests import Drawing, Name, Request, SweepRequest, parse
from mlpviz.stage.turns import Patience, endless


class Entry(BaseModel):
    """What a host stores with an address in the browser's history. A new `name` makes a new entry."""

    name: Name
    race: Name = ""


class Session:
    """Nothing that a viewer does raises: what is refused changes nothing, and `controls()` says why."""

    def __init__(
        self,
        pool: Pool | None = None,
        root: str = "",
        embedded: bool = False,
        compress: bool = False,
        equipment: Equipment | None = None,
    ) -> None:
        """Sessions with one `pool` share runs and memory. `root` is the app's address, for links to share.

        `compress` sends pictures as JPEG and PNG, which needs Pillow.
        """
        self.desk = Desk(pool or Pool(), root, embedded, equipment or Equipment())
        self._viewing = Viewing(self.desk, compress)
        self._entry = token_hex(4)
        self._changes = 0
        self._made = (-1, "")
        self._refused: dict[str, str] = {}  # by module: why its last message got no reply
        # A host may call from several threads. Neither lock is held while frames are made, so a control never waits.
        self._lock, self._working = threading.RLock(), threading.Lock()

    def controls(self) -> Page:
        with self._lock:
            return pages.page(self.desk, self._refused)

    def set(self, name: str, value: Any = None) -> None:
        """A control of `controls()` changed, or a button was pressed. The control "page" is always there."""
        with self._changing(), self._new_entry():
            if name == "page" and value in [*self.desk.pages]:
                self.desk.go(value)
            elif control := self.controls().find(name):  # else it has left the page since the viewer saw it
                self.desk.last_used = name
                control.use(value)

    def work(self, progress: Progress = lambda share: None) -> bool:
        """Do what the page's progress bar stands for. False when there is none."""
        with self._working:
            control = next((each for each in self.controls().walk() if each.kind == "work"), None)
            if not (control and control.act):
                return False
            chore, place = self.desk.chore, self._place()
            try:
                with self.desk.pool.heavy if control.heavy else nullcontext():
                    within_memory(control.act)(progress)
            except InputError as error:
                self.desk.problems, self.desk.stuck = [str(error)], True
            with self._lock:
                self.desk.chore = None if self.desk.chore is chore else self.desk.chore
                self._entry = self._entry if place == self._place() else token_hex(4)
                self._changes += 1
            return True

    def open(self, source: str | File, entry: Entry | None = None) -> None:
        """A link, a table or a saved run. `entry` is given where the link is one that the viewer comes back to."""
        if isinstance(source, File):
            with self._changing(), self._new_entry():
                self.desk.take(source)
            return
        with self._changing():
            desk = self.desk
            desk.stop_sharing()
            if entry and entry.name == self._entry:  # a reload, or a connection that is back
                desk.course.read_again()
                return
            arrive(desk, Link.read(source), entry.race if entry else "")
            self._entry = entry.name if entry else token_hex(4)

    def link(self) -> str:
        """The address of what is on screen, relative to the app's root."""
        with self._lock:
            return str(self.desk.link())

    @property
    def page(self) -> str:
        return self.desk.page

    @property
    def entry(self) -> Entry:
        desk = self.desk
        race = desk.race if desk.shows_race else desk.bench.race if desk.page == "sweep" else None
        return Entry(name=self._entry, race=race.name if race else "")

    def answer(self, module: str, message: object = None, patient: Patience = endless) -> bytes:
        """The reply to a message from the stage, the pad or the sweep. With no message, what a new one starts from.

        A host whose viewer cannot be heard until this returns gives `patient`, to cut a wait for frames short.
        """
        desk, viewing = self.desk, self._viewing
        try:
            if module == "stage" and desk.playhead:
                request = parse(Request, message)
                with self._lock, self._new_entry(only_if=any(each.makes_history for each in request.actions)):
                    self._changes += viewing.hear_stage(request)
                reply = viewing.stage(request, patient)
                self._changes += desk.page == "lessons" and desk.course.notice_the_end()
            elif module == "pad" and desk.page == DIGITS:
                drawing = parse(Drawing, message)
                with self._lock, self._new_entry(only_if=bool(drawing.changes)):
                    self._changes += viewing.hear_pad(drawing)
                reply = viewing.pad(drawing)
            elif module == "sweep" and (sweeping := desk.sweeping):
                asked = parse(SweepRequest, message)
                with self._lock, self._new_entry():
                    self._changes += viewing.hear_sweep(sweeping, asked)
                reply = viewing.sweep(sweeping, asked)
                self._changes += desk.page == "lessons" and desk.course.notice_the_end()
            else:
                return b""  # from a page that the viewer has left
        except InputError as error:
            self._refused[module] = str(error)
            return b""
        self._refused.pop(module, None)
        return reply

    def showing(self, module: str) -> object:
        """While this stays equal, the module's last reply still holds."""
        desk = self.desk
        if module == "stage":
            return desk.playhead and self._viewing.scene_id()
        if module == "pad":
            return self._viewing.pad_version()
        return (sweeping := desk.sweeping) and (sweeping.sliced, sweeping.show, sweeping.cancelled)

    @property
    def revision(self) -> object:
        """While this stays equal, so does `controls()`."""
        desk = self.desk
        sliced = desk.bench.sliced if desk.page == "sweep" else ""
        running = not isinstance(sliced, str) and desk.bench.running(sliced)
        shared = desk.sharing and desk.race.playhead.shown
        race = desk.shows_race and (desk.race.rate, bool(desk.race.experiment.named) and desk.race.selected)
        return self._changes, dict(self._refused), race, running, shared

    def memo(self) -> tuple[str, str]:
        """Two texts for the browser to keep: what the viewer has made, and where they are in each race."""
        with self._lock:
            if self._made[0] != self._changes:
                self._made = self._changes, memo.made(self.desk)
            return self._made[1], memo.moments(self.desk, self._viewing.acknowledged)

    def recall(self, made: str, moments: str, donor: "Session | None" = None) -> None:
        """Take the place of the session that this memo is of. With that session as `donor`, its files come too."""
        with self._changing():
            self._viewing.acknowledged = memo.recall(self.desk, made, moments, donor.desk if donor else None)

    def rest(self) -> None:
        """Free all that can be worked out again, for a viewer who has been away a while."""
        desk = self.desk
        desk.rest()
        desk.course.rest()
        desk.bench.rest()
        self._viewing.rest(even_in_use=True)
        for race in desk.shelf.races.values():
            race.rest()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            self.desk.problems, self.desk.stuck, self.desk.last_used = [], False, ""
            try:
                yield
            except InputError as error:
                self.desk.problems.append(str(error))
            finally:
                self._viewing.rest()
                self._changes += 1

    def _place(self) -> object:
        """Back and Forward move between these. A moment, a lane or a dab is not a new one."""
        link = self.desk.link()
        return link.page, self.entry.race, [pair for pair in link.texts.items() if pair[0] not in ("at", "lane")]

    @contextmanager
    def _new_entry(self, only_if: bool = True) -> Iterator[None]:
        before = only_if and self._place()
        yield
        if only_if and self._place() != before:
            self._entry = token_hex(4)
