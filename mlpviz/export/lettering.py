"""Text for a GIF, in Pillow's built-in font, which is the same on every machine but has only ASCII."""

import unicodedata
from functools import lru_cache
from math import ceil

from PIL import Image, ImageDraw, ImageFont

INK, MUTED = "#1f2430", "#5d6475"
_STAND_INS = str.maketrans({"×": "x", "−": "-", "–": "-", "±": "+/-", "ß": "ss", "ø": "o", "ł": "l", "°": " deg "})


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(text.split()).translate(_STAND_INS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def legible(name: str, otherwise: str) -> str:
    """A person's own name for something, unless it would be drawn as empty boxes."""
    return name if _plain(name).isascii() else otherwise


@lru_cache(maxsize=2048)
def lettering(text: str, size: int, room: int = 2000) -> Image.Image:
    """As a mask, cut short with dots where it is wider than `room`."""
    font, text = _font(size), _plain(text)[:room]
    if font.getlength(text) > room:
        while text and font.getlength(f"{text}...") > room:
            text = text[:-1]
        text += "..."
    mask = Image.new("L", (ceil(font.getlength(text)) + 1, size + 6))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask


_font = lru_cache(ImageFont.load_default)


def write(picture: Image.Image, mask: Image.Image, x: float, y: float, align: float = 0, colour: str = INK) -> None:
    """`align` is 0 where x is the left end, 0.5 where it is the middle, and 1 where it is the right end."""
    picture.paste(colour, (round(x - align * mask.width), round(y)), mask)
