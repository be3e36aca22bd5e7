"""The variance of a regression's answers that a tree of 31 nodes misses, and time, beside CART and Trustee.

python -m benchmarks.regression                     the six tables
python -m benchmarks.regression --splits 1 2 3      other train/test splits
python -m benchmarks.regression a.csv b.csv:gbm     your own tables, with the label last
"""

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import r2_score

from benchmarks import peers
from benchmarks.cases import REGRESSION_KINDS, Case, cases_from_arguments
from benchmarks.timing import timed
from trepan_core import TrepanRegressor

SEEDS = (0, 1, 2)


def measure(case: Case) -> dict[str, float]:
    answers = case.model.predict(case.test)

    def missed(*predictors: peers.Predict) -> float:
        return 100 * float(np.mean([1 - r2_score(answers, predict(case.test)) for predict in predictors]))

    trustee, trustee_seconds = timed(peers.trustee, case)
    single = [
        TrepanRegressor(case.model, max_conditions=1, random_state=seed).fit(case.train) for seed in SEEDS
    ]
    fits, seconds = zip(
        *(timed(TrepanRegressor(case.model, random_state=seed).fit, case.train) for seed in SEEDS),
        strict=True,
    )
    sizes = [fit.tree_.n_conditions for fit in fits]
    return {
        "CART": missed(*peers.carts(case)),
        "Trustee": missed(trustee),
        "ours 1": missed(*(fit.predict for fit in single)),
        "ours": missed(*(fit.predict for fit in fits)),
        "conditions": np.mean(sizes),
        "equal CART": missed(*(peers.carts(case, size + 1)[0] for size in sizes)),
        "fit s": np.mean(seconds),
        "Trustee s": trustee_seconds,
    }


def main() -> None:
    rows = {}
    for cases in cases_from_arguments(__doc__, REGRESSION_KINDS, numbers=True):
        if not rows:
            TrepanRegressor(cases[0].model).fit(cases[0].train)  # loads the kernels
        rows[cases[0].name] = pd.DataFrame(map(measure, cases)).mean()
    table = pd.DataFrame(rows).T
    print(table.round(2).to_string())
    for title, ours, theirs in (
        ("variance missed ÷ CART's, default settings", "ours", "CART"),
        ("the same, max_conditions=1", "ours 1", "CART"),
        ("÷ a CART with as many conditions, default settings", "ours", "equal CART"),
        ("fit time ÷ Trustee's", "fit s", "Trustee s"),
    ):
        ratios = table[ours] / table[theirs]
        print(f"{title}: {gmean(ratios):.3f} (worst {ratios.max():.2f}, on {ratios.idxmax()})")


if __name__ == "__main__":
    main()
