"""Round ends for axes."""

from math import floor, log10


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(max(value, 1e-30)))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))
