"""Arrays as image files."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image


class Picture:
    """An encoded image. In a frame it reaches the browser as an ImageBitmap."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    @classmethod
    def jpeg(cls, pixels: NDArray[np.uint8]) -> "Picture":
        """For smooth maps: ten times quicker to make than PNG, and a sixth of the size."""
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=90, subsampling=0)
        return cls(file.getvalue())

    @classmethod
    def png(cls, pixels: NDArray[np.uint8] | Image.Image) -> "Picture":
        file = io.BytesIO()
        (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, "PNG", compress_level=1)
        return cls(file.getvalue())
