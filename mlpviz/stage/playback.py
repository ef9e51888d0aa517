"""Answers a stage's requests for frames. The browser says what it wants, so nothing here runs by itself."""

import threading
from collections import OrderedDict
from contextlib import suppress
from math import floor, inf
from time import perf_counter
from typing import Any, NamedTuple

from mlpviz.experiment.settings import MAX_EPOCHS
from mlpviz.stage import wire
from mlpviz.stage.board import Board, Payload, View
from mlpviz.stage.boards.curves import horizon
from mlpviz.stage.palette import lane_colour
from mlpviz.stage.requests import SPEEDS, Request
from mlpviz.stage.turns import TURN_SECONDS, TURNS, LeftTheQueue, Patience, endless
from mlpviz.training.run import Run

FRAMES_A_SECOND = 60
SINGLE_UPDATE_MS = 300
# A frame is drawn after this much training, wherever that has got to, so a heavy race slows down and stays smooth.
FRAME_TRAINING_SECONDS, FLAT_OUT_SECONDS = 0.006, 0.03
BATCH_SECONDS = 0.25  # of work for one batch, on a server with no one else to serve
FIRST_MOTION_SECONDS = 0.01  # in a throng, for frames that go ahead of the queue
CATCH_UP_SECONDS = 0.1
SHARED_BYTES = 20_000_000  # some 40 s of the default race


class Frame(NamedTuple):
    epoch: float
    content: bytes


class SharedFrames:
    """The latest frames of all runs. Runs are deterministic, so a class on one link needs each frame made once."""

    def __init__(self) -> None:
        self._frames: OrderedDict[object, Frame] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: object) -> Frame | None:
        return self._frames.get(key)

    def clear(self) -> None:
        with self._lock:
            self._frames.clear()
            self._bytes = 0

    def put(self, key: object, frame: Frame) -> None:
        with self._lock:
            self._bytes += len(frame.content) - len(self._frames.pop(key, Frame(0, b"")).content)
            self._frames[key] = frame
            while self._bytes > SHARED_BYTES:
                self._bytes -= len(self._frames.popitem(last=False)[1].content)


SHARED_FRAMES = SharedFrames()


def is_idle(run: Run) -> bool:
    """A blank plane's clock waits for the first point."""
    return not (run.dataset.rows or run.experiment.edits)


def scene(run: Run, board: Board) -> Payload:
    experiment = run.experiment
    return board.scene(run) | {
        "board": board.name,
        "lanes": [
            {"label": experiment.label(lane), "colour": lane_colour(number)}
            for number, lane in enumerate(experiment.lanes)
        ],
        "stop": experiment.epochs or MAX_EPOCHS,
        "speeds": list(SPEEDS),
        "idle": is_idle(run),
        "furtherStop": min(2 * experiment.epochs, MAX_EPOCHS),
    }


def default_speed(run: Run) -> str:
    """Slow enough to follow, and for the whole race to last some seconds."""
    stop, rows = run.experiment.epochs or inf, len(run.dataset.train_y)
    if rows > 20_000 or stop <= 10:
        return "1 epoch/s"
    return "2 epochs/s" if stop <= 30 else "10 epochs/s" if stop <= 150 else "30 epochs/s"


def frame(run: Run, board: Board, view: View) -> Payload:
    updates = {number: stack.trainer.updates for stack in run.stacks for number in stack.numbers}
    return board.frame(run, view) | {"epoch": run.epoch, "updates": [count for _, count in sorted(updates.items())]}


