import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mlpviz.core.calls import WIDE, multiplier, product, with_row_total

SIZES = st.sampled_from([1, 2, 3, 5, 17, 80])


@given(SIZES, SIZES, SIZES, st.tuples(*[st.sampled_from("CF")] * 3))
def test_a_product_has_the_same_bits_for_a_lane_alone_and_in_a_stack(rows, terms, columns, orders):
    rng = np.random.default_rng(0)
    a, b, out = (
        rng.random((2, *shape), np.float32) if order == "C" else rng.random((2, *shape[::-1]), np.float32).mT
        for shape, order in zip([(rows, terms), (terms, columns), (rows, columns)], orders, strict=True)
    )
    product(a, b, out)()
    np.testing.assert_allclose(out, np.einsum("lij,ljk->lik", a, b), rtol=1e-5)
    stacked, out[0] = out[0].copy(), 0
    product(a[:1], b[:1], out[:1])()
    np.testing.assert_array_equal(out[0], stacked)


def test_in_a_browser_wide_layers_multiply_another_way_to_the_same_result(monkeypatch):
    monkeypatch.setattr("mlpviz.core.calls.IN_A_BROWSER", True)
    rng = np.random.default_rng(0)
    x, layers, out = rng.random((5, WIDE)), rng.random((2, WIDE, WIDE)), np.empty((2, 5, WIDE + 1), np.float32)
    multiply = multiplier(WIDE, WIDE)
    assert multiply is not np.matmul
    multiply(x, layers, out[..., :-1])
    np.testing.assert_allclose(out[..., :-1], x @ layers, rtol=1e-5)


@given(st.integers(1, 7), st.booleans())
def test_each_value_meets_its_own_rows_total(columns, in_place):
    values = np.random.default_rng(columns).random((2, 3, columns))
    expected, out = values / values.sum(axis=-1, keepdims=True), values if in_place else np.empty_like(values)
    for call in with_row_total(np.divide, values, np.add, out):
        call()
    np.testing.assert_allclose(out, expected)
