"""The verdict: who leads, and what holds the others back."""

from collections.abc import Iterator, Sequence
from itertools import islice

from mlpviz.analysis.diagnostics.causes import cause, typed_just_before
from mlpviz.analysis.diagnostics.outliers import squashed_column
from mlpviz.analysis.diagnostics.ranking import Lead, lead
from mlpviz.analysis.diagnostics.scoring import epoch_text, goal_text, score_phrase
from mlpviz.analysis.diagnostics.statuses import Standing, one_colour, task_start
from mlpviz.training.run import Run

TROUBLES = ("diverged", "saturated", "stalled", "unstable", "overfitting")
MOST_NAMED = 3  # lanes in one list; more go by their numbers alone
ROOM = 300  # characters that fit above the lanes; the first remark is made even so


def verdict(run: Run, lanes: Sequence[Standing]) -> str:
    if not any(len(run.train_rows(number)) for number in range(len(lanes))):
        return "There are no points yet. Choose a colour and paint on any map."
    if not run.epoch:
        return "Step 0: nothing has been learned yet. This is what the starting weights say."
    if all(lane.status == "diverged" for lane in lanes):
        if all(typed_just_before(run, number, lane.diverged_at) for number, lane in enumerate(lanes)):
            return "Every lane has diverged, right after a weight was typed. Type a smaller one, or lower the rate."
        return "Every lane has diverged: the steps were too large. Lower the learning rate or the init scale."
    if all(one_colour(run, number) for number in range(len(lanes))):
        return "All the points are of one colour, so there is nothing to tell apart. Paint some in another."
    ahead = lead(run, lanes)
    opening = _undecided(run, lanes, ahead) if ahead.kind == "leads" else _decided(run, lanes, ahead)
    remarks = list(islice(_remarks(run, lanes, ahead), 2))
    whole = " ".join([opening, *remarks])
    return (whole if len(whole) <= ROOM else " ".join([opening, *remarks[:1]])).strip()


def _names(run: Run, numbers: Sequence[int]) -> str:
    """As in "lanes 1 (tanh) and 2 (sigmoid)"."""
    experiment = run.experiment
    if len(numbers) == len(experiment.lanes) > MOST_NAMED:
        return f"all {len(numbers)} lanes"
    *others, last = (
        f"{number + 1} ({experiment.label(experiment.lanes[number])})"
        if len(numbers) <= MOST_NAMED
        else f"{number + 1}"
        for number in sorted(numbers)
    )
    return f"lanes {', '.join(others)} and {last}" if others else f"lane {last}"


def _subject(run: Run, *numbers: int) -> str:
    names = _names(run, numbers)
    return names[0].upper() + names[1:]


def _undecided(run: Run, lanes: Sequence[Standing], ahead: Lead) -> str:
    # It names its moment, because a race that is playing has moved on by the time that this is read.
    goal, now = goal_text(run.experiment), epoch_text(round(run.epoch, 2))
    painted = task_start(run)
    span = f"since the painting at epoch {epoch_text(painted)}" if painted else f"by epoch {now}"
    if there := [number for number, lane in enumerate(lanes) if lane.holds]:
        state = f"At epoch {now}, {_names(run, there)} {'meet' if there[1:] else 'meets'} {goal}."
        state += " A time is given once a regular measurement confirms it."
    elif any(lane.reached is not None for lane in lanes):
        state = f"No lane holds {goal} at epoch {now}." if len(lanes) > 1 else ""
    else:
        state = f"{'No lane has' if len(lanes) > 1 else f'{_subject(run, 0)} has not'} reached {goal} {span}."
    if there or not ahead.lanes:
        return state
    return f"{state} {_subject(run, *ahead.lanes)} {'share the lead' if ahead.lanes[1:] else 'leads'}."


def _decided(run: Run, lanes: Sequence[Standing], ahead: Lead) -> str:
    def when(number: int) -> str:
        return epoch_text(lanes[number].reached or 0)

    goal, first, last = goal_text(run.experiment), ahead.lanes[0], ahead.lanes[-1]
    if ahead.kind == "tie":
        span = f"epoch {when(first)}" if when(first) == when(last) else f"epochs {when(first)} to {when(last)}"
        return f"A tie: {_names(run, ahead.lanes)} reached {goal} at {span}."
    verb = "reached" if ahead.alone else "wins:" if ahead.kind == "wins" else "leads:"
    against = "".join(f", against {when(number)} for lane {number + 1}" for number in ahead.chasers[:1])
    return f"{_subject(run, first)} {verb} {goal} at epoch {when(first)}{against}."


def _remarks(run: Run, lanes: Sequence[Standing], ahead: Lead) -> Iterator[str]:
    """The most needed first. A cause takes a pass through the network, so each is worked out only when asked for."""
    won_at = run.epoch if ahead.kind == "leads" else lanes[ahead.lanes[-1]].reached or 0
    fallen = [
        (lane.reached, number)
        for number, lane in enumerate(lanes)
        if lane.reached is not None and lane.reached <= won_at and not lane.holds
    ]
    named = 0 if len(lanes) == 1 else None  # the subject of the sentence before
    for reached, number in sorted(fallen)[:1]:  # or its card would seem to show the real winner
        lane = lanes[number]
        fate = f"has fallen back to {score_phrase(run.experiment, lane.accuracy)}"
        if lane.status == "diverged":
            fate = f"diverged at epoch {epoch_text(lane.diverged_at)}"
        yield f"{_subject(run, number)} reached {goal_text(run.experiment)} at epoch {epoch_text(reached)}, but {fate}."
        named = number
    for first, second in zip(ahead.lanes[:1], ahead.chasers[:1] if ahead.kind != "leads" else (), strict=False):
        rows = [len(run.train_rows(number)) for number in (first, second)]
        if rows[0] != rows[1]:
            yield f"But an epoch is {rows[0]:,} rows for lane {first + 1}, and {rows[1]:,} for lane {second + 1}."
    if ahead.kind == "leads" and (squashed := squashed_column(run)):
        yield squashed
        return  # any other cause would be a guess
    for status in TROUBLES:
        troubled = [number for number, lane in enumerate(lanes) if lane.status == status and not lane.holds]
        if troubled and (troubled[0], status) != (named, "diverged"):
            yield f"{'It' if troubled[0] == named else _subject(run, troubled[0])} {cause(run, lanes, troubled[0])}."
