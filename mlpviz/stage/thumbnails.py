"""A small picture of each toy data set."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from mlpviz.data.toys import make_toy
from mlpviz.stage.palette import class_colours

SIZE = 96


@cache
def thumbnail(name: str) -> bytes:
    """A PNG file."""
    dataset = make_toy(
        name, points=420, noise=0.01, classes=2 if name == "checkerboard" else 3, test_share=0.05, seed=0
    )
    picture = Image.new("P", (SIZE, SIZE))
    picture.putpalette([0, 0, 0, *bytes.fromhex("".join(colour[1:] for colour in class_colours(3)))])
    draw = ImageDraw.Draw(picture)
    places = SIZE / 2 + dataset.train_x * [1, -1] * (0.42 * SIZE / np.abs(dataset.train_x).max(initial=1))
    for (x, y), answer in zip(places, dataset.train_y, strict=True):
        radius = 2 if dataset.classes else min(0.5 + 1.6 * abs(float(answer)), 4)
        draw.circle((x, y), radius, fill=1 + int(answer if dataset.classes else answer > 0))
    file = io.BytesIO()
    picture.save(file, "PNG", transparency=0)
    return file.getvalue()
