"""Ways to change an answer beside DiCE, and reasons beside Anchors. It takes the arguments of `fidelity`."""

import contextlib
import io
import types
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks.cases import MODEL_KINDS, Case, cases_from_arguments
from benchmarks.timing import timed
from trepan_core import Study

TABLES = "heart", "credit", "churn", "vehicle", "car", "page-blocks"
N_ROWS, N_GENETIC, N_AT_ONCE = 40, 5, 1_000

Changed = Callable[[pd.DataFrame], pd.DataFrame | None]
Covers = Callable[[pd.DataFrame], np.ndarray]


def filled(case: Case) -> Case:
    """Neither peer takes a missing value."""
    usual = {name: cells.mode()[0] for name, cells in case.train.items()}
    return Case(case.name, case.train.fillna(usual), case.test.fillna(usual), case.model)


def our_change(study: Study, row: pd.DataFrame, to: object) -> pd.DataFrame | None:
    ways = study.what_would_change(row, to, most=1)
    return row.assign(**ways[0].edits) if ways else None


def dice(case: Case, method: str) -> Callable[[pd.DataFrame, object], pd.DataFrame | None]:
    import dice_ml
    from raiutils.exceptions import UserConfigValidationException

    numbers, classes = [*case.train.select_dtypes("number")], [*case.model.classes_]
    # DiCE was written for text in object columns, and for classes that are numbered.
    as_objects = dict.fromkeys(case.train.columns.difference(numbers), object)
    model = types.SimpleNamespace(
        predict_proba=lambda rows: case.model.predict_proba(rows.astype(dict.fromkeys(numbers, float))),
        predict=lambda rows: model.predict_proba(rows).argmax(axis=1),
    )
    table = case.train.astype(as_objects).assign(answer=model.predict(case.train))
    data = dice_ml.Data(dataframe=table, continuous_features=numbers, outcome_name="answer")
    explainer = dice_ml.Dice(data, dice_ml.Model(model=model, backend="sklearn"), method=method)

    def change(row: pd.DataFrame, to: object) -> pd.DataFrame | None:
        seed = {"random_seed": 0} if method == "random" else {}
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            try:
                found = explainer.generate_counterfactuals(
                    row.astype(as_objects), 1, desired_class=classes.index(to), **seed
                )
            except (UserConfigValidationException, ValueError):  # The genetic search needs some numbers.
                return None
        [example] = found.cf_examples_list
        best = example.final_cfs_df if example.final_cfs_df_sparse is None else example.final_cfs_df_sparse
        return best.drop(columns="answer").astype(dict.fromkeys(numbers, float))

    return change


def anchors(case: Case) -> Callable[[pd.DataFrame], tuple[Covers, int]]:
    from anchor.anchor_base import AnchorBaseBeam
    from anchor.anchor_tabular import AnchorTabularExplainer

    names = [*case.train]
    levels = {
        at: case.train[name].unique()
        for at, name in enumerate(names)
        if case.train[name].dtype.kind not in "iuf"
    }

    def coded(rows: pd.DataFrame) -> np.ndarray:
        columns = [
            pd.Index(levels[at]).get_indexer(rows[name]) if at in levels else rows[name]
            for at, name in enumerate(names)
        ]
        return np.column_stack(columns).astype(float)

    def predict(values: np.ndarray) -> np.ndarray:
        columns = [
            levels[at].take(column.astype(int)) if at in levels else column
            for at, column in enumerate(values.T)
        ]
        return np.searchsorted(
            case.model.classes_, case.model.predict(pd.DataFrame(dict(zip(names, columns, strict=True))))
        )

    explainer = AnchorTabularExplainer(
        [*case.model.classes_], names, coded(case.train), {at: [*some] for at, some in levels.items()}
    )

    def explain(row: pd.DataFrame) -> tuple[Covers, int]:
        np.random.seed(0)
        # As `explain_instance` does, which keeps only the conditions' names.
        sample, conditions = explainer.get_sample_fn(coded(row)[0], predict)
        found = AnchorBaseBeam.anchor_beam(
            sample, delta=0.1, epsilon=0.15, batch_size=100, desired_confidence=0.95
        )
        chosen = [conditions[number] for number in found["feature"]]

        def covers(rows: pd.DataFrame) -> np.ndarray:
            bins, compare = (
                explainer.disc.discretize(coded(rows)),
                {"eq": np.equal, "leq": np.less_equal, "geq": np.greater},
            )
            return np.all(
                [np.ones(len(rows), bool), *(compare[op](bins[:, at], value) for at, op, value in chosen)],
                axis=0,
            )

        return covers, len(chosen)

    return explain


