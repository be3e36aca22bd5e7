"""How the model's answer for one row moves with one column."""

import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed, named_ticks
from dashboard.escaping import plotly_text
from trepan_core.phrases import reading_order
from trepan_core.questions.findings import Curve
from trepan_core.targets import Numbers

_MOST_CATEGORIES = 12


def curve_chart(curve: Curve) -> go.Figure:
    """Each dot has the colour of the answer there, and a dashed line marks the row's own value."""
    column, target = curve.column, curve.target
    shown, across, own, xaxis = [*range(len(curve.cells))], curve.cells, curve.own_cell, {}
    if column.kind == "category":
        shown = sorted(shown, key=lambda at: curve.cells[at] != own)[:_MOST_CATEGORIES]
        names = [column.words_for(curve.cells[at]) for at in shown]
        shown, names = ([some[at] for at in reading_order(names)] for some in (shown, names))
        own = next((place for place, at in enumerate(shown) if curve.cells[at] == own), None)
        across, xaxis = [*range(len(shown))], named_ticks(names, room=12)

    answers, yaxis = curve.answers[shown], dict[str, object]()
    if curve.chances is not None:
        title = plotly_text(f"P({target.words(curve.own_answer)})")
        up, yaxis = curve.chances[shown], {"range": [-0.06, 1.06], "tickformat": ".0%", "title": title}
    else:
        up, yaxis = answers, {} if isinstance(target, Numbers) else named_ticks(target.legend, room=12)
    dots = go.Scatter(
        x=across,
        y=up,
        mode="markers" if column.kind == "category" else "lines+markers",
        line={"color": NEUTRAL, "width": 1},
        marker={
            "color": [target.colours[label] for label in target.labels(answers)],
            "size": 5 if len(shown) > 30 else 9,
        },
        hovertext=[plotly_text(target.words(answer)) for answer in answers],
        hoverinfo="x+text",
    )
    figure = framed(go.Figure(dots), 130, xaxis=xaxis, yaxis=yaxis, showlegend=False)
    return (
        figure if own is None else figure.add_vline(own, line={"color": ACCENT, "dash": "dash", "width": 1.5})
    )
