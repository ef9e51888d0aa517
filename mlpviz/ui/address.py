"""The address bar holds the viewer's experiment."""

import streamlit as st

from mlpviz.errors import InputError
from mlpviz.lab.experiment import Experiment
from mlpviz.lab.presets import opening_race
from mlpviz.lab.settings import TABLE
from mlpviz.ui import state
from mlpviz.views.recipes import query

PAGE_PARAMETERS = ("view",)
TRACKING = ("utm_", "fbclid", "gclid")  # added by mail and social sites, and no concern of ours
MOST_PARAMETERS = 60


def experiment_from_link(texts: dict[str, str], data: str) -> tuple[Experiment, list[str]]:
    """The page's opening race with every usable value of the link, and a message for each of the others."""
    problems = []
    texts = dict(list(texts.items())[:MOST_PARAMETERS])
    try:
        experiment = opening_race(texts.pop("data", data))
    except InputError as error:
        experiment, problems = opening_race(data), [str(error)]
    for name, text in texts.items():
        try:
            experiment = experiment.updated({name: text})
        except InputError as error:
            problems.append(str(error))
    return experiment, [f"Part of this link was left out. {problem}" for problem in problems]


def _settings_in_address() -> dict[str, str]:
    given = st.query_params.to_dict()
    return {name: text for name, text in given.items() if name not in PAGE_PARAMETERS and not name.startswith(TRACKING)}


def read(kind: str | None = None) -> None:
    """Take up a link that was pasted or gone back to. `kind` is the race that this page shows, if it has its own."""
    me = state.viewer()
    me.kind = kind or me.kind
    texts = _settings_in_address()
    # After a change the browser may still send the address from before it.
    if texts and texts != me.link and not me.changed:
        experiment, problems = experiment_from_link(texts, state.OPENING_DATA[me.kind])
        state.attempt(state.start, experiment)
        me.problems = problems + me.problems
    if kind and me.kind != kind:
        state.show_race()


def write() -> None:
    me = state.viewer()
    experiment = me.awaiting_download or state.current_experiment()
    texts = experiment.texts()
    if query(experiment) is None and not experiment.table:
        texts["edits"] = "too-many-for-a-link"  # better refused by name than opened as a different race
    me.link, me.changed = {"data": TABLE} if experiment.table else texts, False
    if _settings_in_address() != me.link:
        st.query_params.from_dict(
            {name: st.query_params[name] for name in PAGE_PARAMETERS if name in st.query_params} | me.link
        )
