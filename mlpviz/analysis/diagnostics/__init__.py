"""What the measurements say about each lane, and who leads. docs/statuses.md has the rules."""

from mlpviz.analysis.diagnostics.banner import verdict
from mlpviz.analysis.diagnostics.ranking import Lead, lead
from mlpviz.analysis.diagnostics.statuses import STATUS_HELP, Standing, standings

__all__ = ["STATUS_HELP", "Lead", "Standing", "lead", "standings", "verdict"]
