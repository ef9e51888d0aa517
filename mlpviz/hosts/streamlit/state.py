"""What a viewer's session holds: a race on the plane, a race on digits, and where they are in each."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import uuid4
from weakref import WeakSet, WeakValueDictionary

import streamlit as st

from mlpviz.data.digits import DIGIT_SETS, needs_download
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.presets import opening_race
from mlpviz.export.recipes import query
from mlpviz.hosts.streamlit.playhead import Playhead
from mlpviz.stage.boards.digit_race import Handwriting
from mlpviz.training import budget
from mlpviz.training.run import Run

if TYPE_CHECKING:
    from mlpviz.data.tables import Table

PLANE, DIGITS = "race", "digits"  # the two kinds of race, named as their pages are
OPENING_DATA = {PLANE: "spiral", DIGITS: "mnist-5k"}
KEPT_RUNS = 3  # besides the viewer's own two

# A run is a pure function of its experiment, so viewers with equal experiments share one for as long as any holds it.
_runs: WeakValueDictionary[object, Run] = WeakValueDictionary()
_runs_lock = threading.Lock()
# The past of a run from a file is only the file's word, so neither it nor what grows from it reaches other viewers.
_private: WeakSet[Run] = WeakSet()


@dataclass
class Viewer:
    kind: str = PLANE  # of the race last looked at
    runs: dict[str, Run] = field(default_factory=dict)  # by kind
    borrowed: dict[str, Run] = field(default_factory=dict)  # lessons' runs
    playheads: dict[str, Playhead] = field(default_factory=dict)  # by the experiment's origin
    handwriting: Handwriting = field(default_factory=Handwriting)
    table: "Table | None" = None  # the cells behind the race on the plane
    problems: list[str] = field(default_factory=list)  # why the last change, or part of a link, was refused
    awaiting_download: Experiment | None = None
    link: dict[str, str] = field(default_factory=dict)  # as last written to the address bar
    changed: bool = False  # since then
    sharing: bool = False
    outdated: bool = False  # a widget has changed since the page was last built
    pages: dict[str, Any] = field(default_factory=dict)


def viewer() -> Viewer:
    if "viewer" not in st.session_state:
        st.session_state["viewer"] = Viewer()
    found: Viewer = st.session_state["viewer"]
    return found


def kind_of(experiment: Experiment) -> str:
    return DIGITS if experiment.data in DIGIT_SETS else PLANE


def _run_for(experiment: Experiment, earlier: Run | None = None) -> Run:
    private = earlier is not None and earlier in _private and earlier.experiment.origin == experiment.origin
    # Not `experiment.key`: settings that are idle now come back with the run, and they have to be the viewer's own.
    key = (repr(experiment), experiment.table and experiment.table.fingerprint)
    if earlier and earlier.experiment == experiment:
        return earlier
    if not private and (run := _runs.get(key)):
        return run
    run = Run(experiment, budget.PAGE)
    if earlier:
        run.inherit(earlier)
    with _runs_lock:
        if private:
            _private.add(run)
            return run
        return _runs.setdefault(key, run)


def shared_run(experiment: Experiment) -> Run:
    """A run that is not the viewer's own race, such as a lesson's."""
    borrowed = viewer().borrowed
    borrowed[experiment.key] = run = borrowed.pop(experiment.key, None) or _run_for(experiment)
    _trim(borrowed, KEPT_RUNS)
    return run


def _trim(recent: dict[str, Any], most: int) -> None:
    for key in list(recent)[:-most]:
        recent.pop(key, None)


def current_run() -> Run:
    me = viewer()
    if me.kind not in me.runs:
        me.runs[me.kind] = _run_for(opening_race(OPENING_DATA[me.kind]))
    return me.runs[me.kind]


def current_experiment() -> Experiment:
    return current_run().experiment


def awaited() -> Experiment | None:
    """The race that this page will show once its data has been downloaded."""
    me = viewer()
    return me.awaiting_download if me.kind == DIGITS else None


def is_own(run: Run) -> bool:
    return run is viewer().runs.get(viewer().kind)


def start(experiment: Experiment) -> None:
    """Make this the viewer's race. On InputError the race they had is left as it was."""
    me = viewer()
    me.awaiting_download = experiment if needs_download(experiment.data) else None
    me.kind, me.changed = kind_of(experiment), True
    if not me.awaiting_download:
        _install(_run_for(experiment, me.runs.get(me.kind)))


def change(experiment: Experiment) -> None:
    """Like `start`, for a control. Where the race starts again, it does so as it now stands."""
    start(experiment if experiment.origin == current_experiment().origin else experiment.restarted())


def adopt(run: Run) -> None:
    """Show a run from a file, paused where it was saved."""
    me = viewer()
    _private.add(run)
    me.kind, me.changed = kind_of(run.experiment), True
    if me.kind == PLANE:
        me.table = None
    _install(run)
    me.playheads[run.experiment.origin] = Playhead(
        shown=run.epoch, sent=run.epoch, playing=False, opening=uuid4().hex[:8]
    )


def _install(run: Run) -> None:
    me = viewer()
    earlier = me.runs.get(me.kind)
    if earlier is None or earlier.experiment.origin != run.experiment.origin:
        me.playheads.pop(run.experiment.origin, None)
    me.runs[me.kind] = run
    if me.kind == PLANE and not run.experiment.table:
        me.table = None


def attempt(work: Callable[..., object], *arguments: Any) -> None:
    """Call something that may refuse, and keep its message for the page to show."""
    me = viewer()
    me.problems, me.changed, me.outdated = [], True, True
    try:
        work(*arguments)
    except InputError as error:
        me.problems = [str(error)]


def outdate() -> None:
    viewer().outdated = True


def playhead(experiment: Experiment) -> Playhead:
    playheads = viewer().playheads
    playheads[experiment.origin] = head = playheads.pop(experiment.origin, None) or Playhead()
    _trim(playheads, 12)
    return head


def opening_lane(experiment: Experiment) -> int:
    """The first lane at the rule's own range, which is the one that the others are measured against."""
    return next((number for number, lane in enumerate(experiment.lanes) if lane.init_scale == 1), 0)


def race_link(experiment: Experiment) -> str | None:
    """Relative to the app's root."""
    text = query(experiment)
    return text and (f"digits?view=race&{text}" if kind_of(experiment) == DIGITS else f"./?{text}")


def open_race(experiment: Experiment) -> None:
    """Go to the page that races this experiment."""
    attempt(start, experiment)
    show_race()


def show_race() -> None:
    me = viewer()
    st.switch_page(me.pages[me.kind], query_params={"view": "race"} if me.kind == DIGITS else None)
