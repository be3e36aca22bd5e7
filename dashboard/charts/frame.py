"""What all charts share."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dashboard.escaping import plotly_text

ACCENT, NEUTRAL = "#7566dc", "#8b92a0"
"""The tree, and whatever it is compared with. Both show on light and on dark."""


def framed(figure: go.Figure, height: int, **layout: object) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    margin = {"l": 0, "r": 8, "t": 8, "b": 0}
    # By name, as a notebook that serves the dashboard keeps its own default.
    figure.layout.template = "streamlit"
    return figure.update_layout(height=height, margin=margin, legend=legend, dragmode=False).update_layout(
        **layout
    )


def named_ticks(names: Sequence[object], downwards: bool = False, room: int = 36) -> dict[str, object]:
    """An axis with a name at 0, 1, 2, …. On a category axis, names that look alike would share a place."""
    ends = [-0.5, len(names) - 0.5]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [_on_two_lines(str(name), room) for name in names],
        "range": ends[::-1] if downwards else ends,
        "showgrid": False,
        "zeroline": False,
    }


def _on_two_lines(name: str, room: int) -> str:
    """With `room` characters a line. What still does not fit loses its middle, as names often differ last."""
    if len(name) > 2 * room:
        name = f"{name[:room]}…{name[1 - room :]}"
    if len(name) <= room:
        return plotly_text(name)
    breaks = [at + 1 for at in range(len(name) - room - 1, room) if name[at] in " _-"]
    cut = min(breaks, key=lambda at: abs(at - len(name) / 2), default=room)
    return f"{plotly_text(name[:cut])}<br>{plotly_text(name[cut:])}"
