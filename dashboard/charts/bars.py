"""Bars: a column's values at a node, and one figure a name."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed, named_ticks
from dashboard.escaping import plotly_text
from trepan_core.evaluation.distribution import Distribution
from trepan_core.targets import Target
from trepan_core.tree import Condition, Op


def ranking(names: Sequence[str], values: Sequence[float], texts: Sequence[str]) -> go.Figure:
    bars = go.Bar(
        x=values,
        orientation="h",
        marker_color=ACCENT,
        text=texts,
        textposition="outside",
        cliponaxis=False,
        hovertext=[*map(plotly_text, names)],
        hoverinfo="text",
    )
    xaxis = {"visible": False, "range": [0, 1.25 * max(*values, 1e-9)]}
    return framed(
        go.Figure(bars), 20 + 33 * len(names), xaxis=xaxis, yaxis=named_ticks(names, downwards=True)
    )


def paired_ranking(
    names: Sequence[str], values: Mapping[str, Sequence[float | None]], if_none: str
) -> go.Figure:
    """A bar for the tree, and one for whatever it is compared with."""
    bars = [
        go.Bar(
            name=who,
            x=[max(value or 0, 0) for value in some],
            orientation="h",
            marker_color=colour,
            text=[if_none if value is None else f"{value:z.1f}" for value in some],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            hoverinfo="skip",
        )
        for (who, some), colour in zip(values.items(), (ACCENT, NEUTRAL), strict=False)
    ]
    xaxis = {"visible": False, "range": [0, 1.2 * max(1e-9, *(value for bar in bars for value in bar.x))]}
    return framed(
        go.Figure(bars), 45 + 38 * len(names), xaxis=xaxis, yaxis=named_ticks(names, downwards=True)
    )


def spread(values: Distribution, condition: Condition, target: Target) -> go.Figure:
    """Rows stacked by the model's answer. The part of the axis that meets the condition is shaded."""
    if values.edges is None:
        edges = np.arange(len(values.categories) + 1) - 0.5
        met = [
            (edges[at], edges[at + 1])
            for at, category in enumerate(values.categories)
            if condition.holds(category)
        ]
        room = max(5, 52 // max(len(values.categories), 1))
        xaxis = named_ticks([*map(values.column.words_for, values.categories)], room=room) | {"tickangle": 0}
    else:
        edges, xaxis = values.edges, {"range": values.edges[[0, -1]]}
        cut = edges[np.searchsorted(edges[:-1], condition.threshold)]
        sides = {
            Op.AT_MOST: [(edges[0], cut)],
            Op.ABOVE: [(cut, edges[-1])],
            Op.KNOWN: [(edges[0], edges[-1])],
        }
        met = sides.get(condition.op, [])
        if values.column.decimals == 0 and edges[-1] - edges[0] < 8:
            xaxis["dtick"] = 1
        if values.column.dates:
            # Plotly counts dates in milliseconds.
            edges, met = 1_000 * edges, [(1_000 * start, 1_000 * end) for start, end in met]
            xaxis = {"type": "date", "range": edges[[0, -1]]}
    bars = [
        go.Bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=counts,
            name=plotly_text(name),
            marker_color=colour,
            hoverinfo="y+name",
        )
        for name, colour, counts in zip(target.legend, target.colours, values.counts, strict=True)
        if counts.any()
    ]
    band = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": NEUTRAL,
        "opacity": 0.2,
        "layer": "below",
    }
    return framed(
        go.Figure(bars),
        100,
        barmode="stack",
        bargap=0.08 if values.edges is not None else 0.35,
        showlegend=False,
        shapes=[band | {"x0": start, "x1": end, "line_width": 0} for start, end in met],
        xaxis=xaxis,
        yaxis_visible=False,
        margin_t=0,
    )
