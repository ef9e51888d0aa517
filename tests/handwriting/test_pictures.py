"""Every kind of file gives the reading of a clean picture, or a message that names the cause."""

import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image
from pillow_heif import from_pillow

from mlpviz.errors import InputError
from mlpviz.handwriting import PICTURE_EXTENSIONS, read_digits

FORMATS = ["PNG", "JPEG", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "TIFF"]


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    if format == "HEIF":  # not through Pillow, to which the reader must introduce this format itself
        from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def grey(cover):
    return Image.fromarray((255 * (1 - cover)).astype(np.uint8))


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIB4x", width, height, 8)) + chunk(b"IDAT")


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_read(cover, format):
    assert read_digits(saved(grey(cover()).convert("RGB"), format)).text == "427"
    assert format.lower() in PICTURE_EXTENSIONS


def test_a_path_bytes_and_an_image_read_alike(cover, tmp_path):
    image, path = grey(cover()), tmp_path / "number.png"
    image.save(path)
    answers = [read_digits(source).as_json() for source in (image, path, str(path), path.read_bytes())]
    assert answers[0]["text"] == "427"
    assert answers == answers[:1] * 4


@pytest.mark.parametrize(
    ("mode", "format"), [("1", "PNG"), ("P", "PNG"), ("LA", "PNG"), ("RGBA", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF")]
)
def test_colour_modes(cover, mode, format):
    assert read_digits(saved(grey(cover()).convert(mode), format)).text == "427"


@pytest.mark.parametrize(
    ("dtype", "ink", "paper", "format"),
    [(np.uint16, 9000, 60000, "PNG"), (np.uint16, 400, 4000, "TIFF"), (np.float32, 0.1, 0.9, "TIFF")],
)
def test_deep_grey_is_scaled_and_not_clipped(cover, dtype, ink, paper, format):
    values = (paper + (ink - paper) * cover()).astype(dtype)
    assert read_digits(saved(Image.fromarray(values), format)).text == "427"


@pytest.mark.parametrize("colour", ["black", "white", "yellow", "gray"])
@pytest.mark.parametrize("text", ["427", "1"])
def test_ink_on_transparency(cover, colour, text):
    image = Image.new("RGB", (400, 240), colour)
    image.putalpha(Image.fromarray((255 * cover(text)).astype(np.uint8)))
    assert read_digits(saved(image)).text == text


def test_a_transparent_palette_entry_is_not_ink(cover):
    image = Image.fromarray((cover() > 0.5).astype(np.uint8))
    image.putpalette([0, 0, 0, 0, 0, 0])
    assert read_digits(saved(image, transparency=0, bits=8)).text == "427"


def test_paper_with_a_transparent_margin(cover):
    image = Image.new("RGBA", (500, 340))
    image.paste(grey(cover()), (50, 50))
    assert read_digits(image).text == "427"


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [
        (2, np.fliplr),
        (3, lambda a: np.rot90(a, 2)),
        (4, np.flipud),
        (5, np.transpose),
        (6, np.rot90),
        (7, lambda a: np.rot90(a, 2).T),
        (8, lambda a: np.rot90(a, -1)),
    ],
)
def test_exif_rotation_gives_the_upright_text_size_and_boxes(cover, format, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    reading = read_digits(saved(grey(stored(cover())), format, exif=exif))
    assert (reading.text, reading.size, reading.picture.size) == ("427", (400, 240), (400, 240))
    assert np.allclose(reading.digits[0].box, read_digits(grey(cover())).digits[0].box, atol=2)


def test_a_small_digit_in_the_corner_of_fifty_megapixels(cover):
    image = Image.new("L", (8660, 5780), 255)
    image.paste(grey(cover("3", (100, 100), (20, 15), height=70, pen=4)), (8500, 5640))
    reading = read_digits(saved(image, "JPEG"))
    assert (reading.text, reading.size, max(reading.picture.size)) == ("3", (8660, 5780), 1000)
    assert np.allclose(reading.digits[0].box[:2], (8520, 5655), atol=8)


def test_the_callers_image_is_left_as_it_was(cover):
    image = Image.open(io.BytesIO(saved(grey(cover()).resize((2400, 1440)), "JPEG")))
    assert read_digits(image).text == "427"
    assert (image.size, image.mode) == ((2400, 1440), "L")


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1), (2, 40), (5000, 21)])
def test_extreme_shapes_hold_no_sure_digit(size):
    noise = np.random.default_rng(0).integers(0, 256, size, np.uint8)
    assert not any(digit.sure for digit in read_digits(Image.fromarray(noise)).digits)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"a,b\n1,2\n", "not a picture"),
        (lambda: b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a picture"),
        (lambda: saved(Image.linear_gradient("L"))[:200], "corrupt"),
        (lambda: bytes(50 * 2**20 + 1), "50 MB"),
        (lambda: png_header(11_000, 11_000), "120 megapixels"),
        (lambda: png_header(60_000, 60_000), "120 megapixels"),
        (lambda: "no/such/file.png", "cannot be opened"),
        (lambda: ".", "cannot be opened"),
        (lambda: Image.new("L", (0, 0)), "no pixels"),
        (lambda: 7, "not int"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(make, cause):
    with pytest.raises(InputError, match=cause) as error:
        read_digits(make())
    assert "\n" not in str(error.value)


@pytest.fixture(scope="module")
def small_files(cover):
    image = grey(cover("2", (32, 32), (7, 5), height=22, pen=2)).convert("RGB")
    return {format: saved(image, format) for format in FORMATS}


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=70)
@given(
    format=st.sampled_from(FORMATS),
    damage=st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=5),
    kept=st.just(1.0) | st.floats(0, 1),
)
def test_damaged_bytes_give_a_reading_or_a_message(small_files, format, damage, kept):
    data = bytearray(small_files[format])
    for place, value in damage:
        data[place % len(data)] = value
    try:
        reading = read_digits(bytes(data[: int(kept * len(data))]))
    except InputError as error:
        assert str(error).endswith(".") and "\n" not in str(error)
    else:
        assert len(reading.text.replace("\n", "")) == len(reading.digits)
