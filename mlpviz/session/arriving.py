"""What an address does to a viewer's desk."""

from mlpviz.data.digits import needs_download
from mlpviz.errors import InputError
from mlpviz.session import bench
from mlpviz.session.desk import PAGES, Desk
from mlpviz.session.links import LEFT_OUT, Link, read_experiment
from mlpviz.session.race import DIGITS, PLANE, Race, kind_of
from mlpviz.session.shelf import OPENING_DATA

MOMENT = ("at", "lane")


def arrive(desk: Desk, link: Link, known: Race | None = None) -> None:
    """`known` is the race that was on screen at this address, when the viewer comes back to it."""
    page, texts = link.page if link.page in PAGES else PLANE, dict(link.texts)
    desk.problems, desk.offer = [], None
    if page == "lessons":
        desk.go(page)
        desk.problems += desk.course.open(texts)
    elif page == "sweep":
        desk.equipment.require("sweeps")
        _sweep(desk, texts, known)
    else:
        view = texts.pop("view", "")
        if page == DIGITS:
            desk.racing = view == "race" or "data" in texts
        desk.go(page)
        if desk.shows_race:
            _race(desk, texts, known)
        if page == "inside":
            _inside(desk, view)


def _race(desk: Desk, texts: dict[str, str], known: Race | None) -> None:
    moment = {name: texts.pop(name) for name in MOMENT if name in texts}
    if not (texts or moment):
        return
    own = known if known and known.experiment.table else desk.shelf.with_table()
    if (given := desk.equipment.table) and texts.get("data") == "table" and not (known and own is known):
        own = None if desk.intake.missing else Race(desk.pool, given.race())
    experiment, problems = read_experiment(texts, OPENING_DATA[desk.shelf.kind], own)
    if texts.get("data") == "table" and not own:
        moment = {}
        problems = [] if desk.intake.missing else problems  # the page names the file instead
    desk.problems += problems
    try:
        if known and known.experiment.data == experiment.data:
            known.return_to(experiment)
            desk.shelf.bring(known)
            desk.go_to_race()
        elif experiment.table and own:
            desk.shelf.bring(own)
            desk.start(experiment, own.source, moment)
        else:
            current = desk.shelf.current.get(kind_of(experiment))
            same = current and current.experiment.key == experiment.key
            desk.start(experiment, current.source if current and same else None, moment)
    except InputError as error:
        desk.problems.append(str(error))


def _inside(desk: Desk, view: str) -> None:
    from mlpviz.stage.boards.inside.sections import InsideBoard

    if not desk.offer:
        desk.go("inside")
    if view and view not in (sections := InsideBoard().sections):
        desk.problems.append(LEFT_OUT.format(f"view takes one of {', '.join(sections)}."))
    elif view != desk.options.get("section", ""):
        others = {name: value for name, value in desk.options.items() if name != "section"}
        desk.options = others | ({"section": view} if view else {})
        head = desk.race.playhead
        head.jump(head.shown, head.playing)


def _sweep(desk: Desk, texts: dict[str, str], known: Race | None) -> None:
    desk.go("sweep")
    if not texts:
        return
    own = known if known and known.experiment.table else desk.shelf.with_table()
    settings = {name: text for name, text in texts.items() if name not in bench.PARAMETERS}
    base, desk.problems = read_experiment(settings, OPENING_DATA[PLANE], own)
    if needs_download(base.data):
        desk.problems.append(f"This sweep needs {base.data}, which is not on this server yet. Get it under Digits.")
        return
    if not settings:
        base, known = desk.bench.base, desk.bench.race
    desk.problems += desk.bench.open(base, own if base.table else known, texts)
