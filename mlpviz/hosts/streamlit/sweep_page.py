"""The Sweep page. It trains only while a browser keeps asking for more, so a closed tab costs nothing."""

from time import perf_counter

import streamlit as st

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import COMPARABLE, SETTINGS
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.hosts.streamlit.chart import live_chart
from mlpviz.hosts.streamlit.state import current_experiment, open_race
from mlpviz.hosts.streamlit.sweep_controls import single_network, sweep_sidebar
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage.boards.sweep_chart import MEASURES, sweep_figure
from mlpviz.stage.turns import TURN_SECONDS, TURNS
from mlpviz.sweep import Point, Sweep, summary
from mlpviz.sweep.sliced import SlicedSweep

TICK_SECONDS, WORK_SECONDS = 0.4, 0.3
REMEMBERED = 6  # sweeps, so that going back to earlier settings is instant


def sweep_page() -> None:
    try:
        sliced = _sliced(sweep_sidebar(_base()))
    except InputError as error:
        st.warning(plain(str(error)))
        return
    st.subheader("Was it luck? Try many runs", anchor=False)
    st.caption(plain(_shared_settings(sliced.sweep)))
    running = not sliced.evidence.complete and st.session_state.get("sweep_cancelled") != sliced.sweep.key
    st.fragment(_results, run_every=TICK_SECONDS if running else None)(sliced, running)


def _base() -> Experiment:
    """The viewer's race, unless that is only a point of this sweep that they went to look at."""
    race, state = current_experiment(), st.session_state
    if "sweep_base" not in state or race.key != state.get("sweep_opened"):
        state["sweep_base"] = single_network(race)
    base: Experiment = state["sweep_base"]
    return base


def _sliced(sweep: Sweep) -> SlicedSweep:
    known: dict[str, SlicedSweep] = st.session_state.setdefault("sweeps", {})
    known[sweep.key] = sliced = known.pop(sweep.key, None) or SlicedSweep(sweep)
    for key in list(known)[:-REMEMBERED]:
        known.pop(key, None)
    with TURNS.take():
        for other in list(known.values())[:-1]:
            other.rest()
    return sliced


def _shared_settings(sweep: Sweep) -> str:
    experiment = sweep.experiment
    data = sweep.feed.dataset.name if experiment.table else SETTINGS["data"].describe(experiment.data)
    fixed = [name for name in ("hidden", "optimizer", "lr", "batch_size") if name not in experiment.varied]
    parts = [
        COMPARABLE[name].describe(getattr(experiment, name)[0]) for name in fixed if name != "lr" or not sweep.rates
    ]
    glorot = experiment.init == ("glorot",) and "sigmoid" in experiment.activation
    ranges = ". Here 1× is the Glorot range for every activation, so sigmoid's recommended range is at 4×." * glorot
    return f"From your race: {' · '.join([data, *parts])}{ranges}"


def _results(sliced: SlicedSweep, running: bool) -> None:
    sweep, evidence = sliced.sweep, sliced.evidence
    with st.container(horizontal=True, vertical_alignment="center"):
        measure = st.segmented_control(
            "Show",
            list(MEASURES),
            default="accuracy",
            required=True,
            format_func=MEASURES.__getitem__,
            label_visibility="collapsed",
            key="sweep_measure",
            persist_state="session",
        )
        progress = st.container()
        if not evidence.complete and st.button("Cancel" if running else "Resume", key="sweep_switch", width=90):
            st.session_state["sweep_cancelled"] = sweep.key if running else None
            st.rerun()
    seconds = WORK_SECONDS if sliced.progress else TURN_SECONDS  # the first points should not wait
    points = _advance(sliced, seconds if running else 0)
    progress.progress(min(sliced.progress, 1), _status(sliced, running))
    figure = sweep_figure(sweep, points, measure)
    alt = f"{MEASURES[measure]} by {' and '.join(COMPARABLE[name].label.lower() for name in sweep.axes)}"
    clicked = live_chart(figure, key="sweep_chart", height=figure["layout"]["height"], alt=alt)
    for point in points:
        if point.arm == clicked:
            _open(sweep, point)
    st.markdown(plain(summary.verdict(sweep, points)))
    mark, unfinished = ("point", "Hollow points") if len(sweep.axes) == 1 else ("cell", "Cells marked …")
    caveat = f" {unfinished} are not final." if any(point.provisional for point in points) else ""
    st.caption(plain(f"Click a {mark} to watch its race. {summary.reading(sweep, evidence.complete)}{caveat}"))
    if not running:
        _details(sliced, points)
    elif evidence.complete:
        st.rerun()  # only a full run stops the fragment's timer


def _advance(sliced: SlicedSweep, seconds: float) -> list[Point]:
    """Waiting for a turn counts as well, so a busy server slows the sweep and not the page."""
    deadline = perf_counter() + seconds
    while seconds and perf_counter() < deadline and not sliced.evidence.complete:
        with TURNS.take():
            sliced.advance(TURN_SECONDS)
    with TURNS.take():
        return sliced.points()


def _status(sliced: SlicedSweep, running: bool) -> str:
    sweep, evidence = sliced.sweep, sliced.evidence
    count = f"{evidence.done:,} of {sweep.runs:,} runs"
    if evidence.complete:
        return f"Finished: {count}"
    if not running:
        return f"Cancelled at {count}"
    return f"{'Choosing rates' if sweep.rates and not evidence.final else 'Training'}: {count}"


def _open(sweep: Sweep, point: Point) -> None:
    race = sweep.race(point.lane)
    st.session_state["sweep_opened"] = race.key
    open_race(race)


def _details(sliced: SlicedSweep, points: list[Point]) -> None:
    """The chart as a table, and a way to its races that needs no pointer."""
    sweep, evidence = sliced.sweep, sliced.evidence
    if not (rows := summary.table(sweep, points)):
        return
    with st.expander("Table and downloads"):
        st.dataframe(rows, hide_index=True)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            arms = {sweep.experiment.label(sweep.arms[point.arm]): point for point in points}
            arm = st.selectbox("Arm", list(arms), width=300)
            if st.button("Watch its race"):
                _open(sweep, arms[arm])
            records = evidence.records()
            st.download_button(
                "Download every run", lambda: csv_bytes(records), "results.csv", "text/csv", on_click="ignore"
            )
