"""The shipped network at work on one input, for stage/web/pad/: its layers lit up, and its being fooled."""

from functools import cache, lru_cache

import numpy as np

from mlpviz.core.arrays import Floats, Integers
from mlpviz.handwriting import Reading
from mlpviz.handwriting.fooling import PEN_SHARE, easiest, fool
from mlpviz.handwriting.framing import SIDE, frame
from mlpviz.handwriting.model import NOT_A_DIGIT, classify, pixel_evidence
from mlpviz.handwriting.pen import glyph_ink
from mlpviz.handwriting.shapes import DIGIT_FORMS, shape
from mlpviz.handwriting.thinking import Thought
from mlpviz.stage.board import Payload
from mlpviz.stage.requests import Strokes, Unit

WIRED_UNITS, WIRES_A_UNIT = 14, 3
LEVELS = 21  # sizes of a change, from none of it to all


@cache
def opening_example() -> Strokes:
    """A 3 and an 8 in the pad's pixels. On its way the 8 passes for several other digits."""
    placed = [(DIGIT_FORMS[3][0], (110, 85)), (DIGIT_FORMS[8][0], (320, 80))]
    return [(stroke * (2.1, 2.2) + corner).round().tolist() for form, corner in placed for stroke in shape(form)]


def in_focus(reading: Reading | None, chosen: int, strokes: Strokes) -> tuple[int, Floats | None]:
    """The digit to explain, and its input. Unless one is chosen, a drawing's is the one under the pen.

    Ink that is no digit, or not yet, has the number -1.
    """
    digits = reading.digits if reading else []
    if 0 <= chosen < len(digits) or not strokes:
        chosen = chosen if 0 <= chosen < len(digits) else len(digits) - 1
        refused = reading.refused[-1][1] if reading and reading.refused else None
        return chosen, digits[chosen].pixels if digits else refused
    x, y = np.mean(strokes[-1], axis=0)
    for number, digit in reversed(list(enumerate(digits))):
        left, top, right, bottom = digit.box
        if left <= max(x, 0) <= right and top <= max(y, 0) <= bottom:
            return number, digit.pixels
    unread = strokes[-1:] if digits else strokes
    return -1, frame(glyph_ink([np.array(stroke, float) for stroke in unread], PEN_SHARE))


def activity(pixels: Floats | None, probabilities: Floats | None, pointed: Unit | None) -> Payload:
    """`probabilities` are the reader's, where it took the pixels for a digit. The last output stands for no digit."""
    blank, pixels = pixels is None, np.zeros((SIDE, SIDE), np.float32) if pixels is None else pixels
    thought = Thought(pixels)
    digits = thought.outputs[:NOT_A_DIGIT] if probabilities is None else probabilities
    outputs = np.append(digits, max(1 - digits.sum(), 0))
    return {
        "layers": [(255 * (not blank) * a / max(float(a.max()), 1e-9)).astype(np.uint8) for a in thought.a],
        "outputs": None if blank else outputs,
        "wires": [] if blank else _wires(thought, int(outputs.argmax())),
        "lens": pointed and _lens(thought, pixels, pointed),
    }


def _wires(thought: Thought, answer: int) -> list[Payload]:
    """For each layer, what adds most to the units that add most to the answer."""
    wires: list[Payload] = []
    units: Integers = np.array([answer])
    for layer in range(len(thought.a), 0, -1):
        sources, added = thought.strongest_inputs(layer, units, WIRES_A_UNIT if wires else WIRED_UNITS)
        strength = (added / max(float(added.max()), 1e-9)).clip(0, 1)
        wires.insert(0, {"from": sources.ravel(), "to": np.tile(units, len(sources)), "strength": strength.ravel()})
        totals = np.bincount(sources.ravel(), strength.ravel())
        units = np.argsort(-totals)[: min(WIRED_UNITS, np.count_nonzero(totals))]
    return wires


def _lens(thought: Thought, pixels: Floats, pointed: Unit) -> Payload | None:
    layer, unit = pointed.layer, pointed.unit
    if layer == len(thought.a) and unit <= NOT_A_DIGIT:
        values, answer = pixel_evidence(pixels, unit), "its being no digit" if unit == NOT_A_DIGIT else _a(unit)
        words = f"Blue ink speaks for {answer}, and orange ink against."
        words = words if pixels.any() else f"Write something, to see which ink speaks for {answer}."
    elif layer < len(thought.a) and unit < len(thought.a[layer]):
        values, here = thought.looks_for(layer, unit), "" if layer == 1 else ", given this input,"
        words = f"Unit {unit + 1} of layer {layer} looks{here} for ink on blue and none on orange."
        words += f" It is {'on' if thought.a[layer][unit] > 0 else 'off'}." * bool(pixels.any())
    else:
        return None
    # One outlier should not wash out the rest.
    scale = max(float(np.quantile(np.abs(values), 0.99)), float(np.abs(values).max()) / 3, 1e-12)
    return {"layer": layer, "unit": unit, "values": (values.ravel() / scale).clip(-1, 1), "words": words}


def _a(digit: int) -> str:
    return f"{'an' if digit == 8 else 'a'} {digit}"


def fooling(pixels: Floats, digit: int, wanted: int | None) -> Payload:
    """Without a `wanted` answer, or where it is the right one, a likely easy one is taken."""
    if wanted is None or wanted == digit:
        wanted = easiest(pixels, digit)
    return _fooling(pixels.astype(np.float32).tobytes(), digit, wanted)


@lru_cache(32)
def _fooling(content: bytes, digit: int, wanted: int) -> Payload:
    pixels = np.frombuffer(content, np.float32).reshape(SIDE, SIDE)
    found, shares = fool(pixels, wanted), np.linspace(0, 1, LEVELS, dtype=np.float32)[:, None, None]
    ways = []
    for change in (found.change, found.noise):
        outputs = classify(pixels + shares * change, average=False)
        outputs = np.column_stack([outputs[:, :NOT_A_DIGIT], outputs[:, NOT_A_DIGIT:].sum(axis=1)])
        ways.append({"change": change.ravel(), "answers": outputs.argmax(axis=1), "confidence": outputs.max(axis=1)})
    size, noisy = np.sqrt(np.mean(found.change**2)), ways[1]["answers"][-1]
    noise = "leaves its answer as it was" if noisy == digit else "confuses it too"
    noise = noise if noisy in (digit, wanted) else f"confuses it, but does not make it say {wanted}"
    words = (
        f"Moving each pixel by about {size:.0%}, in just the right direction, makes the network sure of {_a(wanted)}. "
        f"Random noise of the same size {noise}."
    )
    return {"digit": digit, "wanted": wanted, "pixels": pixels.ravel(), "ways": ways, "words": words}
