"""Slow, obvious versions of the engine's kernels, and small things that many tests build."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import entropy

from trepan_core.binning.bins import KNOWN_BINS
from trepan_core.models.oracle import Oracle
from trepan_core.sampling.evidence import Evidence
from trepan_core.settings import Settings


def evidence_of(rows, model, **settings):
    oracle = Oracle(model)
    return Evidence(oracle.real_rows(rows, np.arange(len(rows))), oracle, Settings(**settings))


def mixed_rows(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "size": rng.normal(50, 10, n_rows).round(1),
            "count": rng.integers(0, 40, n_rows),
            "colour": rng.choice(["red", "green", "blue", "grey"], n_rows),
            "flag": rng.random(n_rows) < 0.4,
            "income": rng.lognormal(3, 1, n_rows),
        }
    )
    rows.loc[rng.random(n_rows) < 0.1, "income"] = np.nan
    rows.loc[rng.random(n_rows) < 0.1, "colour"] = None
    return rows


def mixed_model(rows):
    score = (rows["size"] - 50) / 10 + rows["count"] / 20 + rows["flag"] - 2 * (rows["colour"] == "red")
    score = score + np.log(rows["income"].fillna(200)) / 2
    return np.array(["low", "middle", "high"])[np.digitize(score, [1.8, 3.3])]


def met(bins, masks):
    return sum(bits >> int(bins[column]) & 1 for column, bits in masks)


def passes(binned, test):
    return np.array([met(bins, test.masks) >= test.m for bins in binned])


def gain(labels, weights, side):
    def weighted_entropy(chosen):
        masses = np.bincount(labels[chosen], weights[chosen], 1)
        return masses.sum() * entropy(masses, base=2) if masses.any() else 0.0

    return (weighted_entropy(side | ~side) - weighted_entropy(side) - weighted_entropy(~side)) / weights.sum()


def every_mask(size, is_category):
    known = range(1, size)
    if is_category:
        sets = [sum(1 << bin for bin in chosen) for n in range(size) for chosen in combinations(known, n)]
    else:
        lows = [(1 << bin) - 2 for bin in known]
        sets = lows + [KNOWN_BINS ^ low for low in lows]
    return [bits | missing for bits in sets for missing in (0, 1)]


def leaf_of(tree, row):
    node = tree.root
    while node.test:
        held = sum(condition.holds(row[condition.column]) for condition in node.test.conditions)
        node = tree[node.path + ("y" if held >= node.test.m else "n")]
    return node
