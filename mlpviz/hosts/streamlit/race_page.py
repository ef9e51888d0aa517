"""The home page, and the race that it shares with the Digits page."""

import streamlit as st

from mlpviz.data.toys import TOYS
from mlpviz.hosts.streamlit import address, controls, data_controls, own_data, stage, state
from mlpviz.hosts.streamlit.text import plain
from mlpviz.stage.boards.digit_race import board_for
from mlpviz.training.run import Run


def race_page() -> None:
    address.read(state.PLANE)
    run = state.current_run()
    race(run)
    if st.context.is_embedded:
        return
    own_data.table_report(run.experiment)
    with st.sidebar:
        data_controls.toy_picker(run.experiment)
        own_data.table_settings(run.experiment)
        controls.race_controls(run)
        if run.experiment.data in TOYS:
            data_controls.toy_settings(run.experiment)
        own_data.uploader("Your own table, or a saved run")


def race(run: Run) -> None:
    me = state.viewer()
    address.write()
    # Always present, so that the stage keeps its place on the page and is not built again.
    with st.container(key="notices"):
        show_problems()
        data_controls.download_offer()
    stage.play(run, board_for(run, me.handwriting))


def show_problems() -> None:
    for problem in state.viewer().problems[:5]:
        st.error(plain(problem), icon=":material/error:")
