"""A viewer's file becomes a race. A table that needs an answer first waits here, and is not thrown away."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from mlpviz.data.symbols import Symbols
from mlpviz.errors import InputError
from mlpviz.experiment.editing import unset
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.presets import on_screen
from mlpviz.experiment.settings import TABLE
from mlpviz.session.files import File, OwnTable, SavedRun, Source
from mlpviz.session.playhead import Playhead
from mlpviz.session.race import Race
from mlpviz.session.shelf import Shelf
from mlpviz.storage import EXTENSION
from mlpviz.training import budget

if TYPE_CHECKING:
    from mlpviz.data.dataset import Dataset
    from mlpviz.data.tables import ReadOption

TABLE_ROOM = 6  # a table's cells and inputs, as a multiple of its file


class Picks(BaseModel):
    """What to learn from a table. Whatever is None is guessed."""

    target: str | None = None
    task: str | None = None
    features: list[str] | None = None
    test_share: float = Field(default=0.25, ge=0.05, le=0.9)
    seed: int = Field(default=0, ge=0)

    @classmethod
    def of(cls, experiment: Experiment) -> "Picks":
        fitted = experiment.table.preprocessing if experiment.table else {}
        return cls.model_construct(**{name: fitted[name] for name in cls.model_fields if name in fitted})


class RaceMemo(BaseModel):
    """A race without its file, if it has one. The same file brings it back as it was."""

    name: str = Field(max_length=80)
    settings: dict[str, str]
    file: str = Field(default="", max_length=300)
    options: dict[str, str] = {}
    picks: Picks = Picks()
    symbols: Symbols | None = None
    playhead: Playhead = Field(default_factory=Playhead, exclude=True)


@dataclass(frozen=True)
class Waiting:
    own: OwnTable
    picks: Picks
    reason: str
    question: "ReadOption | None"  # without one, another column to predict may help


class Intake:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.waiting: Waiting | None = None
        self.missing: dict[str, list[RaceMemo]] = {}  # files that the session no longer has, with their races

    def open(self, file: File) -> bool:
        """True once the file's race is the viewer's."""
        self.shelf.pool.admit(len(file.content) * TABLE_ROOM, "a smaller file")
        if file.name.lower().endswith(EXTENSION):
            self._open_run(file)
        elif not self._bring_back(file.name, partial(_table_race, file)) and not self.learn(OwnTable(file), Picks()):
            return False
        self.missing.pop(file.name, None)
        return True

    def _open_run(self, file: File) -> None:
        from mlpviz.storage.saved import load

        run = load(file.content, budget.PAGE)
        source = SavedRun(file, run.experiment.origin)
        if not self._bring_back(file.name, lambda memo: (run.experiment.updated(memo.settings), source)):
            self.shelf.show(run.experiment, source).playhead.jump(run.epoch, playing=False)

    def _bring_back(self, name: str, rebuilt: Callable[[RaceMemo], tuple[Experiment, Source]]) -> bool:
        found = False
        for memo in self.missing.get(name, ()):
            with suppress(InputError):  # another file under the same name starts afresh
                race = Race(self.shelf.pool, *rebuilt(memo), memo.name)
                race.become(race.experiment)
                race.playhead, found = memo.playhead, True
                self.shelf.bring(race)
        return found

    def learn(self, own: OwnTable, picks: Picks) -> bool:
        """Race on this table. Where it is the one on screen, the networks keep their settings."""
        from mlpviz.data.tables import Question

        race = self.shelf.race
        again = isinstance(race.source, OwnTable) and race.source.file is own.file
        try:
            dataset = _dataset(own, picks)
        except InputError as error:
            question = error.option if isinstance(error, Question) else None
            if not question and (again or not own.outline.columns):
                raise
            self.waiting = Waiting(own, picks, str(error), question)
            return False
        counted = any(each.source is own for each in self.shelf.races.values())
        self.shelf.pool.admit(
            dataset.train_x.nbytes + dataset.test_x.nbytes + own.nbytes * (not counted), "fewer rows or columns"
        )
        if again:
            before = race.experiment
            loss = Experiment().loss if before.regression else before.loss
            # A painting is in the plane of two columns, and in the classes of a third.
            same_plane = before.table and (before.table.inputs, before.table.classes) == (
                dataset.inputs,
                dataset.classes,
            )
            kept = before if same_plane else unset(replace(before, edits=()), ["features", "inputs_off"])
            experiment = race.changed(replace(kept, table=dataset).updated({"loss": loss}))
        else:
            experiment = first_race(dataset)
        self.shelf.show(experiment, own)
        if self.waiting and self.waiting.own.file is own.file:
            self.waiting = None
        return True

    @property
    def nbytes(self) -> int:
        return self.waiting.own.nbytes if self.waiting else 0


def _table_race(file: File, memo: RaceMemo) -> tuple[Experiment, OwnTable]:
    own = OwnTable(file, memo.options)
    return recipe(TABLE, _dataset(own, memo.picks)).updated(memo.settings), own


def first_race(table: "Dataset") -> Experiment:
    """Whether a hidden layer helps."""
    return on_screen(TABLE, table).updated({"hidden": "0/16,16"})


def _dataset(own: OwnTable, picks: Picks) -> "Dataset":
    from mlpviz.data.tables import choose, to_dataset

    table = own.read()
    return to_dataset(table, choose(table, picks.target, picks.task, picks.features), picks.test_share, picks.seed)
