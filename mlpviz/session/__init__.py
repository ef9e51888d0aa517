"""Everything that one viewer has made and is looking at, with no host: see `Session`."""

from mlpviz.session.controls import Control, Page
from mlpviz.session.desk import PAGES
from mlpviz.session.equipment import Equipment
from mlpviz.session.files import File
from mlpviz.session.pool import Pool
from mlpviz.session.session import Entry, Session

__all__ = ["PAGES", "Control", "Entry", "Equipment", "File", "Page", "Pool", "Session"]
