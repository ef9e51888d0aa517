"""What a browser keeps of a session, so that a new one can take its place: all but the files, which it only names."""

from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from mlpviz.data.digits import needs_download
from mlpviz.data.symbols import Symbols
from mlpviz.errors import InputError
from mlpviz.experiment.experiment import Experiment
from mlpviz.experiment.settings import SETTINGS, TABLE
from mlpviz.session.arriving import open_sweep
from mlpviz.session.course import LONGEST_NAME, Answer
from mlpviz.session.desk import Desk
from mlpviz.session.files import OwnTable
from mlpviz.session.intake import Picks, RaceMemo
from mlpviz.session.playhead import Playhead
from mlpviz.session.race import SYMBOLS, Race
from mlpviz.session.teaching import BLANK, race_on
from mlpviz.session.writing import MOST_PICTURES, SOURCES
from mlpviz.stage.requests import Count, Name, Options, Strokes

LONGEST = 4_000_000  # characters; browsers give a tab five million
FileName = Annotated[str, Field(max_length=300)]


class Made(BaseModel):
    """Changes when the viewer does something."""

    races: list[RaceMemo] = Field([], max_length=100)  # the one last shown last
    strokes: Strokes = []
    wanted: int | None = Field(None, ge=0, le=9)
    showing_steps: bool = False
    draft: Symbols = BLANK
    drafting: bool = False  # every race on symbols is put aside
    symbol_strokes: Strokes = []
    source: Name = "draw"
    example: Name = ""
    skipped: list[Name] = Field([], max_length=20)
    files: list[FileName] = Field([], max_length=2 * MOST_PICTURES)
    answers: dict[FileName, Answer] = Field({}, max_length=1000)
    student: str = Field("", max_length=LONGEST_NAME)
    lesson: tuple[FileName, int] = ("", 0)
    sweep: dict[Name, str] = {}  # as in its link
    sweep_race: Name = ""
    followed: Name = ""
    cancelled: Name = ""


class Moments(BaseModel):
    """Changes while a race plays."""

    playheads: dict[FileName, Playhead] = Field({}, max_length=1100)
    options: Options = {}
    acknowledged: dict[Name, Count] = Field({}, max_length=20)


def made(desk: Desk) -> str:
    writing, intake, bench = desk.writing, desk.intake, desk.bench
    races = [_race_memo(race) for race in desk.shelf.races.values() if not race.outgrown]
    files = [*writing.pictures, writing.photo, intake.waiting and intake.waiting.own.file]
    names = [file.name for file in files if file] + [name for name, each in intake.missing.items() if not each]
    return Made.model_construct(
        races=_lost(desk) + races,
        strokes=writing.strokes,
        wanted=writing.wanted,
        showing_steps=writing.showing_steps,
        draft=desk.teaching.draft,
        drafting=not desk.teaching.race,
        symbol_strokes=desk.teaching.strokes,
        source=writing.source,
        example=writing.example,
        skipped=sorted(writing.skipped),
        files=[name[:300] for name in names[: 2 * MOST_PICTURES]],
        answers=desk.course.answers,
        student=desk.course.student,
        lesson=desk.course.wanted,
        sweep=bench.texts() if bench.followed else {},
        sweep_race=bench.race.name if bench.race else "",
        followed=bench.followed,
        cancelled=bench.cancelled,
    ).model_dump_json()


def _lost(desk: Desk) -> list[RaceMemo]:
    return [memo for memos in desk.intake.missing.values() for memo in memos]


def _race_memo(race: Race) -> RaceMemo:
    experiment, source = race.experiment, race.source
    return RaceMemo.model_construct(
        name=race.name,
        settings={name: each.kind.write(experiment.setting(name)) for name, each in SETTINGS.items()},
        file=source.file.name[:300] if source else "",
        options=dict(source.options) if isinstance(source, OwnTable) else {},
        picks=Picks.of(experiment),
        symbols=experiment.symbols or None,
    )


def moments(desk: Desk, acknowledged: dict[str, int]) -> str:
    playheads = {name: race.playhead for name, race in desk.shelf.races.items()} | desk.course.playheads
    playheads |= {each.name: each.playhead for each in _lost(desk)}
    return Moments.model_construct(
        playheads=playheads, options=desk.options, acknowledged=acknowledged
    ).model_dump_json()


def recall(desk: Desk, made_text: str, moments_text: str, donor: Desk | None) -> dict[str, int]:
    """Fill a new desk. `donor` is the desk that the memo is of, if it is still there to lend its files.

    Returns the last action heard from each of the browser's modules.
    """
    try:
        if len(made_text) + len(moments_text) > LONGEST:
            return {}
        memo, now = Made.model_validate_json(made_text), Moments.model_validate_json(moments_text)
    except ValidationError:  # another release's, or not ours at all; the address still holds the race
        return {}
    for each in memo.races:
        with suppress(InputError):
            _recall_race(desk, each, now.playheads.pop(each.name, Playhead()), donor)
    writing, teaching = desk.writing, desk.teaching
    teaching.draft, teaching.strokes, teaching.shown = memo.draft, memo.symbol_strokes, memo.symbol_strokes
    if memo.drafting:
        with suppress(InputError):
            desk.shelf.put_aside(SYMBOLS)
    writing.wanted, writing.showing_steps = memo.wanted, memo.showing_steps or bool(memo.skipped)
    writing.strokes, writing.example, writing.skipped = memo.strokes, memo.example, frozenset(memo.skipped)
    if donor:
        lent = donor.writing
        writing.pictures, writing.selected, writing.photo = lent.pictures, lent.selected, lent.photo
        desk.intake.waiting = donor.intake.waiting
    else:
        desk.intake.missing |= {name: desk.intake.missing.get(name, []) for name in memo.files}
    writing.look_at(memo.source if memo.source in SOURCES else "draw")
    desk.course.answers, desk.course.playheads, desk.course.wanted = memo.answers, now.playheads, memo.lesson
    desk.course.student = memo.student
    if memo.sweep:
        open_sweep(desk, memo.sweep, memo.sweep_race)
        desk.bench.followed = memo.followed if desk.bench.base.data == memo.sweep.get("data") else ""
    desk.bench.cancelled, desk.options = memo.cancelled, now.options
    return now.acknowledged


def _recall_race(desk: Desk, memo: RaceMemo, playhead: Playhead, donor: Desk | None) -> None:
    if lent := donor and donor.shelf.races.get(memo.name):
        race = Race(desk.pool, lent.experiment, lent.source, memo.name)
    elif memo.symbols:  # the drawings give the data again, even where they came in a saved run
        race = Race(desk.pool, race_on(memo.symbols).updated(memo.settings), name=memo.name)
    elif memo.settings.get("data") == TABLE and not memo.file and desk.equipment.table:
        race = Race(desk.pool, desk.equipment.table.race().updated(memo.settings), name=memo.name)
    elif memo.file:
        desk.intake.missing.setdefault(memo.file, []).append(memo.model_copy(update={"playhead": playhead}))
        return
    else:
        race = Race(desk.pool, Experiment().updated(memo.settings), name=memo.name)
        if needs_download(race.experiment.data):
            return
    race.playhead = playhead
    desk.shelf.bring(race)
