"""The handwriting reader's answers, put into words and pictures."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mlpviz.handwriting import Digit, Reading, Steps, evidence
from mlpviz.handwriting.arrays import Pixels
from mlpviz.stage.palette import CLASS_COLOURS, rgb
from mlpviz.stage.pictures import Picture

if TYPE_CHECKING:  # it would load the whole race, which `mlpviz read` has no use for
    from mlpviz.stage.board import Payload


def summary(reading: Reading) -> str:
    if not reading.digits:
        return "no digit found"
    text = reading.text.replace("\n", " / ")
    return text if reading.sure else f"{text} ({_doubt(reading)})"


def _doubt(reading: Reading) -> str:
    return "not sure: some ink was left out" if reading.left_out else "not sure"


def record(file: str, reading: Reading | str) -> dict[str, Any]:
    """A row for the table of results. `reading` is a message where the file could not be read."""
    if isinstance(reading, str):
        return {"file": file, "text": "", "confidence": None, "note": reading}
    digits = reading.digits
    return {
        "file": file,
        "text": reading.text.replace("\n", " "),
        "confidence": round(min(digit.confidence for digit in digits), 4) if digits else None,
        "note": "no digit found" if not digits else "" if reading.sure else _doubt(reading),
    }


def evidence_picture(digit: Digit) -> Pixels:
    """The input in dark grey, with blue where ink spoke for the answer and orange where it spoke against."""
    signed = evidence(digit)
    signed = signed / max(float(np.abs(signed).max()), 1e-12)
    colour = np.where(signed[..., None] > 0, rgb(CLASS_COLOURS[0]), rgb(CLASS_COLOURS[1]))
    pixels = 50 * digit.pixels[..., None] + 1.3 * np.sqrt(np.abs(signed))[..., None] * colour
    return np.asarray(pixels.clip(0, 255), np.uint8)


def steps(digit: Digit) -> list[tuple[str, Pixels]]:
    return [*digit.stage_arrays, ("Blue spoke for it, orange against", evidence_picture(digit))]


def _remark(digit: Digit, reading: Reading) -> str:
    which = " Some ink was left out of the answer." if reading.left_out else ""
    which += " Click another digit to see its reading." if len(reading.digits) > 1 else ""
    if digit.sure:
        return f"Read as {digit.digit}, with probability {min(digit.confidence, 0.999):.1%}.{which}"
    return f"Not sure. If this is one digit, {digit.digit} is the best guess, at {digit.confidence:.0%}.{which}"


def explanation(reading: Reading | None, chosen: int, with_steps: bool = True) -> "Payload":
    """What stage/web/pad.js shows: every digit, and how the chosen one was read."""
    if reading is None:
        return {"reading": "", "rows": [], "text": "The answer appears here", "remark": "", "steps": [], "left_out": []}
    digits, left_out = reading.digits, [list(box) for box in reading.left_out]
    # What went wrong before a digit was framed shows only in the picture of all the ink.
    before = reading.stage_arrays if with_steps and (not digits or left_out or reading.steps != Steps()) else []
    if not digits:
        remark = "There is ink, but the network does not take it for a digit." if left_out else ""
        return {
            "reading": "",
            "rows": [],
            "text": "No digit found",
            "remark": remark,
            "steps": _pictures(before),
            "left_out": left_out,
        }
    chosen = chosen if 0 <= chosen < len(digits) else len(digits) - 1
    return {
        "reading": reading.text,
        "rows": [[{"digit": digit.digit, "sure": digit.sure} for digit in row] for row in reading.rows],
        "chosen": chosen,
        "remark": _remark(digits[chosen], reading),
        "steps": _pictures([*before, *steps(digits[chosen])]) if with_steps else [],
        "left_out": left_out,
    }


def _pictures(stages: list[tuple[str, Pixels]]) -> list[tuple[str, Picture]]:
    return [(label, Picture(pixels)) for label, pixels in stages]
