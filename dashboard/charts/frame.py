"""What all charts share."""

import plotly.graph_objects as go

ACCENT, NEUTRAL = "#7566dc", "#8b92a0"
"""The tree, and whatever it is compared with. Both show on light and on dark."""


def framed(figure: go.Figure, height: int, **layout: object) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    margin = {"l": 0, "r": 8, "t": 8, "b": 0}
    return figure.update_layout(height=height, margin=margin, legend=legend, dragmode=False).update_layout(
        **layout
    )
