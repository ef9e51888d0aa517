"""Lessons are Markdown files. docs/lessons.md says how to write one."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment
from mlpviz.lessons.quantities import Claim, Quantity, Result
from mlpviz.lessons.setup import Setup, read_setup
from mlpviz.training.run import Run

BUILT_IN = Path(__file__).parent
MAX_BYTES = 100_000
OWN_LECTURE, USUAL_ASK = "More lessons", "In your own words: why did it go that way?"
_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_CHOICE = re.compile(r"^[-*] \[([ xX])\] +(\S.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Findings:
    explanation: str  # Markdown, with the measured numbers in it
    failed: tuple[str, ...]  # the claims that this run does not bear out


@dataclass(frozen=True)
class Part:
    """One question, and the race or sweep that answers it. A part with no choices is only prose."""

    title: str
    question: str
    ask: str  # what the student is to write about; empty for nothing
    setup: Setup = field(default_factory=Setup)
    choices: tuple[str, ...] = ()
    answer: str = ""
    explanation: str = ""
    claims: tuple[Claim, ...] = ()

    @property
    def experiment(self) -> Experiment:
        return self.setup.experiment

    @property
    def races(self) -> bool:
        return bool(self.choices) and not self.setup.seeds

    def findings(self, result: Result) -> Findings:
        """Numbers are from the stop epoch unless they name another, wherever the run is now."""

        def measured(found: re.Match[str]) -> str:
            return Quantity.read(found[1], self.experiment, not self.races).text(result)

        failed = tuple(claim.text for claim in self.claims if not claim.holds(result))
        return Findings(_PLACEHOLDER.sub(measured, self.explanation), failed)


@dataclass(frozen=True)
class Lesson:
    title: str
    introduction: str
    parts: tuple[Part, ...]
    lecture: str = field(default="", compare=False)


def own_files() -> list[Path]:
    """Those in the folder that MLPVIZ_LESSONS names."""
    listed = Path(own).expanduser().iterdir() if (own := os.environ.get("MLPVIZ_LESSONS")) else ()
    return sorted(path for path in listed if path.suffix.lower() == ".md" and path.name[0] != ".")


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by their names in links, lecture by lecture, and a message for each file that could not be used."""
    paths, problems = sorted(BUILT_IN.glob("*.md")), []
    lessons: dict[str, Lesson] = {}
    try:
        paths += own_files()
    except OSError:
        problems.append("MLPVIZ_LESSONS does not name a folder that can be read.")
    for path in paths:
        name = re.sub(r"^\d+-(?=.)", "", path.stem)
        try:
            lesson = (_remembered if path.parent == BUILT_IN else read_lesson)(_read_text(path), path.parent)
        except InputError as error:
            problems.append(f"The lesson {quoted(path.name)} was left out. {error}")
            continue
        usual = lessons[name].lecture if name in lessons else OWN_LECTURE
        lessons[name] = replace(lesson, lecture=lesson.lecture or usual)
    lectures = [lesson.lecture for lesson in lessons.values()]
    return dict(sorted(lessons.items(), key=lambda pair: lectures.index(pair[1].lecture))), problems


def portable_files() -> dict[str, bytes]:
    """The teacher's own lessons, and their tables in a form that needs NumPy alone."""
    from mlpviz.storage.saved import to_bytes

    files = {path.name: path.read_bytes() for path in own_files()}
    for setup in (part.setup for lesson in load_lessons()[0].values() for part in lesson.parts):
        if setup.table:
            files[setup.table.stand_in] = to_bytes(Run(Experiment(table=setup.table.dataset, hidden=0)))
    return files


def read_lesson(text: str, folder: Path = BUILT_IN) -> Lesson:
    """`folder` is where its tables are."""
    top, *sections = re.split(r"^## +", "\n".join(text.splitlines()), flags=re.MULTILINE)
    lecture, top = _take_block("lecture", top)
    title, _, introduction = top.strip().partition("\n")
    if not title.startswith("# ") or not sections:
        raise InputError('Start it with "# Its title", and start each question with "## A heading".')
    parts = []
    for section in sections:
        heading, _, body = section.partition("\n")
        try:
            parts.append(_read_part(heading.strip(), body, folder))
        except InputError as error:
            raise InputError(f"Under {quoted(heading.strip())}: {error}") from error
    return Lesson(title[2:].strip(), introduction.strip(), tuple(parts), " ".join(lecture))


_remembered = lru_cache(maxsize=64)(read_lesson)  # every page load asks for all the built-in ones


def _read_text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise InputError(f"It has to be a text file of at most {MAX_BYTES // 1000} kB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError("Save it as UTF-8 text.") from error


def _read_part(title: str, body: str, folder: Path) -> Part:
    blocks = {}
    for kind in ("race", "sweep", "table", "expect", "ask"):
        blocks[kind], body = _take_block(kind, body)
    ask, choices = " ".join(blocks.pop("ask")), list(_CHOICE.finditer(body))
    if not (choices or any(blocks.values()) or _PLACEHOLDER.search(body)):
        if not body.strip() and not ask:
            raise InputError("There is nothing here. Write some text, or a question with a ```race block.")
        return Part(title, body.strip(), ask)
    setup = read_setup(blocks["race"], blocks["sweep"], blocks["table"], folder)
    right = [choice[2].strip() for choice in choices if choice[1] != " "]
    if len(choices) < 2 or len(right) != 1:
        raise InputError('Give two or more choices, one on each line: "- [x] the right one", "- [ ] another".')
    question, explanation = body[: choices[0].start()].strip(), body[choices[-1].end() :].strip()
    if not question or not explanation:
        raise InputError("Write a question above the choices and an explanation below them.")
    if _PLACEHOLDER.search(body, 0, choices[-1].end()):
        raise InputError("Measured numbers can only go in the explanation, below the choices.")
    reading = setup.experiment, bool(setup.seeds)
    for placeholder in _PLACEHOLDER.findall(explanation):
        Quantity.read(placeholder, *reading)
    texts, claims = (choice[2].strip() for choice in choices), (Claim.read(line, *reading) for line in blocks["expect"])
    return Part(title, question, ask or USUAL_ASK, setup, tuple(texts), right[0], explanation, tuple(claims))


def _take_block(kind: str, body: str) -> tuple[list[str], str]:
    """The lines of the fenced blocks of this kind, and the text without them."""
    block = re.compile(rf"^```{kind} *\n([^`]*)^``` *$", re.MULTILINE)
    rest = block.sub("", body)
    if f"```{kind}" in rest:
        raise InputError(f"Put ```{kind} on a line of its own, and end that block with a line of ```.")
    return [line.strip() for line in "".join(block.findall(body)).splitlines() if line.strip()], rest
