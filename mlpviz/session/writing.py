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
    pictures: list[File] = field(default_factory=list)
    selected: File | None = None  # among the pictures
    photo: File | None = None
    example: str = ""
    skipped: frozenset[str] = frozenset()  # the steps that are switched off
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
        if self.subject(source):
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
        self.chosen = drawing.chosen
        if drawing.strokes is not None and drawing.strokes != self.strokes:
            self.strokes, self.latest = drawing.strokes, "draw"

    def explained(self, compact: bool) -> Payload:
        """For the pad. A compact one, beside the digit race, shows the drawing and no answer."""
        from mlpviz.stage.boards.readings import explanation

        reading = None if compact else self.reading(self.source)
        reading = None if isinstance(reading, str) else reading
        shown = explanation(reading, self.chosen) | {"compact": compact, "strokes": self.strokes}
        if reading and self.source != "draw":
            from mlpviz.handwriting import draw_boxes

            shown["picture"] = Picture(np.asarray(draw_boxes(reading)), smooth=True)
        return shown

    def for_lanes(self) -> Handwriting:
        """With every step on: the lanes learned from tidy digits, and the switches are not on their page."""
        subject = self.subject(self.latest)
        if not subject:
            return Handwriting()
        if (known := self._for_lanes)[0] != subject:
            from mlpviz.handwriting import Steps
            from mlpviz.stage.boards.readings import summary

            reading, own = _read(subject, Steps()) if self.skipped else self.reading(self.latest), Handwriting()
            if reading and not isinstance(reading, str):
                own = Handwriting([digit.pixels for digit in reading.digits[:SHOWN_OWN]], summary(reading))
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
