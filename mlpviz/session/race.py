"""One race of a viewer's: its experiment, the file that it came from, and where they are in it."""

from collections import Counter
from dataclasses import replace
from secrets import token_hex

from mlpviz.data.digits import DIGIT_SETS
from mlpviz.errors import InputError
from mlpviz.experiment import editing
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import ERASE, MAX_EDITS, MAX_EPOCHS, SETTINGS
from mlpviz.session.files import Source
from mlpviz.session.playhead import Playhead, opening_lane
from mlpviz.session.pool import Pool, Slot
from mlpviz.stage.requests import Action
from mlpviz.training.run import Run

PLANE, DIGITS = "race", "digits"  # the two kinds of race, named as their pages are
SYMBOLS = "symbols"  # a third, which is on the Digits page too
REMEMBERED_MOMENTS = 50


def kind_of(experiment: Experiment) -> str:
    return SYMBOLS if experiment.symbols else DIGITS if experiment.data in DIGIT_SETS else PLANE


def painting(experiment: Experiment) -> Counter[tuple[float, ...]]:
    """The dabs, whenever they were made."""
    return Counter(edit[1:] for edit in experiment.edits)


def typing(experiment: Experiment) -> set[tuple[float, ...]]:
    """The value last typed for each weight, whenever that was and whatever number its lane has by now."""
    return {typed[2:] for typed in {typed[1:5]: typed for typed in experiment.typed_weights}.values()}


