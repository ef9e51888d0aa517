"""A Plotly chart that updates in place. st.plotly_chart is rebuilt, with a flicker, whenever its data changes."""

from typing import Any

import streamlit as st

from mlpviz.hosts.streamlit.components import component
from mlpviz.stage import wire


def live_chart(figure: dict[str, Any], key: str, height: int, alt: str) -> Any:
    """Returns the customdata of a point that has just been clicked, or None. That is unchecked input."""
    data = wire.part({"figure": figure, "height": height, "alt": alt})
    with st.container(height=height, border=False):
        return component("live_chart")(key=key, data=data, on_clicked_change=lambda: None).get("clicked")
