"""The paper method on its authors' tasks: 10-fold cross-validation against a one-hidden-layer network."""

import numpy as np
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier

from benchmarks.cases import DATA, labelled_rows, trained
from benchmarks.timing import timed
from trepan_core import TrepanClassifier

# One vote nearly decides the party, which would make the task trivial.
LEFT_OUT = {"heart": [], "votes": ["physician_fee_freeze"]}
SEEDS = (0, 1, 2)


def main() -> None:
    for name, left_out in LEFT_OUT.items():
        rows, labels = labelled_rows(DATA / f"{name}.csv")
        rows = rows.drop(columns=left_out)
        fidelities, seconds = {seed: [] for seed in SEEDS}, []
        for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(rows, labels):
            network = MLPClassifier((10,), alpha=1, max_iter=1_000, random_state=0)
            model = trained(network, rows.iloc[train], labels.iloc[train])
            for seed in SEEDS:
                explainer = TrepanClassifier(model, method="paper", random_state=seed)
                seconds.append(timed(explainer.fit, rows.iloc[train])[1])
                fidelities[seed].append(explainer.fidelity(rows.iloc[test]))
        means = np.mean(list(fidelities.values()), axis=1)
        print(f"{name}: fidelity {means.mean():.3f} {means.round(3)}, median fit {np.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
