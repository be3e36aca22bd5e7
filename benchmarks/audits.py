"""Audits: planted segments, pure noise, mistakes caught beside CART and SliceLine, and time.

python -m benchmarks.audits [planted noise peers time] [--seed N]
"""

import argparse
import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

from benchmarks.cases import DATA, Case, labelled_rows, trained
from benchmarks.made_up import made_up
from benchmarks.peers import Numeric
from benchmarks.planted import QUESTIONS, Planted
from benchmarks.timing import timed
from trepan_core import Study
from trepan_core.questions.audit.contrast import HIGHER, LOWER, Contrast
from trepan_core.targets.choice import target_for

CLASS_TABLES = ("credit", "churn", "satellite", "splice", "page-blocks")
NUMBER_TABLES = ("diamonds", "hotel", "wine", "ames")
TENTH = 0.1

Rules = list[tuple[np.ndarray, int]]
"""For each rule, the rows that meet it, and its items."""


def planted(seed: int) -> None:
    for question, numbers in product(QUESTIONS, (False, True)):
        cases = (Planted.of(seed + run, numbers) for run in range(30))
        scores = np.array([case.f1(case.audit(question)) for case in cases])
        kind = "numbers" if numbers else "classes"
        print(
            f"{question}, {kind}: mean F1 {scores.mean():.3f}, least {scores.min():.2f}, "
            f"{(scores >= 0.9).sum()} of {len(scores)} from 0.9 up"
        )


def noise(seed: int) -> None:
    for question in QUESTIONS:
        cases = (Planted.of(seed + run, run % 2 == 1, 2_000 * (1 + run % 4)) for run in range(100))
        n_found = sum(bool(case.audit(question, 0.1, 0.1).segments) for case in cases)
        print(f"{question}: segments in {n_found} of 100 runs of pure noise")


def peers(seed: int) -> None:
    for on_fresh_rows in False, True:
        runs = {
            name: [_beside_peers(name, seed + run, on_fresh_rows) for run in range(4)]
            for name in (*CLASS_TABLES, *NUMBER_TABLES)
        }
        table = pd.DataFrame({name: pd.DataFrame(some).mean() for name, some in runs.items()}).T
        print(
            f"\nCounted on {'fresh' if on_fresh_rows else 'the held-out'} rows\n{table.round(2).to_string()}"
        )
        for peer in "CART", "SliceLine":
            caught = gmean(table["ours caught"] / table[f"{peer} caught"])
            items, seconds = (
                table[f"ours {one}"].sum() / table[f"{peer} {one}"].sum() for one in ("items", "s")
            )
            print(f"÷ {peer}: caught {caught:.2f}, items {items:.2f}, time {seconds:.2f}")


def _beside_peers(name: str, seed: int, on_fresh_rows: bool) -> dict[str, float]:
    """A quarter trains the model. Another may be kept from the audit, to judge every method's rules."""
    rows, labels = labelled_rows(DATA / f"{name}.csv")
    part = np.random.default_rng(seed).integers(4, size=len(rows))
    boosting = HistGradientBoostingRegressor if name in NUMBER_TABLES else HistGradientBoostingClassifier
    model = trained(boosting(max_iter=60, random_state=0), rows[part == 0], labels[part == 0])
    rows, labels, is_fresh = rows[part > 0], labels[part > 0], (part[part > 0] == 3) & on_fresh_rows
    study = Study(rows.assign(label=labels)[~is_fresh], model, "label", accept_guess=True)
    audit, seconds = timed(study.errors)
    is_seen = ~is_fresh if on_fresh_rows else rows.index.isin(study.growth.rows.index)
    is_fresh = is_fresh if on_fresh_rows else rows.index.isin(study.held_out.rows.index)

    target = target_for(study.growth.answers, study.settings())
    answers, truth = target.read(study.oracle.ask(rows)), target.read_label(labels)
    grown = rows.index.get_indexer(study.growth.rows.index)
    strata, outcomes = Contrast.of(target, answers[grown], truth[grown]).events(answers, truth)
    everywhere = np.ones(len(rows), bool)
    if name in NUMBER_TABLES:
        kinds = {"Over": (everywhere, outcomes == HIGHER), "Under": (everywhere, outcomes == LOWER)}
    elif len(target.legend) == 2:
        kinds = {f'"{word}"': (strata == at, outcomes > 0) for at, word in enumerate(target.legend)}
    else:
        kinds = {"": (everywhere, outcomes > 0)}

    encoded, totals = Numeric(Case(name, rows, rows, model)).encode(rows), pd.Series({"ours s": seconds})
    for kind, (among, is_case) in kinds.items():
        seen = among & is_seen
        ours = [(one.covers(rows), one.n_items) for one in audit.segments if kind in one.kind.title]
        found = {
            "ours": (ours, 0.0),
            "CART": timed(_cart, encoded, is_case, seen),
            "SliceLine": timed(_sliceline, rows, is_case, seen),
        }
        for method, (rules, taken) in found.items():
            caught, items = _caught(rules, is_case, strata, seen, among & is_fresh)
            figures = {"caught": 100 * caught / (outcomes[is_fresh] > 0).sum(), "items": items, "s": taken}
            totals = totals.add(pd.Series(figures).add_prefix(f"{method} "), fill_value=0)
    return totals.to_dict()


