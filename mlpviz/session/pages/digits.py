"""The Digits page: have your writing read, fool the reader, or race networks on digits or on your own symbols."""

from collections.abc import Callable
from functools import partial

from mlpviz.export.spreadsheet import csv_bytes
from mlpviz.session.controls import Control, Controls, Page, holder, words
from mlpviz.session.desk import VIEWS, Desk
from mlpviz.session.files import File
from mlpviz.session.pages import data, settings
from mlpviz.session.race import SYMBOLS
from mlpviz.session.writing import SOURCES, Writing

MOST_NAMES = 3


def page(desk: Desk) -> Page:
    view = Control("segments", "digits_view", "View", desk.view, VIEWS, bare=True, act=desk.switch_digits)
    if desk.view in ("read", "fool"):
        return Page(tuple(_read(desk, view)))
    if desk.embedded and desk.view == "race":
        return Page((Control("stage"),))
    pickers, pad = holder("row", [view], "digits_pickers"), Control("pad")
    saved_run = data.uploader(desk, "Open a saved run")
    if not desk.racing:
        return Page(
            (
                pickers,
                pad,
                data.put_aside(desk, SYMBOLS),
                holder("section", [saved_run], "saved", "Symbols from a saved run"),
            )
        )
    sidebar = (data.put_aside(desk), *settings.race_controls(desk), saved_run)
    if desk.view == "teach":
        return Page((pickers, pad, Control("stage")), sidebar)
    # The group is always there, so that the stage keeps its place when a phone is turned.
    on_page, beside = ([pad], []) if desk.narrow else ([], [pad])
    main = (pickers, holder("group", on_page, "own_digits"), Control("stage"))
    return Page(main, (*beside, data.picture_set_picker(desk), *sidebar))


def _read(desk: Desk, view: Control) -> Controls:
    writing, photos = desk.writing, desk.equipment.has("photos")
    source = Control("segments", "source", "Source", writing.source, SOURCES, bare=True, act=writing.look_at)
    yield holder("row", [view, source] if photos else [view], "digits_pickers")
    sources: dict[str, Callable[[Desk], Controls]] = {"upload": _uploads, "camera": _camera, "examples": _examples}
    yield holder(
        "group", sources[writing.source](desk) if writing.source in sources else [Control("pad")], writing.source
    )
    if desk.view == "read" or writing.skipped:
        label = "Show how the ink is prepared"
        yield Control("toggle", "steps", label, writing.showing_steps, act=writing.show_steps)
        yield holder("group", _steps(writing, photos) if writing.showing_steps else [], "step_switches")
    if not photos:
        yield words("caption", desk.equipment.elsewhere)


def _steps(writing: Writing, photos: bool) -> Controls:
    from mlpviz.handwriting import STEP_HELP

    kind = "drawing" if writing.source == "draw" else "picture"
    steps = {name: step for name, step in STEP_HELP.items() if kind in step.sources}
    yield words(
        "caption",
        "The network only ever sees 28×28 pixels. Switch off a step that prepares them, to see why it matters.",
    )
    yield holder(
        "row",
        (
            Control(
                "toggle",
                f"step_{name}",
                step.label,
                name not in writing.skipped,
                help=step.text,
                act=partial(writing.switch, name),
            )
            for name, step in steps.items()
        ),
    )
    if photos:
        shown = (
            name
            for name, step in steps.items()
            if (writing.subject(writing.source), writing.skipped) == (step.example, frozenset([name]))
        )
        yield Control(
            "pills",
            "rescued",
            "See an example that goes wrong without",
            next(shown, None),
            {name: step.label for name, step in steps.items()},
            act=lambda name: writing.show_without(name, steps[name].example),
        )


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
    yield words("text", _summary(writing, files))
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


def _summary(writing: Writing, files: list[File]) -> str:
    failed = [file.name for file in files if writing.problem(file)]
    records = [writing.record(file) for file in files if not writing.problem(file)]
    blank, unsure = (
        sum(bool(row["note"]) and bool(row["text"]) == found for row in records) for found in (False, True)
    )
    doubts = [f"{count} {kind}" for count, kind in ((unsure, "not sure"), (blank, "with no digit")) if count]
    read = f"{len(records)} read" + f" ({', '.join(doubts)})" * bool(doubts)
    names = ", ".join(failed[:MOST_NAMES]) + f" and {len(failed) - MOST_NAMES} more" * (len(failed) > MOST_NAMES)
    return f"{read}; {names} could not be read." if failed else f"{read}."


def _reading(writing: Writing, file: File) -> Controls:
    if unread := writing.unread:
        label = "Reading" if len(unread) == 1 else f"Reading {len(unread)} pictures"
        yield Control("work", label=label, heavy=True, act=writing.read_all)
    elif problem := writing.problem(file):
        yield words("error", f"{file.name}: {problem}")
    else:
        yield Control("pad")
