"""What a part of a lesson runs and shows: its race, sweep and table blocks."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qsl

from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Number, read_as
from mlpviz.experiment.settings import TABLE
from mlpviz.lessons.tables import LessonTable, lesson_table
from mlpviz.sweep import Sweep, plan
from mlpviz.sweep.plan import seed_list
from mlpviz.sweep.sliced import check_size

RACE_SHOWS, SWEEP_SHOWS = ("weights", "pixels", "sharpness"), ("accuracy", "loss", "epochs")
SPEEDS = {"updates": "single updates", "1": "1 epoch/s"} | {n: f"{n} epochs/s" for n in ("0.2", "3", "10", "30", "120")}
MOST_ARROWS = 8


@dataclass(frozen=True)
class Setup:
    experiment: Experiment = field(default_factory=Experiment)
    seeds: tuple[int, ...] = ()  # of a sweep, whose arms are the experiment's lanes
    table: LessonTable | None = None
    show: str = ""
    speed: str | None = None

    @cached_property
    def sweep(self) -> Sweep:
        """Planned when it is wanted, since that loads the data."""
        planned = plan(self.experiment.updated({"seed": self.seeds}), len(self.seeds))
        check_size(planned)
        return planned


def read_setup(race: list[str], sweep: list[str], table: list[str], folder: Path) -> Setup:
    """Each list holds the lines of one kind of block."""
    if race and sweep:
        raise InputError("A part has a race or a sweep, not both. Start another part for one of them.")
    if not race and not sweep:
        raise InputError("Give the settings, or a link from the Race page, in a ```race block.")
    texts = _settings(race or sweep)
    own = lesson_table(folder, tuple(map(_pair, table))) if table else None
    show = _one_of("show", texts, SWEEP_SHOWS if sweep else RACE_SHOWS)
    speed, seeds = (None, texts.pop("seeds", "")) if sweep else (SPEEDS.get(_one_of("speed", texts, (*SPEEDS,))), "")
    data = texts.setdefault("data", TABLE if own else Experiment.data)
    if (data == TABLE) != bool(own):
        raise InputError('A ```table block and "data = table" go together. Name the file there, or choose other data.')
    experiment = recipe(data, own.dataset if own else None).updated(texts)
    experiment.check()
    if not experiment.epochs:
        raise InputError("Set epochs to a number: the explanation comes when the race stops.")
    if race:
        _check_show(show, experiment)
        return Setup(experiment, (), own, show, speed)
    chosen = seed_list(experiment, read_as(Number(1, 20, whole=True), "seeds", seeds) if seeds else None)
    setup = Setup(experiment.updated({"seed": chosen[:1]}), chosen, own, show or SWEEP_SHOWS[0])
    if not experiment.on_pictures:  # other data is at hand, so a sweep that cannot run is reported with the file
        _ = setup.sweep
    return setup


def _pair(line: str) -> tuple[str, str]:
    if "=" not in line:
        raise InputError(f'{quoted(line)} is not a setting. Write "name = value".')
    name, value = (side.strip() for side in line.split("=", 1))
    return name.replace("-", "_"), value


def _settings(lines: list[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for line in lines:
        pair = _pair(line)
        texts.update(parse_qsl(line.replace("edits=#", "edits=").partition("?")[2]) if "?" in pair[0] else [pair])
    for name in ("view", "at", "lane"):  # in a link, they say what is on screen
        texts.pop(name, None)
    return texts


def _one_of(name: str, texts: dict[str, str], choices: tuple[str, ...]) -> str:
    if (value := texts.pop(name, "")) and value not in choices:
        raise InputError(f"{name} cannot be {quoted(value)}: it takes one of {', '.join(choices)}.")
    return value


def _check_show(show: str, experiment: Experiment) -> None:
    if show == "pixels" and not experiment.on_pictures:
        raise InputError('"show = pixels" needs pictures, such as "data = digits".')
    plain = all(not (lane.features or lane.inputs_off) and lane.norm == "none" for lane in experiment.lanes)
    widest = max(lane.hidden[0] if lane.hidden else 0 for lane in experiment.lanes)
    if show == "weights" and not (experiment.planar and plain and widest <= MOST_ARROWS):
        raise InputError(f'"show = weights" needs two inputs, no norm, and up to {MOST_ARROWS} units in layer 1.')
