"""How the values of one column, or two, are spread among some rows, by the model's answer."""

from dataclasses import dataclass

import numpy as np

from trepan_core.evaluation.cases import Cases
from trepan_core.tables.dates import DAY
from trepan_core.tables.schema import Category, Column
from trepan_core.tables.subsets import sample_of
from trepan_core.tree.conditions import Subject

MOST_BINS = 24
MOST_CATEGORIES = 8
MOST_POINTS = 600


@dataclass(frozen=True, eq=False)
class Distribution:
    column: Column
    counts: np.ndarray
    """A row for each entry of the target's legend, and a column for each bin or category."""
    edges: np.ndarray | None
    """Of a number's bins. No bin holds values from both sides of `cut`."""
    categories: tuple[Category, ...]
    """The commonest, if there are many."""
    n_left_out: int
    """Rows whose value is missing, or of a rarer category."""


def distribution(cases: Cases, name: str, cut: float | None = None) -> Distribution:
    column = cases.tree.schema[name]
    values = cases.tree.schema.encode(cases.rows, [name])[:, 0]
    edges = None
    categories: tuple[Category, ...] = ()
    if column.kind != "category":
        edges = _edges(values[np.isfinite(values)], column, cut)
        n_bins, bins = len(edges) - 1, np.where(np.isfinite(values), np.searchsorted(edges, values) - 1, -1)
    else:
        sizes = np.bincount(values[values >= 0].astype(int), minlength=len(column.categories))
        codes = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CATEGORIES])
        categories = tuple(column.categories[code] for code in codes)
        n_bins, bins = len(codes), np.where(np.isin(values, codes), np.searchsorted(codes, values), -1)
    target, shown = cases.tree.target, bins >= 0
    counts = np.zeros((len(target.legend), n_bins), int)
    np.add.at(counts, (target.labels(cases.model_answers[shown]), bins[shown]), 1)
    return Distribution(column, counts, edges, categories, int(np.count_nonzero(~shown)))


def _edges(values: np.ndarray, column: Column, cut: float | None) -> np.ndarray:
    anchor = column.low if cut is None else cut
    low, high = values.min(initial=anchor), values.max(initial=anchor)
    width = (high - low) / MOST_BINS or 1.0
    if column.decimals is not None:
        # Whole steps, with edges between two values, or some bins would span more values than others.
        step = 10.0**-column.decimals
        unit = DAY if column.dates and not column.dates.has_times else step
        width = np.ceil(round(width / unit, 6)) * unit
        anchor = (np.floor(round(anchor / step, 6)) + 0.5) * step
    first, last = np.ceil((low - anchor) / width - 1 - 1e-9), np.ceil((high - anchor) / width + 1e-9)
    return anchor + width * np.arange(first, last + 1)


@dataclass(frozen=True, eq=False)
class Scatter:
    """The two columns of a pair, in some of the rows that have both."""

    up: Column
    across: Column
    points: np.ndarray
    """For each row, its values up and across."""
    labels: np.ndarray
    n_left_out: int


def scatter(cases: Cases, subject: Subject) -> Scatter:
    schema = cases.tree.schema
    values = schema.encode(cases.rows, subject.columns)
    is_known = np.isfinite(values).all(axis=1)
    some = sample_of(np.flatnonzero(is_known), MOST_POINTS)
    labels = cases.tree.target.labels(cases.model_answers[some])
    up, across = (schema[name] for name in subject.columns)
    return Scatter(up, across, values[some], labels, int((~is_known).sum()))
