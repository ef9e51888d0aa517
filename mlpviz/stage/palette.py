"""The colours of every page. Classes and lanes have separate palettes, both chosen for colour-blind viewers."""

import numpy as np

from mlpviz.core.arrays import Floats

# After Okabe and Ito. Points also take a shape from their class, which tells apart those past the eighth.
CLASS_COLOURS = ("#1a82c8", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#c9bd2a", "#8c8c8c")
# After Paul Tol's schemes, keeping to those that show on both a light and a dark page.
LANE_COLOURS = (
    *("#33bbee", "#7a5af0", "#ee3377", "#999933", "#ee7733", "#009988"),
    *("#aa4499", "#4477aa", "#cc6677", "#66aa44", "#aa7744", "#888888"),
)
PAPER = {False: "#f6f7f9", True: "#171b24"}  # behind a map, by whether the theme is dark


def rgb(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:])), np.float32)


def class_colours(count: int) -> list[str]:
    return [CLASS_COLOURS[index % len(CLASS_COLOURS)] for index in range(count)]


def lane_colour(lane: int) -> str:
    return LANE_COLOURS[lane % len(LANE_COLOURS)]
