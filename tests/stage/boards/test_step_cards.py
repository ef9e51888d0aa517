"""Each card is read as a person would read it: from what is painted, with a calculator of our own."""

import re
from decimal import Decimal, localcontext
from math import cos, sin

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mlpviz.analysis.one_step import Update
from mlpviz.core.activations import ACTIVATIONS, Activation
from mlpviz.core.architecture import NORMS
from mlpviz.core.losses import LOSSES
from mlpviz.core.optimizers import DECAYS, OPTIMIZERS, Optimizer
from mlpviz.experiment.experiment import Experiment
from mlpviz.stage.board import View
from mlpviz.stage.boards.inside import cards
from mlpviz.stage.boards.inside.arithmetic import solve
from mlpviz.stage.boards.inside.step import BACKWARD, FORWARD, LOSS, UPDATE, StepBoard, chosen
from mlpviz.stage.boards.inside.typeset import prose, typeset
from mlpviz.training.run import Run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NUMBER = r"(\d+(?:\.\d+)?)(?:×10\*\*\((-?\d+)\))?"
KEYS = {
    "D": Decimal,
    "exp": Decimal.exp,
    "ln": Decimal.ln,
    "sqrt": Decimal.sqrt,
    "π": Decimal("3.14159265358979323846264338327950288"),
    "sin": lambda z: Decimal(sin(z)),
    "cos": lambda z: Decimal(cos(z)),
    "tanh": lambda z: (1 - (-2 * abs(z)).exp()).copy_sign(z) / (1 + (-2 * abs(z)).exp()),
}


def keyed(nodes):
    """What is painted, as it would be typed. Labels are not typed."""
    text = ""
    for node in nodes:
        if isinstance(node, str):
            text += node.replace("−", "-").replace("\xa0", " ").replace("·", "*")
        else:
            kind, *children = node
            inner = keyed(children[:1] if kind == "labelled" else children)
            text += {"sup": f"**({inner})", "root": f"sqrt({inner})"}.get(kind, inner)
    return text


def calculator(nodes):
    text = re.sub(NUMBER, lambda found: f"D('{found[1]}E{found[2] or 0}')", keyed(nodes)).replace("e**(", "exp(")
    text = re.sub(r"\[(.*)\]", r"D(\1)", re.sub(r"\|(.*)\|", r"abs(\1)", text))
    with localcontext(prec=400, traps=[]):
        return eval(re.sub(r"\) ?(?=[(Dts])", ") * ", text), KEYS)


def printed(result):
    """A result, and half a unit in its last place."""
    sign, digits, power = re.fullmatch(f"(-?){NUMBER}", keyed(result[:1])).groups()
    value = Decimal(f"{sign}{digits}E{power or 0}")
    return value, Decimal(5).scaleb(value.as_tuple().exponent - 1) if value else 0


def assert_checks(working, result):
    value, rounding = printed(result)
    slack = Decimal("2e-16") if abs(value) < 1e-9 else 0  # the core's own curves work in float64
    assert abs(calculator(working) - value) <= rounding + slack, f"{keyed(working)} = {keyed(result)}"


def trained(epoch, **texts):
    run = Run(Experiment().updated({"points": "40"} | texts))
    run.seek(epoch)
    return run


def details(run, lane=0, **options):
    return StepBoard().details(run, View(lane, sharp=True, options=options))


def one_of(*texts):
    return st.sampled_from(texts)


RACES = st.fixed_dictionaries(
    {
        "data": one_of("spiral", "moons", "hills"),
        "activation": one_of(*ACTIVATIONS),
        "optimizer": one_of(*OPTIMIZERS),
        "decay": one_of(*DECAYS),
        "decay_epochs": one_of("3"),
        "hidden": one_of("0", "2", "7,5", "3,3,3"),
        "batch_size": one_of("1", "2,full", "7,3"),
        "init_scale": one_of("0.0001", "1", "20"),
        "seed": one_of("0", "1,2"),
        "lr": one_of("0.003", "0.001,0.002"),
        "l1": one_of("0", "0.001"),
        "l2": one_of("0", "0.02"),
        "norm": one_of(*NORMS),
        "skip": one_of("no", "yes"),
        "dropout": one_of("0", "0.3"),
        "clip": one_of("none", "0.1"),
        "weight_decay": one_of("0", "0.1"),
        "warmup": one_of("0", "2"),
    }
).filter(lambda race: (race["norm"], race["batch_size"]) != ("batch", "1"))
MOMENTS = one_of(0, 0.37, 1, 1.999999, 2.5)
PICKS = st.fixed_dictionaries({name: st.integers(0, 7) for name in ("sample", "layer", "unit", "source")})


