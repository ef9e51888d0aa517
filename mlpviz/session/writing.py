"""A viewer's handwriting: their drawing, photo and uploads, each kept while they look at another."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from mlpviz.data.download import Progress
from mlpviz.errors import InputError
from mlpviz.session.files import File
from mlpviz.stage.board import Payload
from mlpviz.stage.boards.digit_race import SHOWN_OWN, Handwriting
from mlpviz.stage.pictures import Picture
from mlpviz.stage.requests import Drawing, Strokes
from mlpviz.stage.turns import TURNS

if TYPE_CHECKING:
    from mlpviz.handwriting import Reading, Steps

SOURCES = {"draw": "Draw", "upload": "Upload", "camera": "Camera", "examples": "Examples"}
MOST_PICTURES = 500
READING_BYTES = 4_000_000  # of the one reading that is kept, with its preview


@dataclass
class Writing:
    source: str = "draw"
    strokes: Strokes = field(default_factory=list)
    passing: Strokes = field(default_factory=list)  # the opening example, read while the pad is otherwise empty
    pictures: list[File] = field(default_factory=list)
    selected: File | None = None  # among the pictures
    photo: File | None = None
    example: str = ""
    skipped: frozenset[str] = frozenset()  # the steps that are switched off
    showing_steps: bool = False
    wanted: int | None = None  # the answer to fool the network into
    chosen: int = -1  # the digit to explain; -1 is the last
    latest: str = "draw"  # the source that last had something to read, which the lanes of the digit race read too
    # Of the other pictures only a row of the table is kept: a reading holds a preview of some megabytes.
    _records: dict[tuple[File, frozenset[str]], tuple[dict[str, Any], str]] = field(default_factory=dict)
    _last: tuple[object, "Reading | str | None"] = (None, None)
    _for_lanes: tuple[object, Handwriting] = field(default_factory=lambda: (None, Handwriting()))

    def look_at(self, source: str) -> None:
        self.source, self.chosen = source, -1
        if source == "examples":
            from mlpviz.handwriting import EXAMPLES

            self.example = self.example if self.example in EXAMPLES else next(iter(EXAMPLES))
        if self._own(source):
            self.latest = source

    def show(self, example: str) -> None:
        self.example = example
        self.look_at("examples")

    def keep_photo(self, photo: File | None) -> None:
        self._records = {key: row for key, row in self._records.items() if key[0] is not self.photo}
        self.photo = photo
        self.look_at("camera")

    def switch(self, step: str, on: bool) -> None:
        self.skipped = self.skipped - {step} if on else self.skipped | {step}

    def show_steps(self, showing: bool) -> None:
        """No step stays off out of sight."""
        self.showing_steps, self.skipped = showing, self.skipped if showing else frozenset()

    def show_without(self, step: str, example: str) -> None:
        self.skipped = frozenset([step])
        self.show(example)

    def add(self, files: list[File]) -> None:
        if len(self.pictures) + len(files) > MOST_PICTURES:
            raise InputError(f"The page holds up to {MOST_PICTURES} pictures. Remove some, or use mlpviz read.")
        self.pictures = [*self.pictures, *files]
        self.select(files[0] if files else self.selected)

    def select(self, file: File | None) -> None:
        self.selected = file
        self.look_at("upload")

    def remove(self, files: list[File]) -> None:
        place = self.pictures.index(files[0])
        self.pictures = [file for file in self.pictures if file not in files]
        self._records = {key: row for key, row in self._records.items() if key[0] not in files}
        self.select(self.pictures[min(place, len(self.pictures) - 1)] if self.pictures else None)

    def subject(self, source: str) -> "Strokes | File | str | None":
        return (self.strokes or self.passing) if source == "draw" else self._own(source)

    def _own(self, source: str) -> "Strokes | File | str | None":
        return {"draw": self.strokes, "upload": self.selected, "camera": self.photo}.get(source, self.example)

    def version(self, source: str) -> object:
        """Equal while a source's reading stays the same."""
        return source, self.subject(source), self.skipped

    @property
    def steps(self) -> "Steps":
        from mlpviz.handwriting import STEP_HELP, Steps

        return Steps(**{name: name not in self.skipped for name in STEP_HELP})

    def reading(self, source: str) -> "Reading | str | None":
        """A message where the picture cannot be read, and None where there is nothing to read."""
        if (last := self._last)[0] != self.version(source):
            last = self._last = self.version(source), _read(self.subject(source), self.steps)
        return last[1]

    @property
    def unread(self) -> list[File]:
        """What the page has to read before it can show its source."""
        files = {"upload": self.pictures, "camera": [self.photo] if self.photo else []}.get(self.source, [])
        return [file for file in files if (file, self.skipped) not in self._records]

    def read_all(self, progress: Progress) -> None:
        from mlpviz.stage.boards.readings import record

        unread, skipped, steps = self.unread, self.skipped, self.steps
        self._records = {key: row for key, row in self._records.items() if key[1] in (skipped, frozenset())}
        for done, file in enumerate(unread):
            progress(done / len(unread))
            reading = self.reading(self.source) if file is self.subject(self.source) else _read(file, steps)
            self._records[file, skipped] = record(file.name, reading or ""), reading if isinstance(reading, str) else ""

    def record(self, file: File) -> dict[str, Any]:
        return self._records[file, self.skipped][0]

    def problem(self, file: File) -> str:
        """Why it could not be read."""
        return self._records[file, self.skipped][1]

    def hear(self, drawing: Drawing) -> None:
        self.chosen, self.wanted = drawing.chosen, self.wanted if drawing.wanted is None else drawing.wanted
        if drawing.strokes is None:
            return
        self.passing = drawing.strokes if drawing.passing else []
        if not drawing.passing and drawing.strokes != self.strokes:
            self.strokes, self.latest = drawing.strokes, "draw"

    def explained(self, view: str, asked: Drawing) -> Payload:
        """For the pad. Beside the digit race it shows the drawing, and the lanes give the answers."""
        shown: Payload = {"strokes": self.strokes}
        if view == "race":
            return shown
        from mlpviz.stage.boards import readings, thinking

        reading = self.reading(self.source)
        reading = None if isinstance(reading, str) else reading
        drawn = (self.strokes or self.passing) if self.source == "draw" else []
        chosen, pixels = thinking.in_focus(reading, self.chosen, drawn)
        digit = reading.digits[chosen] if reading and chosen >= 0 else None
        with_steps = self.showing_steps and view == "read"
        shown |= readings.explanation(reading, chosen, with_steps) | {"chosen": chosen, "showingSteps": with_steps}
        with TURNS.take(urgent=True):
            if view == "read":
                shown["activity"] = thinking.activity(pixels, digit.probabilities if digit else None, asked.pointed)
            elif digit and not asked.moving:
                shown["fooling"] = thinking.fooling(digit.pixels, digit.digit, self.wanted)
        if reading and self.source != "draw" and not asked.pointed:  # else the pad has the picture already
            from mlpviz.handwriting import draw_boxes

            shown["picture"] = Picture(np.asarray(draw_boxes(reading)), smooth=True)
        return shown | {"drawn": self.source == "draw", "example": thinking.opening_example()}

    def for_lanes(self) -> Handwriting:
        """With every step on: the lanes learned from tidy digits, and the switches are not on their page."""
        subject = self._own(self.latest)
        if not subject:
            return Handwriting()
        if (known := self._for_lanes)[0] != subject:
            from mlpviz.handwriting import Steps
            from mlpviz.stage.boards.readings import summary

            reading, own = _read(subject, Steps()) if self.skipped else self.reading(self.latest), Handwriting()
            if reading and not isinstance(reading, str):
                pixels = [digit.pixels for digit in reading.digits]
                own = Handwriting(pixels[:SHOWN_OWN], summary(reading), unread=len(pixels[SHOWN_OWN:]))
            known = self._for_lanes = subject, own
        return known[1]

    @property
    def nbytes(self) -> int:
        files = sum(len(file.content) for file in [*self.pictures, self.photo] if file)
        return files + READING_BYTES * bool(self._last[1])

    def rest(self) -> None:
        self._last = None, None


def _read(subject: "Strokes | File | str | None", steps: "Steps") -> "Reading | str | None":
    from mlpviz import handwriting

    if not subject:
        return None
    if isinstance(subject, str):
        return _example(subject, steps)
    try:
        if isinstance(subject, File):
            return handwriting.read_digits(subject.content, steps)
        with TURNS.take(urgent=True):
            return handwriting.read_strokes(subject, steps)
    except InputError as error:
        return str(error)


@lru_cache(maxsize=16)
def _example(name: str, steps: "Steps") -> "Reading":
    from mlpviz.handwriting import EXAMPLES, read_digits

    return read_digits(EXAMPLES[name](), steps)
