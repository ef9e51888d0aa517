"""Reads handwritten digits in pictures and drawings, and shows how."""

from mlpviz.handwriting.examples import EXAMPLES
from mlpviz.handwriting.pictures import PICTURE_EXTENSIONS
from mlpviz.handwriting.reader import read_digits, read_strokes
from mlpviz.handwriting.reading import Digit, Reading, draw_boxes, evidence
from mlpviz.handwriting.steps import STEP_HELP, Steps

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
