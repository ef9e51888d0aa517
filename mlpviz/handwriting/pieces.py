"""The connected pieces of a mask. The work is done on its runs, which are far fewer than its pixels."""

import numpy as np

from mlpviz.core.arrays import Integers
from mlpviz.handwriting.arrays import Pixels
from mlpviz.handwriting.raster import padded


def connected_pieces(mask: Pixels) -> tuple[Integers, Integers]:
    """A picture of labels, from 1 in reading order and 0 outside the mask, and the box of each label from 1.

    Pixels that meet at a corner are connected.
    """
    flat, row = padded(mask, 1).ravel(), mask.shape[1] + 2
    starts, ends = np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2).T
    # The runs that one run touches in the row above follow each other, from `first` to just before `last`.
    first, last = np.searchsorted(ends, starts - row), np.searchsorted(starts, ends - row, side="right")
    counts = last - first
    below = np.repeat(np.arange(len(starts)), counts)
    above = np.arange(len(below)) + np.repeat(last - np.cumsum(counts), counts)
    roots, piece = np.unique(_roots(len(starts), above, below), return_inverse=True)

    labels = np.zeros(mask.shape, np.int32)
    labels[mask] = np.repeat(piece + 1, ends - starts)
    boxes = np.zeros((4, len(roots)), np.intp)
    boxes[0], boxes[1] = row, starts[roots] // row - 1
    np.minimum.at(boxes[0], piece, starts % row)
    np.maximum.at(boxes[2], piece, ends % row)
    np.maximum.at(boxes[3], piece, starts // row)
    return labels, boxes.T


def _roots(count: int, a: Integers, b: Integers) -> Integers:
    """For each of `count` runs, the first run that the links from `a` to `b` join it to."""
    root = np.arange(count)
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while ((further := root[root]) != root).any():
            root = further
        a, b = root[a], root[b]
        a, b = a[a != b], b[a != b]
    return root
