"""Each page as controls, derived from the viewer's desk. A page's file reads as its screen does."""

from mlpviz.session.controls import Control, Page, holder, words
from mlpviz.session.desk import Desk
from mlpviz.session.pages import digits, lessons, notices, race, share, sweep
from mlpviz.session.race import DIGITS, PLANE

_PAGES = {
    PLANE: race.page,
    DIGITS: digits.page,
    "inside": lambda desk: Page((Control("stage"),)),
    "sweep": sweep.page,
    "lessons": lessons.page,
}


def page(desk: Desk, refusal: str) -> Page:
    own = _PAGES[desk.page](desk)
    # The notices are always there, so that what follows keeps its place and a host need not build it again.
    main = (holder("group", notices.notices(desk, refusal), "notices"), *own.main)
    elsewhere = [words("caption", desk.equipment.elsewhere)] if own.sidebar and desk.equipment.lacks else []
    return Page(main, () if desk.embedded else (*own.sidebar, *elsewhere), share.dialog(desk) if desk.sharing else None)
