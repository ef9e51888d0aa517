"""A viewer's sweeps: the network that they start from, what is varied, and the runs so far."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from mlpviz.errors import InputError
from mlpviz.experiment.editing import groundwork
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Choice, Kind, Number, Switch, read_as
from mlpviz.experiment.settings import COMPARABLE
from mlpviz.session.links import LEFT_OUT
from mlpviz.session.race import Race
from mlpviz.session.sweeping import Sweeping
from mlpviz.stage.boards.sweep_chart import MEASURES
from mlpviz.sweep import plan
from mlpviz.sweep.plan import DEFAULT_SEEDS, DEFAULT_TEXTS, SCALES
from mlpviz.sweep.sliced import SlicedSweep, estimated_seconds

NOTHING, MOST_SEEDS, OPENING_SECONDS = "nothing", 20, 30
ACTIVATIONS = tuple(DEFAULT_TEXTS["activation"].split(","))
_PER_RUN = ("activation", "seed")  # the page has controls of their own for these
VARIABLE = tuple(name for name in dict.fromkeys(("init_scale", "hidden", "lr", *COMPARABLE)) if name not in _PER_RUN)
# (scales, seeds), largest first: on large data the page opens with a smaller sweep and not with a refusal.
OPENINGS = ((SCALES, DEFAULT_SEEDS), ("0.015625,0.0625,0.25,1,4,16,64", 3), ("0.0625,1,4,64", 3), ("0.0625,1,4,64", 1))
# What a sweep's link adds to its network's settings. Lists of values are checked when the sweep is planned.
PARAMETERS: dict[str, Kind | None] = {
    "vary": Choice({name.replace("_", "-"): "" for name in VARIABLE}),
    "values": None,
    "against": Choice({name.replace("_", "-"): "" for name in (NOTHING, *VARIABLE)}),
    "against_values": None,
    "activations": COMPARABLE["activation"].kind,
    "seeds": Number(1, MOST_SEEDS, whole=True),
    "tune": Switch(),
    "show": Choice(MEASURES),
}


def single_network(race: Experiment, selected: int = 0) -> Experiment:
    """The selected lane, but with the data's usual value of each setting whose list in the race holds it."""
    lane, usual = race.lanes[min(selected, len(race.lanes) - 1)], recipe(race.data, race.table)
    own = {name: getattr(lane, name) for name in (*race.varied, *dict(dict(race.named).get(lane.name, ())))}
    plain = {name: usual.setting(name)[0] for name in race.varied if usual.setting(name)[0] in race.setting(name)}
    dropped = {"lanes": None, "lr_changes": (), "typed_weights": (), "columns": "auto"}
    epochs = race.epochs or usual.epochs
    return race.updated({name: (value,) for name, value in (own | plain).items()} | dropped | {"epochs": epochs})


def _spaced(name: str, text: str) -> str:
    """A list of values, with room between them."""
    mark = COMPARABLE[name].separator
    return {",": ", ", "/": " / "}[mark].join(part.strip() for part in text.split(mark))


def _usual(name: str) -> str:
    about = COMPARABLE[name]
    return about.swept or about.kind.write(sorted(about.suggestions()) if about.stops else about.suggestions())


