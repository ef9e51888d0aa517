import json
from dataclasses import replace
from math import log10

import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.experiment.experiment import Experiment
from mlpviz.export.sweep_report import sweep_report
from mlpviz.stage.boards.sweep_chart import MEASURES, sweep_figure
from mlpviz.sweep import Evidence, plan
from mlpviz.sweep.bundles import Outcome
from mlpviz.sweep.plan import DEFAULT_TEXTS

REACHED, MISSED, DIVERGED = (
    Outcome("converged", 30, 0, 0, 1, 1),
    Outcome("stalled", None, 1, 1, 0, 0.4),
    Outcome("diverged", None),
)
LISTS = {
    "activation": "tanh,relu,sigmoid",
    "hidden": "0/4/4,8/3x4",
    "init": "zeros,he",
    "init_scale": "4,0.5,1",
    "lr": "0.1,0.001",
    "batch_size": "full,1,10",
    "optimizer": "sgd,adam",
    "l2": "0.1,0",
    "points": "100,20",
    "features": "none/sines",
    "zero_output": "yes,no",
    "lanes": "a|b:l1=1",
}


def filled(sweep, outcome):
    evidence = Evidence(sweep)
    while bundles := evidence.pending():
        for bundle in bundles:
            evidence.add(bundle, [outcome(lane) for lane in bundle.lanes])
    return evidence


def test_lines_show_the_median_the_spread_and_every_failure():
    sweep = plan(Experiment(init_scale=(10, 1), epochs=100), seeds=3)
    by_seed = {1: (REACHED, REACHED, MISSED), 10: (MISSED, DIVERGED, DIVERGED)}
    points = filled(sweep, lambda lane: by_seed[lane.init_scale][lane.seed]).points()
    band, line, counts = sweep_figure(sweep, points)["data"]
    assert (line["x"], line["y"], line["customdata"]) == ([0, 1], [1, 0], [1, 0])
    assert band["y"] == [0.4, 0, 0.4, 1]
    assert counts["text"] == ["1", "1+2†"]
    figure = sweep_figure(sweep, points, "epochs")
    axis = figure["layout"]["yaxis"]
    assert figure["data"][1]["y"] == [30, axis["tickvals"][axis["ticktext"].index("never")]]


def test_the_default_sweep_marks_four_ranges_before_any_point_arrives():
    layout = sweep_figure(plan(Experiment().updated(DEFAULT_TEXTS)), [])["layout"]
    marks = {note["text"]: note["x"] for note in layout["annotations"] if note["xref"] == "x"}
    assert list(marks) == ["classic", "Glorot", "He", "4 × Glorot"]
    assert (marks["Glorot"], marks["4 × Glorot"]) == pytest.approx((0, log10(4)))


@pytest.mark.parametrize(("hidden", "title"), [("0/3/128", "Hidden units"), ("3/4,4", "Hidden layers")])
def test_an_axis_of_widths_is_not_titled_as_a_count_of_layers(hidden, title):
    layout = sweep_figure(plan(Experiment().updated({"hidden": hidden})), [])["layout"]
    assert layout["xaxis"]["title"]["text"] == title


def test_a_heat_map_puts_each_arm_in_its_own_cell():
    sweep = plan(Experiment(init_scale=(2, 1, 3), hidden=((4,), (4, 4))), seeds=1)
    evidence = filled(sweep, lambda lane: replace(REACHED, test_accuracy=lane.init_scale / 10 + len(lane.hidden) / 100))
    (cells,) = sweep_figure(sweep, evidence.points())["data"]
    assert cells["z"] == [pytest.approx([0.11, 0.21, 0.31]), pytest.approx([0.12, 0.22, 0.32])]
    arm = sweep.arms[cells["customdata"][1][0]]
    assert (arm.init_scale, arm.hidden) == (1, (4, 4))


@given(
    st.sets(st.sampled_from(sorted(LISTS)), max_size=2),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["spiral", "hills"]),
    st.sampled_from(list(MEASURES)),
    st.randoms(),
)
def test_any_sweep_gives_a_valid_figure_of_steady_height_with_every_arm(names, lines, tune, data, measure, random):
    texts = {name: LISTS[name] for name in names | ({"activation"} if lines else set())}
    sweep = plan(Experiment(data).updated(texts), 2, tune)
    points = filled(sweep, lambda lane: random.choice([REACHED, MISSED, DIVERGED])).points()
    figure = json.loads(json.dumps(sweep_figure(sweep, points, measure), allow_nan=False))
    assert go.Figure(figure).layout.height == sweep_figure(sweep, [], measure)["layout"]["height"]
    arms = [trace.get("customdata", []) for trace in figure["data"]]
    flat = {arm for each in arms for part in each for arm in (part if isinstance(part, list) else [part])}
    assert flat == set(range(len(sweep.arms)))


def test_the_report_needs_no_network_and_keeps_a_file_name_as_text():
    table = replace(Experiment().dataset(), name="<img src=x>.csv")
    html = sweep_report(filled(plan(Experiment("table", table=table, lr=(0.1, 1))), lambda lane: REACHED))
    assert "&lt;img src=x&gt;.csv" in html
    assert "<img src=x>" not in html
    assert "<script src" not in html.replace(' charset="utf-8" src', " src")
    assert html.count('"showSendToCloud": false') == 3


def test_loss_is_charted_by_its_logarithm_with_diverged_runs_on_top():
    sweep = plan(Experiment(l2="0.1,0,0.01"), seeds=1)
    losses = {0: 0.001, 0.01: 0.5}
    evidence = filled(sweep, lambda lane: replace(REACHED, test_loss=losses[lane.l2]) if lane.l2 < 0.1 else DIVERGED)
    figure = sweep_figure(sweep, evidence.points(), "loss")
    axis = figure["layout"]["yaxis"]
    assert figure["layout"]["xaxis"]["ticktext"] == ["0", "0.01", "0.1"]
    assert figure["data"][1]["y"] == pytest.approx([-3, log10(0.5), axis["tickvals"][-1]])
    assert (axis["title"]["text"], axis["ticktext"][-1]) == ("Final test loss", "diverged")


def test_a_regression_says_r2_and_a_network_without_units_is_not_named_for_an_activation():
    sweep = plan(Experiment("hills", hidden=0, activation="tanh,sigmoid", init_scale="1,2", l2="0,1"), seeds=1)
    evidence = filled(sweep, lambda lane: REACHED)
    assert "<h2>Final R²</h2>" in sweep_report(evidence)
    text = json.dumps(sweep_figure(sweep, evidence.points()))
    assert "no hidden layer" in text and not any(word in text for word in ("tanh", "sigmoid", "accuracy"))
