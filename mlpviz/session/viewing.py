"""The session's side of the three browser modules: what each one's message does, and the reply."""

from itertools import groupby
from typing import Any, get_args

from mlpviz.errors import InputError
from mlpviz.session.desk import Desk
from mlpviz.session.playhead import Playhead
from mlpviz.session.sweeping import Sweeping
from mlpviz.session.wiring import rewire
from mlpviz.stage import wire
from mlpviz.stage.board import Board, Payload, Scalar
from mlpviz.stage.boards.arrows import ArrowBoard
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.boards.pixels import PixelBoard
from mlpviz.stage.playback import Batch, default_speed, scene
from mlpviz.stage.requests import Drawing, Request, SweepRequest, Wiring
from mlpviz.stage.turns import TURNS, Patience
from mlpviz.training.run import Run

MOST_CLIENTS = 10
LESSON_BOARDS: dict[str, type[Board]] = {"weights": ArrowBoard, "pixels": PixelBoard}
INSIDE_COPIES = 8  # of one lane's weights, which a loss surface holds


class Viewing:
    def __init__(self, desk: Desk, compress: bool) -> None:
        self.desk, self.compress = desk, compress
        self.acknowledged: dict[str, int] = {}  # the last action done, for each module that has sent one
        self._dark = False
        self._standing_still = False  # the stage has one frame, so its viewer is watching for the race to move
        self._inside: Board | None = None
        self.nbytes = 0  # that Inside's measurements may take
        desk.pool.keep(self)

    @property
    def editable(self) -> bool:
        """Whether the stage offers what changes or shares the experiment."""
        return self.desk.shows_race and not self.desk.embedded

    def origin(self) -> str:
        """When this changes, the stage drops what it has and starts where the session says."""
        desk = self.desk
        experiment = desk.course.part.experiment if desk.page == "lessons" else desk.race.experiment
        return f"{experiment.origin} {desk.page} {self._playhead().token}"

    def scene_id(self) -> str:
        desk = self.desk
        return f"{(desk.course.part if desk.page == 'lessons' else desk.race).experiment.key} {self.origin()}"

    def _playhead(self) -> Playhead:
        return self.desk.playhead or Playhead()

    def _shows(self) -> str:
        return self.desk.course.part.setup.show if self.desk.page == "lessons" else ""

    def _own_options(self) -> dict[str, Scalar]:
        """Those that a lesson sets, which do not follow the viewer to other races."""
        return {"sharpness": True} if self._shows() == "sharpness" else {}

    def _fresh(self, client: str, number: int) -> bool:
        """An action is sent again until it is acknowledged, and done once."""
        if number <= self.acknowledged.get(client, 0):
            return False
        self.acknowledged = dict([*self.acknowledged.items()][-MOST_CLIENTS:]) | {client: number}
        return True

    def hear_stage(self, request: Request) -> bool:
        """True if it changed more than the moment."""
        desk = self.desk
        self._dark = request.dark if request.id else self._dark
        if request.origin != self.origin():
            return False
        actions = [action for action in request.actions if self._fresh(request.client, action.number)]
        own = self._own_options()
        desk.options = {name: value for name, value in request.options.items() if name not in own} | {
            name: desk.options[name] for name in own.keys() & desk.options.keys()
        }
        if actions and self.editable:
            desk.problems, desk.last_used = [], ""
            try:
                for kind, alike in groupby(actions, lambda action: action.kind):
                    if kind == "paint":
                        desk.race.paint(list(alike))
                    elif kind in get_args(Wiring):
                        for action in alike:
                            rewire(desk.race, action)
                            desk.race.playhead.playing, desk.race.playhead.speed = request.playing, request.speed
                    else:
                        desk.race.act(kind)
                    desk.sharing |= kind == "share"
            except InputError as error:
                desk.problems = [str(error)]
        if request.origin == self.origin():
            self._playhead().hear(request)
        return bool(actions)

    def stage(self, request: Request, patient: Patience) -> bytes:
        desk, head, origin, scene_id = self.desk, self._playhead(), self.origin(), self.scene_id()
        run = desk.course.run if desk.page == "lessons" else desk.race.run
        board = self._board(run)
        header: dict[str, Any] = {"answers": request.id, "acknowledged": self.acknowledged.get(request.client, 0)}
        heard = request.origin == origin
        if not heard:
            header["resume"] = resume = {
                "epoch": head.shown,
                "head": max(head.furthest, head.shown),
                "playing": head.playing,
                "speed": head.speed or default_speed(run),
                "lane": min(head.lane, len(run.experiment.lanes) - 1),
                "options": desk.options | self._own_options(),
            }
            request = Request(dark=self._dark).model_copy(update=resume)
        if request.scene != scene_id:
            with TURNS.take(urgent=True), run.lock:
                header["scene"] = scene(run, board) | {"id": scene_id, "origin": origin, "editable": self.editable}
        batch = Batch(run, board, request, self.compress).make(patient, urgent=self._standing_still)
        self._standing_still = request.seek
        if heard and origin.endswith(head.token):  # else a control moved the playhead while the frames were made
            head.served(request, batch.epoch)
        return b"".join([wire.part(header | batch.header, self.compress), *batch.frames])

    def _board(self, run: Run) -> Board:
        if lessons_own := LESSON_BOARDS.get(self._shows()):
            return lessons_own()
        if self.desk.page != "inside":
            own = run.dataset.image_side and self.desk.page != "lessons"
            writer = self.desk.teaching if run.dataset.symbols else self.desk.writing
            return board_for(run, writer.for_lanes() if own else None)
        from mlpviz.stage.boards.inside.sections import InsideBoard  # the race need not wait for these

        board = self._inside = self._inside or InsideBoard()
        self.nbytes = INSIDE_COPIES * max(stack.network.parameters[0].nbytes for stack in run.stacks)
        return board

    def hear_pad(self, drawing: Drawing) -> bool:
        """True if the memo or the page may have changed. In the middle of a stroke both can wait."""
        desk = self.desk
        if not drawing.id:
            return False
        desk.narrow = desk.narrow if drawing.narrow is None else drawing.narrow
        (desk.teaching if drawing.teaching else desk.writing).hear(drawing)
        if changes := [each for each in drawing.changes if self._fresh(drawing.client, each.number)]:
            desk.teaching.change(changes)
            desk.go(desk.page)
        return bool(drawing.changes) or not drawing.moving

    def pad_version(self) -> object:
        desk, writing = self.desk, self.desk.writing
        if desk.view == "teach":
            return desk.racing, desk.teaching.symbols
        return desk.view, writing.version(writing.source), writing.chosen, writing.showing_steps

    def pad(self, drawing: Drawing) -> bytes:
        desk = self.desk
        shown = desk.teaching.explained() if desk.view == "teach" else desk.writing.explained(desk.view, drawing)
        header = {"answers": drawing.id, "acknowledged": self.acknowledged.get(drawing.client, 0)}
        return wire.part(shown | header | {"view": desk.view, "narrow": desk.narrow}, self.compress)

    def hear_sweep(self, bench: Sweeping, request: SweepRequest) -> bool:
        action = request.action
        if isinstance(sliced := bench.sliced, str) or not action or not self._fresh(request.client, action.number):
            return False
        if request.sweep == sliced.sweep.key:
            if action.kind == "watch":
                self.desk.watch(sliced, action.arm)
            else:
                bench.cancelled = sliced.sweep.key if action.kind == "cancel" else ""
        return True

    def sweep(self, bench: Sweeping, request: SweepRequest) -> bytes:
        from mlpviz.stage.boards.sweep_panel import sweep_panel

        shown: Payload = {}
        if not isinstance(sliced := bench.sliced, str):
            if bench.running(sliced) and not sliced.nbytes:
                self.desk.pool.admit(sliced.working_bytes, "smaller networks")
            points = bench.advance(sliced, briefly=not request.id)  # the first points should not wait
            shown = sweep_panel(sliced, points, bench.show, bench.running(sliced))
        return wire.part(shown | {"answers": request.id, "acknowledged": self.acknowledged.get(request.client, 0)})

    def rest(self, even_in_use: bool = False) -> None:
        if even_in_use or self.desk.page != "inside":
            self._inside, self.nbytes = None, 0
