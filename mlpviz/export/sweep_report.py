"""A sweep as one HTML file that opens without a network."""

from collections.abc import Iterable
from html import escape

from plotly.io import to_html

from mlpviz.stage.boards.sweep_chart import measures, sweep_figure
from mlpviz.sweep import Evidence, summary

_CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": True}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 60rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem }
small { color: #666 }
table { border-collapse: collapse; width: 100%; font-size: 14px; overflow-wrap: normal }
th, td { text-align: left; padding: 0.3rem 0.6rem; border-bottom: 1px solid #ddd }
"""


def sweep_report(evidence: Evidence) -> str:
    sweep, points = evidence.sweep, evidence.points()
    charts: list[str] = []
    for measure, heading in measures(sweep.experiment.regression).items():
        figure = sweep_figure(sweep, points, measure)
        figure["layout"]["font"] = {"family": "system-ui, sans-serif"}
        chart = to_html(figure, _CONFIG, include_plotlyjs=not charts, full_html=False, validate=False, div_id=measure)
        charts.append(f"<h2>{heading}</h2>{chart}")
    rows = summary.table(sweep, points)
    table = "".join([_row("th", rows[0]), *(_row("td", row.values()) for row in rows)]) if rows else ""
    settings = "; ".join(f"{name} {text}" for name, text in sweep.texts().items())
    title = escape(f"Sweep on {sweep.feed.dataset.name}")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{_STYLE}</style>
<h1>{title}</h1>
<p>{escape(summary.verdict(sweep, points))}</p>
<p><small>{escape(summary.reading(sweep))}</small></p>
{"".join(charts)}
<h2>Every arm</h2>
<div style="overflow-x: auto"><table>{table}</table></div>
<p><small>{escape(settings)}</small></p>
</html>
"""


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
