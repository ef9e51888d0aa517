"""What the stage's own buttons and brush do to the viewer's race."""

from collections.abc import Sequence
from dataclasses import replace

from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import MAX_EDITS
from mlpviz.hosts.streamlit import state
from mlpviz.stage.requests import Action


def perform(actions: Sequence[Action]) -> None:
    state.viewer().sharing = any(action.kind == "share" for action in actions)
    state.attempt(lambda: state.start(changed(state.current_experiment(), actions)))


def changed(experiment: Experiment, actions: Sequence[Action]) -> Experiment:
    painted = [(int(a.epoch), round(a.x, 2), round(a.y, 2), a.label) for a in actions if a.kind == "paint"]
    if len(experiment.edits) + len(painted) > MAX_EDITS:
        raise InputError(f"A run holds up to {MAX_EDITS:,} painted points and eraser dabs. Clear them to paint more.")
    if painted:
        experiment = replace(experiment, edits=(*experiment.edits, *painted))
    for action in actions:
        if action.kind == "clear":
            experiment = replace(experiment, edits=())
        elif action.kind == "restart":
            experiment = experiment.restarted()
        elif action.kind == "reseed":
            jump = max(experiment.seed) - min(experiment.seed) + 1
            experiment = replace(experiment.restarted(), seed=tuple(seed + jump for seed in experiment.seed))
    return experiment
