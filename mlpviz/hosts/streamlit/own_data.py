"""A viewer's own files: a table to race on, or a saved run to open."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.settings import SETTINGS, TABLE
from mlpviz.hosts.streamlit import state
from mlpviz.hosts.streamlit.data_controls import TEST_SHARES
from mlpviz.hosts.streamlit.heavy import heavy_work
from mlpviz.hosts.streamlit.text import plain
from mlpviz.hosts.streamlit.widgets import bound, with_value
from mlpviz.storage.saved import EXTENSION, load
from mlpviz.training import budget


def uploader(label: str) -> None:
    """The file is taken in and the widget emptied, so that the same file can be brought again."""
    count = st.session_state.setdefault("uploads", 0)
    file = st.file_uploader(
        label,
        key=f"own_file_{count}",
        on_change=state.outdate,
        help="A table (CSV, TSV, text or xlsx) or a saved run (.mlpviz). It stays in memory, for you alone.",
    )
    if file:
        with heavy_work("Reading the file"):
            state.attempt(_open, file)
        st.session_state["uploads"] = count + 1
        if context := get_script_run_ctx():  # or every file ever brought would stay until the session ends
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        if not state.viewer().problems:
            state.show_race()
        st.rerun()


def _open(file: UploadedFile) -> None:
    if file.name.lower().endswith(EXTENSION):
        state.adopt(load(file.getvalue(), budget.PAGE))
        return
    from mlpviz.data.tables import choose, read_table, to_dataset  # a second of imports that most visits do without

    table = read_table(file.getvalue(), file.name)
    state.start(recipe(TABLE, to_dataset(table, choose(table))).updated({"hidden": "0/16,16"}))
    state.viewer().table = table


def _rebuild(**changes: Any) -> None:
    from mlpviz.data.tables import choose, to_dataset

    experiment, table = state.current_experiment(), state.viewer().table
    if not (table and experiment.table):
        return
    wanted = experiment.table.preprocessing | changes
    with heavy_work("Preparing the table"):
        choice = choose(table, wanted["target"], wanted["task"], wanted["features"])
        dataset = to_dataset(table, choice, wanted["test_share"], wanted["seed"])
    loss = Experiment.loss if experiment.regression else experiment.loss
    state.change(replace(experiment, table=dataset, loss=loss, features=(), edits=()))


def table_settings(experiment: Experiment) -> None:
    """A run opened from a file has the table's inputs but not its cells, so there is nothing to choose again."""
    table = state.viewer().table
    if not (table and experiment.table):
        return
    fitted, columns = experiment.table.preprocessing, list(table.columns)
    target, task, features = fitted["target"], fitted["task"], list(fitted["features"])
    st.selectbox(
        "Column to predict",
        columns,
        columns.index(target),
        **bound("table_target", target, lambda new: _rebuild(target=new, task=None, features=None)),
    )
    st.segmented_control(
        "Task",
        ["classes", "regression"],
        default=task,
        required=True,
        format_func=str.capitalize,
        help="Classes are kinds to tell apart. Regression predicts a number.",
        **bound("table_task", task, lambda new: _rebuild(task=new)),
    )
    with st.expander("Columns to learn from"):
        others = [column for column in columns if column != target]
        st.multiselect(
            "Columns", others, features, **bound("table_features", features, lambda new: _rebuild(features=new))
        )
        share, about = fitted["test_share"], SETTINGS["test_share"]
        shared = bound("table_share", share, lambda new: _rebuild(test_share=new))
        st.select_slider(about.label, with_value(TEST_SHARES, share), share, help=about.help, **shared)


def table_report(experiment: Experiment) -> None:
    if not experiment.table:
        return
    with st.container(border=True):
        st.markdown(f"**{plain(experiment.table.name)}**, {experiment.table.rows:,} rows")
        st.markdown("\n".join(f"- {plain(note)}" for note in experiment.table.notes))
        if table := state.viewer().table:
            st.dataframe(table.preview(8).iloc[:, :60], hide_index=True)
