import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mlpviz.data.symbols import Symbol
from mlpviz.handwriting.symbols import dataset, examples, form_of, picture, with_drawing
from mlpviz.session.teaching import race_on
from mlpviz.training.run import Run

points = st.lists(st.floats(-2000, 2000), min_size=2, max_size=2)
drawings = st.lists(st.lists(points, min_size=1, max_size=12), min_size=1, max_size=100)


@settings(max_examples=40)
@given(drawings)
def test_any_drawing_becomes_a_valid_form_and_a_picture_with_a_margin(strokes):
    (form,) = Symbol(name="any", train=(form_of(strokes),)).train
    pixels = picture(form)
    assert pixels.max() == 1
    assert not (pixels[[0, -1]].any() or pixels[:, [0, -1]].any())


def test_size_and_place_do_not_matter():
    stroke = np.array([[0, 0], [40, 10], [13, 70]])
    assert form_of([stroke]) == form_of([4 * stroke + 100])


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), max_size=12))
def test_no_drawing_is_both_trained_and_tested_on_and_a_correction_is_trained_on(additions):
    symbol = Symbol(name="any")
    for number, correction in additions:
        symbol = with_drawing(symbol, f"0,0 99,{number}", correction)
        assert not correction or f"0,0 99,{number}" in symbol.train
    assert sorted(symbol.train + symbol.test) == sorted({f"0,0 99,{number}" for number, _ in additions})


def test_test_drawings_are_shown_as_drawn_and_leave_no_trace_in_training():
    symbols = examples()
    data, without = dataset(symbols), dataset(tuple(each.model_copy(update={"test": ()}) for each in symbols))
    assert np.array_equal(data.test_x, [picture(form).ravel() for each in symbols for form in each.test])
    assert np.array_equal(data.train_x, without.train_x)
    assert (np.bincount(data.train_y).tolist(), data.test_y.tolist()) == ([240] * 3, [0, 0, 1, 1, 2, 2])


def test_five_drawings_of_three_shapes_give_90_percent_on_new_ones_after_one_epoch():
    run, new = Run(race_on(examples())), examples(30, seed=1)
    x = np.array([picture(form).ravel() for each in new for form in each.train + each.test])
    run.seek(1)
    answers = run.outputs(lambda feed: feed.encode(x)).argmax(axis=-1)
    assert (answers == np.repeat(range(3), 30)).mean(axis=1).min() >= 0.9
