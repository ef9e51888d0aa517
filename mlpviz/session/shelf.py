"""A viewer's races: one on the plane, one on digits, one on their symbols, and those that other data has put aside."""

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.presets import opening_race
from mlpviz.session.files import OwnTable, Source
from mlpviz.session.pool import Pool
from mlpviz.session.race import DIGITS, PLANE, SYMBOLS, Race, kind_of

OPENING_DATA = {PLANE: "spiral", DIGITS: "mnist-5k", SYMBOLS: "mnist-5k"}
MOST_ASIDE = 30
MOST_PLAIN = 20  # races that hold only settings, kept so that Back finds their moment


class Shelf:
    def __init__(self, pool: Pool, digits: str | None = None) -> None:
        self.pool = pool
        self._opening = OPENING_DATA | ({DIGITS: digits} if digits else {})
        self.races: dict[str, Race] = {}  # by name, the one last shown last
        self.current: dict[str, Race] = {}  # by kind
        self.kind = PLANE  # of the race last looked at

    @property
    def race(self) -> Race:
        if self.kind not in self.current:
            self.bring(Race(self.pool, opening_race(self._opening[self.kind])))
        return self.current[self.kind]

    @property
    def aside(self) -> list[Race]:
        """The latest first."""
        return [race for race in reversed(self.races.values()) if race.made and race not in self.current.values()]

    def show(self, experiment: Experiment, source: Source = None) -> Race:
        """Make this the viewer's race. If it leaves out a file or handiwork, the race that has it is put aside."""
        race = self.current.get(kind_of(experiment))
        if race and _goes_on(race, experiment, source):
            race.become(experiment, source)
        else:
            self._check_room(race)
            race = Race(self.pool, experiment, source)
            race.become(experiment)
        return self.bring(race)

    def put_aside(self, kind: str) -> None:
        self._check_room(self.current.get(kind))
        self.current.pop(kind, None)
        self.kind = PLANE if self.kind == kind else self.kind

    def _check_room(self, race: Race | None) -> None:
        if race and race.made and len(self.aside) >= MOST_ASIDE:
            raise InputError(f"{MOST_ASIDE} tables and paintings are put aside already. Remove one of them first.")

    def bring(self, race: Race) -> Race:
        self.kind = kind_of(race.experiment)
        if (left := self.current.get(self.kind)) and left is not race:
            left.outgrown = left.lives_on_in(race.experiment, race.source)
            if not left.made:
                left.rest()
        race.outgrown = False
        self.current[self.kind] = race
        races = {name: each for name, each in self.races.items() if each is not race} | {race.name: race}
        plain = [name for name, each in races.items() if not each.made and each not in self.current.values()]
        self.races = {name: each for name, each in races.items() if name not in plain[:-MOST_PLAIN]}
        return race

    def remove(self, race: Race) -> None:
        self.races = {name: each for name, each in self.races.items() if each is not race}
        self._drop_outgrown_files()

    def _drop_outgrown_files(self) -> None:
        self.races = {name: each for name, each in self.races.items() if not (each.outgrown and each.source)}

    def with_table(self) -> Race | None:
        return next((race for race in reversed(self.races.values()) if race.experiment.table), None)

    @property
    def nbytes(self) -> int:
        races = self.races.values()
        tables = {race.experiment.table for race in races}
        files = sum(source.nbytes for source in {race.source for race in races} if source)
        return files + sum(table.train_x.nbytes + table.test_x.nbytes for table in tables if table)

    def rest(self) -> None:
        self._drop_outgrown_files()
        for race in self.races.values():
            if isinstance(race.source, OwnTable):
                race.source.rest()


def _goes_on(race: Race, experiment: Experiment, source: Source) -> bool:
    """Only settings differ, which the address can bring back. A table's choice of columns is not in it."""
    mine = race.experiment
    if mine.symbols:
        return (race.source and race.source.file) is (source and source.file)
    same_data = mine.data == experiment.data and mine.table is experiment.table and bool(race.source) == bool(source)
    return same_data and race.lives_on_in(experiment, source)
