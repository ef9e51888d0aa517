"""One lane of the viewer's race under the microscope."""

import streamlit as st

from mlpviz.hosts.streamlit import address, stage, state
from mlpviz.hosts.streamlit.race_page import show_problems
from mlpviz.stage.boards.inside.sections import InsideBoard


def inside_page() -> None:
    address.read()
    address.write()
    run = state.current_run()
    with st.container(key="notices"):
        show_problems()
    if "inside_board" not in st.session_state:
        st.session_state["inside_board"] = InsideBoard(opening=st.query_params.get("view", ""))
    stage.play(run, st.session_state["inside_board"])