class Batch:
    """The answer to one request: a header and frames, as wire parts."""

    def __init__(self, run: Run, board: Board, request: Request, compress: bool = True) -> None:
        self.run, self.board, self.request, self.compress = run, board, request, compress
        self.stop = 0 if is_idle(run) else run.experiment.epochs or MAX_EPOCHS
        self.epoch = min(request.epoch, self.stop)  # of the last frame, once there is one
        self.view = View(
            lane=min(request.lane, len(run.experiment.lanes) - 1),
            sharp=not request.playing and not request.dragging,
            dark=request.dark,
            options=request.options,
            head=request.head,
            fleeting=not request.seek,
            crowded=TURNS.crowded,
        )
        self.header: dict[str, Any] = {"ms": 0, "dark": request.dark}
        self.frames: list[bytes] = []
        self._spent = 0.0
        # A frame costs less to draw than its training does, so in a throng smaller steps give many more frames.
        self._pace = 0.5 if TURNS.thronged else 1

    def make(self, patient: Patience = endless, urgent: bool = False) -> "Batch":
        """Frames for playing are given up, perhaps all of them, when the patience runs out. A seek is always made."""
        with suppress(LeftTheQueue):
            self._take_turns(endless if self.request.seek else patient, urgent or self.request.seek)
        return self

    def _take_turns(self, patient: Patience, urgent: bool) -> None:
        # Under load, each viewer gets one turn a batch, so frames come slower and the queue stays short.
        # A machine that is merely slow has no queue, and short batches would go mostly on their curves and verdicts.
        allowed = TURN_SECONDS if self.view.crowded and not TURNS.slow else BATCH_SECONDS
        if urgent and TURNS.thronged and not self.request.seek:
            allowed = FIRST_MOTION_SECONDS
        finished = False
        while not finished:
            with TURNS.take(urgent, patient), self.run.lock:
                began = perf_counter()
                finished = self._work(began + min(TURN_SECONDS, allowed - self._spent))
                self._spent += perf_counter() - began
                finished |= self._spent >= (allowed if self.frames else min(allowed, CATCH_UP_SECONDS))
                finished |= not patient()
                if finished:
                    self._finish()
                self.run.checkpoints.remember(self.run.checkpoint())

    def _work(self, deadline: float) -> bool:
        """Add frames until the deadline. True when the batch is complete."""
        run, request = self.run, self.request
        if request.seek:
            if not run.seek(self.epoch, deadline):
                return False
            if request.step:
                self.epoch = min(self._after_steps(), self.stop)
                self.request = request.model_copy(update={"step": 0})
                return self._work(deadline)
            self.frames.append(wire.part(frame(run, self.board, self.view), self.compress))
            return True
        training = FLAT_OUT_SECONDS if SPEEDS[request.speed] == inf else FRAME_TRAINING_SECONDS
        while len(self.frames) < request.count and self.epoch < self.stop:
            target = self._next_epoch()
            sharing = self.board.shared_as(self.view)
            key = (run.identity, sharing, self.epoch, target, training, self.view.crowded, self.compress)
            made = SHARED_FRAMES.get(key) if sharing else None
            if made is None:
                if not run.seek(self.epoch, deadline):
                    return False
                run.seek(target, perf_counter() + training)
                made = Frame(run.epoch, wire.part(frame(run, self.board, self.view), self.compress))
                if sharing:
                    SHARED_FRAMES.put(key, made)
            self.epoch = made.epoch
            self.frames.append(made.content)
            TURNS.release_the_impatient()
            if perf_counter() > deadline:
                break
        return len(self.frames) == request.count or self.epoch >= self.stop

    def _after_steps(self) -> float:
        """One update is the selected lane's, as the clock counts them and One step by hand shows them."""
        run = self.run
        if self.request.step == 1 and len(run.feed.train(int(run.epoch))):
            stack, place = run.locate(self.view.lane)
            return round(stack.upcoming(run.epoch, place).done_at, 9)
        return run.after_updates(self.request.step)

    def _next_epoch(self) -> float:
        """Frames fall on a grid, so that viewers at one speed ask for the same moments."""
        speed, update = SPEEDS[self.request.speed], self.run.update_length()
        gap = max(self._pace * speed / FRAMES_A_SECOND, update)
        self.header["ms"] = 1000 * gap / speed if 0 < speed < inf else 0 if speed else SINGLE_UPDATE_MS
        return self.stop if speed == inf else min(round((floor(self.epoch / gap + 1e-3) + 1) * gap, 9), self.stop)

    def _finish(self) -> None:
        run, view = self.run, self.view
        if not self.frames:
            self.header["catchingUp"] = {"epoch": run.epoch, "goal": self.epoch}
            return
        if run.seek(self.epoch, perf_counter() + CATCH_UP_SECONDS):
            self.header["details"] = self.board.details(run, view)
            self.header["ahead"] = self.board.ahead(run, view)
        self.header["horizon"] = horizon(run, max(self.epoch, view.head))
