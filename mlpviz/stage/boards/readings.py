"""The handwriting reader's answers, put into words and pictures."""

from typing import Any

import numpy as np

from mlpviz.handwriting import Digit, Reading, evidence
from mlpviz.handwriting.arrays import Pixels
from mlpviz.stage.board import Payload
from mlpviz.stage.palette import CLASS_COLOURS, rgb
from mlpviz.stage.pictures import Picture


def summary(reading: Reading) -> str:
    if not reading.digits:
        return "no digit found"
    text = reading.text.replace("\n", " / ")
    return text if all(digit.sure for digit in reading.digits) else f"{text} (not sure)"


def record(file: str, reading: Reading | str) -> dict[str, Any]:
    """A row for the table of results. `reading` is a message where the file could not be read."""
    if isinstance(reading, str):
        return {"file": file, "text": "", "confidence": None, "note": reading}
    digits = reading.digits
    return {
        "file": file,
        "text": reading.text.replace("\n", " "),
        "confidence": round(min(digit.confidence for digit in digits), 4) if digits else None,
        "note": "no digit found" if not digits else "" if all(digit.sure for digit in digits) else "not sure",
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


def _remark(digit: Digit, several: bool) -> str:
    which = " Click another digit to see its reading." if several else ""
    if digit.sure:
        return f"Read as {digit.digit}, with probability {min(digit.confidence, 0.999):.1%}.{which}"
    return f"Not sure. If this is one digit, {digit.digit} is the best guess, at {digit.confidence:.0%}.{which}"


def explanation(reading: Reading | None, chosen: int) -> Payload:
    """What stage/web/pad.js shows: every digit, and how the chosen one was read."""
    if reading is None or not reading.digits:
        text = "No digit found" if reading else "The answer appears here"
        return {"reading": "", "rows": [], "text": text, "remark": "", "steps": []}
    digits = reading.digits
    chosen = chosen if 0 <= chosen < len(digits) else len(digits) - 1
    return {
        "reading": reading.text,
        "rows": [[{"digit": digit.digit, "sure": digit.sure} for digit in row] for row in reading.rows],
        "chosen": chosen,
        "remark": _remark(digits[chosen], len(digits) > 1),
        "probabilities": digits[chosen].probabilities,
        "steps": [(label, Picture(picture)) for label, picture in steps(digits[chosen])],
    }
