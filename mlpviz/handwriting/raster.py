"""Operations on small grey pictures, in NumPy alone: a browser's Python has neither OpenCV nor Pillow."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from mlpviz.handwriting.arrays import Pixels


def padded(pixels: Pixels, margin: int, value: float = 0) -> Pixels:
    """As np.pad, which at these sizes takes ten times as long."""
    height, width = pixels.shape
    larger = np.full((height + 2 * margin, width + 2 * margin), value, pixels.dtype)
    larger[margin : margin + height, margin : margin + width] = pixels
    return larger


def extent(mask: Pixels) -> tuple[slice, slice] | None:
    """The rows and columns that hold all of the mask, if it is not empty."""
    rows, columns = np.nonzero(mask.any(axis=1))[0].tolist(), np.nonzero(mask.any(axis=0))[0].tolist()
    return (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)) if rows else None


def resized(pixels: Pixels, width: int, height: int, interpolate: bool = False) -> Pixels:
    """Each new pixel is the mean of the area that it covers, or with `interpolate` a blend of its four neighbours."""
    shares = _blends if interpolate else _overlaps
    # In this order both products run along rows in memory, which counts where there is no BLAS.
    narrowed = shares(pixels.shape[1], width) @ pixels.T
    return np.asarray(shares(pixels.shape[0], height) @ narrowed.T)


@lru_cache(256)
def _overlaps(old: int, new: int) -> Pixels:
    """(new, old): the share that each old pixel has in each new one."""
    before_edge = np.clip(np.arange(new + 1)[:, None] * (old / new) - np.arange(old), 0, 1)
    return np.asarray(np.diff(before_edge, axis=0) * (new / old), np.float32)


@lru_cache(256)
def _blends(old: int, new: int) -> Pixels:
    centres = np.clip((np.arange(new) + 0.5) * (old / new) - 0.5, 0, old - 1)
    return np.asarray(np.maximum(1 - np.abs(centres[:, None] - np.arange(old)), 0), np.float32)


def shifted_rows(pixels: Pixels, shifts: Pixels, width: int) -> Pixels:
    """Each row moved to the right by its own shift, which may be a fraction, in a picture of the given width."""
    height, old_width = pixels.shape
    whole = np.floor(shifts).astype(int)
    fraction = (shifts - whole).astype(np.float32)[:, None]
    margin = int(np.abs(whole).max()) + 1
    moved = np.zeros((height, 2 * margin + max(width, old_width)), np.float32)
    starts = np.arange(margin, moved.size, moved.shape[1]) + whole
    moved.ravel()[starts[:, None] + np.arange(old_width)] = pixels
    here, left = moved[:, margin : margin + width], moved[:, margin - 1 : margin - 1 + width]
    return np.asarray(here + fraction * (left - here))


def turned(squares: Pixels, turns: tuple[tuple[float, float], ...]) -> Pixels:
    """(count, side, side) -> (turns, count, side, side). A turn is degrees anticlockwise and a scale."""
    count, side, _ = squares.shape
    bordered = np.zeros((count, side + 2, side + 2), np.float32)
    bordered[:, 1:-1, 1:-1] = squares
    places, shares = _turn_sources(side, turns)
    return np.asarray((bordered.reshape(count, -1).take(places, axis=1) * shares).sum(axis=1).swapaxes(0, 1))


@cache
def _turn_sources(side: int, turns: tuple[tuple[float, float], ...]) -> tuple[Pixels, Pixels]:
    """Each (4, turns, side, side): the pixels of a bordered square that a turned pixel blends, and their shares."""
    degrees, scale = np.transpose(turns)[..., None, None]
    y, x = np.indices((side, side)) - (side - 1) / 2
    source = (x + 1j * y) * np.exp(1j * np.radians(degrees)) / scale + (side + 1) / 2 * (1 + 1j)
    places, shares = [], []
    for row in np.floor(source.imag), np.floor(source.imag) + 1:
        for column in np.floor(source.real), np.floor(source.real) + 1:
            places.append(row.clip(0, side + 1) * (side + 2) + column.clip(0, side + 1))
            shares.append((1 - np.abs(source.imag - row)) * (1 - np.abs(source.real - column)))
    return np.array(places, np.intp), np.array(shares, np.float32)


def edge_length(ink: Pixels) -> float:
    """The length of the ink's outline, as the sum of its slopes by Sobel's filter."""
    flat, row = padded(ink, 2).ravel(), ink.shape[1] + 4
    along, step = flat[:-2] + 2 * flat[1:-1] + flat[2:], flat[2:] - flat[:-2]
    down, across = along[2 * row :] - along[: -2 * row], step[: -2 * row] + 2 * step[row:-row] + step[2 * row :]
    return float(np.sqrt(down * down + across * across).sum()) / 8


@cache
def disc(size: int) -> Sequence[int]:
    """A brush: the length of each of its rows."""
    distance = np.hypot(*(np.indices((size, size)) - (size - 1) / 2))
    return tuple((distance <= size / 2).sum(axis=1).tolist())


def square(size: int) -> Sequence[int]:
    return (size,) * size


def thickened(pixels: Pixels, brush: Sequence[int]) -> Pixels:
    """A dilation, of a mask or of ink from 0 to 1."""
    return _brushed(pixels, brush, np.maximum, outside=0)


def thinned(pixels: Pixels, brush: Sequence[int]) -> Pixels:
    """An erosion, of a mask or of ink from 0 to 1. The picture's rim does not count as an edge."""
    return _brushed(pixels, brush, np.minimum, outside=1)


def _brushed(pixels: Pixels, brush: Sequence[int], choose: np.ufunc, outside: int) -> Pixels:
    size, (height, width) = len(brush), pixels.shape
    # On the flattened picture a move in any direction is a plain slice, which keeps NumPy in its fast loops.
    flat, row = padded(pixels, size, outside).ravel(), width + 2 * size
    spans = [flat]  # spans[n] is the choice among n + 1 pixels in a row
    for length in range(1, size):
        spans.append(choose(spans[-1][:-1], flat[length:]))
    corner = (size - size // 2) * (row + 1)
    result = np.full(height * row, outside, pixels.dtype)
    for down, length in enumerate(brush):
        start = corner + down * row + (size - length) // 2
        choose(result, spans[length - 1][start : start + len(result)], out=result)
    return result.reshape(height, row)[:, :width]
