"""Accuracy and speed of the handwriting reader, through its public functions.

MLPVIZ_TEST_DATA=FOLDER python -m benchmarks.handwriting [PART...]
"""

import csv
import gzip
import io
import os
import statistics
import time
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from mlpviz.handwriting import EXAMPLES, STEP_HELP, Reading, Steps, read_digits, read_strokes
from mlpviz.handwriting.examples import write
from mlpviz.handwriting.framing import frame
from mlpviz.handwriting.model import classify
from mlpviz.handwriting.pen import fit_strokes
from mlpviz.handwriting.shapes import OUTLINES, scribble, shape
from tools.reader.corpus import load_recordings
from tools.reader.scenes import FORMS, PAGES, drawn_number, scenes
from tools.reader.sheets import scanned_hand
from tools.reader.train import HELD_OUT_SCANS

SEED = 100  # of the generated scenes; development used lower ones


def report(name: str, outcomes: list[bool]) -> None:
    print(f"{name:44} {sum(outcomes):5} of {len(outcomes):5}  {np.mean(outcomes):7.2%}")


def pictures_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.*") if path.suffix != ".tsv")


def handwriting(data: Path) -> None:
    readings = {path: read_digits(path) for path in pictures_in(data / "handwriting")}
    right = {path: reading.text == path.name[0] for path, reading in readings.items()}
    for source in sorted({path.parent for path in right}):
        report(f"  {source.name}", [right[path] for path in right if path.parent == source])
    report("handwriting, whole text right", list(right.values()))
    sure = {path: r.sure for path, r in readings.items()}
    report("  marked sure", list(sure.values()))
    report("  right among the sure", [right[path] for path in right if sure[path]])


def report_texts(name: str, readings: list[Reading], truths: list[str]) -> None:
    """Whole pictures, then digits in order, then how far the sure digits can be trusted."""
    in_order, among_sure = [], []
    for reading, truth in zip(readings, truths, strict=True):
        sure = [flag for row in reading.rows for flag in (*(digit.sure for digit in row), False)][:-1]
        matched = np.zeros(len(reading.text), bool)
        for _, start, size in SequenceMatcher(None, truth, reading.text, autojunk=False).get_matching_blocks():
            matched[start : start + size] = True
        right = sum(bool(hit) and sign != "\n" for hit, sign in zip(matched, reading.text, strict=True))
        in_order += [True] * right + [False] * (max(len(truth) - truth.count("\n"), len(reading.digits)) - right)
        among_sure += matched[np.array(sure, bool)].tolist()
    whole = [reading.text == truth for reading, truth in zip(readings, truths, strict=True)]
    sure_whole = [right for right, reading in zip(whole, readings, strict=True) if reading.sure]
    counts = {"pictures": whole, "digits": in_order, "sure pictures": sure_whole, "sure digits": among_sure}
    print(f"{name:31}", *(f"{what} {sum(flags):5} of {len(flags):<5}" for what, flags in counts.items()))


