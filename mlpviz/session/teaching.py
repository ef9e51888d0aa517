"""A viewer's own symbols. They are a draft until their race starts, and from then on part of that race's data."""

from dataclasses import replace
from itertools import count

from mlpviz.data.symbols import FEWEST_SYMBOLS, LONGEST_NAME, MOST_DRAWINGS, MOST_SYMBOLS, Symbol, Symbols
from mlpviz.errors import InputError, quoted
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.presets import with_preset
from mlpviz.experiment.settings import TABLE
from mlpviz.session.race import SYMBOLS, Race
from mlpviz.session.shelf import Shelf
from mlpviz.stage.board import Payload
from mlpviz.stage.boards.digit_race import Handwriting
from mlpviz.stage.requests import Drawing, Strokes, SymbolChange
from mlpviz.stage.turns import TURNS

BLANK: Symbols = tuple(Symbol(name=name) for name in ("Circle", "Triangle", "Star"))
TOO_FEW = "A race needs two drawings each of two symbols: one to train on, and one to test on."


def race_on(symbols: Symbols) -> Experiment:
    from mlpviz.handwriting.symbols import dataset

    with TURNS.take(urgent=True):
        return with_preset(recipe(TABLE, dataset(symbols)), "depth")


def _is_enough(symbols: Symbols) -> bool:
    return sum(bool(symbol.train and symbol.test) for symbol in symbols) >= FEWEST_SYMBOLS


def _drawings(symbols: Symbols) -> int:
    return sum(len(symbol.train) + len(symbol.test) for symbol in symbols)


class Teaching:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.draft = BLANK
        self.strokes: Strokes = []  # on the pad, and not yet given to a symbol
        self.shown: Strokes = []  # those, or the drawing last given, which the lanes go on reading
        self.problem = ""  # why the last change was refused

    @property
    def race(self) -> Race | None:
        return self.shelf.current.get(SYMBOLS)

    @property
    def symbols(self) -> Symbols:
        return self.race.experiment.symbols if self.race else self.draft

    def hear(self, drawing: Drawing) -> None:
        if drawing.strokes is not None:
            self.shown, self.strokes = drawing.strokes, [] if drawing.passing else drawing.strokes
        if drawing.moving:
            self.problem = ""

    def change(self, changes: list[SymbolChange]) -> None:
        self.problem = ""
        for change in changes:
            try:
                self._do(change)
            except InputError as error:
                self.problem = str(error)

    def _do(self, change: SymbolChange) -> None:
        from mlpviz.handwriting.symbols import examples

        if change.kind == "leave":
            self.shelf.put_aside(SYMBOLS)
        elif change.kind in ("race", "examples") and not self.race:
            symbols = self.draft if change.kind == "race" else examples()
            if not _is_enough(symbols):
                raise InputError(TOO_FEW)
            self.shelf.show(race_on(symbols))
            self.draft = BLANK if change.kind == "race" else self.draft
        elif (symbols := self._changed(change)) != self.symbols:
            self._become(symbols)

    def _become(self, symbols: Symbols) -> None:
        if not (race := self.race):
            self.draft = symbols
        elif _is_enough(symbols):
            race.become(race.changed(replace(race.experiment, table=race_on(symbols).table, typed_weights=())))
        else:
            raise InputError(f"{TOO_FEW} Add another before you remove this one.")

    def _changed(self, change: SymbolChange) -> Symbols:
        symbols, place = self.symbols, change.symbol
        if change.kind == "new" and len(symbols) < MOST_SYMBOLS:
            names = (f"Symbol {number}" for number in count(len(symbols) + 1))
            return (*symbols, Symbol(name=next(name for name in names if name not in self._names)))
        if place >= len(symbols):
            return symbols
        before, symbol, after = symbols[:place], symbols[place], symbols[place + 1 :]
        if change.kind == "drop" and len(symbols) > FEWEST_SYMBOLS and not _drawings((symbol,)):
            return before + after
        if change.kind == "rename":
            symbol = self._renamed(symbol, " ".join(change.text.split()))
        elif change.kind == "add" and change.strokes:
            symbol = self._with_drawing(symbol, change.strokes)
        elif change.kind == "remove":
            train, test = (tuple(form for form in part if form != change.text) for part in (symbol.train, symbol.test))
            symbol = Symbol(name=symbol.name, train=train, test=test)
        return (*before, symbol, *after)

    @property
    def _names(self) -> list[str]:
        return [symbol.name for symbol in self.symbols]

    def _renamed(self, symbol: Symbol, name: str) -> Symbol:
        if not (0 < len(name) <= LONGEST_NAME and name.encode(errors="replace").decode() == name):
            raise InputError(f"A symbol's name takes 1 to {LONGEST_NAME} characters.")
        if name != symbol.name and name in self._names:
            raise InputError(f"There is a symbol called {quoted(name)} already. Choose another name.")
        return symbol.model_copy(update={"name": name})

    def _with_drawing(self, symbol: Symbol, strokes: Strokes) -> Symbol:
        from mlpviz.handwriting.symbols import form_of, with_drawing

        if _drawings((symbol,)) >= MOST_DRAWINGS:
            raise InputError(f"A symbol holds up to {MOST_DRAWINGS} drawings. Remove one of {quoted(symbol.name)}.")
        # Once the lanes answer, a drawing is a correction, which is of no use in the test.
        return with_drawing(symbol, form_of(strokes), to_learn=bool(self.race and symbol.test))

    def explained(self) -> Payload:
        symbols = self.symbols
        return {
            "strokes": self.shown,
            "passing": self.shown != self.strokes,
            "symbols": symbols,
            "racing": bool(self.race),
            "ready": _is_enough(symbols),
            "drafted": bool(_drawings(self.draft)),
            "limits": {"fewest": FEWEST_SYMBOLS, "most": MOST_SYMBOLS, "name": LONGEST_NAME},
            "problem": self.problem,
        }

    def for_lanes(self) -> Handwriting:
        from mlpviz.handwriting.symbols import form_of, picture

        return Handwriting([picture(form_of(self.shown))] if self.shown else [])
