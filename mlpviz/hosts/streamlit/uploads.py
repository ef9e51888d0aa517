"""Reads uploaded pictures, one or many. They are held in the viewer's session and nowhere else."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mlpviz.errors import InputError
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.handwriting import Reading, Steps, read_digits
from mlpviz.hosts.streamlit import pad
from mlpviz.hosts.streamlit.heavy import heavy_work
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage.boards.readings import record


def _read(file: UploadedFile, steps: Steps) -> Reading | str:
    try:
        return read_digits(file.getvalue(), steps)
    except InputError as error:
        return str(error)


def show_one(file: UploadedFile, steps: Steps) -> None:
    with heavy_work("Reading"):
        reading = _read(file, steps)
    if isinstance(reading, str):
        st.error(plain(f"{file.name}: {reading}"), icon=":material/error:")
    else:
        pad.picture(reading)


def show_many(files: Sequence[UploadedFile], steps: Steps) -> None:
    # Only the table's rows are kept: a reading holds a preview of some megabytes.
    earlier = st.session_state.get("picture_records", {})
    known: dict[object, dict[str, Any]] = {
        key: earlier[key] for file in files if (key := (file.file_id, steps)) in earlier
    }
    st.session_state["picture_records"] = known
    bar = st.empty()
    for done, file in enumerate(files):
        if (file.file_id, steps) not in known:
            bar.progress(done / len(files), f"Reading picture {done + 1} of {len(files)}")
            with heavy_work():
                known[file.file_id, steps] = record(file.name, _read(file, steps))
    bar.empty()
    records = [known[file.file_id, steps] for file in files]
    table = st.dataframe(
        records,
        key="picture_table",
        height=min(38 + 35 * len(records), 283),
        on_select="rerun",
        selection_mode="single-row-required",
        column_config={
            "confidence": st.column_config.NumberColumn(format="percent", help="Of the least certain digit")
        },
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download as CSV", csv_bytes(records), "digits.csv", "text/csv", icon=":material/table:", on_click="ignore"
        )
        st.caption("Select a row to see how it was read.")
    show_one(files[next((row for row in table.selection.rows if row < len(files)), 0)], steps)
