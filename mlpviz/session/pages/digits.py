"""The Digits page: have your writing read, or race networks on digits."""

from collections.abc import Callable
from functools import partial

from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.session.controls import Control, Controls, Page, holder, words
from mlpviz.session.desk import Desk
from mlpviz.session.files import File
from mlpviz.session.pages import data, settings
from mlpviz.session.writing import SOURCES, Writing

VIEWS = {"read": "Read my writing", "race": "Race on digits"}


def page(desk: Desk) -> Page:
    view = Control(
        "segments", "digits_view", "View", "race" if desk.racing else "read", VIEWS, bare=True, act=desk.switch_digits
    )
    if not desk.racing:
        return Page(tuple(_read(desk, view)))
    sidebar = (
        view,
        Control("pad"),
        data.picture_set_picker(desk),
        data.put_aside(desk),
        *settings.race_controls(desk),
        data.uploader(desk, "Open a saved run"),
    )
    return Page((Control("stage"),), sidebar)


def _read(desk: Desk, view: Control) -> Controls:
    from mlpviz.handwriting import STEP_HELP

    writing = desk.writing
    source = Control("segments", "source", "Source", writing.source, SOURCES, bare=True, act=writing.look_at)
    photos = desk.equipment.has("photos")
    yield holder("row", [source, view] if photos else [view], "digits_pickers")
    sources: dict[str, Callable[[Desk], Controls]] = {"upload": _uploads, "camera": _camera, "examples": _examples}
    yield holder(
        "group", sources[writing.source](desk) if writing.source in sources else [Control("pad")], writing.source
    )
    yield words(
        "caption",
        "The network only ever sees 28×28 pixels. Switch off a step that prepares them, to see why it matters.",
    )
    switches = (
        Control(
            "toggle", f"step_{name}", label, name not in writing.skipped, help=text, act=partial(writing.switch, name)
        )
        for name, (label, text) in STEP_HELP.items()
    )
    yield holder("row", switches)
    if not photos:
        yield words("caption", desk.equipment.elsewhere)


def _examples(desk: Desk) -> Controls:
    from mlpviz.handwriting import EXAMPLES

    writing = desk.writing
    yield Control("pills", "example", "Example", writing.example, {name: name for name in EXAMPLES}, act=writing.show)
    yield Control("pad")


def _camera(desk: Desk) -> Controls:
    def keep(files: list[File]) -> None:
        desk.admit(files)
        desk.writing.keep_photo(files[0])

    writing = desk.writing
    if not writing.photo:
        yield Control("camera", "photo", "Hold the writing up to the camera", act=keep)
        return
    yield Control("button", "retake", "Take another photo", icon="photo_camera", act=partial(writing.keep_photo, None))
    yield from _reading(writing, writing.photo)


def _uploads(desk: Desk) -> Controls:
    from mlpviz.handwriting import PICTURE_EXTENSIONS

    def add(files: list[File]) -> None:
        desk.admit(files)
        writing.add(files)

    writing = desk.writing
    label = "Photos, scans or drawings of digits. They stay in memory, for this tab alone."
    yield Control("upload", "pictures", label, options=dict.fromkeys(PICTURE_EXTENSIONS, ""), open_ended=True, act=add)
    if writing.selected and not writing.unread:
        yield from _batch(writing, writing.pictures, writing.selected)
    if writing.selected:
        yield from _reading(writing, writing.selected)


def _batch(writing: Writing, files: list[File], selected: File) -> Controls:
    remove = Control("button", "remove_picture", f"Remove {selected.name}", act=partial(writing.remove, [selected]))
    if len(files) == 1:
        yield holder("row", [remove])
        return
    rows = [writing.record(file) for file in files]
    yield Control(
        "table",
        "picture",
        "What each picture reads as",
        files.index(selected),
        rows=rows,
        options={"confidence": "percent"},
        bounds=(0, len(files) - 1),
        act=lambda row: writing.select(files[row]),
    )
    tools = [
        Control("download", "digits_csv", "Download as CSV", "digits.csv", icon="table", act=partial(csv_bytes, rows)),
        remove,
        Control("button", "remove_pictures", "Remove all", act=partial(writing.remove, files)),
        words("caption", "Select a row to see how it was read. Confidence is that of the least certain digit."),
    ]
    yield holder("row", tools)


def _reading(writing: Writing, file: File) -> Controls:
    if unread := writing.unread:
        label = "Reading" if len(unread) == 1 else f"Reading {len(unread)} pictures"
        yield Control("work", label=label, heavy=True, act=writing.read_all)
    elif problem := writing.problem(file):
        yield words("error", f"{file.name}: {problem}")
    else:
        yield Control("pad")
