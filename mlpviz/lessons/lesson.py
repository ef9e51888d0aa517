"""Lessons are Markdown files. docs/lessons.md says how to write one."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl

from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.lessons.quantities import Claim, Quantity
from mlpviz.training.run import Run

BUILT_IN = Path(__file__).parent
MAX_BYTES = 100_000
_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_CHOICE = re.compile(r"^[-*] \[([ xX])\] +(\S.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Findings:
    explanation: str  # Markdown, with the measured numbers in it
    failed: tuple[str, ...]  # the claims that this run does not bear out


@dataclass(frozen=True)
class Part:
    """One question, and the race that answers it."""

    title: str
    experiment: Experiment
    question: str
    choices: tuple[str, ...]
    answer: str
    explanation: str
    claims: tuple[Claim, ...]

    def findings(self, run: Run) -> Findings:
        """Numbers are from the stop epoch unless they name another, wherever the run is now."""
        filled = _PLACEHOLDER.sub(lambda found: Quantity.read(found[1], self.experiment).text(run), self.explanation)
        return Findings(filled, tuple(claim.text for claim in self.claims if not claim.holds(run)))


@dataclass(frozen=True)
class Lesson:
    title: str
    introduction: str
    parts: tuple[Part, ...]


def own_files() -> list[Path]:
    """Those in the folder that MLPVIZ_LESSONS names."""
    listed = Path(own).expanduser().iterdir() if (own := os.environ.get("MLPVIZ_LESSONS")) else ()
    return sorted(path for path in listed if path.suffix.lower() == ".md" and path.name[0] != ".")


def load_lessons() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by their names in links, and a message for each file that could not be used."""
    paths, lessons, problems = sorted(BUILT_IN.glob("*.md")), {}, []
    try:
        paths += own_files()
    except OSError:
        problems.append("MLPVIZ_LESSONS does not name a folder that can be read.")
    for path in paths:
        try:
            lessons[re.sub(r"^\d+-(?=.)", "", path.stem)] = read_lesson(_read_text(path))
        except InputError as error:
            problems.append(f"The lesson {quoted(path.name)} was left out. {error}")
    return lessons, problems


def read_lesson(text: str) -> Lesson:
    top, *sections = re.split(r"^## +", "\n".join(text.splitlines()), flags=re.MULTILINE)
    title, _, introduction = top.strip().partition("\n")
    if not title.startswith("# ") or not sections:
        raise InputError('Start it with "# Its title", and start each question with "## A heading".')
    parts = []
    for section in sections:
        heading, _, body = section.partition("\n")
        try:
            parts.append(_read_part(heading.strip(), body))
        except InputError as error:
            raise InputError(f"Under {quoted(heading.strip())}: {error}") from error
    return Lesson(title[2:].strip(), introduction.strip(), tuple(parts))


def _read_text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise InputError(f"It has to be a text file of at most {MAX_BYTES // 1000} kB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError("Save it as UTF-8 text.") from error


def _read_part(title: str, body: str) -> Part:
    settings, body = _take_block("race", body)
    claims, body = _take_block("expect", body)
    experiment = _read_experiment(settings)
    choices = list(_CHOICE.finditer(body))
    right = [choice[2].strip() for choice in choices if choice[1] != " "]
    if len(choices) < 2 or len(right) != 1:
        raise InputError('Give two or more choices, one on each line: "- [x] the right one", "- [ ] another".')
    question, explanation = body[: choices[0].start()].strip(), body[choices[-1].end() :].strip()
    if not question or not explanation:
        raise InputError("Write a question above the choices and an explanation below them.")
    if _PLACEHOLDER.search(body, 0, choices[-1].end()):
        raise InputError("Measured numbers can only go in the explanation, below the choices.")
    for placeholder in _PLACEHOLDER.findall(explanation):
        Quantity.read(placeholder, experiment)
    texts, expected = (choice[2].strip() for choice in choices), (Claim.read(line, experiment) for line in claims)
    return Part(title, experiment, question, tuple(texts), right[0], explanation, tuple(expected))


def _take_block(kind: str, body: str) -> tuple[list[str], str]:
    """The lines of the fenced blocks of this kind, and the text without them."""
    block = re.compile(rf"^```{kind} *\n([^`]*)^``` *$", re.MULTILINE)
    rest = block.sub("", body)
    if f"```{kind}" in rest:
        raise InputError(f"Put ```{kind} on a line of its own, and end that block with a line of ```.")
    return [line.strip() for line in "".join(block.findall(body)).splitlines() if line.strip()], rest


def _read_experiment(lines: list[str]) -> Experiment:
    if not lines:
        raise InputError("Give the settings, or a link from the Race page, in a ```race block.")
    texts: dict[str, str] = {}
    for line in lines:
        if "=" not in line:
            raise InputError(f'{quoted(line)} is not a setting. Write "name = value".')
        name, value = (side.strip() for side in line.split("=", 1))
        texts.update(
            parse_qsl(line.replace("edits=#", "edits=").partition("?")[2])
            if "?" in name
            else {name.replace("-", "_"): value}
        )
    for name in ("view", "at", "lane"):  # in a link, they say what is on screen
        texts.pop(name, None)
    experiment = recipe(texts.get("data", Experiment.data)).updated(texts)
    experiment.check()
    if not experiment.epochs:
        raise InputError("Set epochs to a number: the explanation comes when the race stops.")
    return experiment
