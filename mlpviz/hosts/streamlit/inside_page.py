"""One lane of the viewer's race under the microscope."""

import streamlit as st

from mlpviz.hosts.streamlit import address, stage, state
from mlpviz.hosts.streamlit.race_page import show_problems
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside.sections import InsideBoard
from mlpviz.stage.boards.inside.step import StepBoard, worked_cards
from mlpviz.training.run import Run


def inside_page() -> None:
    address.read()
    address.write()
    run = state.current_run()
    with st.container(key="notices"):
        show_problems()
    if "inside_board" not in st.session_state:
        st.session_state["inside_board"] = InsideBoard(opening=st.query_params.get("view", ""))
    stage.play(run, st.session_state["inside_board"], below=_formulas, below_plays=False)


def _formulas(run: Run, view: View, playing: bool) -> None:
    if not isinstance(st.session_state["inside_board"].section(view), StepBoard):
        return
    with st.container(horizontal=True, key="inside_formulas"):
        for card in worked_cards(run, view):
            with st.container(border=True):
                st.markdown(f"**{card.title}**")
                st.latex(card.latex)
                st.caption(card.note)
                if card.terms:
                    with st.popover("All the terms", type="tertiary"):
                        count = len(next(iter(card.terms.values())))
                        exact = {name: st.column_config.NumberColumn(format="%.6g") for name in card.terms}
                        st.dataframe({"term": range(1, count + 1)} | card.terms, hide_index=True, column_config=exact)