def judge_change(
    case: Case, row: pd.DataFrame, to: object, changed: pd.DataFrame | None, seconds: float
) -> dict[str, float]:
    """A way counts only if the original model gives it the wanted class."""
    if changed is None or case.model.predict(changed)[0] != to:
        return {"offered": changed is not None, "valid": 0, "s": seconds}
    spreads = case.train.select_dtypes("number").std()
    old, new = row.iloc[0], changed.iloc[0]
    steps = [
        abs(new[name] - old[name]) / spreads[name] if name in spreads else float(new[name] != old[name])
        for name in row
    ]
    return {
        "offered": 1,
        "valid": 1,
        "columns": sum(step > 1e-9 for step in steps),
        "distance": np.nansum(steps),
        "s": seconds,
    }


def judge_reason(case: Case, at: int, covers: Covers, length: int, seconds: float) -> dict[str, float]:
    """On the other test rows."""
    answers = case.model.predict(case.test)
    covered = np.delete(covers(case.test), at)
    agreement = np.mean(np.delete(answers, at)[covered] == answers[at]) if covered.any() else np.nan
    return {"coverage": covered.mean(), "agreement": agreement, "length": length, "s": seconds}


def measure(case: Case) -> pd.Series:
    study = Study(case.train, case.model)
    _, first = timed(study.why, case.train[:1])
    changers = {
        "ours": lambda row, to: our_change(study, row, to),
        "random": dice(case, "random"),
        "genetic": dice(case, "genetic"),
    }
    anchor, lines = anchors(case), []
    for at in range(N_ROWS):
        row = case.test[at : at + 1]
        to = case.model.classes_[np.argsort(case.model.predict_proba(row)[0])[-2]]
        line = {
            name: judge_change(case, row, to, *timed(change, row, to))
            for name, change in changers.items()
            if name != "genetic" or at < N_GENETIC
        }
        reason, seconds = timed(study.why, row)
        line["why"] = judge_reason(case, at, reason.covers, len(reason.conditions), seconds)
        found, seconds = timed(anchor, row)
        line["Anchors"] = judge_reason(case, at, *found, seconds)
        line["ours"]["missed"] = line["ours"]["valid"] < max(
            line.get(name, {"valid": 0})["valid"] for name in changers
        )
        lines.append({(who, what): value for who, figures in line.items() for what, value in figures.items()})
    many = case.test.sample(N_AT_ONCE, replace=True, random_state=0)
    times = {("why", "first s"): first, ("table", "s"): timed(lambda: study.reasons(many, progress=False))[1]}
    return pd.concat([pd.DataFrame(lines).astype(float).mean(), pd.Series(times)])


def main() -> None:
    warnings.simplefilter("ignore")
    tables = {}
    for [case] in cases_from_arguments(__doc__, {name: MODEL_KINDS[name] for name in TABLES}):
        tables[case.name] = measure(filled(case))
        print(f"measured {case.name}", flush=True)
    results = pd.DataFrame(tables)
    results.index = pd.MultiIndex.from_tuples(results.index)
    print(results.assign(mean=results.mean(axis=1)).round(3).to_string())
    pairs = [("ours", peer, what) for peer in ("random", "genetic") for what in ("columns", "distance", "s")]
    for ours, peer, what in [*pairs, ("why", "Anchors", "coverage"), ("why", "Anchors", "s")]:
        print(f"{what} ÷ {peer}: {gmean((results.loc[ours, what] / results.loc[peer, what]).dropna()):.3f}")


if __name__ == "__main__":
    main()
