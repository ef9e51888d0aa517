"""A small picture of each toy data set."""

import io
from functools import cache

import numpy as np

from mlpviz.data.toys import make_toy
from mlpviz.stage.palette import class_colours

SIZE = 96


@cache
def dots(name: str) -> list[tuple[int, int, float, str]]:
    """Each one's place, radius and colour."""
    dataset = make_toy(
        name, points=420, noise=0.01, classes=2 if name == "checkerboard" else 3, test_share=0.05, seed=0
    )
    if dataset.one_input:
        curve = np.column_stack([dataset.train_x, dataset.train_y])[:200]
        shares = (curve - curve.min(axis=0)) / np.ptp(curve, axis=0) - 0.5
        return [
            (round(x), round(y), 3, class_colours(1)[0]) for x, y in (SIZE * (0.5 + shares * [0.84, -0.6])).tolist()
        ]
    places = SIZE / 2 + dataset.train_x * [1, -1] * (0.42 * SIZE / np.abs(dataset.train_x).max(initial=1))
    colours, found = class_colours(3), []
    for (x, y), answer in zip(places.tolist(), dataset.train_y.tolist(), strict=True):
        radius = 2 if dataset.classes else round(min(0.5 + 1.6 * abs(answer), 4), 1)
        found.append((round(x), round(y), radius, colours[int(answer if dataset.classes else answer > 0)]))
    return found


@cache
def thumbnail(name: str) -> bytes:
    """A PNG file."""
    from PIL import Image, ImageDraw  # a browser's own Python has none, and sends the dots instead

    picture = Image.new("RGBA", (SIZE, SIZE))
    draw = ImageDraw.Draw(picture)
    for x, y, radius, colour in dots(name):
        draw.circle((x, y), radius, fill=colour)
    file = io.BytesIO()
    picture.quantize(4).save(file, "PNG")  # they ride in every run of the app
    return file.getvalue()
