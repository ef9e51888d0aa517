"""A reading, drawn on its picture."""

from PIL import Image, ImageDraw, ImageFont

from mlpviz.handwriting.arrays import Box
from mlpviz.handwriting.reading import Reading

SURE_COLOUR, UNSURE_COLOUR, LEFT_OUT_COLOUR = "#0072b2", "#d55e00", "#cc79a7"
SMALLEST_PREVIEW = 280
CROWD = 40


def draw_boxes(reading: Reading) -> Image.Image:
    """The preview, with a box and the answer at each digit. A doubtful one has a question mark.

    Ink that was left out has a box with no answer.
    """
    picture = reading.picture.copy()
    if max(picture.size) < SMALLEST_PREVIEW:
        zoom = -(-SMALLEST_PREVIEW // max(picture.size))
        picture = picture.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST)
    draw, scale = ImageDraw.Draw(picture), max(picture.size) / max(reading.size)
    is_crowded = len(reading.digits) > CROWD  # bold boxes and tags would then hide the writing
    line, least_tag = (1, 8) if is_crowded else (2 + max(picture.size) // 800, 14)

    def outline(box: Box, colour: str) -> tuple[float, float, float]:
        left, top, right, bottom = (edge * scale for edge in box)
        left, top = max(left - 2 * line, 0), max(top - 2 * line, 0)
        right, bottom = min(right + 2 * line, picture.width), min(bottom + 2 * line, picture.height)
        draw.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), outline=colour, width=line)
        return left, top, bottom

    for box in reading.left_out:
        outline(box, LEFT_OUT_COLOUR)
    for digit in reading.digits:
        colour, label = (SURE_COLOUR, f"{digit.digit}") if digit.sure else (UNSURE_COLOUR, f"{digit.digit}?")
        left, top, bottom = outline(digit.box, colour)
        height = round(min(max(0.35 * (bottom - top), least_tag), 20 + max(picture.size) / 40))
        font, tag_top = ImageFont.load_default(height), max(top - height, 0)
        tag_width = draw.textlength(label, font) + height / 2
        draw.rectangle((left, tag_top, left + tag_width, tag_top + height), fill=colour)
        draw.text((left + tag_width / 2, tag_top + height / 2), label, "white", font, anchor="mm")
    return picture
