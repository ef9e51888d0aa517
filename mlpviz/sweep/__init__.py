"""Many runs in place of one lucky one: every combination of some settings, each over several seeds."""

from mlpviz.sweep.evidence import Evidence, Point
from mlpviz.sweep.plan import Sweep, plan

__all__ = ["Evidence", "Point", "Sweep", "plan"]
