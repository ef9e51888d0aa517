"""Pixels on their way to the browser."""

import io

import numpy as np
from numpy.typing import NDArray

# The channels that give red, green and blue, by how many a picture has. An even number ends with the opacity.
_COLOUR_CHANNELS = {1: [0, 0, 0], 2: [0, 0, 0], 3: [0, 1, 2], 4: [0, 1, 2]}


class Picture:  # not a dataclass, which the JSON encoder would take apart
    """Grey or RGB, with or without opacity. In a frame it reaches the browser as an ImageBitmap."""

    def __init__(self, pixels: NDArray[np.uint8], smooth: bool = False) -> None:
        """`smooth` is for a map or a photo, where JPEG is ten times quicker than PNG and a sixth of the size."""
        self.pixels, self.smooth = pixels, smooth

    def compressed(self) -> bytes:
        """An image file, for a network."""
        from PIL import Image  # a browser's own Python has none, and sends `rgba` instead

        file, image = io.BytesIO(), Image.fromarray(self.pixels)
        if self.smooth:
            image.save(file, "JPEG", quality=90, subsampling=0)
        else:
            image.save(file, "PNG", compress_level=1)
        return file.getvalue()

    def rgba(self) -> bytes:
        pixels = np.atleast_3d(self.pixels)
        channels = pixels.shape[2]
        full = np.full((*pixels.shape[:2], 4), 255, np.uint8)
        for place, channel in enumerate(_COLOUR_CHANNELS[channels]):
            full[..., place] = pixels[..., channel]
        if channels % 2 == 0:
            full[..., 3] = pixels[..., -1]
        return full.tobytes()
