"""Each page as controls, derived from the viewer's desk. A page's file reads as its screen does."""

from collections.abc import Mapping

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


def page(desk: Desk, refusals: Mapping[str, str]) -> Page:
    """`refusals` says why a browser module got no reply, which matters while that module is on the page."""
    own = _PAGES[desk.page](desk)
    refused = [refusals[each.kind] for each in own.walk() if each.kind in refusals]
    # A refusal stands under the control that it is about: on a phone, the sidebar covers the page.
    sidebar, problems = [], desk.problems
    for control in own.sidebar:
        sidebar.append(control)
        if desk.last_used and any(each.name == desk.last_used for each in control.walk()):
            sidebar += [words("error", problem) for problem in problems]
            problems = []
    # The notices are always there, so that what follows keeps its place and a host need not build it again.
    main = (holder("group", notices.notices(desk, problems + refused), "notices"), *own.main)
    elsewhere = [words("caption", desk.equipment.elsewhere)] if own.sidebar and desk.equipment.lacks else []
    return Page(
        main, () if desk.embedded else (*sidebar, *elsewhere), share.dialog(desk) if desk.sharing else own.dialog
    )
