"""The Sweep page. It trains only while a browser keeps asking for more, so a closed tab costs nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.experiment.experiment import recipe
from mlpviz.experiment.settings import COMPARABLE, MAX_EPOCHS, SETTINGS
from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.session.bench import MOST_SEEDS, NOTHING, Bench
from mlpviz.session.controls import Control, Controls, Page, holder, words
from mlpviz.session.desk import Desk
from mlpviz.session.sweeping import points
from mlpviz.stage.boards.sweep_chart import measures
from mlpviz.sweep import summary
from mlpviz.sweep.sliced import SlicedSweep


def page(desk: Desk) -> Page:
    """The sidebar is there whatever it holds, so a slip can always be put right."""
    sliced = desk.bench.sliced
    main = [words("warning", sliced)] if isinstance(sliced, str) else _results(desk, sliced)
    return Page(tuple(main), tuple(_sidebar(desk.bench)))


def _sidebar(bench: Bench) -> Controls:
    def setter(name: str, kind: Callable[[Any], object] = lambda value: value) -> Callable[[Any], None]:
        return lambda value: setattr(bench, name, kind(value))

    def values(control: str, name: str) -> Control:
        keep = partial(bench.typed.__setitem__, name)
        about = f'{COMPARABLE[name].help} Put "{COMPARABLE[name].separator}" between the values.'
        return Control("field", control, "Values", axes[name], help=about, bounds=(0, 1000), act=keep)

    axes, labels = bench.axes, {name: COMPARABLE[name].label for name in bench.names}
    across, down, *_ = (*axes, NOTHING)
    yield Control("select", "vary", "Vary", across, labels, act=setter("vary"))
    yield values("values", across)
    others = {NOTHING: "Nothing else"} | {name: label for name, label in labels.items() if name != across}
    yield Control(
        "select", "against", "Against", down, others, help="A second setting makes a heat map.", act=setter("against")
    )
    if down != NOTHING:
        yield values("against_values", down)
    activations = {name: each.label for name, each in ACTIVATIONS.items()}
    if bench.has_units:
        chosen = list(bench.activations)
        yield Control("chips", "activations", "Activations", chosen, activations, act=setter("activations", tuple))
    counts = {count: str(count) for count in range(1, MOST_SEEDS + 1)}
    repeats = "Each repeats a run from other random draws."
    yield Control("slider", "seeds", "Seeds", bench.seed_count, counts, help=repeats, act=setter("seeds"))
    longer = setter("base", lambda epochs: replace(bench.base, epochs=epochs))
    yield Control("number", "sweep_epochs", "Epochs", bench.base.epochs, bounds=(1, MAX_EPOCHS), act=longer)
    yield Control(
        "toggle",
        "tune",
        "Best learning rate for each",
        bench.tune and "lr" not in axes,
        disabled="lr" in axes,
        help="Every point tries a ladder of rates on validation data first, which takes about seven times as long.",
        act=setter("tune"),
    )


def _results(desk: Desk, sliced: SlicedSweep) -> Controls:
    bench = desk.bench
    yield words("heading", "Was it luck? Try many runs")
    yield words("caption", _shared_settings(sliced, "From your race" if bench.race else "From the link"))
    shown = measures(bench.base.regression)
    yield Control("segments", "show", "Show", bench.show, shown, bare=True, act=partial(setattr, bench, "show"))
    yield Control("sweep")
    if not bench.running(sliced):
        yield from _details(desk, sliced)


def _shared_settings(sliced: SlicedSweep, source: str) -> str:
    sweep, experiment = sliced.sweep, sliced.sweep.experiment
    data = experiment.table.name if experiment.table else SETTINGS["data"].describe(experiment.data)
    usual = recipe(experiment.data, experiment.table)
    unusual = [name for name in COMPARABLE if experiment.setting(name) != usual.setting(name)]
    named = dict.fromkeys(("hidden", "optimizer", "lr", "batch_size", *unusual))
    apart = (*experiment.varied, "activation", "init", "seed", "lr" if sweep.rates else "")
    parts = [COMPARABLE[name].describe(experiment.setting(name)[0]) for name in named if name not in apart]
    parts += ["with your painting"] * bool(experiment.edits)
    glorot = experiment.init == ("glorot",) and "sigmoid" in experiment.activation and any(experiment.hidden)
    ranges = ". Here 1× is the Glorot range for every activation, so sigmoid's recommended range is at 4×." * glorot
    return f"{source}: {' · '.join([data, *parts])}{ranges}"


def _details(desk: Desk, sliced: SlicedSweep) -> Controls:
    """The chart as a table, and a way to its races that needs no pointer."""
    sweep, found = sliced.sweep, points(sliced)
    if rows := summary.table(sweep, found):
        arms = {point.arm: sweep.experiment.label(sweep.arms[point.arm]) for point in found}
        arm = desk.bench.arm if desk.bench.arm in arms else found[0].arm
        tools = [
            Control("select", "arm", "Arm", arm, arms, act=partial(setattr, desk.bench, "arm")),
            Control("button", "watch", "Watch its race", act=partial(desk.watch, sliced, arm)),
            Control(
                "download",
                "runs_csv",
                "Download every run",
                "results.csv",
                act=lambda: csv_bytes(sliced.evidence.records()),
            ),
        ]
        table = Control("table", label="Every arm", rows=rows)
        yield holder("section", [table, holder("row", tools)], "sweep_table", "Table and downloads")