@settings(max_examples=100)
@given(RACES, one_of(*LOSSES), MOMENTS, st.integers(0, 7), PICKS)
def test_every_printed_line_checks_on_a_calculator(race, loss, epoch, lane, picks):
    run = trained(epoch, **race, **({} if race["data"] == "hills" else {"loss": loss}))
    for phase in (FORWARD, LOSS, BACKWARD, UPDATE):
        for card in details(run, lane % len(run.experiment.lanes), phase=phase, terms=True, **picks)["cards"]:
            lines = [] if card["title"] == "Read off the output" else card["lines"]
            for *_, working, result in [*lines, *card.get("terms", {}).get("rows", [])]:
                assert_checks(working, result)


@settings(max_examples=100)
@given(RACES, MOMENTS, st.integers(0, 7), PICKS)
def test_the_printed_weight_is_the_one_that_the_race_then_has(race, epoch, lane, picks):
    run = trained(epoch, **race)
    lane %= len(run.experiment.lanes)
    shown, frame = details(run, lane, phase=UPDATE, **picks), StepBoard().frame(run, View(lane, options=picks))
    assume(not frame.get("trouble"))
    updates = run.locate(lane)[0].trainer.updates
    run.seek(shown["doneAt"])
    assume(np.isfinite(run.network(lane).parameters).all())  # else the race stopped the lane as diverged
    value, rounding = printed(shown["cards"][-1]["lines"][-1][-1])
    layer, source, unit = frame["chosen"].values()
    assert run.locate(lane)[0].trainer.updates == updates + 1
    assert abs(Decimal(float(run.network(lane).layers[layer][0, source, unit])) - value) <= rounding


def test_one_update_makes_the_update_shown_unless_the_card_says_that_it_comes_later():
    run = trained(0, batch_size="1,full", epochs="2")
    often, seldom = (details(run, lane, phase=UPDATE) for lane in (0, 1))
    assert often["doneAt"] == pytest.approx(run.after_updates(1)) and not often["remark"]
    assert seldom["doneAt"] == 1 and "at epoch 1." in seldom["remark"]
    run.seek(2)
    assert "doneAt" not in details(run, phase=UPDATE) and "ends here" in details(run, phase=UPDATE)["remark"]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_an_ordinary_update_keeps_its_digits(optimizer):
    run = trained(
        1.5, optimizer=optimizer, l1="0.01", l2="0.02", lr="0.03", decay="inverse", clip="0.1", weight_decay="0.1"
    )
    for card in details(run, phase=UPDATE)["cards"]:
        for *_, result in card["lines"]:
            assert len(result) == 1 and len(printed(result)[0].as_tuple().digits) >= 4


@pytest.mark.parametrize(
    ("working", "truth", "expected"),
    [
        (lambda show: show(0.991028) - show(1), -0.008972, "0.991028 - 1 = -0.008972"),
        (lambda show: -show(np.exp(-3.996e-5)).ln(), 3.996e-5, "-ln(0.99996004) = 3.996×10**(-5)"),
        (lambda show: show(1e12 + 1815) - show(1e12), 1815, "1.00000000182×10**(12) - 1×10**(12) = 1.82×10**(3)"),
        (lambda show: show(0.5) * show(-3), -1.5, "0.5 * (-3) = -1.500"),
        (lambda show: show(1 - 1e-14) - show(1), -1e-14, "1 - 1 = 0 (the network has -1×10**(-14))"),
    ],
)
def test_a_line_shows_the_digits_that_its_result_needs(working, truth, expected):
    assert " = ".join(keyed(typeset(side)) for side in solve(working, truth)) == expected


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_curve_and_its_slope_check_on_both_sides_of_zero(activation):
    run = trained(1, activation=activation, hidden="6")
    for unit in range(6):
        for phase, card, line in ((FORWARD, 1, 0), (BACKWARD, 0, 1)):
            assert_checks(*details(run, phase=phase, unit=unit)["cards"][card]["lines"][line][-2:])


@pytest.mark.parametrize("skip", ["no", "yes"])
@pytest.mark.parametrize("norm", NORMS)
def test_normalisation_and_skips_show_their_terms_and_every_line_checks(norm, skip):
    run = trained(1, hidden="3x6", norm=norm, skip=skip, dropout="0.2")
    forward, backward = (details(run, phase=phase, layer=1, unit=2)["cards"] for phase in (FORWARD, BACKWARD))
    titles = [card["title"] for card in forward]
    assert ("Normalise" in titles, "Add the skip" in titles) == (norm != "none", skip == "yes")
    assert "Drop out" in titles and "agrees" in keyed(backward[2]["note"])
    for card in forward + backward:
        for *_, working, result in card["lines"]:
            assert_checks(working, result)
            assert len(result) == 1 and (not printed(result)[0] or len(printed(result)[0].as_tuple().digits) >= 4)


