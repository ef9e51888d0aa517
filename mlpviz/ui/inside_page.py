"""One lane of the viewer's race under the microscope."""

import streamlit as st

from mlpviz.lab.run import Run
from mlpviz.ui import address, share, stage, state
from mlpviz.ui.race_page import show_problems
from mlpviz.views.board import Board, View
from mlpviz.views.inside.network import NetworkBoard
from mlpviz.views.inside.signals import SignalsBoard
from mlpviz.views.inside.step import StepBoard, worked_cards
from mlpviz.views.inside.surface import SurfaceBoard

SECTIONS: dict[str, tuple[str, type[Board]]] = {
    "network": ("Network", NetworkBoard),
    "signals": ("Signal flow", SignalsBoard),
    "step": ("One step by hand", StepBoard),
    "surface": ("Loss surface", SurfaceBoard),
}


def inside_page() -> None:
    address.read()
    address.write()
    run = state.current_run()
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        section = _section_picker()
        if st.button("Change the race", icon=":material/tune:", type="tertiary"):
            state.show_race()
    with st.container(key="notices"):
        show_problems()
    # A board keeps measurements and unfinished work from one batch of frames to the next.
    kind = SECTIONS[section][1]
    if not isinstance(st.session_state.get("inside_board"), kind):
        st.session_state["inside_board"] = kind()
    stage.play(run, st.session_state["inside_board"], below=_formulas if kind is StepBoard else None)
    if state.viewer().sharing:
        state.viewer().sharing = False
        share.dialog(run)


def _section_picker() -> str:
    if "inside_section" not in st.session_state:
        linked = st.query_params.get("view")
        st.session_state["inside_section"] = linked if linked in SECTIONS else "network"
    st.segmented_control(
        "Section",
        list(SECTIONS),
        format_func=lambda name: SECTIONS[name][0],
        key="inside_section",
        required=True,
        label_visibility="collapsed",
    )
    section: str = st.session_state["inside_section"]
    if st.query_params.get("view") != section:
        st.query_params["view"] = section
    return section


def _formulas(run: Run, view: View, playing: bool) -> None:
    if playing:
        st.info("Pause the race to see the formulas with their numbers.", icon=":material/pause:")
        return
    cards = worked_cards(run, view)
    with st.container(horizontal=True, key="inside_formulas"):
        for card in cards:
            with st.container(border=True):
                st.markdown(f"**{card.title}**")
                st.latex(card.latex)
                st.caption(card.note)
                if card.terms:
                    with st.popover("All the terms", type="tertiary"):
                        count = len(next(iter(card.terms.values())))
                        exact = {name: st.column_config.NumberColumn(format="%.6g") for name in card.terms}
                        st.dataframe({"term": range(1, count + 1)} | card.terms, hide_index=True, column_config=exact)
