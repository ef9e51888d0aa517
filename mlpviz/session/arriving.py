"""What an address does to a viewer's desk."""

from mlpviz.data.digits import needs_download
from mlpviz.errors import InputError
from mlpviz.experiment.settings import TABLE
from mlpviz.session import bench
from mlpviz.session.desk import PAGES, VIEWS, Desk
from mlpviz.session.links import LEFT_OUT, Link, read_experiment
from mlpviz.session.race import DIGITS, PLANE, Race, kind_of
from mlpviz.session.shelf import OPENING_DATA

MOMENT = ("at", "lane")
NO_TABLE_IN_LINKS = "This race uses a table, which a link cannot carry. Upload it, or a saved run of it."


def arrive(desk: Desk, link: Link, shown: str = "") -> None:
    """`shown` names the race that was on screen at this address, when the viewer comes back to it."""
    page, texts = link.page if link.page in PAGES else PLANE, dict(link.texts)
    desk.problems, desk.offer = [], None
    if page == "lessons":
        desk.go(page)
        desk.problems += desk.course.open(texts)
    elif page == "sweep":
        desk.equipment.require("sweeps")
        desk.go(page)
        desk.problems += open_sweep(desk, texts, shown) if texts else []
    else:
        view = texts.pop("view", "")
        if page == DIGITS:
            desk.view = "race" if "data" in texts and view != "teach" else view if view in VIEWS else "read"
            shown = _own_symbols(desk, shown) if view == "teach" else shown
        desk.go(page)
        if desk.shows_race:
            _race(desk, texts, shown)
        if page == "inside":
            _inside(desk, view)


def _own_symbols(desk: Desk, shown: str) -> str:
    """A link cannot carry drawings, so it means the viewer's own. Whoever has none starts with the empty pad."""
    known = desk.shelf.races.get(shown)
    race = known if known and known.experiment.symbols else desk.teaching.race
    return desk.shelf.bring(race).name if race else ""


def _own_table(desk: Desk, shown: str) -> Race | None:
    """A link can name a table but not carry it. A typed one means the host's own table, or else the tab's latest."""
    race, given = desk.shelf.races.get(shown), desk.equipment.table
    if race and race.experiment.table:
        return race
    if given:
        return None if desk.intake.missing else Race(desk.pool, given.race())
    return None if shown else desk.shelf.with_table()


def _without_its_table(desk: Desk, shown: str) -> list[str]:
    if desk.intake.missing:  # the page names the file
        return []
    return ["This address was of a table that is no longer here." if shown else NO_TABLE_IN_LINKS]


def _race(desk: Desk, texts: dict[str, str], shown: str) -> None:
    moment = {name: texts.pop(name) for name in MOMENT if name in texts}
    if not (texts or moment):
        return
    known, own = desk.shelf.races.get(shown), _own_table(desk, shown)
    if texts.get("data") == TABLE and not own:
        desk.problems += _without_its_table(desk, shown)
        return
    experiment, problems = read_experiment(texts, OPENING_DATA[desk.shelf.kind], own)
    desk.problems += problems
    try:
        if known and known.experiment.data == experiment.data:
            known.return_to(experiment)
            desk.shelf.bring(known)
            desk.go_to_race()
        elif experiment.table and own:
            desk.shelf.bring(own)
            desk.go_to_race()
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


def open_sweep(desk: Desk, texts: dict[str, str], shown: str) -> list[str]:
    """Returns a message for whatever could not be used."""
    own = _own_table(desk, shown)
    if texts.get("data") == TABLE and not own:
        return _without_its_table(desk, shown)
    settings = {name: text for name, text in texts.items() if name not in bench.PARAMETERS}
    if not settings:
        return desk.bench.open(desk.bench.base, desk.bench.race, texts)
    base, problems = read_experiment(settings, OPENING_DATA[PLANE], own)
    if needs_download(base.data):
        return [f"This sweep needs {base.data}, which is not on this server yet. Get it under Digits."]
    return problems + desk.bench.open(base, own if base.table else desk.shelf.races.get(shown), texts)
