import numpy as np
import pytest

import mlpviz
from mlpviz.core import reference
from mlpviz.core.activations import SILU


def student(error=lambda p, t: p - t, slope=lambda a: 1 - a * a, mean=True, finish=lambda gradients: gradients):
    def backward(layers, x, targets):
        a = reference.forward(layers, x)[1]
        delta, gradients = error(a[-1], targets) / (len(x) if mean else 1), []
        for (weights, _), given in zip(layers[::-1], a[-2::-1], strict=True):
            gradients.insert(0, (given.T @ delta, delta.sum(axis=0)))
            delta = delta @ weights.T * slope(given)
        return finish(gradients)

    return backward


def test_a_right_backward_pass_is_told_so():
    assert "Every gradient is right" in mlpviz.check_gradients(student())
    assert "SiLU" in mlpviz.check_gradients(
        lambda *given: reference.backward(*given, SILU, False), "silu", "squared-error"
    )


@pytest.mark.parametrize(
    ("backward", "message"),
    [
        (student(slope=lambda a: 1 - a), r"Layer 2 of 3 is the first wrong.*dW\[\d, \d\] is .* should be [-\d.]+$"),
        (student(slope=np.ones_like), "Layer 2 of 3.*not multiplied by the activation's slope"),
        (student(mean=False), "Layer 3 of 3.*divide by their number"),
        (student(error=lambda p, t: t - p), "Layer 3 of 3.*sign is reversed"),
        (student(finish=lambda gs: [(gs[0][0], 0 * gs[0][1]), *gs[1:]]), r"Layer 1 of 3.*its db\["),
        (student(finish=lambda gs: [(dw.T, db) for dw, db in gs]), r"shape \(3, 5\), and should have \(5, 3\)"),
        (student(finish=lambda gs: [(dw * np.nan, db) for dw, db in gs]), "Layer 3 of 3.* is nan"),
        (student(finish=lambda gs: None), r"one \(dW, db\) for each of the 3 layers"),
        (lambda layers: 0, "raised TypeError"),
    ],
)
def test_a_wrong_one_is_told_where_and_why(backward, message):
    with pytest.raises(mlpviz.InputError, match=message):
        mlpviz.check_gradients(backward)
