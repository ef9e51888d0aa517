"""The address bar holds the viewer's experiment."""

import streamlit as st

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.presets import opening_race
from mlpviz.experiment.settings import TABLE
from mlpviz.export.recipes import query
from mlpviz.hosts.streamlit import state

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


def _texts(experiment: Experiment) -> dict[str, str]:
    if experiment.table:
        return {"data": TABLE}
    # Better refused by name than opened as a different race.
    return experiment.texts() | ({} if query(experiment) else {"edits": "too-many-for-a-link"})


def read(kind: str | None = None) -> None:
    """Take up a link that was pasted or gone back to. `kind` is the race that this page shows, if it has its own."""
    me = state.viewer()
    me.kind = kind or me.kind
    texts = _settings_in_address()
    # After a change the browser may still send the address from before it.
    if texts and texts != me.link and not me.changed:
        # An address cannot hold a table or a large painting, but it can lead back to the race that does.
        if held := [name for name, run in me.runs.items() if _texts(run.experiment) == texts]:
            me.kind = held[0]
        else:
            experiment, problems = experiment_from_link(texts, state.OPENING_DATA[me.kind])
            state.attempt(state.start, experiment)
            me.problems = problems + me.problems
    if kind and me.kind != kind:
        state.show_race()


def write() -> None:
    me = state.viewer()
    me.link, me.changed = _texts(state.awaited() or state.current_experiment()), False
    if _settings_in_address() != me.link:
        kept = {name: st.query_params[name] for name in PAGE_PARAMETERS if name in st.query_params}
        st.query_params.from_dict(kept | me.link)
