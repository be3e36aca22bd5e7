"""Fidelity, always with its interval."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed, named_ticks
from dashboard.escaping import plotly_text
from trepan_core.result import Explanation
from trepan_core.targets.scores import Score


def against_size(explanation: Explanation, unit: str) -> go.Figure:
    """`unit` is "nodes" or "conditions"."""
    card = explanation.held_out
    sizes = [step.tree.n_nodes if unit == "nodes" else step.tree.n_conditions for step in explanation.steps]
    growth = [index for index, step in enumerate(explanation.steps) if step.action in ("start", "split")]
    cart_sizes = [
        2 * n_tests + 1 if unit == "nodes" else n_tests for n_tests in range(len(card.cart_by_size))
    ]
    cart = [
        (size, share) for size, share in zip(cart_sizes, card.cart_by_size, strict=True) if size <= max(sizes)
    ]

    def curve(name: str, points: Sequence[tuple[int, Score]], **looks: object) -> go.Scatter:
        return go.Scatter(
            name=name,
            x=[size for size, _ in points],
            y=[share.value for _, share in points],
            text=[str(share) for _, share in points],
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


def shares(names: Sequence[str], values: Sequence[Score], colours: Sequence[str]) -> go.Figure:
    """A dot and a 95% interval for each name, with the count beside it."""
    dots = go.Scatter(
        x=[share.value for share in values],
        y=list(range(len(values))),
        mode="markers",
        marker={"color": colours, "size": 12},
        error_x=_intervals(values) | {"color": NEUTRAL},
        text=[f"{plotly_text(name)}: {share}" for name, share in zip(names, values, strict=True)],
        hoverinfo="text",
    )
    counts = [share.tally if share.count else "no rows" for share in values]
    lowest = min(share.interval[0] for share in values if share.count)
    return framed(
        go.Figure([dots, go.Scatter(yaxis="y2")]),
        50 + 33 * len(values),
        showlegend=False,
        xaxis={"tickformat": ".0%", "range": [min(lowest, 0.9) - 0.02, 1.02], "showgrid": True},
        yaxis=named_ticks(names, downwards=True),
        yaxis2=named_ticks(counts, downwards=True) | {"overlaying": "y", "side": "right"},
    )


def _intervals(values: Sequence[Score]) -> dict[str, object]:
    return {
        "array": [share.interval[1] - share.value for share in values],
        "arrayminus": [share.value - share.interval[0] for share in values],
        "thickness": 1.5,
    }