def forms(data: Path) -> None:
    with (data / "forms" / "SOURCES.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    report_texts("real forms", [read_digits(data / "forms" / row["file"]) for row in rows], [r["text"] for r in rows])


def generated(data: Path) -> None:
    """Generated forms and pages, filled in with MNIST's test digits."""
    _report_scenes(*_mnist(data, "t10k"), SEED)


def development(data: Path) -> None:
    """The same with another seed and the training scans that the network never learned from. Tune on these."""
    images, labels = _mnist(data, "train")
    _report_scenes(images[-HELD_OUT_SCANS:], labels[-HELD_OUT_SCANS:], seed=2)


def _report_scenes(images: np.ndarray, labels: np.ndarray, seed: int) -> None:
    hand = scanned_hand({digit: images[labels == digit] for digit in range(10)})
    for kind in FORMS | PAGES:
        made = list(scenes(kind, 200 if kind in FORMS else 2 if "660" in kind else 20, hand, seed))
        report_texts(kind, [read_digits(scene.picture) for scene in made], [scene.text for scene in made])


def drawn(data: Path) -> None:
    rng = np.random.default_rng(SEED)
    styles = {
        "a small 0": lambda: {"zero": rng.uniform(0.22, 0.5)},
        "steep, digits upright": lambda: {"degrees": rng.uniform(20, 42) * rng.choice([1, 1, -1])},
        "steep, digits turned": lambda: {"degrees": rng.uniform(20, 42) * rng.choice([1, 1, -1]), "turned": True},
    }
    for name, style in styles.items():
        texts = [f"{rng.integers(1, 10)}0{rng.integers(11, 100)}" for _ in range(200)]
        report_texts(name, [read_strokes(drawn_number(text, rng, **style())) for text in texts], texts)
    for name, outlines in OUTLINES.items():
        drawings = [fit_strokes(shape(outlines[index % len(outlines)], rng), 200) for index in range(200)]
        report(f"sure digit in a {name}", [read_strokes(strokes).sure for strokes in drawings])


def pages(data: Path) -> None:
    outcomes = []
    for path in pictures_in(data / "pages"):
        truth, text = path.stem.replace("-", ""), read_digits(path).text.replace("\n", "")
        matched = sum(block.size for block in SequenceMatcher(None, truth, text).get_matching_blocks())
        outcomes += [True] * matched + [False] * (max(len(truth), len(text)) - matched)
    report("pages, digits in order", outcomes)


def pad(data: Path) -> None:
    recordings = load_recordings(data / "strokes" / "pendigits_test.jsonl.gz")
    report("pendigits_test through the pad's path", [read_strokes(r.strokes).text == str(r.label) for r in recordings])


def _mnist(data: Path, part: str) -> tuple[np.ndarray, np.ndarray]:
    images, labels = (
        np.frombuffer(gzip.decompress((data / "mnist" / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8, offset=skip)
        for name, skip in (("images-idx3", 16), ("labels-idx1", 8))
    )
    return images.reshape(-1, 28, 28), labels


def mnist(data: Path) -> None:
    images, labels = _mnist(data, "t10k")
    inputs = np.array([frame(image.astype(np.float32) / 255) for image in images])
    for name, average in (("MNIST test errors, framed and averaged", True), ("  without averaging", False)):
        answers = np.vstack([classify(batch, average) for batch in np.array_split(inputs, 20)])
        report(name, list(answers[:, :10].argmax(axis=1) != labels))
    texts = [read_digits(Image.fromarray(image)).text for image in images]
    report("  as pictures, through read_digits", [text != str(y) for text, y in zip(texts, labels, strict=True)])


def no_writing(data: Path) -> None:
    def fooled(reading: Reading) -> bool:
        return any(digit.sure for digit in reading.digits)

    rng = np.random.default_rng(1)  # training draws its scribbles from seed 0
    blanks = [rng.normal(rng.uniform(30, 240), rng.uniform(0, 10), (300, 400)).clip(0, 255) for _ in range(50)]
    report("sure digit in image-formats", [fooled(read_digits(path)) for path in pictures_in(data / "image-formats")])
    report("sure digit in blanks", [fooled(read_digits(Image.fromarray(b.astype(np.uint8)))) for b in blanks])
    report("sure digit in scribbles", [fooled(read_strokes(fit_strokes(scribble(rng), 220))) for _ in range(200)])


def steps(data: Path) -> None:
    paths = pictures_in(data / "handwriting")
    for name, step in STEP_HELP.items():
        without = Steps(**{name: False})
        report(f"without: {step.label}", [read_digits(path, without).text == path.name[0] for path in paths])


def timings(data: Path) -> None:
    def clock(name: str, read: Callable[[], Reading]) -> None:
        text, seconds = read().text, []
        for _ in range(15):
            start = time.perf_counter()
            read()
            seconds.append(time.perf_counter() - start)
        print(f"{name:44} {1000 * statistics.median(seconds):6.1f} ms, median of 15; read {text!r}")

    for label in ("Two rows", "Ruled paper in shadow"):
        photo = np.asarray(EXAMPLES[label]().resize((4000, 3000), Image.Resampling.BICUBIC))
        grain = np.random.default_rng(0).integers(0, 8, photo.shape, np.uint8)  # as a camera's, it slows decoding
        jpeg = io.BytesIO()
        Image.fromarray(cv2.subtract(photo, grain)).save(jpeg, "JPEG", quality=92)
        clock(f"12 MP JPEG of {jpeg.tell() / 1e6:.1f} MB, {label}", lambda jpeg=jpeg: read_digits(jpeg.getvalue()))
    for text in ("5", "2458"):
        strokes = [stroke.tolist() for stroke in write(text, 30, 50, 150)]
        clock(f"strokes of {text}", lambda strokes=strokes: read_strokes(strokes))


PARTS = {
    part.__name__: part
    for part in (handwriting, pages, forms, generated, development, drawn, pad, mnist, no_writing, steps, timings)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    """Runs the PARTS named, or all of them. Only the timings work without MLPVIZ_TEST_DATA."""
    data = os.environ.get("MLPVIZ_TEST_DATA", "")
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for name in parts or PARTS:
            if data or name == "timings":
                PARTS[name](Path(data))
            else:
                print(f"{name}: skipped, as MLPVIZ_TEST_DATA is not set")


if __name__ == "__main__":
    main()
