"""Whatever a viewer does, in whatever order, what they see is true and what they made is still there."""

from collections import Counter
from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from mlpviz.handwriting.symbols import form_of
from mlpviz.session import PAGES, File
from mlpviz.session.race import painting, typing
from mlpviz.stage import wire
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.playback import frame
from mlpviz.storage.saved import to_bytes
from mlpviz.training.run import Run
from tests.session.viewer import SMALL, Viewer, parts, table

TYPED = {"hidden": ["2", "3,3", "0", "two", "9x4096"], "values": ["1,2", "x"], "against_values": ["1", "3"]}
# These load, download or train for long, or remove something on purpose.
LEFT_ALONE = (
    "picture_set",
    "digits_view",
    "download",
    "make_",
    "skip",
    "to_race",
    "remove_",
    "rescued",
    "forget",
    "points",
    "watch",
)
LINKS = [f"?{SMALL}&data=moons&at=1.5", f"inside?{SMALL}&view=signals&lane=2", "lessons?lesson=all-zeros", "digits"]
LINKS += [f"?{SMALL}&lanes=a:l2=0.1;inputs_off=1|b:points=30&lane=3", f"?{SMALL}&typed_weights=1:2:1:1:3:2&at=2"]
LINKS += [f"?{SMALL}&data=blank", f"?{SMALL}&edits=0:0.5:0.5:1", "?data=table", f"sweep?{SMALL}&seeds=1&epochs=2"]
LINKS += ["digits?view=fool", "digits?view=teach"]
RESHAPING = ["add_unit", "remove_unit", "add_layer", "remove_layer", "switch", "untype"]
showing_race = precondition(lambda self: self.desk.shows_race)


