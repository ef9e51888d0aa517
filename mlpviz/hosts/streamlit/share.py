"""Links, files and exports of the race on screen."""

from functools import partial
from html import escape

import streamlit as st

from mlpviz.errors import InputError
from mlpviz.export.exports import copy_at, film, metrics_csv
from mlpviz.export.recipes import command_line, script
from mlpviz.hosts.streamlit import state
from mlpviz.hosts.streamlit.heavy import heavy_work
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage.board import View
from mlpviz.storage.saved import to_bytes
from mlpviz.training.run import Run

FILMS = {"gif": ("animated GIF", "image/gif"), "html": ("offline replay", "text/html")}


@st.dialog("Save and share", width="medium")
def dialog(run: Run) -> None:
    epoch = min(state.playhead(run.experiment).shown, run.known_until)
    st.caption(f"Everything here is of the race as it stands on screen, at epoch {epoch:,.6g}.")
    link, slides, homework = st.tabs(["Link and file", "For slides", "For homework"])
    with link:
        _links(run)
        st.download_button(
            "Save this run",
            lambda: _saved(run, epoch),
            "race.mlpviz",
            icon=":material/save:",
            on_click="ignore",
            help="One file with the data, the weights and the history. Open it from the sidebar to go on or rewind.",
        )
    with slides:
        st.write(
            "The race from step 0 to here, as a picture that moves or as one web page that plays without a network."
        )
        for kind in FILMS:
            _film(run, epoch, kind)
    with homework:
        _homework(run, epoch)


def _saved(run: Run, epoch: float) -> bytes:
    with heavy_work():
        return to_bytes(copy_at(run, epoch))


def _links(run: Run) -> None:
    relative = state.race_link(run.experiment)
    if relative is None:
        st.info("A link cannot carry your own table, or this many painted points. Save the run and send that file.")
        return
    root = (st.context.url or "").rstrip("/")
    if root.rpartition("/")[2] in state.viewer().pages:
        root = root.rpartition("/")[0]
    link = f"{root}/{relative.removeprefix('./')}"
    st.write("Anyone who can reach this server gets the same race from this link.")
    st.code(link, language=None)
    st.write("To put it in a course page, without the settings:")
    frame = f'<iframe src="{escape(link)}&amp;embed=true" title="mlpviz" width="100%" height="760"></iframe>'
    st.code(frame, language="html")


def _film(run: Run, epoch: float, kind: str) -> None:
    label, mime = FILMS[kind]
    made = st.session_state.setdefault("films", {})
    options = state.playhead(run.experiment).request.options
    wanted = (run.experiment.key, epoch, options)
    place = st.empty()
    if made.get(kind, (None,))[0] != wanted:
        if not place.button(f"Make the {label}", icon=":material/movie:"):
            return
        try:
            with heavy_work(f"Making the {label}"):
                made[kind] = wanted, film(kind, run, epoch, place.progress, View(options=options))
        except InputError as error:
            place.error(plain(error))
            return
    content = made[kind][1]
    text = f"Download the {label} ({len(content) / 1e6:.1f} MB)"
    place.download_button(
        text, content, f"race.{kind}", mime, type="primary", icon=":material/download:", on_click="ignore"
    )


def _homework(run: Run, epoch: float) -> None:
    if run.experiment.table and not run.experiment.table.preprocessing:
        st.info("This run's data did not come from a table file, so only the saved run can give it again.")
        return
    program = script(run.experiment, epoch)
    with st.container(horizontal=True):
        metrics = partial(metrics_csv, run, epoch)
        st.download_button(
            "Metrics as CSV", metrics, "metrics.csv", "text/csv", icon=":material/table:", on_click="ignore"
        )
        st.download_button(
            "Python script", program, "race.py", "text/x-python", icon=":material/code:", on_click="ignore"
        )
    beside = " Run them in the folder that holds your table." if run.experiment.table else ""
    st.write(f"The command and the script each give the numbers on screen.{beside}")
    st.code(command_line(run.experiment, epoch), language="bash", wrap_lines=True)
    st.code(program, language="python", height=220)
