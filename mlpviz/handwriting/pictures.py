"""A file, bytes or a PIL image -> upright 8-bit RGB of a workable size, or a message that names the cause."""

import io
import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from mlpviz.errors import InputError
from mlpviz.handwriting.arrays import WORKING_SIDE, Box, Picture

Source = str | os.PathLike[str] | bytes | Image.Image

PICTURE_EXTENSIONS = ("png", "jpg", "jpeg", "webp", "heic", "heif", "avif", "bmp", "gif", "tif", "tiff")
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "TIFF")  # Pillow's own list would start Ghostscript
MOST_MEGABYTES, MOST_MEGAPIXELS = 50, 120
TOO_MANY_PIXELS = f"The picture has more than {MOST_MEGAPIXELS} megapixels. Shrink or crop it."
TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def contents(source: Source) -> bytes | Image.Image:
    """Reads a path, once: it may be a pipe."""
    if isinstance(source, Image.Image):
        return source
    limit = MOST_MEGABYTES * 2**20
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                source = file.read(limit + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"The file cannot be opened: {getattr(error, 'strerror', None) or error}.") from error
    if not isinstance(source, bytes | bytearray | memoryview):
        raise InputError(f"A picture is a path, bytes or a PIL image, not {type(source).__name__}.")
    if len(source) > limit:
        raise InputError(f"The file is larger than {MOST_MEGABYTES} MB. Shrink it, or save it as a JPEG.")
    if not source:
        raise InputError("The file is empty.")
    return bytes(source)


def open_picture(source: bytes | Image.Image, region: Box | None = None, side: int = WORKING_SIDE) -> Picture:
    """The whole picture, or a closer look at a region of it, shrunk or enlarged to be `side` pixels long."""
    _register_heif()
    try:
        return _decoded(source, region, side)
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise InputError(
            "The file is not a picture, or its start is corrupt. Use PNG, JPEG, WebP, HEIC, AVIF, BMP, GIF or TIFF."
        ) from error
    except Exception as error:  # eight decoders report damage with as many types of error
        raise InputError("The picture is corrupt or cut short. Save or export it again.") from error


@cache
def _register_heif() -> None:
    from pillow_heif.as_plugin import register_heif_opener  # slow to import

    register_heif_opener()


def _decoded(source: bytes | Image.Image, region: Box | None, side: int) -> Picture:
    image = source if isinstance(source, Image.Image) else Image.open(io.BytesIO(source), formats=FORMATS)
    if image.width * image.height > MOST_MEGAPIXELS * 10**6:
        raise InputError(TOO_MANY_PIXELS)
    if not image.width or not image.height:
        raise InputError("The picture has no pixels.")
    size = image.size
    if image is not source and region is None and image.format in ("JPEG", "MPO"):
        image.draft(None, _working_size(size))  # decodes at 1/2, 1/4 or 1/8 of the size, far sooner
    else:
        image.load()  # first, as a TIFF turns itself upright while it loads
        size = image.size
    orientation = _orientation(image)
    size = size[::-1] if orientation > 4 else size
    if region is None:
        return Picture(np.asarray(_turned(_working_rgb(image), orientation)), size, (0, 0, *size))
    part = _working_rgb(_turned(image, orientation).crop(region), side)
    if (zoom := side / max(part.size)) > 1:
        part = part.resize((round(part.width * zoom), round(part.height * zoom)), Image.Resampling.BICUBIC)
    return Picture(np.asarray(part), size, region)


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        return int(orientation) if orientation in TURNS else 1
    except Exception:  # damaged metadata is no reason to refuse good pixels
        return 1


def _turned(image: Image.Image, orientation: int) -> Image.Image:
    # ImageOps.exif_transpose would turn the full-size picture, and fails on metadata that it cannot write back.
    return image.transpose(TURNS[orientation]) if orientation in TURNS else image


def _working_size(size: tuple[int, int], side: int = WORKING_SIDE) -> tuple[int, int]:
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _working_rgb(image: Image.Image, side: int = WORKING_SIDE) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    if image.mode == "La":
        image = image.convert("LA")
    image = image if image.mode == mode else image.convert(mode)
    image = image.resize(_working_size(image.size, side), Image.Resampling.HAMMING, reducing_gap=2)
    return _on_backdrop(image) if mode == "RGBA" else image.convert("RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep grey to 0..255, where it needs scaling."""
    values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
    values -= min(values.min(), 0)
    values *= 255 / (values.max() or 1)
    return Image.fromarray(values.astype(np.uint8))


def _on_backdrop(image: Image.Image) -> Image.Image:
    """Bare ink gets the backdrop that shows it best. A cut-out piece of paper gets more of its own colour."""
    alpha = np.asarray(image.getchannel("A"))
    visible = alpha > alpha.max() / 2
    colour = (255, 255, 255)
    if visible.any() and alpha.min() < 255:
        colours = np.asarray(image)[visible][:, :3]
        grey = np.asarray(image.convert("L"))[visible]
        extent = np.count_nonzero(visible.any(axis=0)) * np.count_nonzero(visible.any(axis=1))
        if len(grey) > 0.7 * extent and np.ptp(grey) > 60:
            colour = tuple(np.median(colours, axis=0).astype(int).tolist())
        elif grey.mean() > 150:
            colour = (0, 0, 0)
    return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")