class Wandering(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.viewer = Viewer()
        self.typed = {}  # by race: the weights that nothing has since been allowed to take away
        self.files, self.paintings, self.strokes, self.predictions = set(), {}, [], {}
        self.sketches = Counter()  # the drawings of symbols

    @property
    def desk(self):
        return self.viewer.session.desk

    @rule(data=st.data())
    def use_a_control(self, data):
        usable = (
            "select",
            "pills",
            "segments",
            "slider",
            "thumbnails",
            "chips",
            "multiselect",
            "toggle",
            "field",
            "button",
        )
        controls = [
            each
            for each in self.viewer.session.controls().walk()
            if each.kind in usable and not each.name.startswith(LEFT_ALONE) and not each.disabled
        ]
        if not controls:
            return
        control = controls[data.draw(st.integers(0, len(controls) - 1))]
        plain = ["2", "a|b", ""] if control.kind == "field" else [True, False]
        options = st.sampled_from(TYPED.get(control.name) or list(control.options) or plain)
        several = control.kind in ("chips", "multiselect")
        if control.name != "toy":  # a setting may remove a weight's lane or unit, and Back then brings it back
            self.typed.pop(self.desk.race.name, None)
        self.viewer.set(control.name, data.draw(st.lists(options, max_size=2, unique=True) if several else options))
        if control.name.startswith("lesson_choice"):
            self.predictions[self.desk.course.key] = control.label

    @showing_race
    @rule(toy=st.sampled_from(["spiral", "blank", "xor", "sine"]))
    def choose_other_data(self, toy):
        if self.viewer.control("toy"):
            self.viewer.set("toy", toy)

    @rule(page=st.sampled_from(list(PAGES)))
    def change_page(self, page):
        self.viewer.set("page", page)

    @rule(link=st.sampled_from(LINKS))
    def paste_a_link(self, link):
        self.viewer.open(link)

    @rule(saved=st.booleans())
    def upload(self, saved):
        name = f"{len(self.files)}.{'mlpviz' if saved else 'csv'}"
        run = Run(Viewer().open(table()).experiment)
        run.seek(1)
        self.viewer.open(File(name, to_bytes(run)) if saved else table(name))
        self.files.add(name)

    @showing_race
    @rule(x=st.integers(-20, 20), label=st.integers(-1, 1))
    def paint(self, x, label):
        if self.viewer.look()[0]["scene"].get("paintable"):
            self.viewer.paint((x / 10, 0.5, label))
            assert painting(self.viewer.experiment)[x / 10, 0.5, label]
            self.paintings[self.desk.race.name] = painting(self.viewer.experiment)

    @showing_race
    @rule(lane=st.integers(0, 1), layer=st.integers(1, 2), source=st.integers(0, 2), value=st.integers(-3, 3))
    def type_a_weight(self, lane, layer, source, value):
        place = {"lane": lane, "layer": layer, "source": source, "unit": 1}
        self.viewer.stage([{"kind": "type", "text": str(value), **place}])
        if not self.viewer.texts("error"):
            run = Run(replace(self.viewer.experiment))
            run.seek(self.viewer.moment[0])
            assert not abs(run.network(lane).layers[layer - 1][0, source - 1, 0] - value) > 0  # or it has diverged
            self.typed[self.desk.race.name] = self.viewer.experiment

    @showing_race
    @rule(kind=st.sampled_from(RESHAPING), lane=st.integers(0, 1), place=st.integers(1, 4))
    def change_the_diagram(self, kind, lane, place):
        before, entry = self.viewer.experiment, self.viewer.session.entry
        self.viewer.stage([{"kind": kind, "lane": lane, "layer": place * (kind != "untype"), "source": place}])
        self.typed.pop(self.desk.race.name, None)
        assert len(self.viewer.experiment.lanes) == len(before.lanes)
        if self.viewer.session.entry != entry:
            back = self.viewer.move(-1).experiment
            assert (back.origin, typing(back)) == (before.origin, typing(before))
            self.viewer.move(1)

    @showing_race
    @rule(kind=st.sampled_from(["restart", "reseed", "extend", "share"]))
    def press_on_the_stage(self, kind):
        self.viewer.stage([{"kind": kind}])

    @showing_race
    @rule(epoch=st.sampled_from([0, 0.5, 2, 3.25]), lane=st.integers(0, 1), playing=st.booleans())
    def rewind(self, epoch, lane, playing):
        self.viewer.stage(epoch=epoch, lane=lane, playing=playing)

    @precondition(
        lambda self: self.desk.page == "digits" and self.desk.view != "teach" and self.desk.writing.source == "draw"
    )
    @rule(x=st.integers(50, 300))
    def draw(self, x):
        self.strokes = [[[x, 50], [x, 200]]]
        self.viewer.session.answer("pad", {"id": "pad", "strokes": self.strokes})

    @rule(view=st.sampled_from(["read", "fool", "teach"]))
    def change_view(self, view):
        self.viewer.set("page", "digits").set("digits_view", view)

    @rule(symbols=st.sampled_from([[0], [2], [0, 0, 1, 1]]), then=st.sampled_from(["race", "race", "leave", "new"]))
    def teach(self, symbols, then):
        self.change_view("teach")
        for symbol in symbols:
            bend = 5 * self.sketches.total()  # no two alike
            strokes = [[[0, 0], [bend % 400, 200], [400, 400 - bend // 400 * 50]]]
            if not self.viewer.teach({"kind": "add", "symbol": symbol, "strokes": strokes})["problem"]:
                self.sketches[form_of(strokes)] += 1
        self.viewer.teach({"kind": then})

    @rule(steps=st.sampled_from([-2, -1, 1]))
    def back_or_forward(self, steps):
        self.viewer.move(steps)
        races = self.desk.shelf.races  # other lanes may lack a weight, which then waits in the history
        self.typed = {name: each for name, each in self.typed.items() if races[name].experiment.lanes == each.lanes}

    @rule(how=st.sampled_from(["reload", "duplicate", "restart", "rest"]))
    def nothing_on_screen_changes(self, how):
        viewer = self.viewer
        had_files = any(race.source for race in self.desk.shelf.races.values())
        before = viewer.session.link(), self.desk.playhead and viewer.moment
        if how == "rest":
            viewer.session.rest()
        elif how == "reload":
            viewer.move(0)
        else:
            viewer.replace_session(files_survive=how == "duplicate")
        if how == "restart" and had_files:
            self.paintings = {name: dabs for name, dabs in self.paintings.items() if name in self.desk.shelf.races}
            self.typed = {name: each for name, each in self.typed.items() if name in self.desk.shelf.races}
        else:
            assert (viewer.session.link(), self.desk.playhead and viewer.moment) == before

    @invariant()
    def the_frame_is_that_of_a_fresh_run(self):
        if self.desk.page == "race":
            header, shown = self.viewer.look()
            fresh = Run(replace(self.viewer.experiment))
            fresh.seek(shown["epoch"])
            view = View(sharp=not header["resume"]["playing"])
            assert parts(wire.part(frame(fresh, board_for(fresh), view), compress=False)) == [shown]

    @invariant()
    def the_link_gives_the_same_page(self):
        link = self.viewer.session.link()
        other = Viewer(link)
        if "data=table" in link:
            assert not any(race.experiment.table for race in other.session.desk.shelf.races.values())
            assert "view=teach" in link or "cannot carry" in other.texts("error")[0]
            return
        assert (other.session.link(), other.texts("error")) == (link, [])
        if self.desk.shows_race:
            assert other.experiment.key == self.viewer.experiment.key
            assert self.viewer.moment[1] or other.moment == self.viewer.moment

    @invariant()
    def nothing_made_is_gone(self):
        desk = self.desk
        reachable = [*desk.shelf.current.values(), *desk.shelf.aside]
        assert self.files <= {race.source.file.name for race in reachable if race.source} | set(desk.intake.missing)
        for name, dabs in self.paintings.items():
            assert dabs <= next((painting(race.experiment) for race in reachable if race.name == name), Counter())
        symbols = [*desk.teaching.draft, *(symbol for race in reachable for symbol in race.experiment.symbols)]
        assert Counter(form for symbol in symbols for form in symbol.train + symbol.test) == self.sketches
        for name, typed in self.typed.items():
            mine = next(race.experiment for race in reachable if race.name == name)
            assert mine.lanes != typed.lanes or typing(typed) <= typing(mine)
        assert desk.writing.strokes == self.strokes
        assert self.predictions == {
            key: each.prediction for key, each in desk.course.answers.items() if each.prediction
        }


TestWandering = Wandering.TestCase
TestWandering.settings = settings(max_examples=25, stateful_step_count=25)
