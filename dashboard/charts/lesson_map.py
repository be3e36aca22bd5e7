"""The Learn page's map: the tree's regions, the model's boundary, and the rows asked about."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed
from trepan_core.lesson import CLASSES, COLUMNS, EXTENT, Lesson, regions
from trepan_core.targets.classes import class_colours

_COLOURS = dict(zip(CLASSES, class_colours(2), strict=True))
_SYMBOLS = dict(zip(CLASSES, ("circle", "diamond"), strict=True))
_MOST_DOTS = 1_500


def lesson_map(lesson: Lesson, step: int, selected: str | None) -> go.Figure:
    """The region of the selected node is outlined, or else that of the node which the step acted on."""
    this = lesson.explanation.steps[step]
    across, up, leaves = regions(this.tree)
    answers = np.array([*map(CLASSES.index, this.tree.classes)])[this.tree.answers[leaves]]
    shades = [[0, _COLOURS[CLASSES[0]]], [1, _COLOURS[CLASSES[1]]]]
    traces = [
        go.Heatmap(
            x=across,
            y=up,
            z=answers.astype(np.int8),
            zmin=0,
            zmax=1,
            colorscale=shades,
            opacity=0.2,
            showscale=False,
        ),
        _borders(across, up, leaves, name="Leaves", line={"color": NEUTRAL, "width": 1}),
        _boundary(lesson),
    ]
    real, earlier, fresh = lesson.asked(step)
    traces += [
        _dots(earlier, "Earlier queries", size=3.5, opacity=0.4),
        _dots(fresh, "New queries", size=5.5, opacity=0.95),
        _dots(real, "Real rows", size=10, line={"color": "white", "width": 1.2}),
    ]
    if (path := this.path if selected is None else selected) or selected is not None:
        inside = this.tree.reach_of(path, leaves)
        traces.append(_borders(across, up, inside, name="This node", line={"color": ACCENT, "width": 3.5}))
    axis = {"range": [-0.1, EXTENT + 0.1], "showgrid": False, "zeroline": False}
    xaxis, yaxis = (axis | {"title": name} for name in COLUMNS)
    legend = {"entrywidthmode": "fraction", "entrywidth": 0.33}
    return framed(go.Figure(traces), 440, xaxis=xaxis, yaxis=yaxis, hovermode=False, legend=legend)


def _boundary(lesson: Lesson) -> go.Contour:
    axis = np.linspace(0, EXTENT, 81)
    return go.Contour(
        x=axis,
        y=axis,
        z=lesson.margin(*np.meshgrid(axis, axis)).astype(np.float32),
        contours={"start": 0, "end": 0, "coloring": "none"},
        line={"color": "#d6456b", "width": 2.5, "dash": "dash"},
        name="The model",
    )


def _dots(rows: pd.DataFrame, name: str, **marker: object) -> go.Scatter:
    rows = rows[:: len(rows) // _MOST_DOTS + 1]
    by_class = {"color": rows["answer"].map(_COLOURS), "symbol": rows["answer"].map(_SYMBOLS)}
    return go.Scatter(
        x=rows[COLUMNS[0]], y=rows[COLUMNS[1]], name=name, mode="markers", marker=by_class | marker
    )


def _borders(across: np.ndarray, up: np.ndarray, cells: np.ndarray, **looks: object) -> go.Scatter:
    """Lines wherever two neighbouring cells differ. Beyond the map, every cell counts as 0."""
    padded = np.pad(cells.astype(int), 1)
    points: list[tuple[float | None, float | None]] = []
    for row, column in np.argwhere(np.diff(padded[1:-1], axis=1)):
        points += (across[column], up[row]), (across[column], up[row + 1]), (None, None)
    for row, column in np.argwhere(np.diff(padded[:, 1:-1], axis=0)):
        points += (across[column], up[row]), (across[column + 1], up[row]), (None, None)
    return go.Scatter(x=[x for x, _ in points], y=[y for _, y in points], mode="lines", **looks)