class Bench(Sweeping):
    def __init__(self) -> None:
        super().__init__()
        self.base = Experiment()
        self.race: Race | None = None  # the one that the base came from; None for a link's
        self.followed = ""  # the key of the viewer's race when the base was last settled
        self.vary, self.against = "init_scale", NOTHING
        self.typed: dict[str, str] = {}  # lists of values, by setting
        self.activations: tuple[str, ...] = ACTIVATIONS
        self.seeds: int | None = None
        self.tune = False
        self.arm = 0  # the one chosen under the table
        self._planned: tuple[object, SlicedSweep | str] = (None, "")
        self._opening = lru_cache(maxsize=1)(_opening)

    def follow(self, race: Race) -> None:
        """Start from the viewer's race if it has changed, unless it is only a point of this sweep."""
        base = single_network(race.experiment, race.selected)
        if base.key != self.followed:
            self.base, self.race, self.followed = base, race, base.key

    def settle(self, race: Race) -> None:
        self.followed = single_network(race.experiment, race.selected).key

    @property
    def axes(self) -> dict[str, str]:
        """The varied settings, each with its values as text."""
        names = [name for name in dict.fromkeys((self.vary, self.against)) if name in self.names] or ["init_scale"]
        usual = {name: self._opening(self.base)[0] if name == "init_scale" else _usual(name) for name in names}
        return {name: self.typed.get(name, _spaced(name, text)) for name, text in usual.items()}

    @property
    def has_units(self) -> bool:
        """Without a hidden layer, every activation would give the same runs."""
        return "hidden" in self.axes or any(self.base.hidden)

    @property
    def names(self) -> list[str]:
        return [name for name in VARIABLE if COMPARABLE[name].fits(self.base)]

    @property
    def seed_count(self) -> int:
        return self.seeds or self._opening(self.base)[1]

    def texts(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        for (role, values), (name, text) in zip(
            (("vary", "values"), ("against", "against_values")), self.axes.items(), strict=False
        ):
            texts |= {role: name, values: text.replace(", ", ",").replace(" / ", "/")}
        texts |= {"activations": ",".join(self.activations), "seeds": str(self.seed_count)}
        texts |= ({"tune": "yes"} if self.tune else {}) | ({"show": self.show} if self.show != "accuracy" else {})
        return texts | self.base.texts()

    def open(self, base: Experiment, race: Race | None, texts: Mapping[str, str]) -> list[str]:
        given: dict[str, Any] = {}
        problems = []
        for name, kind in PARAMETERS.items():
            try:
                if name == "activations" and texts.get(name) == "":  # none chosen, as the page allows
                    given[name] = ()
                elif name in texts:
                    given[name] = read_as(kind, name, texts[name]) if kind else texts[name][:1000]
            except InputError as error:
                problems.append(LEFT_OUT.format(error))
        self.base, self.race = single_network(base), race
        self.vary = given.get("vary", "init_scale").replace("-", "_")
        self.against = given.get("against", NOTHING).replace("-", "_")
        for name, values in ((self.vary, "values"), (self.against, "against_values")):
            self.typed.pop(name, None)
            if values in given and name != NOTHING:
                self.typed[name] = _spaced(name, given[values])
        self.activations = given.get("activations", ACTIVATIONS)
        self.seeds, self.tune, self.show = given.get("seeds"), given.get("tune", False), given.get("show", "accuracy")
        return problems

    @property
    def sliced(self) -> SlicedSweep | str:
        """The sweep that the controls describe, or why there is none."""
        wanted = (self.base, self.axes, self.activations, self.seed_count, self.tune)
        if self._planned[0] != wanted:
            try:
                self._planned = wanted, self._plan()
            except InputError as error:
                self._planned = wanted, str(error)
        return self._planned[1]

    def _plan(self) -> SlicedSweep:
        activations = self.activations if self.has_units else self.base.activation
        if not activations:
            raise InputError("Choose at least one activation.")
        axes = self.axes
        # One rule for all activations gives them one axis, on which the named ranges can be marked.
        rule = {"init": DEFAULT_TEXTS["init"]} if "init_scale" in axes and self.base.init == ("recommended",) else {}
        chosen = {"activation": activations, "columns": next(iter(axes))}
        needed = {other: value for name in axes for other, value in groundwork(self.base, name).items()}
        sweep = plan(self.base.updated(needed | rule | axes | chosen), self.seed_count, self.tune and "lr" not in axes)
        return self._keep(self._known.get(sweep.key) or SlicedSweep(sweep))


def _opening(base: Experiment) -> tuple[str, int]:
    for scales, seeds in OPENINGS[:-1]:
        try:
            if estimated_seconds(plan(base.updated(DEFAULT_TEXTS | {"init_scale": scales}), seeds)) <= OPENING_SECONDS:
                return scales, seeds
        except InputError:  # no sweep can run on this base, which planning the real one will say
            return OPENINGS[0]
    return OPENINGS[-1]
