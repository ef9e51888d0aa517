"""The sidebar of a race, below the choice of data."""

from dataclasses import replace
from math import inf

import streamlit as st

from mlpviz.data.digits import DIGIT_SETS
from mlpviz.experiment.settings import FEATURES, SETTINGS
from mlpviz.hosts.streamlit import compare_controls, state
from mlpviz.hosts.streamlit.widgets import bound, set_values, setting, with_value
from mlpviz.training.run import Run

RATES = [float(f"{digit}e{power}") for power in range(-4, 1) for digit in (1, 2, 3, 5)] + [10, 30]
SCALES = sorted({float(f"{10 ** (step / 20):.2g}") for step in range(-60, 41)})
PENALTIES = (0, 1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1)
BATCHES = (0, 1, 2, 5, 10, 20, 32, 50, 100, 200, 500)


def race_controls(run: Run) -> None:
    experiment = run.experiment
    compare_controls.presets(experiment)
    _learning_rate(run)
    _hidden_layers(run)
    # Closed sections are not built at all, which keeps each change of a control quick.
    with (section := st.expander("Rows and columns", key="open_compare", on_change=state.outdate)):
        if section.open:
            compare_controls.rows_and_columns(experiment)
    with (section := st.expander("Network", key="open_network", on_change=state.outdate)):
        if section.open:
            _network(run)
    with (section := st.expander("Training", key="open_training", on_change=state.outdate)):
        if section.open:
            _training(run)


def _learning_rate(run: Run) -> None:
    experiment = run.experiment
    factor = experiment.rate_factor(inf)
    compared = "lr" in experiment.varied
    value = float(f"{factor * (1 if compared else experiment.lr[0]):.6g}")
    st.select_slider(
        "Multiply every rate by" if compared else "Learning rate",
        with_value((0.01, 0.03, 0.1, 0.3, 1, 3, 10) if compared else RATES, value),
        value,
        format_func=lambda rate: f"{rate:g}",
        help="The size of each step downhill. A change applies from now on and is marked on the curves; "
        "Restart runs the whole race at the new rate.",
        **bound("rate", value, _change_rate),
    )


def _change_rate(value: float) -> None:
    experiment = state.current_experiment()
    head, compared = state.playhead(experiment), "lr" in experiment.varied
    # While playing, the change starts after the frames that the browser already holds, so they stay true.
    epoch = head.sent if head.playing else head.shown
    if not compared and (epoch == 0 or 0 < experiment.epochs <= epoch):
        set_values(lr=value)
        return
    earlier = [change for change in experiment.lr_changes if change[0] < epoch]
    factor = float(f"{value / (1 if compared else experiment.lr[0]):.12g}")
    state.start(replace(experiment, lr_changes=(*earlier, (epoch, factor))))


def _hidden_layers(run: Run) -> None:
    if "hidden" in run.experiment.varied:
        return
    about = SETTINGS["hidden"]
    text = about.kind.write(run.experiment.hidden)
    st.text_input(
        about.label,
        text,
        max_chars=200,
        help="Units in each layer: 16,16 is two layers of 16, 5x8 is five layers of 8, and 0 is logistic regression.",
        **bound("hidden", text, lambda new: set_values(hidden=about.read(new))),
    )


def _network(run: Run) -> None:
    experiment = run.experiment
    setting(experiment, "activation")
    setting(experiment, "init")
    setting(experiment, "init_scale", SCALES)
    setting(experiment, "zero_output")
    if not experiment.regression:
        setting(experiment, "loss")
    if experiment.data in DIGIT_SETS:
        setting(experiment, "centre")
    elif run.dataset.train_x.shape[1] == len(run.dataset.axes) == 2:
        about, chosen = SETTINGS["features"], list(experiment.features)
        st.pills(
            about.label,
            list(FEATURES),
            selection_mode="multi",
            default=chosen,
            format_func=FEATURES.__getitem__,
            help=about.help,
            **bound("features", chosen, lambda new: set_values(features=tuple(new))),
        )
    setting(experiment, "seed")


def _training(run: Run) -> None:
    experiment = run.experiment
    setting(experiment, "batch_size", BATCHES)
    setting(experiment, "optimizer")
    if "momentum" in experiment.texts():
        setting(experiment, "momentum", (0, 0.5, 0.8, 0.9, 0.95, 0.99))
    setting(experiment, "decay")
    if experiment.decay != "constant":
        setting(experiment, "decay_epochs")
    setting(experiment, "l2", PENALTIES)
    setting(experiment, "l1", PENALTIES)
    setting(experiment, "epochs")
    setting(experiment, "target", [percent / 100 for percent in range(50, 101)])
    setting(experiment, "arrival")
