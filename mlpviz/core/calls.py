"""NumPy calls with their arrays already chosen.

A small network's time goes on getting from one NumPy call to the next, not on arithmetic. So each pass is written down
once for a set of buffers, as a list of such calls, and every batch just runs through the list.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from mlpviz.core.arrays import Floats

Call = Callable[[], object]
Multiplier = Callable[[Floats, Floats, Floats], object]
IN_A_BROWSER = sys.platform == "emscripten"  # where NumPy has no BLAS
WIDE = 96  # rows and columns of a matrix
SMALL = 4096  # values; up to here, starting a call takes a good share of its time
FEW = 4  # columns; up to here, one call for each is quicker than NumPy's reducing and broadcasting


def product(a: Floats, b: Floats, out: Floats) -> Call:
    """out = a @ b in each lane. The ways round alike, so a lane gives the same numbers alone as in a stack."""
    contiguous = a.flags.forc and b.flags.forc and out.flags.forc
    if len(out) == 1 and max(b.size, out.size) <= SMALL and contiguous and 1 not in out.shape[1:]:
        # dot knows no lanes and writes only row by row, but starts in under half of matmul's time.
        if out.flags.c_contiguous:
            return partial(a[0].dot, b[0], out[0])
        return partial(b[0].T.dot, a[0].T, out[0].T)
    return partial(multiplier(*b.shape[1:]), a, b, out)


def multiplier(terms: int, columns: int) -> Multiplier:
    """The quickest way to (a, b, out) for a matrix b of this shape."""
    if terms == 1:  # matmul would do this without its BLAS
        return np.multiply
    if IN_A_BROWSER and min(terms, columns) >= WIDE:  # matmul would step through b by columns, and miss the cache
        return lambda a, b, out: np.einsum("...ij,...jk->...ik", a, b, out=out, casting="same_kind")
    return np.matmul


def with_row_total(combine: np.ufunc, values: Floats, total: np.ufunc, out: Floats) -> list[Call]:
    """out = combine(values, each row's total), such as a value less its row's largest."""
    totals = np.empty(values.shape[:-1], values.dtype)
    if not 1 < values.shape[-1] <= FEW:
        return [partial(total.reduce, values, -1, None, totals), partial(combine, values, totals[..., None], out)]
    columns = [values[..., number] for number in range(values.shape[-1])]
    return [
        partial(total, columns[0], columns[1], totals),
        *(partial(total, totals, column, totals) for column in columns[2:]),
        *(partial(combine, column, totals, out[..., number]) for number, column in enumerate(columns)),
    ]
