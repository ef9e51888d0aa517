"""A run as a table of its lanes."""

from html import escape

from mlpviz.analysis.diagnostics.scoring import goal_text, score_text
from mlpviz.analysis.results import results
from mlpviz.stage.palette import lane_colour
from mlpviz.training.run import Run


def _title(run: Run) -> str:
    return f"{run.dataset.name} at epoch {run.epoch:,.6g}"


def _rows(run: Run) -> list[list[str]]:
    """The headings first."""
    experiment, held = run.experiment, "validation" if run.experiment.validation else "test"
    measure, word = ("r2", " R²") if experiment.regression else ("accuracy", " accuracy")
    headings = ["lane", "", "train loss", f"{held} loss", f"train{word}", f"{held}{word}"]
    rows = [[*headings, f"epochs to {goal_text(experiment)}", "status"]]
    for number, (lane, record) in enumerate(zip(experiment.lanes, results(run), strict=True)):
        losses = [record["train_loss"], record["test_loss"]]
        scores, reached = [record[f"train_{measure}"], record[f"test_{measure}"]], record["epochs_to_target"]
        rows.append(
            [
                str(number),
                experiment.label(lane),
                *("–" if loss is None else f"{loss:.3g}" for loss in losses),
                *("–" if score is None else score_text(experiment, score) for score in scores),
                "–" if reached is None else f"{reached:g}",
                record["status"],
            ]
        )
    return rows


def _notes(run: Run) -> tuple[str, ...]:
    """What was done to a person's own data."""
    return run.dataset.notes if run.experiment.table else ()


def as_text(run: Run) -> str:
    rows = _rows(run)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([_title(run), *lines, *_notes(run)])


def as_html(run: Run) -> str:
    headings, *rows = [[*map(escape, row)] for row in _rows(run)]
    for number, row in enumerate(rows):
        row[0] = f'<span style="color: {lane_colour(number)}" aria-hidden="true">●</span> {row[0]}'
    head = "".join(f"<th>{cell}</th>" for cell in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    notes = "".join(f"<div><small>{escape(note)}</small></div>" for note in _notes(run))
    # The classes keep a notebook from typesetting the dollar signs in people's names for things.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{escape(_title(run))}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{notes}</div>"
    )
