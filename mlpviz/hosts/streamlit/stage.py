"""The stage: a component in a fragment, which the browser reruns whenever it wants more frames."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import streamlit as st

from mlpviz.errors import InputError
from mlpviz.hosts.streamlit import share, state
from mlpviz.hosts.streamlit.actions import perform
from mlpviz.hosts.streamlit.components import component, message
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage import wire
from mlpviz.stage.board import Board, View
from mlpviz.stage.playback import CATCH_UP_SECONDS, Batch, default_speed, scene
from mlpviz.stage.requests import Request, parse
from mlpviz.stage.turns import TURNS
from mlpviz.training.run import Run

Below = Callable[[Run, View, bool], object]  # (the run at the moment on screen, view, playing)


@dataclass
class Exchange:
    """The last request that the page's stage made, and the reply. Every full run has to send a reply again."""

    asked: object = None
    reply: bytes = b""
    serial: int = 0
    acknowledged: dict[str, int] = field(default_factory=dict)  # the last action done, for the current client


def play(
    run: Run,
    board: Board,
    key: str = "stage",
    below: Below | None = None,
    editable: bool | None = None,
    below_plays: bool = True,
) -> None:
    """`editable` offers what changes or shares the experiment; by default, when this is the viewer's own race.

    Without `below_plays`, `below` is left out while the race plays, which saves a replay for each batch.
    """
    editable = state.is_own(run) if editable is None else editable
    state.viewer().outdated = False
    _stage(component("stage"), run, board, key, below, editable and not st.context.is_embedded, below_plays)
    if editable and state.viewer().sharing:
        state.viewer().sharing = False
        share.dialog(run)


@st.fragment
def _stage(
    mount: Callable[..., Any], run: Run, board: Board, key: str, below: Below | None, editable: bool, below_plays: bool
) -> None:
    if state.viewer().outdated:  # the browser sent a widget's change along with a request for frames
        st.rerun()
    exchange: Exchange = st.session_state.setdefault("exchange", Exchange())
    refusal = None
    try:
        request = parse(Request, message(key, "request"))
    except InputError as error:
        request, refusal = None, str(error)
    if request:
        if editable and request.origin == _origin(run):
            _act(request, exchange)
        # A stage that has yet to ask for anything is new on its page, and starts where the viewer left off.
        asked = (key, request.id, _scene_id(run, board)) if request.id else object()
        if asked != exchange.asked:
            exchange.serial += 1
            exchange.reply, exchange.asked = _reply(run, board, request, exchange, editable), asked
    mount(key=key, data=exchange.reply, on_request_change=lambda: None)
    if refusal:
        st.error(plain(refusal))
    head = state.playhead(run.experiment)
    if below and (below_plays or not head.playing):
        lane = min(head.request.lane, len(run.experiment.lanes) - 1)
        with run.lock:
            if run.seek(head.shown, perf_counter() + CATCH_UP_SECONDS):  # else the stage is still catching up
                below(run, View(lane, dark=head.request.dark, options=head.request.options), head.playing)


def _origin(run: Run) -> str:
    """When this changes, the browser drops what it has and starts where the server says."""
    return run.experiment.origin + state.playhead(run.experiment).opening


def _scene_id(run: Run, board: Board) -> str:
    return f"{run.experiment.key} {board.name}{state.playhead(run.experiment).opening}"


def _act(request: Request, exchange: Exchange) -> None:
    fresh = [action for action in request.actions if action.number > exchange.acknowledged.get(request.client, 0)]
    if fresh:
        exchange.acknowledged = {request.client: max(action.number for action in fresh)}
        state.playhead(state.current_experiment()).follow(request)
        perform(fresh)
        st.rerun()


def _reply(run: Run, board: Board, request: Request, exchange: Exchange, editable: bool) -> bytes:
    head = state.playhead(run.experiment)
    header: dict[str, Any] = {"serial": exchange.serial, "answers": request.id}
    header["acknowledged"] = exchange.acknowledged.get(request.client, 0)
    if request.origin != _origin(run):
        request = head.resume(request, default_speed(run), state.opening_lane(run.experiment))
        header["resume"] = request.model_dump(include={"epoch", "playing", "speed", "lane", "head", "options"})
    if request.scene != _scene_id(run, board):
        with TURNS.take(urgent=True), run.lock:
            header["scene"] = scene(run, board) | {
                "id": _scene_id(run, board),
                "origin": _origin(run),
                "editable": editable,
            }
    batch = Batch(run, board, request).make()
    head.follow(request, batch.epoch)
    return b"".join([wire.part(header | batch.header), *batch.frames])
