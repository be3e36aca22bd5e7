"""How fit and predict scale, with a model so cheap that the time is ours."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import best_seconds
from trepan_core import TrepanClassifier, TrepanRegressor, explain


def amount(rows: np.ndarray) -> np.ndarray:
    first = np.asarray(rows)[:, :8]
    return first @ np.linspace(1, 0.3, 8) + first[:, 0] * first[:, 1]


def model(rows: np.ndarray) -> np.ndarray:
    return (amount(rows) > 0).astype(int)


def table(n_rows: int, n_columns: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(n_rows, n_columns))


def fit_seconds(n_rows: int, n_columns: int, max_nodes: int) -> list[float]:
    explainers = TrepanClassifier(model, max_nodes), TrepanRegressor(amount, max_nodes)
    rows = table(n_rows, n_columns)
    return best_seconds(*(partial(explainer.fit, rows) for explainer in explainers), repeats=2)


def main() -> None:
    print("rows, columns, nodes: fit seconds for classes, and for numbers")
    for size in [
        *((n_rows, 50, 31) for n_rows in (1_000, 10_000, 100_000, 1_000_000)),
        *((10_000, n_columns, 31) for n_columns in (500, 5_000)),
        *((10_000, 50, max_nodes) for max_nodes in (101, 311, 1_023)),
    ]:
        print("{}: {:.2f} {:.2f}".format(size, *fit_seconds(*size)), flush=True)

    rows = table(1_000_000, 50)
    [seconds] = best_seconds(partial(explain, rows, amount, outputs="number"), repeats=2)
    print(f"explain, with its check and CART, for numbers on those 1,000,000 rows: {seconds:.2f}")
    tracemalloc.start()
    explainer = TrepanClassifier(model).fit(rows)
    print(f"peak memory of fit ÷ the table's: {tracemalloc.get_traced_memory()[1] / rows.nbytes:.2f}")
    tracemalloc.stop()

    cart = DecisionTreeClassifier(max_leaf_nodes=explainer.tree_.n_conditions + 1)
    cart.fit(rows[:20_000], model(rows[:20_000]))
    for name, given in (
        ("float64", rows),
        ("float32", rows.astype(np.float32)),
        ("DataFrame", pd.DataFrame(rows)),
    ):
        ours, theirs = best_seconds(
            partial(explainer.predict, given), partial(cart.predict, given), repeats=5
        )
        print(f"predict, {name}: {ours:.3f} s, {ours / theirs:.2f} × scikit-learn's tree of equal size")


if __name__ == "__main__":
    main()
