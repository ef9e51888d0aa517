"""Predict, watch, explain."""

from dataclasses import dataclass
from time import perf_counter

import streamlit as st

from mlpviz.data.digits import needs_download
from mlpviz.errors import InputError
from mlpviz.hosts.streamlit import stage, state
from mlpviz.hosts.streamlit.text import plain
from mlpviz.lessons.lesson import Findings, Lesson, Part, load_lessons
from mlpviz.stage.board import View
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.stage.turns import TURN_SECONDS, TURNS
from mlpviz.training.run import Run


@dataclass
class Progress:
    """How far one viewer has got with one part."""

    prediction: str | None = None
    skipped: bool = False
    jumps: int = 0  # of the playhead; a stage reads it only when it is new, so this is part of its key
    findings: Findings | None = None


def lessons_page() -> None:
    lessons, problems = load_lessons()
    steps = [(name, number) for name, lesson in lessons.items() for number in range(len(lesson.parts))]
    name, number = _place(steps)
    part = lessons[name].parts[number]
    progress: Progress = st.session_state.setdefault("lesson_progress", {}).setdefault(part, Progress())
    with st.container(key="notices"):
        for problem in problems:
            st.warning(plain(problem), icon=":material/warning:")
    _pickers(lessons, name, number)
    if lessons[name].introduction and not number:
        st.markdown(lessons[name].introduction)
    st.markdown(part.question)
    with st.container(horizontal=True, vertical_alignment="center"):
        _prediction(part, progress)
    # The race has the whole width until there is something to explain.
    columns = st.columns([2, 1] if progress.findings else 1, gap="medium")
    with columns[0]:
        _watch(part, progress)
    if progress.findings:
        with columns[1]:
            _explain(part, progress.findings)
            _ways_on(part, steps[steps.index((name, number)) + 1 :])


def _place(steps: list[tuple[str, int]]) -> tuple[str, int]:
    """The address holds it, so that a teacher can link to a question. Without one, where the viewer last was."""
    name, number = st.session_state.get("lesson_place", steps[0])
    if "lesson" in st.query_params:
        name, part = st.query_params["lesson"], st.query_params.get("part", "1")
        number = next((n for lesson, n in steps if lesson == name and str(n + 1) == part), 0)
    if (name, number) not in steps:
        st.toast(f"There is no lesson called {plain(name[:40])}. Here is the first one.", duration="long")
        name, number = steps[0]
    _go_to(name, number)
    return name, number


def _go_to(name: str, number: int) -> None:
    st.session_state["lesson_place"] = name, number
    state.outdate()
    address = {"lesson": name} | ({"part": str(number + 1)} if number else {})
    if st.query_params.to_dict() != address:
        st.query_params.from_dict(address)


def _pickers(lessons: dict[str, Lesson], name: str, number: int) -> None:
    # Each place has widgets of its own, so they always start out showing it.
    names, parts, key = list(lessons), lessons[name].parts, f"lesson_{name}_{number}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Lesson",
            names,
            names.index(name),
            format_func=lambda each: f"{names.index(each) + 1}. {lessons[each].title}",
            key=key,
            on_change=lambda: _go_to(st.session_state[key], 0),
            label_visibility="collapsed",
            width=360,
        )
        if len(parts) == 1:
            return
        st.pills(
            "Part",
            range(len(parts)),
            default=number,
            format_func=lambda each: plain(parts[each].title),
            key=f"{key}_part",
            on_change=lambda: _go_to(name, st.session_state[f"{key}_part"]),
            required=True,
            label_visibility="collapsed",
            wrap=True,
        )


def _prediction(part: Part, progress: Progress) -> None:
    def predict(choice: str) -> None:
        progress.prediction = choice
        state.outdate()
        _jump(part, progress, 0, playing=True)

    def skip() -> None:
        progress.skipped = True
        state.outdate()

    if progress.findings and progress.findings.failed:
        failed = plain("; ".join(progress.findings.failed))
        st.warning(f"This run did not go as the lesson expects ({failed}). Trust the numbers over the words.")
    elif progress.findings and progress.prediction == part.answer:
        st.success(f"You were right: **{part.answer}**", icon=":material/check:")
    elif progress.findings:
        said = f" You said: {progress.prediction}." if progress.prediction else ""
        st.info(f"The answer: **{part.answer}**.{said}", icon=":material/lightbulb:")
    elif progress.prediction:
        wait = f"The explanation comes at epoch {part.experiment.epochs:,}."
        st.markdown(f"Your prediction: **{progress.prediction}**. :gray[{wait}]", width="content")
        st.button("Skip to the end", icon=":material/skip_next:", on_click=skip)
    else:
        st.markdown("**Predict, and the race starts:**", width="content")
        for number, choice in enumerate(part.choices):
            st.button(choice, key=f"lesson_choice_{number}", on_click=predict, args=[choice], type="primary", wrap=True)


def _jump(part: Part, progress: Progress, epoch: int, playing: bool) -> None:
    head = state.playhead(part.experiment)
    head.shown, head.playing = epoch, playing
    progress.jumps += 1


def _watch(part: Part, progress: Progress) -> None:
    def notice_the_end(run: Run, view: View, playing: bool) -> None:
        if run.epoch >= part.experiment.epochs:
            progress.findings = part.findings(run)
            st.rerun()

    try:
        if needs_download(part.experiment.data):
            raise InputError(f"It needs the data set {part.experiment.data}. Go on in Race to download it.")
        run = state.shared_run(part.experiment)
    except InputError as error:
        st.error(plain(f"This lesson's race cannot run. {error}"), icon=":material/error:")
        _race_button(part)
        return
    if not progress.jumps:
        _jump(part, progress, 0, playing=False)
    if progress.skipped and not progress.findings:
        _finish(run)
        _jump(part, progress, part.experiment.epochs, playing=False)
        progress.findings = part.findings(run)
        st.rerun()
    key = f"lesson_stage_{run.experiment.key}_{progress.jumps}"
    stage.play(run, board_for(run), key, below=None if progress.findings else notice_the_end, editable=False)


def _finish(run: Run) -> None:
    stop, done, bar = run.experiment.epochs, 0.0, st.empty()
    while done < stop:
        with TURNS.take(), run.lock:
            run.seek(stop, perf_counter() + TURN_SECONDS)
            run.checkpoints.remember(run.checkpoint())  # another viewer may move the run between turns
            done = run.epoch
        bar.progress(done / stop)


def _explain(part: Part, findings: Findings) -> None:
    with st.container(key="lesson_explanation"):
        st.markdown(findings.explanation)
    st.caption(f"Measured in this race, at epoch {part.experiment.epochs:,} unless another moment is named.")


def _ways_on(part: Part, later: list[tuple[str, int]]) -> None:
    with st.container(horizontal=True):
        if later:
            label = "Next part" if later[0][1] else "Next lesson"
            st.button(label, type="primary", icon=":material/arrow_forward:", on_click=_go_to, args=later[0])
        _race_button(part)


def _race_button(part: Part) -> None:
    if st.button("Go on in Race", icon=":material/flag:"):
        state.open_race(part.experiment)