class Race:
    def __init__(self, pool: Pool, experiment: Experiment, source: Source = None, name: str = "") -> None:
        self.name = name or token_hex(4)  # how the browser's history refers to it
        self.experiment, self.source = experiment, source
        # A blank plane has nothing to show before its first point.
        start = experiment.edits[0][0] if experiment.data == "blank" and experiment.edits else 0
        self.playhead = Playhead(shown=start, sent=start, lane=opening_lane(experiment))
        self.outgrown = False  # by a later race with all that was made in it, so that only Back leads here
        self._pool = pool
        self._slot: Slot | None = None
        self._left: dict[str, Playhead] = {}  # where the viewer was under earlier settings, by their origin

    @property
    def run(self) -> Run:
        self._slot = self._slot or self._pool.slot(self.experiment, self.source)
        return self._pool.run(self._slot)

    @property
    def made(self) -> bool:
        """Whether it holds something that the viewer painted, typed, named, drew or brought, and no later race does."""
        mine = self.experiment
        return not self.outgrown and bool(self.source or mine.edits or mine.typed_weights or mine.named or mine.symbols)

    def lives_on_in(self, experiment: Experiment, source: Source) -> bool:
        """Whether that race has all that the viewer made in this one."""
        mine = self.experiment
        same_file = not self.source or self.source.file is (source and source.file)
        handiwork = painting(mine) <= painting(experiment) and typing(mine) <= typing(experiment)
        same_ground = mine.data == experiment.data or not (mine.edits or mine.typed_weights)
        same_lanes = {each.name for each in mine.named} <= {each.name for each in experiment.named}
        return same_file and handiwork and same_ground and same_lanes and mine.symbols == experiment.symbols

    @property
    def title(self) -> str:
        experiment = self.experiment
        if experiment.symbols and not self.source:
            return ", ".join(symbol.name for symbol in experiment.symbols)
        name = self.source.file.name if self.source else SETTINGS["data"].describe(experiment.data).partition(",")[0]
        points = sum(edit[3] != ERASE for edit in experiment.edits)
        counts = {"painted point": points, "typed weight": len(experiment.typed_weights)}
        counts["named lane"] = len(experiment.named)
        made = ["points erased"] if experiment.edits and not points else []
        made += [f"{count:,} {what}{'s' * (count > 1)}" for what, count in counts.items() if count]
        return f"{name} with {' and '.join(made)}" if made else name

    def rest(self) -> None:
        self._slot = None

    def become(self, experiment: Experiment, source: Source = None, returning: bool = False) -> None:
        """On InputError the race is left as it was. `returning` goes back to where these settings were left."""
        source = source or self.source
        slot = self._pool.slot(experiment, source)
        self._pool.run(slot, self._slot)
        before, head = self.experiment, self.playhead
        if experiment.origin != before.origin:
            self._left[before.origin] = head
            known = self._left.pop(experiment.origin, None)
            same_lanes = [*map(experiment.label, experiment.lanes)] == [*map(before.label, before.lanes)]
            lane = head.lane if same_lanes else opening_lane(experiment)
            head = known if known and returning else Playhead(lane=lane)
            self._left = dict(list(self._left.items())[-REMEMBERED_MOMENTS:])
        if 0 < experiment.epochs < head.shown:
            head.jump(experiment.epochs, playing=False)
        self.experiment, self.source, self._slot, self.playhead = experiment, source, slot, head

    def change(self, **values: object) -> None:
        """For a control. Where the race has to start again, it does so as it now stands."""
        if "lr" in values:  # new rates are meant as they are given
            values["lr_changes"] = ()
        self.become(self.changed(self.experiment.updated(values)))

    def changed(self, experiment: Experiment) -> Experiment:
        if experiment.origin == self.experiment.origin:
            return experiment
        return self._from_the_start(editing.carrying_typed(self.experiment, experiment))

    @property
    def selected(self) -> int:
        return min(self.playhead.lane, len(self.experiment.lanes) - 1)

    def select(self, lane: int) -> None:
        head = self.playhead
        head.lane = lane
        head.jump(head.shown, head.playing)

    def edit_lanes(self, experiment: Experiment, selected: int) -> None:
        if experiment.origin == self.experiment.origin:
            self.become(experiment)
        else:
            self.become(self._from_the_start(experiment))
            self.playhead.lane = min(selected, len(experiment.lanes) - 1)

    def add_lane(self) -> None:
        self.edit_lanes(editing.with_copy(self.experiment, self.selected), len(self.experiment.lanes))

    def remove_lane(self, lane: int) -> None:
        self.edit_lanes(editing.without(self.experiment, lane), lane)

    def _from_the_start(self, experiment: Experiment) -> Experiment:
        """At the rate that the slider shows, which on a rewound race is not the latest."""
        made = [change for change in experiment.lr_changes if change[0] <= self.playhead.now]
        return replace(experiment, lr_changes=tuple(made)).restarted()

    def return_to(self, settings: Experiment) -> None:
        """Back and Forward bring settings back. They never take away what was painted, typed or trained since."""
        mine = self.experiment
        if painting(settings) != painting(mine):
            settings = replace(settings, edits=(mine if settings.origin == mine.origin else mine.restarted()).edits)
        settings = editing.with_typed_of(settings, mine)
        if settings.origin == mine.origin and 0 < settings.epochs < self.playhead.shown:
            settings = replace(settings, epochs=mine.epochs)
        if settings.key != mine.key:
            self.become(settings, returning=True)

    @property
    def rate(self) -> float:
        """At the moment on screen. Where rates are compared, the factor on all of them."""
        return float(f"{self._starting_rate * self.experiment.rate_factor(self.playhead.now):.6g}")

    @property
    def _starting_rate(self) -> float:
        first, *others = self.experiment.values("lr")
        return 1 if others else float(first)

    def set_rate(self, value: float) -> None:
        experiment, epoch = self.experiment, self.playhead.now
        factor = float(f"{value / self._starting_rate:.12g}")
        if epoch:
            earlier = [change for change in experiment.lr_changes if change[0] < epoch]
            self.become(replace(experiment, lr_changes=(*earlier, (epoch, factor))))
            return
        # Before the first step it is the rate itself that changes, so that labels and verdicts name the real one.
        scaled = experiment.mapped("lr", lambda rate: float(f"{rate * factor:.12g}"))
        head = self.playhead
        self.become(replace(scaled, lr_changes=()))
        self.playhead.playing, self.playhead.lane = head.playing, head.lane

    def paint(self, dabs: list[Action]) -> None:
        edits = self.experiment.edits
        new = [(int(dab.epoch), round(dab.x, 2), round(dab.y, 2), dab.label) for dab in dabs][: MAX_EDITS - len(edits)]
        self.become(replace(self.experiment, edits=(*edits, *new)))
        if len(new) < len(dabs):
            raise InputError(
                f"A race holds up to {MAX_EDITS:,} painted points and eraser dabs. Undo all to paint more."
            )

    def act(self, kind: str) -> None:
        experiment = self.experiment
        if kind == "clear":
            self.become(replace(experiment, edits=()))
            if experiment.data == "blank":
                self.playhead.jump(0, self.playhead.playing)
                self.playhead.furthest = 0
        elif kind == "restart":
            self.become(self._from_the_start(experiment))
        elif kind == "reseed":
            jump = max(experiment.values("seed")) - min(experiment.values("seed")) + 1
            self.edit_lanes(experiment.mapped("seed", lambda seed: seed + jump), self.selected)
        elif kind == "extend":
            self.change(epochs=min(2 * experiment.epochs, MAX_EPOCHS))
