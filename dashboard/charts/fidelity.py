"""Fidelity, always with its interval."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed, named_ticks
from dashboard.escaping import plotly_text
from trepan_core.result import Explanation
from trepan_core.targets.scores import Miss, Score


def against_size(explanation: Explanation, unit: str) -> go.Figure:
    """`unit` is "nodes" or "conditions"."""
    card = explanation.held_out
    sizes = [step.tree.n_nodes if unit == "nodes" else step.tree.n_conditions for step in explanation.steps]
    growth = [index for index, step in enumerate(explanation.steps) if step.action in ("start", "split")]
    cart_sizes = [
        2 * n_tests + 1 if unit == "nodes" else n_tests for n_tests in range(len(card.cart_by_size))
    ]
    cart = [
        (size, score) for size, score in zip(cart_sizes, card.cart_by_size, strict=True) if size <= max(sizes)
    ]

    def curve(name: str, points: Sequence[tuple[int, Score]], **looks: object) -> go.Scatter:
        return go.Scatter(
            name=name,
            x=[size for size, _ in points],
            y=[score.value for _, score in points],
            text=[str(score) for _, score in points],
            hovertemplate=f"%{{x}} {unit}: %{{text}}",
            **looks,
        )

    traces = [
        curve("Plain CART", cart, line={"color": NEUTRAL, "dash": "dot"}),
        curve("While growing", [(sizes[index], card.by_step[index]) for index in growth], line_color=ACCENT),
        curve(
            "This tree, with its 95% interval",
            [(sizes[-1], card.fidelity)],
            mode="markers",
            marker={"color": ACCENT, "symbol": "diamond", "size": 14},
            error_y=_intervals([card.fidelity]),
        ),
    ]
    yaxis = {"title": "Held-out fidelity", "tickformat": ".0%"}
    return framed(go.Figure(traces), 340, xaxis_title=unit.capitalize(), yaxis=yaxis)


def scores(names: Sequence[str], values: Sequence[Score], colours: Sequence[str]) -> go.Figure:
    """A dot and a 95% interval for each name, with the count beside it."""
    dots = go.Scatter(
        x=[score.value for score in values],
        y=list(range(len(values))),
        mode="markers",
        marker={"color": colours, "size": 12},
        error_x=_intervals(values) | {"color": NEUTRAL},
        text=[f"{plotly_text(name)}: {score}" for name, score in zip(names, values, strict=True)],
        hoverinfo="text",
    )
    counts = [score.tally if score.count else "no rows" for score in values]
    lowest = min(score.interval[0] for score in values if score.count)
    xaxis: dict[str, object] = {"tickformat": ".0%", "range": [min(max(lowest, -0.2), 0.9) - 0.02, 1.02]}
    if isinstance(values[0], Miss):
        xaxis = {
            "rangemode": "tozero",
            "exponentformat": "power",
            "minexponent": 6,
            "separatethousands": True,
        }
    return framed(
        go.Figure([dots, go.Scatter(yaxis="y2")]),
        50 + 33 * len(values),
        showlegend=False,
        xaxis=xaxis | {"showgrid": True},
        yaxis=named_ticks(names, downwards=True),
        yaxis2=named_ticks(counts, downwards=True) | {"overlaying": "y", "side": "right"},
    )


def _intervals(values: Sequence[Score]) -> dict[str, object]:
    return {
        "array": [score.interval[1] - score.value for score in values],
        "arrayminus": [score.value - score.interval[0] for score in values],
        "thickness": 1.5,
    }
