"""Heat maps with their figures written in the cells."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, framed, named_ticks
from trepan_core.evaluation import Cell, Sweep
from trepan_core.phrases import counted

# From clear, so that the theme's own text colour can be read on every cell.
_SHADES = [[0, "rgba(117, 102, 220, 0.06)"], [1, "rgba(117, 102, 220, 0.7)"]]
_MOST_WRITTEN = 15


def confusion(matrix: np.ndarray, classes: Sequence[str]) -> go.Figure:
    """Shaded by the share of each row, so that a rare class shows as clearly as a common one."""
    figure = _grid(
        matrix / matrix.sum(axis=1, keepdims=True).clip(1), np.where(matrix, matrix.astype(str), "")
    )
    return framed(
        figure,
        min(130 + 36 * len(classes), 520),
        xaxis=named_ticks(classes, room=20) | {"title": "The tree's answer"},
        yaxis=named_ticks(classes, downwards=True) | {"title": "The model's answer"},
    )


def sweep_map(sweep: Sweep) -> go.Figure:
    cells = {(cell.settings.min_examples_per_node, cell.settings.max_nodes): cell for cell in sweep.cells}
    examples, nodes = (sorted(set(values)) for values in zip(*cells, strict=True))
    grid = [[cells[row, column] for column in nodes] for row in examples]
    figure = _grid(
        np.array([[cell.choice_fidelity for cell in row] for row in grid]),
        np.array([[*map(_cell_text, row)] for row in grid]),
    )
    figure.update_traces(hovertext=[[str(cell.fidelity) for cell in row] for row in grid])
    best = sweep.suggestion.settings
    x, y = nodes.index(best.max_nodes), examples.index(best.min_examples_per_node)
    figure.add_shape(
        type="rect", x0=x - 0.48, x1=x + 0.48, y0=y - 0.46, y1=y + 0.46, line={"color": ACCENT, "width": 4}
    )
    return framed(
        figure,
        60 + 80 * len(examples),
        xaxis=named_ticks(nodes) | {"title": "MAX_NODES"},
        yaxis=named_ticks([f"{count:,}" for count in examples]) | {"title": "MIN_EXAMPLES_PER_NODE"},
    )


def _cell_text(cell: Cell) -> str:
    nodes = counted(cell.tree.n_nodes, "node")
    return f"<b>{cell.fidelity.value:.1%}</b> held out<br>{cell.choice_fidelity:.1%} synthetic<br>{nodes}"


def _grid(shades: np.ndarray, texts: np.ndarray) -> go.Figure:
    heat = go.Heatmap(
        z=shades, hovertext=texts, hoverinfo="text", colorscale=_SHADES, showscale=False, xgap=3, ygap=3
    )
    # A heat map's own labels pick black or white as if the cells were opaque.
    rows, columns = np.indices(texts.shape).reshape(2, -1)
    labels = go.Scatter(
        x=columns, y=rows, text=texts.ravel(), mode="text", hoverinfo="skip", textfont_size=14
    )
    return go.Figure([heat, labels] if len(texts) <= _MOST_WRITTEN else [heat], {"showlegend": False})
