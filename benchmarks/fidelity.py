"""Disagreement with the model at 31 nodes, and time, beside CART, Trustee and ConTree.

python -m benchmarks.fidelity                     the twelve tables
python -m benchmarks.fidelity --splits 1 2 3      other train/test splits
python -m benchmarks.fidelity a.csv b.csv:gbm     your own tables, with the label last
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import peers
from benchmarks.cases import MODEL_KINDS, Case, cases_from_arguments
from benchmarks.timing import timed
from trepan_core import TrepanClassifier

SEEDS = (0, 1, 2)
RUNS: dict[str, dict[str, Any]] = {
    "1 condition": {"max_conditions": 1},
    "default": {},
    "7": {"max_conditions": 7},
    "pairs": {"pairs": True},
    "7, pairs": {"max_conditions": 7, "pairs": True},
}


def measure(case: Case) -> dict[str, float]:
    answers = case.model.predict(case.test)

    def disagreement(predict: peers.Predict) -> float:
        return 100 * float(np.mean(predict(case.test) != answers))

    trustee, trustee_seconds = timed(peers.trustee, case)
    row = {
        "CART": min(map(disagreement, peers.carts(case))),
        "Trustee": disagreement(trustee),
        "ConTree": disagreement(peers.contree(case)),
    }
    for name, settings in RUNS.items():
        runs = [
            timed(TrepanClassifier(case.model, random_state=seed, **settings).fit, case.train)
            for seed in SEEDS
        ]
        row[name] = np.mean([disagreement(fitted.predict) for fitted, _ in runs])
        row[f"{name} s"] = np.mean([taken for _, taken in runs])
        sizes = [fitted.tree_.n_items for fitted, _ in runs]
        row[f"{name} CART"] = np.mean([min(map(disagreement, peers.carts(case, size + 1))) for size in sizes])
    return row | {"model s": model_seconds(case), "Trustee s": trustee_seconds}


def model_seconds(case: Case) -> float:
    """What the model takes to answer the queries of one default fit."""
    spent = []

    def predict(rows: pd.DataFrame) -> np.ndarray:
        answers, seconds = timed(case.model.predict, rows)
        spent.append(seconds)
        return answers

    TrepanClassifier(predict).fit(case.train)
    return sum(spent)


def summarise(table: pd.DataFrame) -> None:
    def ratio(ours: pd.Series, theirs: pd.Series) -> float:
        return gmean((ours + 0.5) / (theirs + 0.5))

    best = table[["CART", "Trustee", "ConTree"]].min(axis=1)
    for name in RUNS:
        times, behind = table[f"{name} s"] / table["Trustee s"], table[name] - best
        print(
            f"{name}: ÷ best peer {ratio(table[name], best):.3f}, ÷ CART with as many items "
            f"{ratio(table[name], table[f'{name} CART']):.3f}, time ÷ Trustee's {gmean(times):.3f} "
            f"({times.max():.2f} on {times.idxmax()}), worst {behind.max():+.1f} points on {behind.idxmax()}"
        )


def main() -> None:
    rows = {}
    for cases in cases_from_arguments(__doc__, MODEL_KINDS):
        if not rows:
            TrepanClassifier(cases[0].model, pairs=True).fit(cases[0].train)  # loads the kernels
        rows[cases[0].name] = pd.DataFrame(map(measure, cases)).mean()
        print(f"measured {cases[0].name}", flush=True)
    results = pd.DataFrame(rows).T
    print(results.round(2).to_string())
    summarise(results)


if __name__ == "__main__":
    main()
