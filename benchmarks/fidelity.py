"""Disagreement with the model at 31 nodes, and time, beside CART, Trustee and ConTree.

python -m benchmarks.fidelity                     the twelve tables
python -m benchmarks.fidelity --splits 1 2 3      other train/test splits
python -m benchmarks.fidelity a.csv b.csv:gbm     your own tables, with the label last
"""

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import peers
from benchmarks.cases import MODEL_KINDS, Case, cases_from_arguments
from benchmarks.timing import timed
from trepan_core import TrepanClassifier
from trepan_core.settings import DEFAULTS

SEEDS = (0, 1, 2)
DEFAULT = DEFAULTS.max_conditions
CONDITIONS = (1, DEFAULT, 7)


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
    seconds = {}
    for most in CONDITIONS:
        runs = [
            timed(TrepanClassifier(case.model, max_conditions=most, random_state=seed).fit, case.train)
            for seed in SEEDS
        ]
        row[f"ours {most}"] = np.mean([disagreement(fitted.predict) for fitted, _ in runs])
        seconds[most] = np.mean([taken for _, taken in runs])
    sizes = [fitted.tree_.n_conditions for fitted, _ in runs]
    row["conditions"] = np.mean(sizes)
    row["equal CART"] = np.mean([min(map(disagreement, peers.carts(case, size + 1))) for size in sizes])
    return row | {"fit s": seconds[DEFAULT], "model s": model_seconds(case), "Trustee s": trustee_seconds}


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
    for most in CONDITIONS:
        print(f"disagreement ÷ best peer's, max_conditions={most}: {ratio(table[f'ours {most}'], best):.3f}")
    print(
        f"÷ CART's at equal conditions, max_conditions=7: {ratio(table['ours 7'], table['equal CART']):.3f}"
    )
    behind = table[f"ours {DEFAULT}"] - best
    print(f"worst table, default settings: {behind.idxmax()}, {behind.max():+.1f} points on its best peer")
    times = table["fit s"] / table["Trustee s"]
    print(f"fit time ÷ Trustee's: {gmean(times):.2f} (worst {times.max():.2f}, on {times.idxmax()})")


def main() -> None:
    rows = {}
    for cases in cases_from_arguments(__doc__, MODEL_KINDS):
        if not rows:
            TrepanClassifier(cases[0].model).fit(cases[0].train)  # loads the kernels
        rows[cases[0].name] = pd.DataFrame(map(measure, cases)).mean()
        print(f"measured {cases[0].name}", flush=True)
    results = pd.DataFrame(rows).T
    print(results.round(2).to_string())
    summarise(results)


if __name__ == "__main__":
    main()
