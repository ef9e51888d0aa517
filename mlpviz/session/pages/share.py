"""Links, files and exports of the race on screen."""

from functools import partial
from html import escape

from mlpviz.data.download import Progress
from mlpviz.errors import InputError
from mlpviz.export.recipes import command_line, script
from mlpviz.session.controls import Control, Controls, holder, words
from mlpviz.session.desk import Desk
from mlpviz.session.links import Link
from mlpviz.session.race import Race
from mlpviz.stage.board import View

FILMS = {"gif": "animated GIF", "html": "offline replay"}


def dialog(desk: Desk) -> Control:
    epoch = desk.race.playhead.shown
    tabs = [
        holder("group", _link_and_file(desk, epoch), label="Link and file"),
        *([holder("group", _slides(desk, epoch), label="For slides")] if desk.equipment.has("films") else []),
        holder("group", _homework(desk.race, epoch), label="For homework"),
    ]
    about = words("caption", f"Everything here is of the race as it stands on screen, at epoch {epoch:,.6g}.")
    return Control(
        "button",
        "close",
        "Save and share",
        children=(about, holder("tabs", tabs, "ways_to_share")),
        act=desk.stop_sharing,
    )


def _link_and_file(desk: Desk, epoch: float) -> Controls:
    if desk.race.experiment.table and (desk.equipment.addressless or not desk.on_given_table):
        own = "drawings" if desk.race.experiment.symbols else "table"
        yield words("info", f"A link cannot carry your own {own}. Save the run and send that file.")
    elif desk.equipment.addressless:
        yield words("text", "Put this after the address of an mlpviz app or site, to get the same race there.")
        yield Control("code", "link", value=str(desk.race_link(desk.share_moment)))
    else:
        link = desk.race_link(desk.share_moment)
        embedded = desk.root + str(Link(link.page, {**link.texts, "embed": "true"}))
        yield words("text", "Anyone who can reach this server gets the same race from this link.")
        yield Control("code", "link", value=desk.root + str(link))
        yield words("text", "To put it in a course page, without the settings:")
        yield Control(
            "code",
            "iframe",
            value=f'<iframe src="{escape(embedded)}" title="mlpviz" width="100%" height="760"></iframe>',
        )
        yield Control(
            "toggle",
            "share_moment",
            f"Open paused at epoch {epoch:,.6g}",
            desk.share_moment,
            help="Switched off, the links play the race from its start.",
            act=partial(setattr, desk, "share_moment"),
        )
    yield Control(
        "download",
        "save",
        "Save this run",
        "race.mlpviz",
        icon="save",
        help="One file with the data, the weights and the history. Open it from the sidebar to go on or rewind.",
        act=partial(_saved, desk.race, epoch),
    )


def _saved(race: Race, epoch: float) -> bytes:
    from mlpviz.export.exports import copy_at
    from mlpviz.storage.saved import to_bytes

    return to_bytes(copy_at(race.run, epoch))


def _metrics(race: Race, epoch: float) -> bytes:
    from mlpviz.export.exports import metrics_csv

    return metrics_csv(race.run, epoch)


def _slides(desk: Desk, epoch: float) -> Controls:
    race = desk.race
    view = View(lane=race.playhead.lane, options=desk.options)
    wanted = (race.experiment.key, epoch, view)

    def make(kind: str, progress: Progress) -> None:
        from mlpviz.export.exports import film

        try:
            desk.films[kind] = wanted, film(kind, race.run, epoch, progress, view)
        except InputError as error:
            desk.films[kind] = wanted, str(error)
        desk.filming = ""

    yield words(
        "text", "The race from step 0 to here, as a picture that moves or as one web page that plays without a network."
    )
    for kind, label in FILMS.items():
        of, content = desk.films.get(kind, (None, b""))
        if desk.filming == kind:
            yield Control("work", label=f"Making the {label}", heavy=True, act=partial(make, kind))
        elif of != wanted:
            yield Control(
                "button", f"make_{kind}", f"Make the {label}", icon="movie", act=partial(setattr, desk, "filming", kind)
            )
        elif isinstance(content, str):
            yield words("error", content)
        else:
            text = f"Download the {label} ({len(content) / 1e6:.1f} MB)"
            yield Control(
                "download", kind, text, f"race.{kind}", icon="download", primary=True, act=partial(bytes, content)
            )


def _homework(race: Race, epoch: float) -> Controls:
    experiment = race.experiment
    metrics = Control(
        "download", "metrics", "Metrics as CSV", "metrics.csv", icon="table", act=partial(_metrics, race, epoch)
    )
    if experiment.table and not experiment.table.from_file:
        yield metrics
        yield words("info", "This run's data did not come from a table file, so only the saved run can give it again.")
        return
    program = script(experiment, epoch)
    yield holder(
        "row", [metrics, Control("download", "script", "Python script", "race.py", icon="code", act=program.encode)]
    )
    beside = " Run them in the folder that holds your table." if experiment.table else ""
    yield words("text", f"The command and the script each give the numbers on screen.{beside}")
    yield Control("code", "command", "bash", command_line(experiment, epoch))
    yield Control("code", "program", "python", program)
