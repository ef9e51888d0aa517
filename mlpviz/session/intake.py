"""A viewer's file becomes a race. A table that needs an answer first waits here, and is not thrown away."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from mlpviz.errors import InputError
from mlpviz.experiment.editing import unset
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.settings import TABLE
from mlpviz.session.files import File, OwnTable, SavedRun
from mlpviz.session.playhead import Playhead
from mlpviz.session.shelf import Shelf
from mlpviz.training import budget

if TYPE_CHECKING:
    from mlpviz.data.dataset import Dataset
    from mlpviz.data.tables import ReadOption

SAVED_RUN = ".mlpviz"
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


@dataclass(frozen=True)
class Missing:
    """A race on a file that the session no longer has. The same file brings it back as it was."""

    settings: Mapping[str, str]
    options: Mapping[str, str]
    picks: Picks
    playhead: Playhead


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
        self.missing: dict[str, Missing | None] = {}  # by the file's name

    def open(self, file: File) -> bool:
        """True once the file's race is the viewer's."""
        saved = file.name.lower().endswith(SAVED_RUN)
        self.shelf.pool.admit(len(file.content) * TABLE_ROOM, "a smaller file")
        if saved:
            self._open_run(file)
        elif not self._bring_back(file) and not self.learn(OwnTable(file), Picks()):
            return False
        self.missing.pop(file.name, None)
        return True

    def _open_run(self, file: File) -> None:
        from mlpviz.storage.saved import load

        run = load(file.content, budget.PAGE)
        self.shelf.show(run.experiment, SavedRun(file, run.experiment.origin)).playhead.jump(run.epoch, playing=False)

    def _bring_back(self, file: File) -> bool:
        if missing := self.missing.get(file.name):
            with suppress(InputError):  # another table under the same name starts afresh
                own = OwnTable(file, missing.options)
                experiment = recipe(TABLE, _dataset(own, missing.picks)).updated(missing.settings)
                self.shelf.show(experiment, own).playhead = missing.playhead
                return True
        return False

    def learn(self, own: OwnTable, picks: Picks) -> bool:
        """Race on this table. Where it is the one on screen, the networks keep their settings."""
        from mlpviz.data.tables import Question

        race = self.shelf.race
        again = isinstance(race.source, OwnTable) and race.source.file is own.file
        try:
            dataset = _dataset(own, picks)
        except InputError as error:
            question = error.option if isinstance(error, Question) else None
            if not question and (again or not own.is_read):
                raise
            self.waiting = Waiting(own, picks, str(error), question)
            return False
        self.shelf.pool.admit(dataset.train_x.nbytes + dataset.test_x.nbytes, "fewer rows or columns")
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
            experiment = recipe(TABLE, dataset).updated({"hidden": "0/16,16"})
        self.shelf.show(experiment, own)
        self.waiting = None
        return True

    @property
    def nbytes(self) -> int:
        return self.waiting.own.nbytes if self.waiting else 0


def _dataset(own: OwnTable, picks: Picks) -> "Dataset":
    from mlpviz.data.tables import choose, to_dataset

    return to_dataset(
        own.table, choose(own.table, picks.target, picks.task, picks.features), picks.test_share, picks.seed
    )