@settings(max_examples=60)
@given(RACES, MOMENTS, PICKS)
def test_the_walk_ends_in_the_gradient_that_the_update_then_uses(race, epoch, picks):
    """With dropout and batch normalisation too. Extreme ranges are left out, where float32 has few digits right."""
    run = trained(epoch, **race | {"init_scale": "1"})
    _, sample, step, weight = chosen(run, View(options=picks))
    inputs, errors = Update(run, 0).shares(weight)
    assert step.gradient(weight) == pytest.approx(inputs[sample] * errors[sample], rel=0.01, abs=1e-4)


def test_the_units_that_are_drawn_as_dropped_are_those_that_the_update_leaves_as_they_were():
    run = trained(1, hidden="8", dropout="0.5", batch_size="1")
    dropped, before = StepBoard().frame(run, View())["dropped"][1], run.weights()[0][0]
    run.seek(run.after_updates(1))
    assert (run.weights()[0][0] == before).all(axis=0).tolist() == dropped and 0 < sum(dropped) < 8


def test_a_last_batch_of_one_sample_uses_the_running_statistics():
    run = trained(0.5, hidden="3", norm="batch", batch_size="29")
    forward, backward = (details(run, phase=phase)["cards"] for phase in (FORWARD, BACKWARD))
    assert "running mean" in keyed(forward[1]["note"]) and "agrees" in keyed(backward[2]["note"])


def test_a_persons_own_curve_and_optimizer_are_worked_through():
    def ball(gradient, memory, rate, count):
        memory[0] = 0.5 * memory[0] + rate * gradient
        return memory[0]

    formulas = {"formula": r"z~·~\tanh(z)", "slope_formula": r"\tanh(z) +~z -~a~·~\tanh(z)"}
    curve = Activation("bowl", lambda z: z * np.tanh(z), lambda z, a: np.tanh(z) + z - a * np.tanh(z), **formulas)
    run = trained(1, activation=curve, optimizer=Optimizer("ball", ball, 1), lr="0.01")
    for phase in (FORWARD, BACKWARD):
        for card in details(run, phase=phase)["cards"]:
            for *_, working, result in card["lines"]:
                assert_checks(working, result)
    shown = details(run, phase=UPDATE, source=0)
    (_, call, change), (*_, after) = shown["cards"][-1]["lines"]
    g, memory, rate, count = (calculator([part]) for part in keyed(call).removeprefix("ball(")[:-1].split(", "))
    assert float(printed(change)[0]) == pytest.approx(ball(float(g), [float(memory)], float(rate), count), rel=1e-4)
    run.seek(shown["doneAt"])
    assert run.weights()[0][0][0, 0] == pytest.approx(float(printed(after)[0]), rel=1e-5)


@given(st.lists(one_of("{", "}", "^", "_", "z", r"\frac", r"\sqrt", r"\underbrace"), max_size=8))
def test_a_malformed_formula_of_ones_own_keeps_its_letters(tokens):
    assert str(typeset("".join(f"{token}1" if len(token) > 1 else token for token in tokens))).count(
        "'z'"
    ) == tokens.count("z")


def test_ten_classes_and_a_hopeless_answer_check_too():
    for scale in ("1", "1000"):
        run = trained(0, data="digits", hidden="5", activation="relu", init_scale=scale)
        for phase in (FORWARD, LOSS):
            for card in details(run, phase=phase, layer=1, unit=3)["cards"]:
                assert_checks(*card["lines"][0][-2:])


def test_all_the_terms_are_sent_when_asked_for_and_add_up(monkeypatch):
    run = trained(1, batch_size="full")
    assert details(run, phase=UPDATE)["cards"][0]["terms"] == {}
    monkeypatch.setattr(cards, "LISTED_TERMS", 20)
    card = details(run, phase=UPDATE, terms=True)["cards"][0]
    rows, mean = card["terms"]["rows"], printed(card["lines"][1][-1])[0]
    assert len(rows) == 21 and rows[-1][1] == ["10 smaller terms"]
    assert float(sum(calculator(row[-1]) for row in rows) / 30) == pytest.approx(float(mean), abs=1e-4)


def test_the_finite_difference_is_said_to_agree():
    assert "agrees" in keyed(details(trained(2), phase=BACKWARD)["cards"][2]["note"])


def test_a_playing_race_gets_no_cards():
    assert StepBoard().details(trained(1), View()) == {"cards": []}


def test_formulas_become_trees():
    scripts = ["scripts", ["sup", "[1]"], ["sub", ["i", "k"]]]
    assert typeset(r"\tanh(a^{[1]}_k) - 2") == ["tanh(", ["i", "a"], scripts, ") − 2"]
    assert prose("<b> and $g^2$") == ["<b> and ", ["row", ["i", "g"], ["sup", "2"]], ""]
