"""Class probabilities, where they flow, and the distinctions that a decision tree misses."""

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.frame import ACCENT, NEUTRAL, framed, named_ticks
from dashboard.escaping import plotly_text
from trepan_core.classtree import BinClassTree
from trepan_core.classtree.branch_names import branch_words, cut_short, side_words
from trepan_core.classtree.distinctions import Distinctions
from trepan_core.classtree.shape import Side
from trepan_core.phrases import percent
from trepan_core.targets.classes import class_colours

MOST_CLASSES, MOST_BRANCHES, MOST_LEVELS = 6, 10, 6
_ROOM = 60
"""The labels are cut short already, and stay on one line."""
_TOO_THIN = 0.01
_WASH, _SLATE = "rgba(139, 146, 160, 0.3)", "#646b7a"


def probability_bars(classes: BinClassTree, now: np.ndarray, start: np.ndarray) -> go.Figure:
    """The classes that are likeliest now or were at the start, likeliest first."""
    notable = np.argsort(-np.maximum(now, start), kind="stable")[:MOST_CLASSES]
    shown = notable[np.argsort(-now[notable], kind="stable")]
    names = [plotly_text(classes.names[position]) for position in shown]
    colours = np.array(class_colours(classes.n_classes))[shown].tolist()
    hover = {"customdata": names, "hovertemplate": "%{customdata}: %{x:.2%}"}
    ring = {"symbol": "circle-open", "size": 9, "color": NEUTRAL, "line_width": 2}
    figure = go.Figure(
        [
            go.Bar(x=now[shown].tolist(), orientation="h", name="now", marker_color=colours, **hover),
            go.Scatter(
                x=start[shown].tolist(), mode="markers", name="start", marker=ring, cliponaxis=False, **hover
            ),
        ]
    )
    labels = [cut_short(classes.names[position], 18) for position in shown]
    xaxis = {"tickformat": ".0%", "range": [0, 1.05 * max(now.max(), start.max())], "showgrid": True}
    return framed(
        figure,
        40 + 28 * len(shown),
        showlegend=False,
        margin_r=16,
        xaxis=xaxis,
        yaxis=named_ticks(labels, downwards=True, room=_ROOM),
    )


def flow_icicle(classes: BinClassTree, probabilities: np.ndarray) -> go.Figure:
    """The root on top. A cell is as wide as its probability, and the last level holds single classes."""
    colours = class_colours(classes.n_classes)
    cells = [(Side(0, classes.n_classes, 0), "", 1.0, 1)]
    for place, (side, _, mass, level) in enumerate(cells):
        if side.branch is None or mass < _TOO_THIN:
            continue
        leaves = (Side(leaf, leaf + 1, None) for leaf in range(side.start, side.stop))
        for below in classes.branches[side.branch].sides if level + 1 < MOST_LEVELS else leaves:
            cells.append(
                (below, str(place), float(probabilities[classes.classes_on(below)].sum()), level + 1)
            )
    sides, parents, masses, levels = zip(*cells, strict=True)
    divided = set(parents)
    icicle = go.Icicle(
        ids=[str(place) for place in range(len(cells))],
        parents=parents,
        # Plotly adds the children up itself. Given totals that were off by a rounding, it would draw nothing.
        values=[0 if str(place) in divided else mass for place, mass in enumerate(masses)],
        labels=["all classes", *(plotly_text(side_words(classes, side, 16)) for side in sides[1:])],
        text=[plotly_text(percent(round(mass, 12))) for mass in masses],
        texttemplate="%{label}<br>%{text}",
        hovertemplate="%{label}: %{text}<extra></extra>",
        marker_colors=[
            colours[classes.order[side.start]] if side.branch is None else _SLATE for side in sides
        ],
        textposition="middle center",
        tiling={"orientation": "v", "pad": 0},
        pathbar_visible=False,
        leaf_opacity=1,
        sort=False,
    )
    return framed(
        go.Figure(icicle),
        16 + 42 * max(levels),
        uniformtext={"minsize": 12, "mode": "hide"},
    )


def distinction_bars(classes: BinClassTree, found: Distinctions) -> go.Figure:
    """What the decision tree misses at each branch, within all that there is to catch."""
    shown = found.worst_first[:MOST_BRANCHES]
    drawn, missed = found.drawn[shown], found.missed[shown]
    bar = {"orientation": "h", "hovertemplate": "%{x:.3f} nats"}
    sureness = ["" if np.isnan(sure) else f"{percent(sure)} sure" for sure in found.sureness[shown]]
    figure = go.Figure(
        [
            go.Bar(x=drawn.tolist(), name="What the model knows", marker_color=_WASH, **bar),
            go.Bar(x=missed.tolist(), name="What the tree misses", marker_color=ACCENT, width=0.4, **bar),
            go.Scatter(
                x=np.maximum(drawn, missed).tolist(),
                text=[f" {plotly_text(words)}" for words in sureness],
                mode="text",
                textposition="middle right",
                hoverinfo="skip",
                showlegend=False,
            ),
        ]
    )
    labels = [branch_words(classes, classes.branches[number], 16) for number in shown]
    xaxis = {
        "title": "KL divergence in nats",
        "range": [0, 1.3 * max(drawn.max(), missed.max(), 1e-3)],
    }
    height = max(100 + 36 * len(shown), 190)
    return framed(
        figure, height, barmode="overlay", xaxis=xaxis, yaxis=named_ticks(labels, downwards=True, room=_ROOM)
    )
