"""A viewer's way through the lessons: where they are, and what they predicted and saw in each part."""

from collections.abc import Mapping
from time import perf_counter

from pydantic import BaseModel, Field

from mlpviz.data.digits import needs_download
from mlpviz.data.download import Progress
from mlpviz.errors import InputError, quoted
from mlpviz.lessons.lesson import Findings, Lesson, Part, load_lessons
from mlpviz.lessons.setup import Setup
from mlpviz.session.files import File, OwnTable, SavedRun, Source
from mlpviz.session.playhead import Playhead, opening_lane
from mlpviz.session.pool import Pool, Slot
from mlpviz.session.sweeping import Sweeping
from mlpviz.stage.turns import TURN_SECONDS, TURNS
from mlpviz.storage import EXTENSION
from mlpviz.sweep.sliced import SlicedSweep
from mlpviz.training.run import Run

Place = tuple[str, int]  # a lesson's name, and a part's number from 0
KEPT_RUNS = 3
LONGEST_ANSWER, LONGEST_NAME = 4000, 100


class Answer(BaseModel):
    prediction: str | None = Field(default=None, max_length=2000)
    ended: bool = False  # the race has reached its stop epoch, or been skipped to it
    written: str = Field(default="", max_length=LONGEST_ANSWER)


class LessonSweeps(Sweeping):
    """Viewers of one lesson share its sweep, and each of them moves it on."""

    def __init__(self, pool: Pool) -> None:
        super().__init__()
        self._pool = pool
        self._current: SlicedSweep | str = ""

    @property
    def sliced(self) -> SlicedSweep | str:
        return self._current

    def turn_to(self, setup: Setup) -> None:
        self.show = setup.show
        try:
            if isinstance(self._current, str) or self._current.sweep.key != setup.sweep.key:
                sliced = self._pool.sweeps.get(setup.sweep.key) or SlicedSweep(setup.sweep, statuses=False)
                self._current = self._keep(self._pool.sweeps.setdefault(setup.sweep.key, sliced))
        except InputError as error:
            self._current = str(error)


class Course:
    def __init__(self, pool: Pool) -> None:
        self.answers: dict[str, Answer] = {}  # like the playheads, by `key`
        self.playheads: dict[str, Playhead] = {}
        self.wanted: Place = ("", 0)
        self.student = ""  # the name on what is handed in
        self.handing_in = False  # the dialog is open
        self.sweeps = LessonSweeps(pool)
        self._pool = pool
        self._slots: dict[str, Slot] = {}
        self._findings: dict[Part, Findings] = {}
        self._files: tuple[dict[str, Lesson], list[str]] | None = None

    def read_again(self) -> None:
        """So that an author sees their changes."""
        self._files = None

    @property
    def files(self) -> tuple[dict[str, Lesson], list[str]]:
        """The lessons, and a message for each file that was left out."""
        self._files = self._files or load_lessons()
        return self._files

    @property
    def places(self) -> list[Place]:
        return [(name, number) for name, lesson in self.files[0].items() for number in range(len(lesson.parts))]

    @property
    def place(self) -> Place:
        return self.wanted if self.wanted in self.places else self.places[0]

    def go_to(self, name: str, number: int) -> None:
        self.wanted = name, number

    def texts(self) -> dict[str, str]:
        name, number = self.place
        return {"lesson": name} | ({"part": str(number + 1)} if number else {})

    def open(self, texts: Mapping[str, str]) -> list[str]:
        if "lesson" not in texts:
            return []
        name, part = texts["lesson"], texts.get("part", "1")
        if name not in self.files[0]:
            self.go_to(*self.places[0])
            return [f"There is no lesson called {quoted(name)}. Here is the first one."]
        self.go_to(name, next((n for lesson, n in self.places if lesson == name and str(n + 1) == part), 0))
        return []

    @property
    def part(self) -> Part:
        name, number = self.place
        return self.files[0][name].parts[number]

    @property
    def key(self) -> str:
        return self.key_of(*self.place)

    def key_of(self, name: str, number: int) -> str:
        """An answer is to one race: it does not carry over when an author changes that."""
        return f"{name} {number} {self.files[0][name].parts[number].experiment.key[:8]}"

    @property
    def answer(self) -> Answer:
        return self.answers.setdefault(self.key, Answer())

    @property
    def playhead(self) -> Playhead:
        if self.key not in self.playheads:
            lane = 0 if self.part.experiment.named else opening_lane(self.part.experiment)  # the author's order
            self.playheads[self.key] = Playhead(playing=False, lane=lane, speed=self.part.setup.speed)
        return self.playheads[self.key]

    @property
    def run(self) -> Run:
        slot = self._slots.pop(self.key, None) or self._pool.slot(self.part.experiment)
        self._slots = dict([*self._slots.items(), (self.key, slot)][-KEPT_RUNS:])
        return self._pool.run(slot)

    @property
    def sweeping(self) -> Sweeping | None:
        """A sweep waits for the prediction, since another viewer may have finished it already."""
        setup = self.part.setup
        if not (setup.seeds and self.answer.prediction) or needs_download(setup.experiment.data):
            return None
        self.sweeps.turn_to(setup)
        return self.sweeps

    def source(self) -> Source:
        """The file of the part's table, for a race that goes on outside the lesson."""
        if not (table := self.part.setup.table):
            return None
        try:
            file = File(table.path.name, table.path.read_bytes())
        except OSError as error:
            raise InputError(f"The lesson's table cannot be read: {error.strerror}. Load the page again.") from error
        if table.path.suffix.lower() == EXTENSION:
            return SavedRun(file, origin="")
        own = OwnTable(file, table.options)
        own.read()
        return own

    @property
    def findings(self) -> Findings | None:
        return self._findings.get(self.part) if self.answer.ended else None

    def predict(self, choice: str) -> None:
        self.answer.prediction = choice
        self.playhead.jump(0, playing=True)

    def skip(self) -> None:
        self.answer.ended = True
        self.playhead.jump(self.part.experiment.epochs, playing=False)

    def notice_the_end(self) -> bool:
        """True the first time that the end of the race, or of the sweep, is on screen."""
        if sweeping := self.sweeping:
            there = not isinstance(sweeping.sliced, str) and sweeping.sliced.evidence.complete
        else:
            there = self.part.races and self.playhead.shown >= self.part.experiment.epochs
        ends = there and not self.answer.ended
        self.answer.ended |= ends
        return ends

    def measure(self, progress: Progress) -> None:
        """Train to the end if that is still to do, and put the numbers into the explanation."""
        part = self.part
        if sweeping := self.sweeping:
            if isinstance(sliced := sweeping.sliced, str):
                raise InputError(sliced)
            while not sliced.evidence.complete:
                with TURNS.take():
                    sliced.advance(TURN_SECONDS)
                progress(sliced.progress)
            self._findings[part] = part.findings(sliced.evidence)
            return
        run = self.run
        while True:
            with TURNS.take(), run.lock:
                if run.seek(part.experiment.epochs, perf_counter() + TURN_SECONDS):
                    self._findings[part] = part.findings(run)
                    return
                run.checkpoints.remember(run.checkpoint())  # another viewer may move the run between turns
                done = run.epoch
            progress(done / part.experiment.epochs)

    def rest(self) -> None:
        self._slots = {}
        self.sweeps.rest()
