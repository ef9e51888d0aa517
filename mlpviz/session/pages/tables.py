"""A viewer's own table: how it is read, what is learned from it, and the report of both."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from mlpviz.experiment.settings import SETTINGS
from mlpviz.session.controls import Control, Controls, holder, words
from mlpviz.session.desk import Chore, Desk
from mlpviz.session.files import OwnTable
from mlpviz.session.intake import Picks, Waiting
from mlpviz.session.pages.setting import stops_with
from mlpviz.session.race import Race

if TYPE_CHECKING:
    from mlpviz.data.tables import ReadOption


def _learn(desk: Desk, own: OwnTable, picks: Picks, **changes: Any) -> None:
    def work(progress: object) -> None:
        if desk.intake.learn(own, picks.model_copy(update=changes)):
            desk.go_to_race()

    desk.chore = Chore("Preparing the table", work)


def _read_options(desk: Desk, own: OwnTable, picks: Picks, options: Sequence["ReadOption"], prefix: str) -> Controls:
    def reader(name: str) -> Callable[[str], None]:
        # Another sheet or encoding may have other columns.
        kept = picks if name in ("case", "decimal") else Picks(test_share=picks.test_share, seed=picks.seed)
        return lambda value: _learn(desk, OwnTable(own.file, {**own.options, name: value}), kept)

    for each in options:
        yield Control(
            "select",
            f"{prefix}_{each.name}",
            each.label,
            each.value,
            each.choices,
            help=each.help,
            act=reader(each.name),
        )


def _target(desk: Desk, own: OwnTable, picks: Picks, name: str, value: str | None) -> Control:
    def choose(column: str) -> None:
        _learn(desk, own, picks, target=column, task=None, features=None)

    return Control("select", name, "Column to predict", value, {each: each for each in own.outline.columns}, act=choose)


def pickers(desk: Desk) -> Controls:
    """A run opened from a file has the table's inputs but not its cells, so there is nothing to choose again."""
    own, picks = desk.race.source, Picks.of(desk.race.experiment)
    if not isinstance(own, OwnTable):
        return
    yield _target(desk, own, picks, "table_target", picks.target)
    yield Control(
        "segments",
        "table_task",
        "Task",
        picks.task,
        {"classes": "Classes", "regression": "Regression"},
        help="Classes are kinds to tell apart. Regression predicts a number.",
        act=lambda task: _learn(desk, own, picks, task=task),
    )
    others, share = {each: each for each in own.outline.columns if each != picks.target}, SETTINGS["test_share"]
    columns = [
        Control(
            "multiselect",
            "table_features",
            "Columns",
            picks.features,
            others,
            act=lambda new: _learn(desk, own, picks, features=list(new)),
        ),
        Control(
            "slider",
            "table_share",
            share.label,
            picks.test_share,
            stops_with(picks.test_share, SETTINGS["test_share"].stops, SETTINGS["test_share"].wording),
            help=share.help,
            act=lambda new: _learn(desk, own, picks, test_share=new),
        ),
    ]
    yield holder("section", columns, "table_columns", "Columns to learn from")
    if own.outline.options:
        yield holder(
            "section", _read_options(desk, own, picks, own.outline.options, "table"), "table_file", "How it is read"
        )


def waiting(desk: Desk, table: Waiting) -> Control:
    def discard() -> None:
        desk.intake.waiting = None

    own = table.own
    asked = _read_options(
        desk, own, table.picks, [table.question] if table.question else own.outline.options, "waiting"
    )
    target = [] if table.question else [_target(desk, own, table.picks, "waiting_target", None)]
    row = holder("row", [*target, *asked, Control("button", "waiting_discard", "Cancel", act=discard)])
    return holder("box", [words("warning", f"{own.file.name}: {table.reason}"), row])


def report(race: Race) -> Controls:
    if table := race.experiment.table:
        parts = [words("text", f"{table.name}, {table.rows:,} rows"), Control("list", value=table.notes)]
        if isinstance(race.source, OwnTable):
            parts.append(Control("table", label="The first rows", rows=race.source.outline.rows))
        yield holder("box", parts)
