"""Reads handwritten digits in pictures and drawings, and shows how.

Drawings need NumPy alone. The names that need Pillow or OpenCV are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mlpviz.handwriting.drawings import read_strokes
from mlpviz.handwriting.reading import Digit, Reading, evidence
from mlpviz.handwriting.steps import STEP_HELP, Steps

if TYPE_CHECKING:
    from mlpviz.handwriting.boxes import draw_boxes
    from mlpviz.handwriting.examples import EXAMPLES
    from mlpviz.handwriting.photos import read_digits
    from mlpviz.handwriting.pictures import PICTURE_EXTENSIONS

_HOMES = {"EXAMPLES": "examples", "PICTURE_EXTENSIONS": "pictures", "draw_boxes": "boxes", "read_digits": "photos"}
__all__ = [
    "EXAMPLES",
    "PICTURE_EXTENSIONS",
    "STEP_HELP",
    "Digit",
    "Reading",
    "Steps",
    "draw_boxes",
    "evidence",
    "read_digits",
    "read_strokes",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