def _caught(
    rules: Rules, is_case: np.ndarray, strata: np.ndarray, seen: np.ndarray, fresh: np.ndarray
) -> tuple[float, int]:
    """In a tenth of the fresh rows with each answer. Rules go by their rate, and ties are split evenly."""
    rules = sorted(rules, key=lambda rule: -is_case[rule[0] & seen].mean())
    caught, n_read = 0.0, 0
    for stratum in np.unique(strata[fresh]):
        left = fresh & (strata == stratum)
        room = TENTH * left.sum()
        for covered, _ in *rules, (left, 0):
            taken = min(room, (covered & left).sum())
            caught += taken * is_case[covered & left].mean() if taken else 0
            left, room = left & ~covered, room - taken
    covered = np.zeros(len(fresh), bool)
    for meets, n_items in rules:
        n_read += n_items * (covered[fresh].mean() < TENTH)
        covered |= meets
    return caught, n_read


def _cart(encoded: np.ndarray, is_case: np.ndarray, seen: np.ndarray) -> Rules:
    cart = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=16, min_samples_leaf=0.02, random_state=0
    )
    leaves = cart.fit(encoded[seen], is_case[seen]).apply(encoded)
    depths = cart.tree_.compute_node_depths() - 1
    return [(leaves == leaf, int(depths[leaf])) for leaf in np.unique(leaves)]


def _sliceline(rows: pd.DataFrame, is_case: np.ndarray, seen: np.ndarray) -> Rules:
    from sliceline.slicefinder import Slicefinder

    def coded(cells: pd.Series) -> np.ndarray:
        is_amount = cells.dtype.kind in "iuf" and cells.nunique() > 5
        return pd.factorize(pd.qcut(cells, 5, duplicates="drop") if is_amount else cells)[0] + 1

    codes = np.column_stack([coded(cells) for _, cells in rows.items()])
    if not is_case[seen].any():
        return []
    finder = Slicefinder(
        alpha=0.95,
        k=8,
        max_l=2 if rows.shape[1] > 30 else 3,
        min_sup=max(5, int(seen.sum() / 50)),
        verbose=False,
    )
    finder.fit(codes[seen], is_case[seen].astype(float))
    return [
        (
            np.all([codes[:, at] == code for at, code in enumerate(one) if code is not None], axis=0),
            sum(code is not None for code in one),
        )
        for one in finder.top_slices_
    ]


def _questions(n_rows: int, n_columns: int) -> Iterator[tuple[str, float]]:
    table = made_up(n_rows, n_columns, 2)
    rows, labels = table.drop(columns="label"), table["label"]
    model, other = (
        trained(HistGradientBoostingClassifier(max_iter=30), rows[some], labels[some])
        for some in (slice(1_000), slice(1_000, 2_000))
    )
    study = Study(table, model, "label")
    yield "changes", timed(study.changes, other)[1]
    yield "errors", timed(study.errors)[1]
    yield "groups, of five", timed(study.groups, "field 3")[1]
    yield "importance", timed(study.importance)[1]


def time(seed: int) -> None:
    [*_questions(2_500, 4)]  # loads the kernels
    for n_rows, n_columns in (4_000, 14), (100_000, 50), (1_000_000, 50):
        figures = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in _questions(n_rows, n_columns))
        print(f"{n_rows:,} × {n_columns}: {figures}")


def main() -> None:
    parts = {part.__name__: part for part in (planted, noise, peers, time)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=[*parts])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts:
        parts[name](arguments.seed)


if __name__ == "__main__":
    main()
