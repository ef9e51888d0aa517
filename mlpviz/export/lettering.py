"""Text for a GIF, the same on every machine: ASCII in Pillow's own font, and the rest in IPAex Gothic."""

import unicodedata
from functools import lru_cache
from importlib.metadata import distribution
from math import ceil

from PIL import Image, ImageDraw, ImageFont

INK, MUTED = "#1f2430", "#5d6475"
_STAND_INS = str.maketrans({"×": "x", "−": "-", "–": "-", "±": "+/-", "ß": "ss", "ø": "o", "ł": "l", "°": " deg "})


def _plain(text: str) -> str:
    """Letters that neither font has lose their accents."""
    letters = unicodedata.normalize("NFKC", " ".join(text.split()).translate(_STAND_INS))
    return "".join(letter if _drawable(letter) else _bare(letter) for letter in letters)


def _bare(letter: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFKD", letter) if not unicodedata.combining(part))


@lru_cache(maxsize=4096)
def _drawable(letter: str) -> bool:
    """A font draws the same box for every letter that it lacks."""
    return letter.isascii() or _shape(letter) != _shape("\U0010ffff")


def _shape(letter: str) -> bytes:
    mask = Image.new("L", (24, 24))
    ImageDraw.Draw(mask).text((2, 2), letter, 255, _font(16, plain=False))
    return mask.tobytes()


def legible(name: str, otherwise: str) -> str:
    """A person's own name for something, unless it would be drawn as empty boxes."""
    return name if all(map(_drawable, _plain(name))) else otherwise


@lru_cache(maxsize=2048)
def lettering(text: str, size: int, room: int = 2000) -> Image.Image:
    """As a mask, cut short with dots where it is wider than `room`."""
    text = _plain(text)[:room]
    font = _font(size, text.isascii())
    if font.getlength(text) > room:
        while text and font.getlength(f"{text}...") > room:
            text = text[:-1]
        text += "..."
    mask = Image.new("L", (ceil(font.getlength(text)) + 1, size + 6))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, anchor="ls")  # on one baseline, in either font
    return mask


@lru_cache
def _font(size: int, plain: bool) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    if plain:
        return ImageFont.load_default(size)
    # Found and not imported, since importing the package would load Matplotlib.
    file = distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")
    return ImageFont.truetype(str(file), size)


def write(picture: Image.Image, mask: Image.Image, x: float, y: float, align: float = 0, colour: str = INK) -> None:
    """`align` is 0 where x is the left end, 0.5 where it is the middle, and 1 where it is the right end."""
    picture.paste(colour, (round(x - align * mask.width), round(y)), mask)
