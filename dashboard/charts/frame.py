"""What all charts share."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dashboard.escaping import plotly_text

ACCENT, NEUTRAL = "#7566dc", "#8b92a0"
"""The tree, and whatever it is compared with. Both show on light and on dark."""


def framed(figure: go.Figure, height: int, **layout: object) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    margin = {"l": 0, "r": 8, "t": 8, "b": 0}
    return figure.update_layout(height=height, margin=margin, legend=legend, dragmode=False).update_layout(
        **layout
    )


def named_ticks(names: Sequence[object], downwards: bool = False) -> dict[str, object]:
    """An axis with a name at 0, 1, 2, …. On a category axis, names that look alike would share a place."""
    ends = [-0.5, len(names) - 0.5]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plotly_text(shortened(str(name))) for name in names],
        "range": ends[::-1] if downwards else ends,
        "showgrid": False,
        "zeroline": False,
    }


def shortened(name: str, most: int = 34) -> str:
    """Long names often differ only at the end, so the middle goes."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"
