"""What a lane is called on screen."""

from collections.abc import Sequence

from mlpviz.core.activations import ACTIVATIONS
from mlpviz.core.initializers import INIT_RULES
from mlpviz.experiment.lane import COMPARABLE, Lane


def headings(lane: Lane, names: Sequence[str], activations: Sequence[str]) -> list[str]:
    """Its values of these settings, in a race between these activations."""
    notes = []
    if "activation" in names and not lane.hidden:  # it has no unit to apply one
        names = list(dict.fromkeys("hidden" if name == "activation" else name for name in names))
        notes = _without_units(lane, activations)
    return [*(COMPARABLE[name].describe(getattr(lane, name)) for name in names), *notes]


def _without_units(lane: Lane, activations: Sequence[str]) -> list[str]:
    """What tells apart lanes with no hidden layer: the activation picks their starting range, or nothing."""
    starts = {name: ACTIVATIONS[name].recommended if lane.init == "recommended" else None for name in activations}
    start, notes = starts.get(lane.activation), []
    if start and start != starts[activations[0]]:
        rule, multiple = start
        notes.append(f"{f'{multiple:g}× ' if multiple != 1 else ''}{INIT_RULES[rule].label} start")
    alike = [name for name in starts if starts[name] == start]
    return [*notes, f"copy {alike.index(lane.activation) + 1}"] if lane.activation in alike[1:] else notes
