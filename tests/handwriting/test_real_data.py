"""Other people's handwriting and files. The benchmark measures whole sets; some of these take a slice."""

import csv
import gzip

import numpy as np

from mlpviz.handwriting import read_digits, read_strokes
from mlpviz.handwriting.framing import frame
from mlpviz.handwriting.model import classify
from tools.reader.corpus import load_recordings


def pictures_in(folder):
    return sorted(path for path in folder.rglob("*.*") if path.suffix != ".tsv")


def test_single_digits(real_data):
    paths = pictures_in(real_data / "handwriting")[::6]
    readings = [read_digits(path) for path in paths]
    right = np.array([reading.text == path.name[0] for reading, path in zip(readings, paths, strict=True)])
    sure = np.array([bool(reading.digits) and all(digit.sure for digit in reading.digits) for reading in readings])
    assert right.mean() >= 0.97
    assert sure.mean() >= 0.9 and right[sure].mean() >= 0.99


def test_pages(real_data):
    paths = pictures_in(real_data / "pages")
    assert paths and [read_digits(path).text for path in paths] == [path.stem.replace("-", "\n") for path in paths]


def test_forms(real_data):
    with (real_data / "forms" / "SOURCES.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    readings = [read_digits(real_data / "forms" / row["file"]) for row in rows]
    right = np.array([reading.text == row["text"] for reading, row in zip(readings, rows, strict=True)])
    assert right.mean() >= 0.9 and right[[reading.sure for reading in readings]].all()


def test_pen_strokes(real_data):
    recordings = load_recordings(real_data / "strokes" / "pendigits_test.jsonl.gz")[::15]
    assert np.mean([read_strokes(r.strokes).text == str(r.label) for r in recordings]) >= 0.98


def test_every_format_opens_and_few_give_a_sure_digit(real_data):
    readings = [read_digits(path) for path in pictures_in(real_data / "image-formats")]
    assert np.mean([any(digit.sure for digit in reading.digits) for reading in readings]) <= 0.05


def test_mnist(real_data):
    images, labels = (
        np.frombuffer(gzip.decompress((real_data / "mnist" / f"t10k-{name}-ubyte.gz").read_bytes())[skip:], np.uint8)
        for name, skip in (("images-idx3", 16), ("labels-idx1", 8))
    )
    inputs = np.array([frame(image.astype(np.float32) / 255) for image in images.reshape(-1, 28, 28)[::5]])
    assert np.mean(classify(inputs, average=False)[:, :10].argmax(axis=1) != labels[::5]) <= 0.01
