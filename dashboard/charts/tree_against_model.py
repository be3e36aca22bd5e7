"""A tree of numbers against its model, on the held-out rows."""

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.frame import NEUTRAL, framed
from trepan_core.evaluation.cases import Cases
from trepan_core.result import Explanation
from trepan_core.tables.subsets import sample_positions

_MOST_DOTS = 2_000


def tree_against_model(explanation: Explanation, cases: Cases | None) -> go.Figure:
    """For each rule, the range of the model's answers. With `cases`, a dot for each row behind it."""
    tree = explanation.tree
    leaves, ranges = zip(*explanation.held_out.leaf_ranges(tree), strict=True)
    (low, median, high), values = np.transpose(ranges), [leaf.answer for leaf in leaves]
    ends = [min(*low, *values), max(*high, *values)]
    traces = [
        go.Scatter(
            x=ends,
            y=ends,
            name="No miss",
            mode="lines",
            line={"color": NEUTRAL, "dash": "dot"},
            hoverinfo="skip",
        )
    ]
    if cases:
        some = sample_positions(len(cases), _MOST_DOTS)
        marker = {"color": NEUTRAL, "size": 5, "opacity": 0.3}
        x, y = cases.tree_answers[some], cases.model_answers[some]
        traces.append(go.Scatter(x=x, y=y, name="A row", mode="markers", marker=marker, hoverinfo="x+y"))
    words = tree.target.words
    traces.append(
        go.Scatter(
            x=values,
            y=median,
            name="A rule: the middle, and 9 in 10",
            mode="markers",
            marker={"color": [tree.target.colours[leaf.label] for leaf in leaves], "size": 12},
            error_y={"array": high - median, "arrayminus": median - low, "color": NEUTRAL, "width": 6},
            text=[
                f"The tree: {words(value)}<br>The model: {words(one[0])} to {words(one[2])}"
                for value, one in zip(values, ranges, strict=True)
            ],
            hoverinfo="text",
        )
    )
    axis = {"exponentformat": "power", "minexponent": 6, "separatethousands": True}
    return framed(
        go.Figure(traces),
        330,
        xaxis=axis | {"title": "The tree's answer"},
        yaxis=axis | {"title": "The model's answer"},
    )
