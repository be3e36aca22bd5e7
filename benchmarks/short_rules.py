"""A list of ten rules beside the peers' trees of 16 leaves and RIPPER, and the length of a Readable tree.

It takes the same arguments as `benchmarks.fidelity`.
"""

import io
import warnings

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import peers
from benchmarks.cases import DATA, MODEL_KINDS, Case, cases_from_arguments
from benchmarks.fidelity import SEEDS
from benchmarks.timing import timed
from trepan_core import Study, TrepanClassifier, load_model, read_table
from trepan_core.models.training import train_network
from trepan_core.settings import PRESETS

RULES, CONDITIONS = 10, 3


def rule_list(case: Case, seed: int) -> TrepanClassifier:
    settings = {"max_nodes": 2 * RULES + 1, "max_conditions": CONDITIONS, "random_state": seed}
    return TrepanClassifier(case.model, shape="list", **settings).fit(case.train)


def measure(case: Case) -> dict[str, float]:
    answers = case.model.predict(case.test)

    def disagreement(predict: peers.Predict) -> float:
        return 100 * float(np.mean(predict(case.test) != answers))

    trustee, trustee_seconds = timed(peers.trustee, case)
    runs = [timed(rule_list, case, seed) for seed in SEEDS]
    rippers = peers.rippers(case, RULES, CONDITIONS) if len(case.model.classes_) == 2 else ()
    return {
        "best peer": min(map(disagreement, [*peers.carts(case), trustee, peers.contree(case)])),
        "RIPPER": min(map(disagreement, rippers), default=np.nan),
        "list": np.mean([disagreement(fitted.predict) for fitted, _ in runs]),
        "items": np.mean([fitted.tree_.n_items for fitted, _ in runs]),
        "CART's items": peers.cart_items(case),
        "fit s": np.mean([seconds for _, seconds in runs]),
        "Trustee s": trustee_seconds,
    }


def summarise(table: pd.DataFrame) -> None:
    for peer in "best peer", "RIPPER":
        print(f"disagreement ÷ {peer}'s: {gmean(((table['list'] + 0.5) / (table[peer] + 0.5)).dropna()):.3f}")
    for ours, theirs in ("items", "CART's items"), ("fit s", "Trustee s"):
        ratios = table[ours] / table[theirs]
        print(f"{ours} ÷ {theirs}: {gmean(ratios):.3f} (worst {ratios.max():.2f}, on {ratios.idxmax()})")


def readable_hotel() -> None:
    rows = read_table(DATA / "hotel.csv")
    network = io.BytesIO(train_network(rows, "market_segment").content)
    with warnings.catch_warnings(action="ignore"):
        study = Study(rows, load_model(network), "market_segment")
    for seed in range(5):
        result = study.explain(**vars(PRESETS["Readable"].changed(random_state=seed)))
        print(f"hotel, Readable, seed {seed}: {result.tree.n_items} items, fidelity {result.fidelity:.1%}")


def main() -> None:
    rows = {}
    for cases in cases_from_arguments(__doc__, MODEL_KINDS):
        if not rows:
            rule_list(cases[0], 0)  # loads the kernels
        rows[cases[0].name] = pd.DataFrame(map(measure, cases)).mean()
        print(f"measured {cases[0].name}", flush=True)
    results = pd.DataFrame(rows).T
    print(results.round(2).to_string())
    summarise(results)
    readable_hotel()


if __name__ == "__main__":
    main()
