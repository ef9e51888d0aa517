"""The home page."""

from mlpviz.session.controls import Control, Page
from mlpviz.session.desk import Desk
from mlpviz.session.pages import data, settings, tables


def page(desk: Desk) -> Page:
    if desk.embedded:
        return Page((Control("stage"),))
    sidebar = (
        data.toy_picker(desk),
        *data.given_table(desk),
        data.put_aside(desk),
        *tables.pickers(desk),
        *settings.race_controls(desk),
        data.uploader(desk, "Your own table, or a saved run" if desk.equipment.has("tables") else "Open a saved run"),
    )
    return Page((Control("stage"), *tables.report(desk.race)), sidebar)
