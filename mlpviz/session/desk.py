"""All of a viewer's state, and the moves between pages and data. The pages read and change it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from mlpviz.data.digits import load_digit_set, needs_download
from mlpviz.data.download import Progress
from mlpviz.experiment.experiment import Experiment
from mlpviz.session.bench import Bench
from mlpviz.session.course import Course
from mlpviz.session.equipment import Equipment
from mlpviz.session.files import File, Source
from mlpviz.session.intake import Intake
from mlpviz.session.links import Link, place_playhead
from mlpviz.session.playhead import Playhead, opening_lane
from mlpviz.session.pool import Pool
from mlpviz.session.race import DIGITS, PLANE, SYMBOLS, Race
from mlpviz.session.shelf import Shelf
from mlpviz.session.sweeping import Sweeping, points
from mlpviz.session.teaching import Teaching
from mlpviz.session.writing import Writing
from mlpviz.stage.board import Scalar
from mlpviz.storage import EXTENSION
from mlpviz.sweep.sliced import SlicedSweep

PAGES = {PLANE: "Race", DIGITS: "Digits", "inside": "Inside", "sweep": "Sweep", "lessons": "Lessons"}
VIEWS = {"read": "Read my writing", "fool": "Fool it", "teach": "Teach it", "race": "Race on digits"}  # of Digits


@dataclass(frozen=True)
class Chore:
    """Slow work that a control has asked for. The host does it behind a progress bar."""

    label: str
    work: Callable[[Progress], object]
    heavy: bool = True


@dataclass(frozen=True)
class Offer:
    """A race that waits for its data to be downloaded. Nothing is fetched until someone asks; a link alone does not."""

    experiment: Experiment
    moment: Mapping[str, str] = field(default_factory=dict)


class Desk:
    def __init__(self, pool: Pool, root: str, embedded: bool, equipment: Equipment) -> None:
        self.pool, self.root, self.embedded, self.equipment = pool, root, embedded, equipment
        self.shelf = Shelf(pool, equipment.digits)
        self.writing, self.course, self.bench = Writing(), Course(pool), Bench()
        self.intake, self.teaching = Intake(self.shelf), Teaching(self.shelf)
        self.page = PLANE
        self.view = "read"  # of the Digits page
        self.narrow = False  # the screen hides the sidebar
        self.problems: list[str] = []  # why the last change, or part of a link, was refused
        self.last_used = ""  # the control that the problems are about, if they are about one
        self.chore: Chore | None = None
        self.stuck = False  # the page's own work was refused, and waits for the viewer's next move
        self.offer: Offer | None = None
        self.axes: tuple[str, ...] = ("", "")  # the settings that rows and columns were last asked to vary
        self.options: dict[str, Scalar] = {}  # those of the boards' own controls
        self.sharing, self.share_moment = False, True
        self.films: dict[str, tuple[object, bytes | str]] = {}  # by kind: what it is of, and the file or why not
        self.filming = ""  # the kind that is asked for
        pool.keep(self)

    @property
    def pages(self) -> dict[str, str]:
        return {name: title for name, title in PAGES.items() if name != "sweep" or self.equipment.has("sweeps")}

    @property
    def on_given_table(self) -> bool:
        return bool(
            self.equipment.table and self.shelf.kind == PLANE and self.race.experiment.table and not self.race.source
        )

    @property
    def race(self) -> Race:
        return self.shelf.race

    @property
    def racing(self) -> bool:
        """Whether the Digits page has a race on it."""
        return self.view == "race" or (self.view == "teach" and bool(self.teaching.race))

    @property
    def shows_race(self) -> bool:
        return self.page in (PLANE, "inside") or (self.page == DIGITS and self.racing)

    @property
    def playhead(self) -> Playhead | None:
        """Of the stage on this page."""
        if self.page == "lessons":
            return self.course.playhead if self.course.part.races else None
        return self.race.playhead if self.shows_race else None

    @property
    def sweeping(self) -> Sweeping | None:
        """Of the sweep on this page."""
        return self.bench if self.page == "sweep" else self.course.sweeping if self.page == "lessons" else None

    def go(self, page: str) -> None:
        self.page = page
        self.stop_sharing()
        if page == PLANE or (page == DIGITS and self.racing):
            self.shelf.kind = SYMBOLS if (page, self.view) == (DIGITS, "teach") else page
        elif page == "sweep":
            self.bench.follow(self.race)
        elif page == "lessons":
            self.course.read_again()

    def switch_digits(self, view: str) -> None:
        self.view = view
        if view == "teach":
            self.withdraw_offer()
        self.go(DIGITS)

    def start(self, experiment: Experiment, source: Source = None, moment: Mapping[str, str] | None = None) -> None:
        """Make this the viewer's race, and go to its page. On InputError the race they had is left as it was."""
        if needs_download(experiment.data):
            self.equipment.require("downloads")
            self.offer, self.shelf.kind = Offer(experiment, moment or {}), DIGITS
        else:
            self.problems += place_playhead(self.shelf.show(experiment, source), moment or {})
            self.offer = None
        self.go_to_race()

    def go_to_race(self) -> None:
        self.view = {DIGITS: "race", SYMBOLS: "teach"}.get(self.shelf.kind, self.view)
        self.go(PLANE if self.shelf.kind == PLANE else DIGITS)

    def remove(self, race: Race) -> None:
        self.shelf.remove(race)
        if self.bench.race is race:  # its sweeps hold its table too
            self.bench = Bench()

    def stop_sharing(self) -> None:
        self.sharing, self.filming, self.course.handing_in = False, "", False

    def admit(self, pictures: list[File]) -> None:
        self.pool.admit(sum(len(file.content) for file in pictures), "fewer pictures")
        for file in pictures:
            self.intake.missing.pop(file.name, None)

    def take(self, file: File) -> None:
        if not file.name.lower().endswith(EXTENSION):
            self.equipment.require("tables")
        if self.intake.open(file):
            self.offer = None
            self.go_to_race()

    def watch(self, sliced: SlicedSweep, arm: int) -> None:
        """Open one arm of a sweep as a race between its seeds."""
        bench = self.bench
        for point in points(sliced):
            if point.arm == arm and self.page == "lessons":
                self.start(sliced.sweep.race(point.lane), self.course.source())
            elif point.arm == arm:
                if bench.race:
                    self.shelf.bring(bench.race)
                self.start(sliced.sweep.race(point.lane), bench.race.source if bench.race else None)
                bench.settle(self.race)

    def download(self, offer: Offer, progress: Progress) -> None:
        load_digit_set(offer.experiment.data, progress)
        if self.offer is offer and self.page == DIGITS:  # else the viewer has moved on meanwhile
            self.start(offer.experiment, moment=offer.moment)

    def withdraw_offer(self) -> None:
        self.offer = self.chore = None

    def link(self) -> Link:
        if self.page == "lessons":
            return Link(self.page, self.course.texts())
        if self.page == "sweep":
            return Link(self.page, self.bench.texts())
        if self.page == DIGITS and self.racing and self.offer:
            return Link(DIGITS, {"view": "race", **self.offer.experiment.texts(), **self.offer.moment})
        if self.shows_race:
            return self.race_link(not self.race.playhead.playing)
        return Link(DIGITS, {} if self.view == "read" else {"view": self.view})

    def race_link(self, with_moment: bool) -> Link:
        experiment, head = self.race.experiment, self.race.playhead
        view = {DIGITS: self.view, "inside": str(self.options.get("section", ""))}.get(self.page)
        texts = ({"view": view} if view else {}) | experiment.texts()
        if head.lane != opening_lane(experiment):
            texts["lane"] = str(min(head.lane + 1, len(experiment.lanes)))
        return Link(self.page, texts | ({"at": f"{head.shown:.15g}"} if with_moment else {}))

    @property
    def nbytes(self) -> int:
        films = sum(len(content) for _, content in self.films.values())
        return films + sum(
            part.nbytes for part in (self.shelf, self.writing, self.bench, self.intake, self.course.sweeps)
        )

    def rest(self) -> None:
        """Free what can be worked out again, apart from the runs, which are the pool's to drop."""
        self.films = {}
        self.shelf.rest()
        self.writing.rest()
        if self.page != "sweep":
            self.bench.rest()
        if self.page != "lessons":
            self.course.sweeps.rest()
