import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.data.tables import open_table
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment, recipe
from mlpviz.experiment.kinds import Choice, Layers, Number, Record, Several
from mlpviz.experiment.presets import with_preset
from mlpviz.experiment.settings import COMPARABLE, SETTINGS, TABLE
from mlpviz.session.intake import first_race


def values(kind):
    match kind:
        case Number(whole=True):
            return st.integers(kind.low, kind.high)
        case Number():
            return st.floats(kind.low, kind.high)
        case Choice():
            return st.sampled_from([name for name in kind.labels if name != TABLE])
        case Layers():
            return st.lists(st.integers(1, 4096), max_size=10).map(tuple)
        case Record():
            return st.tuples(*map(values, kind.fields.values()))
        case Several():
            return st.lists(values(kind.item), min_size=0 if kind.optional else 1, max_size=2).map(tuple)
    return st.booleans()


ONE_EACH = {name: values(each.item).map(lambda value: (value,)) for name, each in COMPARABLE.items()}
NAMES = st.text("ab:|%7C3A25=;é none", min_size=1, max_size=6).map(lambda name: " ".join(name.split())).filter(bool)
SHARED = {name: values(each.kind) for name, each in SETTINGS.items() if name not in (*COMPARABLE, "lanes")}


def some(strategies):
    pair = st.sampled_from(list(strategies)).flatmap(lambda name: st.tuples(st.just(name), strategies[name]))
    return st.lists(pair, max_size=3).map(dict)


@given(
    st.fixed_dictionaries(ONE_EACH | SHARED),
    some({name: values(each.kind) for name, each in COMPARABLE.items()}),
    st.dictionaries(NAMES, some(ONE_EACH), max_size=3),
)
def test_any_experiment_comes_back_from_its_text(chosen, lists, lanes):
    experiment = Experiment(**chosen | lists, lanes=lanes)
    again = Experiment().updated(experiment.texts())
    assert (again.key, [*map(again.record, again.lanes)]) == (
        experiment.key,
        [*map(experiment.record, experiment.lanes)],
    )
    assert [name for name, _ in again.named] == list(lanes)
    assert all(again.setting(name) == experiment.setting(name) for name in experiment.texts())


PIECES = [
    "0",
    "1",
    "16",
    "-",
    ",",
    "/",
    ":",
    "x",
    "e",
    ".",
    " ",
    "\n",
    "nan",
    "inf",
    "none",
    "full",
    "tanh",
    "٣",
    "9" * 400,
]


@settings(max_examples=200)
@given(st.sampled_from(list(SETTINGS)), st.text() | st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_any_text_is_accepted_or_refused_in_one_line_that_names_the_setting(name, text):
    try:
        experiment = Experiment().updated({name: text})
    except InputError as error:
        assert str(error).startswith(name) and str(error).isprintable() and len(str(error)) < 400
    else:
        assert Experiment().updated(experiment.texts()).key == experiment.key


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("hidden", "3x8/0/16-4", ((8, 8, 8), (), (16, 4))),
        ("activation", " Leaky_ReLU, tanh,tanh,", ("leaky-relu", "tanh")),
        ("batch_size", "full,1e2", (0, 100)),
        ("lr_changes", "9:2,3:0.5", ((3, 0.5), (9, 2))),
        ("epochs", "none", 0),
        ("init_scale", "1/4, 1 / 64,4", (0.25, 0.015625, 4)),
        ("lr", "０．５，１／４、１ｅ－３", (0.5, 0.25, 0.001)),
        ("hidden", "２ｘ８／１６，４", ((8, 8), (16, 4))),
        ("lr_changes", "１０：１/２", ((10, 0.5),)),
        ("features", "none/squares,product", ((), ("squares", "product"))),
    ],
)
def test_settings_can_be_written_as_people_write_them(name, text, value):
    assert getattr(Experiment().updated({name: text}), name) == value


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"activaton": "tanh"}, "Did you mean activation"),
        ({"lr": "0.1,nan"}, 'not "nan"'),
        ({"lr": "1/0"}, "a number from"),
        ({"lr": "2²"}, "a number from"),
        ({"epochs": "1/2"}, "a whole number"),
        ({"lanes": "a|a"}, 'share the name "a"'),
        ({"lanes": "lr=0.3"}, "a name and then settings"),
        ({"lanes": {"a": {"epochs": 3}}}, "no setting that lanes can differ in"),
        ({"lanes": {"a": {"optimiser": "adam"}}}, "Did you mean optimizer"),
        ({"lanes": {"a": {"lr": [1, 2]}}}, "Add a lane for each"),
        ({"lanes": {"a": {"lr": -1}}}, '"a" that value: lr cannot be'),
        ({"lanes": {"a": 0.3}}, "needs a mapping"),
        ({"lanes": {"\x1b[2J": {}}}, "a name is text"),
        ({"hidden": "101x2"}, "up to 100 widths"),
        ({"data": "table"}, "link cannot carry"),
        (dict.fromkeys(("seed", "lr"), ",".join(map(str, range(1, 41)))), "1,600 lanes"),
    ],
)
def test_a_refusal_says_what_is_wrong(texts, message):
    with pytest.raises(InputError, match=message):
        Experiment().updated(texts)


def test_lanes_are_all_combinations_and_the_chosen_setting_runs_across():
    race = Experiment(activation=("tanh", "sigmoid"), init_scale=(1, 20))
    assert [race.label(lane) for lane in race.lanes[:2]] == ["tanh, 1× range", "tanh, 20× range"]
    turned = race.updated({"columns": "activation"})
    assert [turned.label(lane) for lane in turned.lanes[:2]] == ["1× range, tanh", "1× range, sigmoid"]
    assert set(turned.lanes) == set(race.lanes)


def test_a_setting_with_no_bearing_on_the_run_does_not_change_its_key():
    assert Experiment(momentum=0.5, decay_epochs=7).key == Experiment().key
    assert Experiment(optimizer="momentum", momentum=0.5).key != Experiment(optimizer="momentum").key


def test_regression_always_uses_squared_error():
    assert recipe("hills").updated({"loss": "cross-entropy"}).loss == ("squared-error",)


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ({}, ["no hidden layer"]),
        ({"activation": "tanh,sigmoid"}, ["no hidden layer", "no hidden layer, 4× Glorot start"]),
        ({"activation": "tanh,sigmoid", "init": "he"}, ["no hidden layer", "no hidden layer, copy 2"]),
        ({"hidden": "0/8"}, ["no hidden layer", "hidden 8"]),
        (
            {"activation": "tanh,relu", "hidden": "0/8"},
            ["no hidden layer", "tanh, hidden 8", "no hidden layer, He start", "ReLU, hidden 8"],
        ),
    ],
)
def test_a_lane_with_no_hidden_layer_is_not_named_for_an_activation(settings, labels):
    race = Experiment(hidden=0).updated(settings)
    assert [race.label(lane) for lane in race.lanes] == labels


@pytest.mark.parametrize(("inputs", "rate"), [(1, 0.01), (2, 0.01), (3, 0.003)])
def test_a_narrow_table_starts_faster_on_the_page_and_commands_keep_their_numbers(inputs, rate):
    table = open_table(([[n * k % 7 for k in range(1, inputs + 1)] for n in range(20)], [0, 1] * 10))
    assert first_race(table).lr == with_preset(first_race(table), "depth").lr == (rate,)
    assert recipe("table", table).lr == (0.003,)
