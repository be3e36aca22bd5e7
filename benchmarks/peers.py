"""CART, Trustee, ConTree and RIPPER. Each sees the training rows and the model, and returns a predictor."""

import sys
import warnings
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.cases import Case

Predict = Callable[[pd.DataFrame], np.ndarray]
LEAVES = 16


class Numeric:
    """The peers take only numbers: medians for missing values, and one column a category."""

    def __init__(self, case: Case) -> None:
        self.case, self.classes = case, getattr(case.model, "classes_", None)
        self.medians = case.train.select_dtypes("number").median()
        self.categories = {
            name: cells.unique() for name, cells in case.train.select_dtypes(exclude="number").items()
        }

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        flags = [
            pd.Index(categories).get_indexer(rows[name])[:, None] == np.arange(len(categories))
            for name, categories in self.categories.items()
        ]
        return np.hstack([rows[self.medians.index].fillna(self.medians).to_numpy(float), *flags])

    def predict(self, encoded: np.ndarray) -> np.ndarray:
        """The model's answers for encoded rows, as positions in its classes if it has any."""
        encoded = np.asarray(encoded)
        columns = dict(zip(self.medians.index, encoded.T, strict=False))
        start = len(columns)
        for name, categories in self.categories.items():
            columns[name] = categories.take(encoded[:, start : start + len(categories)].argmax(axis=1))
            start += len(categories)
        return self.answers(pd.DataFrame({name: columns[name] for name in self.case.train}))

    def answers(self, rows: pd.DataFrame) -> np.ndarray:
        answers = self.case.model.predict(rows)
        return answers if self.classes is None else np.searchsorted(self.classes, answers)

    def predictor(self, tree: DecisionTreeClassifier | DecisionTreeRegressor) -> Predict:
        if self.classes is None:
            return lambda rows: tree.predict(self.encode(rows))
        return lambda rows: self.classes[np.asarray(tree.predict(self.encode(rows)), int)]


def carts(case: Case, leaves: int = LEAVES) -> list[Predict]:
    """One by each criterion; the benchmark takes the better."""
    numeric = Numeric(case)
    rows, answers = numeric.encode(case.train), numeric.answers(case.train)
    kind, criteria = (
        (DecisionTreeRegressor, ["squared_error"])
        if numeric.classes is None
        else (DecisionTreeClassifier, ["gini", "entropy"])
    )
    trees = (
        kind(criterion=criterion, max_leaf_nodes=max(2, leaves), random_state=0) for criterion in criteria
    )
    return [numeric.predictor(tree.fit(rows, answers)) for tree in trees]


def trustee(case: Case) -> Predict:
    from trustee import ClassificationTrustee, RegressionTrustee

    numeric = Numeric(case)
    np.random.seed(0)  # Trustee has no seed of its own
    explainer = (RegressionTrustee if numeric.classes is None else ClassificationTrustee)(expert=numeric)
    explainer.fit(
        numeric.encode(case.train), numeric.answers(case.train), max_leaf_nodes=LEAVES, samples_size=0.3
    )
    return numeric.predictor(explainer.explain()[0])


def contree(case: Case) -> Predict:
    from pycontree import ConTree

    numeric = Numeric(case)
    found, answers = np.unique(numeric.answers(case.train), return_inverse=True)
    tree = ConTree(max_depth=4, time_limit=10)
    with warnings.catch_warnings(action="ignore"):  # It warns whenever it uses all its time.
        tree.fit(numeric.encode(case.train), answers)
    return lambda rows: case.model.classes_[found[np.asarray(tree.predict(numeric.encode(rows)), int)]]


def cart_items(case: Case) -> int:
    """To print each rule of the smaller CART of 16 leaves, with no bound said twice."""
    numeric = Numeric(case)
    rows, answers = numeric.encode(case.train), numeric.answers(case.train)

    def items(tree: Any, node: int, bounds: frozenset[tuple[int, int]]) -> int:
        if tree.children_left[node] < 0:
            return len(bounds)
        children = enumerate((tree.children_left[node], tree.children_right[node]))
        return sum(items(tree, child, bounds | {(tree.feature[node], side)}) for side, child in children)

    trees = (
        DecisionTreeClassifier(criterion=one, max_leaf_nodes=LEAVES, random_state=0)
        for one in ("gini", "entropy")
    )
    return min(items(tree.fit(rows, answers).tree_, 0, frozenset()) for tree in trees)


def rippers(case: Case, most_rules: int, most_conditions: int) -> Iterator[Predict]:
    """For each of the two classes, and each of a few ways to bin numbers; the benchmark takes the best."""
    sys.path.append(str(Path(sys.prefix) / "ripper"))
    from wittgenstein import RIPPER

    classes, answers = case.model.classes_, case.model.predict(case.train)
    as_objects = dict.fromkeys(case.train.select_dtypes(exclude="number"), object)
    for positive, n_bins in product((0, 1), (3, 5, 10)):
        ripper = RIPPER(
            max_rules=most_rules, max_rule_conds=most_conditions, n_discretize_bins=n_bins, random_state=0
        )
        with warnings.catch_warnings(action="ignore"):
            ripper.fit(case.train.astype(as_objects), answers, pos_class=classes[positive])
        yield lambda rows, ripper=ripper, at=positive: np.where(
            ripper.predict(rows), classes[at], classes[1 - at]
        )
