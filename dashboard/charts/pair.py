"""A condition on two columns, as a line among the rows."""

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed
from dashboard.escaping import plotly_text
from trepan_core.evaluation.distribution import Scatter
from trepan_core.targets import Target
from trepan_core.tree import Condition, Op


def pair_chart(rows: Scatter, condition: Condition, target: Target) -> go.Figure:
    """The side that meets the condition is shaded."""
    assert condition.pair
    up, across = (_range(values) for values in rows.points.T)
    traces = []
    if condition.op in (Op.AT_MOST, Op.ABOVE):
        line = condition.pair.factor * across + condition.threshold
        edge = max(*up, *line) if condition.op is Op.ABOVE else min(*up, *line)
        shade = {"fill": "toself", "fillcolor": NEUTRAL, "opacity": 0.2, "mode": "none"}
        traces += [
            go.Scatter(x=[*across, *across[::-1]], y=[*line, edge, edge], **shade),
            go.Scatter(x=across, y=line, mode="lines", line={"color": ACCENT, "width": 2}),
        ]
    marker = {"color": np.array(target.colours)[rows.labels], "size": 4.5, "opacity": 0.75}
    traces.append(go.Scatter(x=rows.points[:, 1], y=rows.points[:, 0], mode="markers", marker=marker))
    xaxis, yaxis = (
        {
            "range": ends,
            "title": {"text": plotly_text(column.title_with_unit), "standoff": 10},
            "showgrid": False,
            "zeroline": False,
        }
        for ends, column in ((across, rows.across), (up, rows.up))
    )
    return framed(go.Figure(traces), 220, showlegend=False, hovermode=False, xaxis=xaxis, yaxis=yaxis)


def _range(values: np.ndarray) -> np.ndarray:
    """A few far rows would squeeze the rest into a corner."""
    ends = np.quantile(values, [0.01, 0.99])
    return ends + np.array([-0.05, 0.05]) * (np.ptp(ends) or 1.0)
