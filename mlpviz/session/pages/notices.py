"""What stands above every page: refusals, things that wait for the viewer, and work under way."""

from functools import partial

from mlpviz.data.digits import DIGIT_SETS
from mlpviz.errors import quoted
from mlpviz.session.controls import Control, Controls, holder, words
from mlpviz.session.desk import Chore, Desk, Offer
from mlpviz.session.pages import tables
from mlpviz.session.race import DIGITS

MOST_PROBLEMS, MOST_NAMES = 5, 8


def notices(desk: Desk, problems: list[str]) -> Controls:
    for problem in list(dict.fromkeys(problems))[:MOST_PROBLEMS]:
        yield words("error", problem)
    if desk.intake.missing:
        yield _missing(desk)
    if desk.intake.waiting and desk.shows_race and not desk.chore:
        yield tables.waiting(desk, desk.intake.waiting)
    if desk.offer and desk.page == DIGITS and desk.racing:
        yield holder("box", _offer(desk, desk.offer))
    if desk.chore:
        yield Control("work", label=desk.chore.label, heavy=desk.chore.heavy, act=desk.chore.work)


def _missing(desk: Desk) -> Control:
    names = [quoted(name, 60) for name in desk.intake.missing]
    listed = ", ".join(names[:MOST_NAMES]) + (f" and {len(names) - MOST_NAMES} more" * (len(names) > MOST_NAMES))
    again = "it again" if len(names) == 1 else "them again"
    settings = " Each race comes back as it was." * any(desk.intake.missing.values())
    text = f"Uploads are kept only in memory, and this page no longer has {listed}. Upload {again} to go on.{settings}"
    return holder(
        "row", [words("warning", text), Control("button", "forget", "Dismiss", act=desk.intake.missing.clear)]
    )


def _offer(desk: Desk, offer: Offer) -> Controls:
    def download() -> None:
        desk.chore = Chore("Downloading four files", partial(desk.download, offer), heavy=False)

    wanted, shown = (DIGIT_SETS[each.data] for each in (offer.experiment, desk.race.experiment))
    text = f"**{wanted}** is not on this server yet. It is downloaded once, for everyone. The race below is on {shown}."
    yield words("text", text, markdown=True)
    start = Control(
        "button", "download", "Download it", icon="download", primary=True, disabled=bool(desk.chore), act=download
    )
    yield holder("row", [start, Control("button", "cancel_download", "Cancel", act=desk.withdraw_offer)])
