"""Trials of a person's own activation, init rule or optimizer. Each returns the numbers that it saw the part give."""

from collections.abc import Callable
from numbers import Real

import numpy as np

from mlpviz.core.activations import Activation
from mlpviz.core.arrays import Floats
from mlpviz.core.initializers import INIT_RULES, InitRule
from mlpviz.core.optimizers import Optimizer
from mlpviz.errors import InputError, answerable, quoted

NUDGE = 1e-6
MOST_SLOTS = 8
FANS = ((2, 16), (16, 16), (16, 3), (1, 1), (784, 500))


def called(what: str, function: Callable[..., object], *arguments: object) -> object:
    with np.errstate(all="ignore"):
        return answerable(what, function)(*arguments)


def numbers(what: str, answer: object, shape: tuple[int, ...]) -> Floats:
    try:
        values = np.asarray(answer)
    except ValueError:
        values = np.array(None)
    if values.dtype.kind not in "fiub":
        raise InputError(f"{what} must return real numbers, but it returned {quoted(answer)}.")
    if values.shape != shape:
        raise InputError(f"{what} must return an array of shape {shape}, but it returned one of shape {values.shape}.")
    return values.astype(float)


def _elementwise(what: str, function: Callable[..., object], *arrays: Floats) -> Floats:
    def attempt(part: tuple[slice, ...]) -> Floats:
        given = [array[part].copy() for array in arrays]
        answer = called(what, function, *given)
        if not all(np.array_equal(copy, array[part]) for copy, array in zip(given, arrays, strict=True)):
            raise InputError(f"{what} changes the array that it is given. Return a new one.")
        constant = isinstance(answer, Real)  # such as a slope of 1
        return numbers(what, np.full(given[0].shape, answer) if constant else answer, given[0].shape)

    whole, corner = attempt(np.s_[:, :, :]), np.s_[:1, :2, :3]
    if not np.isfinite(whole).all():
        raise InputError(
            f"{what} is not finite at z = {arrays[0][~np.isfinite(whole)][0]:.3g}. It must be for every z."
        )
    if not np.allclose(attempt(corner), whole[corner], rtol=1e-6, atol=1e-9):
        raise InputError(f"{what} must treat each number on its own, and give the same answer for it every time.")
    return whole


def check_activation(f: Activation) -> Floats:
    apply, slope = (f"{each} of the activation {quoted(f.name)}" for each in ("apply(z)", "slope(z, a)"))
    # Uneven places, so that none is on a corner; most are near 0, and the farthest near 30.
    z = np.random.default_rng(0).permutation(np.sinh(np.linspace(-4.1, 4.11, 600))).reshape(2, 20, 15)
    a = _elementwise(apply, f.apply, z)
    given = _elementwise(slope, f.slope, z, a)
    true = (_elementwise(apply, f.apply, z + NUDGE) - _elementwise(apply, f.apply, z - NUDGE)) / (2 * NUDGE)
    gaps = np.abs(given - true)
    wrong = gaps > 1e-3 * np.abs(true) + 1e-5 + 1e-9 * np.abs(a)
    if wrong.any():
        worst = np.argmax(gaps * wrong / (1 + z * z))  # where networks work
        raise InputError(
            f"The slope of the activation {quoted(f.name)} is wrong: at z = {z.flat[worst]:.3g} it gives "
            f"{given.flat[worst]:.4g}, but finite differences of apply give {true.flat[worst]:.4g}. "
            f"They differ between z = {z[wrong].min():.3g} and {z[wrong].max():.3g}."
        )
    zero = np.zeros_like(z)  # blank inputs and zero weights give exactly this
    _elementwise(slope, f.slope, zero, _elementwise(apply, f.apply, zero))
    match f.recommended:
        case (str(rule), int(multiple) | float(multiple)) if rule in INIT_RULES.built_in and 0 < multiple < np.inf:
            return np.concatenate([a.ravel(), [multiple * INIT_RULES[rule].limit(2, 16)]])
    raise InputError(f'recommended takes a built-in init rule and a multiple, as in ("he", 1), not {f.recommended!r}.')


def check_init_rule(rule: InitRule) -> Floats:
    limits = []
    for fans in FANS:
        what = f"limit{fans} of the init rule {quoted(rule.name)}"
        first, second = (float(numbers(what, called(what, rule.limit, *fans), ())) for _ in range(2))
        if not 0 <= first < np.inf:
            raise InputError(f"{what} gives {first:g}. It must give r, at least 0, for weights between -r and r.")
        if first != second:
            raise InputError(f"{what} must give the same r every time: mlpviz makes the random draws.")
        limits.append(first)
    return np.array(limits)


def check_optimizer(optimizer: Optimizer) -> Floats:
    what = f"step(gradient, memory, rate, count) of the optimizer {quoted(optimizer.name)}"
    if not isinstance(optimizer.slots, int) or not 0 <= optimizer.slots <= MOST_SLOTS:
        raise InputError(f"slots is the number of arrays of memory, from 0 to {MOST_SLOTS}, not {optimizer.slots!r}.")
    start = np.array([1, -2, 0.5, -0.1, 30, 0])

    def descent() -> Floats:
        """On the bowl w^2 / 2, whose gradient is w."""
        path, memory = [start], [np.zeros_like(start) for _ in range(optimizer.slots)]
        for count in range(1, 21):
            change = numbers(what, called(what, optimizer.step, path[-1].copy(), memory, 0.001, count), start.shape)
            if len(memory) != optimizer.slots or any(np.shape(slot) not in ((), start.shape) for slot in memory):
                raise InputError(f"{what} must keep memory as {optimizer.slots} arrays like the gradient: set slots.")
            if not np.isfinite(change).all():
                raise InputError(f"{what} is not finite where the gradient is {path[-1][~np.isfinite(change)][0]:g}.")
            memory[:] = [np.full(start.shape, slot, float) for slot in memory]
            path.append(path[-1] - change)
        return np.array(path)

    path = descent()
    if not np.array_equal(path, descent()):
        raise InputError(
            f"{what} gives other steps when it is run again. Keep all state in memory, so runs can rewind."
        )
    if not (path[0] - path[-1]) @ start > 0:
        raise InputError(f"{what} does not go downhill. Return what to subtract, as in rate * gradient.")
    return np.asarray(path[0] - path)
